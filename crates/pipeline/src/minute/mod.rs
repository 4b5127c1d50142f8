//! One minute's blocks, decoded into requests.

mod flood;
pub(crate) mod loaded;
pub(crate) mod whole;

use std::collections::btree_map::Range;
use std::ops::RangeInclusive;
use std::sync::Arc;

use bumpalo::Bump;
use headroom_analysis::around::Around;
use headroom_analysis::dedupe::pairing::PAIRING_GAP;
use headroom_analysis::dedupe::{Traffic, overlap};
use headroom_analysis::state::State;
use headroom_model::batch::{Batch, Batches};
use headroom_model::findings::FoldedIds;
use headroom_model::policy::Policy;
use headroom_model::request::Request;
use headroom_model::time::{Minute, Period};
use headroom_store::blocks::write::Merged;
use headroom_store::blocks::{Block, BlocksByMinute};
use headroom_store::error::Result;
use itertools::Itertools;
use rayon::prelude::*;
use self_cell::MutBorrow;

/// About what a block takes up before its first event.
const BLOCK_OVERHEAD_BYTES: usize = 400;

self_cell::self_cell!(
    struct Decoded {
        owner: (Arc<Policy>, Vec<Arc<Batch>>, MutBorrow<Bump>),
        #[covariant]
        dependent: Traffic,
    }
);

/// A minute's distinct requests, with the batches that they borrow their text from.
pub struct LoadedMinute {
    minute: Minute,
    /// Set if it is thinned. It then lacks most of its blocks' events, and must never replace them.
    folded_ids: Option<Arc<[FoldedIds]>>,
    block_ids: Vec<i64>,
    decoded: Decoded,
}

impl LoadedMinute {
    pub fn new(policy: &Arc<Policy>, minute: Minute, blocks: &BlocksByMinute) -> Result<Self> {
        let (pairing, by_minute) = inputs(minute, blocks);
        let files = files_to_compare(minute, blocks);
        let (mut batches, mut folded_ids, mut block_ids) = (Vec::new(), None, Vec::new());
        for (&read, blocks) in by_minute {
            let thinned = flood::thinned(policy, read, blocks)?;
            let analysed = thinned.as_ref().map_or(blocks, |thinned| &thinned.blocks);
            for block in analysed.iter().filter(|block| is_near(minute, block)) {
                batches.push(block.batch()?);
            }
            if read == minute {
                folded_ids = thinned.map(|thinned| thinned.folded_ids.into());
            }
            block_ids.extend(blocks.iter().map(|block| block.id));
        }
        let decoded =
            Decoded::new((policy.clone(), batches, MutBorrow::new(Bump::new())), |(policy, batches, arena)| {
                traffic(policy, minute, batches, &files, pairing, arena.borrow_mut())
            });
        Ok(Self { minute, folded_ids, block_ids, decoded })
    }

    /// Whether loading its minute from these stored blocks would give the same.
    pub fn is_from(&self, blocks: &BlocksByMinute) -> bool {
        inputs(self.minute, blocks).1.flat_map(|(_, blocks)| blocks).map(|block| &block.id).eq(&self.block_ids)
    }

    pub const fn minute(&self) -> Minute {
        self.minute
    }

    pub fn is(&self, minute: Minute, policy: &Arc<Policy>) -> bool {
        self.minute == minute && Arc::ptr_eq(self.policy(), policy)
    }

    pub fn requests(&self) -> &[Request<'_>] {
        self.decoded.borrow_dependent().requests()
    }

    /// Those of the refusals that thinning has left out.
    pub fn folded_ids(&self) -> Arc<[FoldedIds]> {
        self.folded_ids.clone().unwrap_or_default()
    }

    fn reports(&self) -> &[Request<'_>] {
        self.decoded.borrow_dependent().reports()
    }

    fn policy(&self) -> &Arc<Policy> {
        &self.decoded.borrow_owner().0
    }

    /// Rewrites `blocks` if a quarter of their bytes are overhead or repeated events. Going by
    /// share keeps the cost of merging a live minute in proportion to its size.
    pub fn merge_if_wasteful(&self, blocks: &[Block]) -> Option<Merged> {
        // An imported block stays as it is, so that importing its file again can replace it.
        if blocks.is_empty() || blocks.iter().any(|block| block.part.is_some()) {
            return None;
        }
        let bytes: usize = blocks.iter().map(|block| block.bytes()).sum();
        let events: usize = blocks.iter().map(|block| block.events as usize).sum();
        let repeated_bytes = bytes * events.saturating_sub(self.reports().len()) / events;
        let sources = blocks.iter().map(|block| block.source).unique().count();
        let spare_blocks = blocks.len().saturating_sub(sources + events / Batches::MOST_EVENTS as usize);
        if self.folded_ids.is_some() || 4 * (repeated_bytes + spare_blocks * BLOCK_OVERHEAD_BYTES) < bytes {
            return None;
        }
        let merged = Block::all_of(self.reports().iter().map(Request::event).collect());
        Some(Merged { replaced: blocks.iter().map(|block| block.id).collect(), blocks: merged })
    }
}

/// The blocks that a minute is made from. With several sources they include its neighbours', and come with the
/// period whose reports may pair.
fn inputs(minute: Minute, blocks: &BlocksByMinute) -> (Option<Period>, Range<'_, Minute, Vec<Block>>) {
    let three = blocks.range(minute.plus(-1)..=minute.plus(1));
    let near = three.clone().flat_map(|(_, blocks)| blocks).filter(|block| is_near(minute, block));
    match near.map(|block| block.source).all_equal() {
        true => (None, blocks.range(minute..=minute)),
        false => (Some(minute.period().widened(PAIRING_GAP)), three),
    }
}

fn is_near(minute: Minute, block: &Block) -> bool {
    block.since < minute.period().to + PAIRING_GAP
}

/// Decodes the blocks of `minutes` on all cores, and leaves them so, and no earlier ones. A flood is too large for that.
fn keep_decoded(blocks: &mut BlocksByMinute, minutes: RangeInclusive<Minute>) -> Result<()> {
    blocks.range_mut(..minutes.start()).flat_map(|(_, blocks)| blocks).for_each(Block::drop_unpacked);
    let ordinary =
        blocks.range_mut(minutes).map(|(_, blocks)| blocks).filter(|blocks| flood::refusals(blocks).is_none());
    ordinary.flatten().collect_vec().into_par_iter().try_for_each(Block::keep_unpacked)
}

/// `files` are the imported files that may overlap. `pairing` is the period whose reports may pair, if they are from several sources.
fn traffic<'a>(
    policy: &'a Policy,
    minute: Minute,
    batches: &'a [Arc<Batch>],
    files: &[u64],
    pairing: Option<Period>,
    arena: &'a Bump,
) -> Traffic<'a> {
    let mut requests = Vec::with_capacity(batches.iter().map(|batch| batch.len() as usize).sum());
    batches.iter().for_each(|batch| requests.extend(policy.route_all(batch)));
    overlap::drop_repeats(&mut requests, minute, files);
    let Some(reach) = pairing else { return Traffic::new(policy, requests, arena) };
    requests.retain(|request| reach.contains(request.ts));
    Traffic::of_several_sources(policy, minute, requests, arena)
}

pub(crate) fn around<'a>(
    [previous, current, next]: [&'a LoadedMinute; 3],
    damaged: &'a [Minute],
    state: State<'a>,
) -> Around<'a> {
    Around {
        policy: current.policy(),
        minute: current.minute,
        previous: previous.requests(),
        current: current.requests(),
        next: next.requests(),
        reports: current.reports(),
        damaged,
        state,
    }
}

/// The files that a minute's blocks were imported from. There are none to compare if all came from one place.
fn files_to_compare(minute: Minute, blocks: &BlocksByMinute) -> Vec<u64> {
    let blocks = blocks.get(&minute).into_iter().flatten();
    let origins = blocks.map(|block| block.part.map(|part| part.file)).unique().collect_vec();
    if origins.len() < 2 {
        return Vec::new();
    }
    origins.into_iter().flatten().collect()
}
