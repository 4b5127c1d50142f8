//! Stores, merges and rewrites blocks.

use headroom_model::packing::FORMAT;
use headroom_model::time::{Minute, Time};
use itertools::Itertools;
use sqlx::PgConnection;

use super::block::{Block, FilePart, checksum};
use crate::alerts::feed::live_among;
use crate::error::Result;

/// How blocks came, which decides from when their retention counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    /// From now, so that an old log is not deleted as it is imported.
    Imported,
    /// From the time of their events, so that a late one does not prolong its day. Only these can raise alerts.
    Posted,
}

/// Fewer blocks, to stand in for some of a minute's.
#[derive(Debug)]
pub struct Merged {
    pub replaced: Vec<i64>,
    pub blocks: Vec<Block>,
}

/// Stores blocks and queues the minutes that read them, in one statement and so one commit.
pub async fn append(
    db: &mut PgConnection,
    api: &str,
    blocks: &[Block],
    arrival: Arrival,
    pending: &[Minute],
) -> Result<()> {
    let is_posted = arrival == Arrival::Posted;
    let received = Vec::from_iter(blocks.iter().map(|block| is_posted.then_some(block.since)));
    let live = if is_posted { live_among(blocks.iter().map(Block::minute)) } else { Vec::new() };
    insert(db, api, blocks, &received, pending, &live).await
}

pub async fn replace(tx: &mut PgConnection, api: &str, merged: Vec<Merged>) -> Result<()> {
    if merged.is_empty() {
        return Ok(());
    }
    let (replaced, blocks): (Vec<_>, Vec<_>) =
        merged.into_iter().map(|merged| (merged.replaced, merged.blocks)).unzip();
    let blocks = blocks.concat();
    let minutes = Vec::from_iter(blocks.iter().map(Block::minute));
    let deleted = sqlx::query!(
        r#"DELETE FROM blocks WHERE api = $1 AND minute = ANY($2) AND id = ANY($3) RETURNING minute AS "minute: Minute", received"#,
        api,
        minutes as _,
        &replaced.concat()
    );
    // Merging brings nothing new, so it must not prolong a day's retention.
    let deleted = deleted.fetch_all(&mut *tx).await?.into_iter();
    let last_received = deleted.map(|row| (row.minute, row.received)).into_grouping_map().max();
    let received = Vec::from_iter(minutes.iter().map(|minute| last_received.get(minute).copied()));
    insert(tx, api, &blocks, &received, &[], &[]).await
}

/// In place, so that each keeps the time at which it was received. Its new id tells workers that theirs is out of date.
pub async fn overwrite(tx: &mut PgConnection, api: &str, blocks: &[Block]) -> Result<()> {
    for block in blocks {
        sqlx::query!(
            "UPDATE blocks SET data = $4, checksum = $5, format = $6, id = DEFAULT WHERE api = $1 AND minute = $2 AND id = $3",
            api,
            block.minute().start(),
            block.id,
            &block.data[..],
            checksum(&block.data),
            i16::from(FORMAT),
        )
        .execute(&mut *tx)
        .await?;
    }
    Ok(())
}

/// Each block's retention counts from its time in `received`, or from now if that is absent or later.
async fn insert(
    db: &mut PgConnection,
    api: &str,
    blocks: &[Block],
    received: &[Option<Time>],
    pending: &[Minute],
    live: &[Minute],
) -> Result<()> {
    let numbers = |field: fn(&Block) -> i64| Vec::from_iter(blocks.iter().map(field));
    let of_parts = |field: fn(FilePart) -> u64| {
        Vec::from_iter(blocks.iter().map(|block| block.part.map(|part| field(part).cast_signed())))
    };
    sqlx::query!(
        "WITH pending AS (INSERT INTO pending_minutes SELECT $1, unnest($2::timestamptz[])),
              live AS (INSERT INTO live_minutes SELECT $1, unnest($3::timestamptz[]) ON CONFLICT DO NOTHING)
         INSERT INTO blocks (
             api, format, minute, received, since, source, events, refusals, data, checksum, file, first_line, part_bytes, part_hash
         )
         SELECT $1, $4, date_bin('1 minute', since, 'epoch'), least(received, now()),
             since, source, events, refusals, data, checksum, file, first_line, part_bytes, part_hash
         FROM unnest(
             $5::timestamptz[], $6::timestamptz[], $7::bigint[], $8::bigint[], $9::bigint[], $10::bytea[], $11::bigint[],
             $12::bigint[], $13::bigint[], $14::bigint[], $15::bigint[]
         ) AS given (received, since, source, events, refusals, data, checksum, file, first_line, part_bytes, part_hash)",
        api,
        pending as _,
        live as _,
        i16::from(FORMAT),
        received as _,
        Vec::from_iter(blocks.iter().map(|block| block.since)) as _,
        &numbers(|block| block.source.0.into()),
        &numbers(|block| block.events),
        &numbers(|block| block.refusals),
        Vec::from_iter(blocks.iter().map(|block| &block.data[..])) as _,
        &numbers(|block| checksum(&block.data)),
        of_parts(|part| part.file) as _,
        of_parts(|part| part.first_line) as _,
        of_parts(|part| part.bytes as u64) as _,
        of_parts(|part| part.hash) as _,
    )
    .execute(db)
    .await?;
    Ok(())
}
