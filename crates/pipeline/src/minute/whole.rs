//! Every request of a minute. An analysis thins a flood; this takes one in slices of time instead.

use std::sync::Arc;

use bumpalo::Bump;
use headroom_analysis::dedupe::pairing::PAIRING_GAP;
use headroom_model::batch::{Batch, Batches};
use headroom_model::event::Event;
use headroom_model::policy::Policy;
use headroom_model::request::Request;
use headroom_model::time::{MINUTE, Minute, Period};
use headroom_store::blocks::{Block, BlocksByMinute};
use headroom_store::error::{Error, Result};
use itertools::Itertools;

use super::{files_to_compare, inputs, is_near, traffic};

const EVENTS_A_SLICE: i64 = 250_000;
const EVENTS_AT_A_TIME: usize = 8_192;

/// Gives `take` the requests in order of time: without repeats, and with their sources paired.
pub(crate) fn for_each_slice<E: From<Error>>(
    policy: &Policy,
    minute: Minute,
    blocks: &BlocksByMinute,
    mut take: impl FnMut(&[Event]) -> Result<(), E>,
) -> Result<(), E> {
    let (pairing, by_minute) = inputs(minute, blocks);
    let wanted = by_minute.flat_map(|(_, blocks)| blocks).filter(|block| is_near(minute, block)).cloned().collect_vec();
    let files = files_to_compare(minute, blocks);
    let slices = 1 + wanted.iter().map(|block| block.events).sum::<i64>() / EVENTS_A_SLICE;
    for (from, to) in (0..=slices).map(|edge| minute.start() + edge * MINUTE / slices).tuple_windows() {
        let slice = Period { from, to };
        let reach = slice.widened(pairing.map_or(0, |_| PAIRING_GAP));
        let batches = if slices == 1 { wanted.iter().map(Block::batch).collect() } else { cut_to(reach, &wanted) }?;
        let arena = Bump::new();
        let traffic = traffic(policy, minute, &batches, &files, pairing.and(Some(reach)), &arena);
        for requests in slice.slice(traffic.requests(), |request| request.ts).chunks(EVENTS_AT_A_TIME) {
            take(&Vec::from_iter(requests.iter().map(Request::event)))?;
        }
    }
    Ok(())
}

fn cut_to(period: Period, blocks: &[Block]) -> Result<Vec<Arc<Batch>>> {
    let mut kept = Batches::default();
    for block in blocks.iter().filter(|block| block.since < period.to) {
        block.batch()?.events().filter(|event| period.contains(event.ts)).for_each(|event| kept.add(&event));
    }
    Ok(kept.into_vec().into_iter().map(Arc::new).collect())
}
