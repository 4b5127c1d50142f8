//! Keeps an erased request from being stored again when its sender repeats it.
//!
//! The request is known by a hash that holds nothing of its caller, so no name or address can be tried against it.

use foldhash::HashSet;
use headroom_model::batch::Batch;
use headroom_model::event::Event;
use headroom_store::blocks::Block;
use headroom_store::compute;
use headroom_store::database::Connection;
use headroom_store::error::Result;
use headroom_store::upkeep::erasure;
use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

/// The same for every delivery of one request.
pub(super) fn request_hash(event: &Event) -> i64 {
    let (id, line) = match (event.id, event.place) {
        (None, Some(place)) => (place.stream, place.line),
        (id, _) => (xxh3_64(id.unwrap_or_default().as_bytes()), 0),
    };
    let parts = [event.ts.micros().cast_unsigned(), id, line];
    xxh3_64(parts.map(u64::to_le_bytes).as_flattened()).cast_signed()
}

/// Leaves out the requests that are already stored under pseudonyms.
pub(crate) async fn without_erased(db: &mut Connection, api: &str, blocks: Vec<Block>) -> Result<Vec<Block>> {
    let minutes = blocks.iter().map(Block::minute).unique().collect_vec();
    let erased = erasure::erased_requests(db, api, &minutes).await?;
    if erased.is_empty() {
        return Ok(blocks);
    }
    let minutes = HashSet::from_iter(erased.iter().map(|(minute, _)| *minute));
    let hashes = HashSet::from_iter(erased.into_iter().flat_map(|(_, hashes)| hashes));
    let (affected, mut kept): (Vec<_>, Vec<_>) =
        blocks.into_iter().partition(|block| minutes.contains(&block.minute()));
    compute(move || {
        for block in affected {
            let others =
                Batch::from_iter(block.batch()?.events().filter(|event| !hashes.contains(&request_hash(event))));
            if !others.is_empty() {
                kept.push(block.with_events(&others));
            }
        }
        Ok(kept)
    })
    .await
}
