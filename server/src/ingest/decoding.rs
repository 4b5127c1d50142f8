//! Turns one posted body into blocks, a chunk at a time.

use axum::http::StatusCode;
use headroom_engine::Time;
use headroom_formats::{Chunks, Reason, Signal, Source, Tally};
use headroom_store::{Batch, Block};

use super::body::{Received, unreadable};
use crate::http::Problem;

/// A post with fewer events than this shares a block and a commit with others.
const SMALL_POST_EVENTS: u64 = 100;
/// A post is one commit, so its blocks wait in memory. Ordinary logs shrink to well below this.
const MAX_BLOCK_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct Decoded {
    pub blocks: Vec<Block>,
    /// What is too little to make a block of.
    pub rest: Batch,
    pub tally: Tally,
    pub newest: Option<Time>,
    /// Set if its start could not be read.
    pub likely_format: Option<&'static str>,
}

pub fn decode(mut body: Received, source: &Source, signal: Option<Signal>) -> Result<Decoded, Problem> {
    let (mut all, nonce) = (Decoded::default(), getrandom::u64().map_err(Problem::internal)?);
    let chunks = Chunks::of_batch(body.inflated().map_err(unreadable)?, source, nonce);
    let too_large = |detail| Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail));
    for (position, chunk) in signal.into_iter().fold(chunks, Chunks::with_signal).enumerate() {
        let chunk = chunk.map_err(unreadable)?;
        all.tally.merge(chunk.decode(|event| {
            all.rest.add(event);
            all.newest = all.newest.max(Some(event.ts));
        }));
        if position == 0 && all.tally.accepted == 0 && all.tally.rejected() > 0 {
            all.likely_format = chunk.likely_format().filter(|likely| *likely != source.format);
        }
        let is_past_a_cap = |reason| matches!(reason, Reason::TooLong | Reason::OtlpTooLong);
        if let Some((reason, _, lines)) = all.tally.by_reason().find(|(reason, ..)| is_past_a_cap(*reason)) {
            return too_large(format!("line {} is {reason}", lines[0]));
        }
        if all.tally.accepted >= SMALL_POST_EVENTS {
            all.blocks.extend(Batch::encode([std::mem::take(&mut all.rest)])?);
        }
        if all.blocks.iter().map(Block::bytes).sum::<usize>() > MAX_BLOCK_BYTES {
            return too_large(format!(
                "its events take over {} MiB to store; send smaller batches",
                MAX_BLOCK_BYTES >> 20
            ));
        }
    }
    Ok(all)
}
