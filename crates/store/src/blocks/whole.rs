//! Every request of a minute. An analysis thins a flood; this takes one in slices of time instead.

use headroom_engine::{Event, MINUTE, Minute, PAIRING_GAP, Period, Policy, Traffic};
use itertools::Itertools;

use super::{Batch, Block, BlocksByMinute, codec, columns};
use crate::{Error, Result};

const EVENTS_A_SLICE: i64 = 250_000;

/// Gives `take` the requests in order of time: without repeats, and with their sources paired.
pub(crate) fn for_each_slice<E: From<Error>>(
    policy: &Policy,
    minute: Minute,
    blocks: &BlocksByMinute,
    mut take: impl FnMut(&[&Event]) -> Result<(), E>,
) -> Result<(), E> {
    let near = blocks.range(minute.plus(-1)..=minute.plus(1)).flat_map(|(_, blocks)| blocks);
    let near = near.filter(|block| block.since < minute.period().to + PAIRING_GAP);
    let has_one_source = near.clone().map(|block| block.source).all_equal();
    let wanted = near.filter(|block| block.minute() == minute || !has_one_source).cloned().collect_vec();
    let slices = 1 + wanted.iter().map(|block| block.events).sum::<i64>() / EVENTS_A_SLICE;
    for (from, to) in (0..=slices).map(|edge| minute.start() + edge * MINUTE / slices).tuple_windows() {
        let slice = Period { from, to };
        let reach = slice.widened(if has_one_source { 0 } else { PAIRING_GAP });
        let blocks = if slices == 1 { wanted.clone() } else { cut_to(reach, &wanted)? };
        let columns: Vec<_> =
            blocks.into_iter().map(|block| codec::decode(block.parquet)).flatten_ok().try_collect()?;
        let events = columns.iter().flat_map(columns::to_events).filter(|event| reach.contains(event.ts));
        let traffic = match has_one_source {
            true => Traffic::new(policy, events, 0),
            false => Traffic::of_several_sources(policy, minute, events),
        };
        let requests = slice.slice(traffic.requests(), |request| request.ts);
        take(&Vec::from_iter(requests.iter().map(|request| &**request)))?;
    }
    Ok(())
}

fn cut_to(period: Period, blocks: &[Block]) -> Result<Vec<Block>> {
    let mut kept = Batch::default();
    for block in blocks.iter().filter(|block| block.since < period.to) {
        block.for_each_event(|event| {
            if period.contains(event.ts) {
                kept.add(event);
            }
        })?;
    }
    Batch::encode([kept])
}
