//! Turns one posted body into blocks, a chunk at a time.

use axum::http::StatusCode;
use headroom_formats::chunk::Chunk;
use headroom_formats::chunks::Chunks;
use headroom_formats::decoders::Signal;
use headroom_formats::source::Source;
use headroom_formats::tally::{Reason, Tally};
use headroom_model::batch::Batches;
use headroom_store::blocks::Block;

use super::body::{Received, unreadable};
use crate::http::Problem;

/// A post up to this size, once inflated, shares a block and a commit with others.
const SMALL_POST_BYTES: usize = 32 << 10;
/// A post is one commit, so its blocks wait in memory. Ordinary logs shrink to well below this.
const MAX_BLOCK_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct Decoded {
    pub blocks: Vec<Block>,
    /// The whole post, if it is too little to make a block of.
    pub small: Option<Chunk>,
    pub tally: Tally,
    /// Set if its start could not be read.
    pub likely_format: Option<&'static str>,
}

pub fn decode(mut body: Received, source: &Source, signal: Option<Signal>) -> Result<Decoded, Problem> {
    let (mut all, nonce) = (Decoded::default(), getrandom::u64().map_err(Problem::internal)?);
    let chunks = Chunks::of_batch(body.inflated().map_err(unreadable)?, source, nonce);
    let too_large = |detail| Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail));
    let mut chunks = signal.into_iter().fold(chunks, Chunks::with_signal).enumerate().peekable();
    while let Some((position, chunk)) = chunks.next() {
        let chunk = chunk.map_err(unreadable)?;
        let is_small = position == 0 && chunk.size() <= SMALL_POST_BYTES && chunks.peek().is_none();
        let (batches, tally) = if is_small { (Batches::default(), chunk.tally()) } else { chunk.batches() };
        all.tally.merge(tally);
        if position == 0 && all.tally.accepted == 0 && all.tally.rejected() > 0 {
            all.likely_format = chunk.likely_format().filter(|likely| *likely != source.format);
        }
        // An exporter drops a batch that gets 413, so one long span or log record is rejected alone.
        let is_otlp = signal.is_some() || source.is_otlp();
        let is_past_a_cap = |reason| reason == Reason::OtlpTooLong || (reason == Reason::TooLong && !is_otlp);
        if let Some((reason, _, lines)) = all.tally.by_reason().find(|(reason, ..)| is_past_a_cap(*reason)) {
            return too_large(format!("line {} is {reason}", lines[0]));
        }
        all.blocks.extend(Block::all_of(batches));
        all.small = is_small.then_some(chunk);
        if all.blocks.iter().map(Block::bytes).sum::<usize>() > MAX_BLOCK_BYTES {
            return too_large(format!(
                "its events take over {} MiB to store; send smaller batches",
                MAX_BLOCK_BYTES >> 20
            ));
        }
    }
    Ok(all)
}
