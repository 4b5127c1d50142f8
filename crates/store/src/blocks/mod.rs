//! Blocks are the record: each holds some of one minute's events.

mod batch;
mod codec;
mod columns;
mod flood;
mod import;
mod kinds;
mod minute;
mod overlap;
pub(crate) mod sweep;
pub(crate) mod table;
pub(crate) mod whole;

use std::collections::BTreeMap;

use bytes::Bytes;
use foldhash::HashMap;
use futures::TryStreamExt;
use headroom_analysis::around::Around;
use headroom_model::origin::SourceId;
use headroom_model::time::{Minute, Time};
use itertools::Itertools;
use sqlx::{PgConnection, PgExecutor};

use crate::alerts;
use crate::error::Result;
use columns::Rows;
use import::FilePart;

pub use batch::Batch;
pub use import::DecodedChunk;
pub(crate) use minute::{LoadedMinute, around, keep_decoded};

#[derive(Debug, Clone)]
pub struct Block {
    /// Set once it is stored.
    id: i64,
    /// The time of its earliest event. All are in this time's minute.
    since: Time,
    pub(crate) source: SourceId,
    pub(crate) events: i64,
    pub(crate) refusals: i64,
    parquet: Bytes,
    /// Set if it was imported, and not posted.
    part: Option<FilePart>,
    /// Set for a block that will be read again.
    decoded: Option<Vec<Rows>>,
}

pub(crate) type BlocksByMinute = BTreeMap<Minute, Vec<Block>>;

/// One block for each source, to stand in for all of a minute's.
#[derive(Debug)]
pub(crate) struct Merged {
    replaced: Vec<i64>,
    blocks: Vec<Block>,
}

impl Block {
    pub const fn bytes(&self) -> usize {
        self.parquet.len()
    }

    pub(crate) fn minute(&self) -> Minute {
        self.since.minute()
    }

    fn rows(&self) -> Result<Vec<Rows>> {
        self.decoded.clone().map_or_else(|| codec::decode(&self.parquet), Ok)
    }
}

/// How blocks came, which decides from when their retention counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arrival {
    /// From now, so that an old log is not deleted as it is imported.
    Imported,
    /// From the time of their events, so that a late one does not prolong its day. Only these can raise alerts.
    Posted,
}

/// Stores blocks and marks the minutes that read them, in one statement and so one commit.
pub(crate) async fn append(db: impl PgExecutor<'_>, api: &str, blocks: &[Block], arrival: Arrival) -> Result<()> {
    let is_posted = arrival == Arrival::Posted;
    let received = Vec::from_iter(blocks.iter().map(|block| is_posted.then_some(block.since)));
    let live = if is_posted { alerts::live_among(blocks.iter().map(Block::minute)) } else { Vec::new() };
    insert(db, api, blocks, &received, &pending(blocks), &live).await
}

fn pending(blocks: &[Block]) -> Vec<Minute> {
    blocks.iter().flat_map(|block| Around::minutes_reading(block.since)).sorted().dedup().collect()
}

/// Each block's retention counts from its time in `received`, or from now if that is absent or later.
async fn insert(
    db: impl PgExecutor<'_>,
    api: &str,
    blocks: &[Block],
    received: &[Option<Time>],
    pending: &[Minute],
    live: &[Minute],
) -> Result<()> {
    let (minutes, times, events, parquet): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
        blocks.iter().map(|block| (block.minute(), block.since, block.events, &block.parquet[..])).multiunzip();
    let of_parts = |field: fn(FilePart) -> u64| {
        Vec::from_iter(blocks.iter().map(|block| block.part.map(|part| field(part).cast_signed())))
    };
    sqlx::query!(
        "WITH marked AS (INSERT INTO marks SELECT $1, unnest($5::timestamptz[])),
              live AS (INSERT INTO live_minutes SELECT $1, unnest($9::timestamptz[]) ON CONFLICT DO NOTHING)
         INSERT INTO blocks (api, minute, since, source, refusals, events, parquet, file, first_line, part_bytes, part_hash, received)
         SELECT $1, minute, since, source, refusals, events, parquet, file, first_line, part_bytes, part_hash, least(received, now())
         FROM unnest($2::timestamptz[], $6::timestamptz[], $7::bigint[], $8::bigint[], $3::bigint[], $4::bytea[], $10::timestamptz[],
                     $11::bigint[], $12::bigint[], $13::bigint[], $14::bigint[])
             AS given (minute, since, source, refusals, events, parquet, received, file, first_line, part_bytes, part_hash)",
        api,
        minutes as _,
        &events,
        parquet as _,
        pending as _,
        times as _,
        &Vec::from_iter(blocks.iter().map(|block| i64::from(block.source.0))),
        &Vec::from_iter(blocks.iter().map(|block| block.refusals)),
        live as _,
        received as _,
        of_parts(|part| part.file) as _,
        of_parts(|part| part.first_line) as _,
        of_parts(|part| part.bytes as u64) as _,
        of_parts(|part| part.hash) as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Where there is more than one source, the neighbouring minutes come too, since a request's reports may straddle two.
pub(crate) async fn fetch(db: impl PgExecutor<'_>, api: &str, minutes: &[Minute]) -> Result<BlocksByMinute> {
    fetch_reusing(db, api, minutes, BlocksByMinute::new()).await
}

/// The same, taking from `known` those that it has. A stored block never changes without getting a new id.
pub(crate) async fn fetch_reusing(
    db: impl PgExecutor<'_>,
    api: &str,
    minutes: &[Minute],
    known: BlocksByMinute,
) -> Result<BlocksByMinute> {
    let mut known = HashMap::from_iter(known.into_values().flatten().map(|block| (block.id, block)));
    let with_neighbours = minutes.iter().flat_map(|minute| minute.with_neighbours()).sorted().dedup().collect_vec();
    let rows = sqlx::query!(
        r#"SELECT id, since, source, refusals, events, file, first_line, part_bytes, part_hash,
                  CASE WHEN id = ANY($4) THEN '' ELSE parquet END AS "parquet!" FROM blocks
         WHERE api = $1 AND minute = ANY((
             SELECT CASE WHEN min(source) = max(source) THEN $2::timestamptz[] ELSE $3 END
             FROM blocks WHERE api = $1 AND minute = ANY($3)
         )::timestamptz[])"#,
        api,
        minutes as _,
        with_neighbours as _,
        &Vec::from_iter(known.keys().copied()),
    );
    // Row by row, since a flood's blocks are too large to hold twice.
    let blocks = rows.fetch(db).map_ok(|row| {
        known.remove(&row.id).unwrap_or_else(|| Block {
            id: row.id,
            since: row.since,
            source: SourceId(row.source as u32),
            events: row.events,
            refusals: row.refusals,
            parquet: row.parquet.into(),
            part: FilePart::stored([row.file, row.first_line, row.part_bytes, row.part_hash]),
            decoded: None,
        })
    });
    Ok(by_minute(blocks.try_collect::<Vec<_>>().await?.into_iter()))
}

/// Each minute's blocks are in order of time, which leaves its events nearly sorted.
pub(crate) fn by_minute(blocks: impl Iterator<Item = Block>) -> BlocksByMinute {
    blocks.sorted_by_key(|block| (block.since, block.id)).into_group_map_by(Block::minute).into_iter().collect()
}

pub(crate) async fn replace(tx: &mut PgConnection, api: &str, merged: Vec<Merged>) -> Result<()> {
    let (replaced, blocks): (Vec<_>, Vec<_>) =
        merged.into_iter().map(|merged| (merged.replaced, merged.blocks)).unzip();
    let blocks = blocks.concat();
    let minutes = Vec::from_iter(blocks.iter().map(Block::minute));
    let deleted = sqlx::query!(
        r#"DELETE FROM blocks WHERE api = $1 AND minute = ANY($2) AND id = ANY($3) RETURNING minute AS "minute: Minute", received"#,
        api,
        minutes as _,
        &replaced.concat()
    )
    .fetch_all(&mut *tx)
    .await?;
    // Merging brings nothing new, so it must not prolong a day's retention.
    let last_received = deleted.into_iter().map(|row| (row.minute, row.received)).into_grouping_map().max();
    let received = Vec::from_iter(minutes.iter().map(|minute| last_received.get(minute).copied()));
    insert(tx, api, &blocks, &received, &[], &[]).await
}
