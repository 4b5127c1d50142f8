//! Keeps an erased request from being stored again when its sender repeats it.
//!
//! The request is known by a hash that holds nothing of its caller, so no name or address can be tried against it.

use foldhash::HashSet;
use headroom_model::event::Event;
use headroom_model::time::Minute;
use itertools::Itertools;
use sqlx::{PgConnection, PgPool};
use xxhash_rust::xxh3::xxh3_64;

use crate::blocks::Block;
use crate::compute;
use crate::error::Result;

/// The same for every delivery of one request.
pub(super) fn request_hash(event: &Event) -> i64 {
    let (id, line) = match (event.id, event.place) {
        (None, Some(place)) => (place.stream, place.line),
        (id, _) => (xxh3_64(id.unwrap_or_default().as_bytes()), 0),
    };
    let parts = [event.ts.micros().cast_unsigned(), id, line];
    xxh3_64(parts.map(u64::to_le_bytes).as_flattened()).cast_signed()
}

pub(super) async fn remember(tx: &mut PgConnection, api: &str, minute: Minute, hashes: &[i64]) -> Result<()> {
    sqlx::query!("INSERT INTO erased_requests VALUES ($1, $2, $3)", api, minute.start(), hashes).execute(tx).await?;
    Ok(())
}

/// Leaves out the requests that are already stored under pseudonyms.
pub(crate) async fn without_erased(pool: &PgPool, api: &str, blocks: Vec<Block>) -> Result<Vec<Block>> {
    let minutes = blocks.iter().map(Block::minute).unique().collect_vec();
    let erased = sqlx::query!(
        r#"SELECT minute AS "minute: Minute", hashes FROM erased_requests WHERE api = $1 AND minute = ANY($2)"#,
        api,
        minutes as _,
    );
    let erased = erased.fetch_all(pool).await?;
    if erased.is_empty() {
        return Ok(blocks);
    }
    let minutes = HashSet::from_iter(erased.iter().map(|row| row.minute));
    let hashes = HashSet::from_iter(erased.into_iter().flat_map(|row| row.hashes));
    let (affected, mut kept): (Vec<_>, Vec<_>) =
        blocks.into_iter().partition(|block| minutes.contains(&block.minute()));
    compute(move || {
        for block in affected {
            kept.extend(block.filtered(|event| !hashes.contains(&request_hash(event)))?);
        }
        Ok(kept)
    })
    .await
}
