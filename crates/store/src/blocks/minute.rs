//! One minute's blocks, decoded into requests.

use std::sync::Arc;

use bumpalo::Bump;
use headroom_engine::{Around, Carry, Minute, PAIRING_GAP, Period, Policy, Request, Traffic};
use itertools::Itertools;
use self_cell::MutBorrow;

use super::columns::Rows;
use super::{Batch, Block, BlocksByMinute, Merged, codec, flood};
use crate::Result;

/// About what a block takes up before its first event.
const BLOCK_OVERHEAD_BYTES: usize = 1_000;

self_cell::self_cell!(
    struct Decoded {
        owner: (Arc<Policy>, Vec<Rows>, MutBorrow<Bump>),
        #[covariant]
        dependent: Traffic,
    }
);

pub(crate) struct LoadedMinute {
    minute: Minute,
    /// If so, it lacks most of its blocks' events, and must never replace them.
    is_thinned: bool,
    decoded: Decoded,
}

impl LoadedMinute {
    pub fn new(policy: &Arc<Policy>, minute: Minute, blocks: &BlocksByMinute) -> Result<Self> {
        let reach = minute.period().widened(PAIRING_GAP);
        let near = blocks
            .range(minute.plus(-1)..=minute.plus(1))
            .flat_map(|(_, blocks)| blocks)
            .filter(|block| block.since < reach.to);
        let has_one_source = near.map(|block| block.source).all_equal();
        let (mut rows, mut is_thinned) = (Vec::new(), false);
        for (&read, blocks) in blocks.range(minute.plus(-1)..=minute.plus(1)) {
            if read == minute || !has_one_source {
                let thinned = flood::thinned(policy, blocks)?;
                is_thinned |= read == minute && thinned.is_some();
                for block in thinned.as_ref().unwrap_or(blocks).iter().filter(|block| block.since < reach.to) {
                    rows.extend(codec::decode(&block.parquet)?);
                }
            }
        }
        let decoded = Decoded::new((policy.clone(), rows, MutBorrow::new(Bump::new())), |(policy, rows, arena)| {
            traffic(policy, minute, rows, (!has_one_source).then_some(reach), arena.borrow_mut())
        });
        Ok(Self { minute, is_thinned, decoded })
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

    fn reports(&self) -> &[Request<'_>] {
        self.decoded.borrow_dependent().reports()
    }

    fn policy(&self) -> &Arc<Policy> {
        &self.decoded.borrow_owner().0
    }

    /// Rewrites `blocks` if a quarter of their bytes are overhead or repeated events. Going by
    /// share keeps the cost of merging a live minute in proportion to its size.
    pub fn merge_if_wasteful(&self, blocks: &[Block]) -> Result<Option<Merged>> {
        let bytes: usize = blocks.iter().map(|block| block.parquet.len()).sum();
        let events: usize = blocks.iter().map(|block| block.events as usize).sum();
        let repeated_bytes = bytes * (events - self.reports().len()) / events;
        let spare_blocks = blocks.len() - blocks.iter().map(|block| block.source).unique().count();
        if self.is_thinned || 4 * (repeated_bytes + spare_blocks * BLOCK_OVERHEAD_BYTES) < bytes {
            return Ok(None);
        }
        let merged = Batch::encode([self.reports().iter().map(Request::event).collect()])?;
        Ok(Some(Merged { replaced: blocks.iter().map(|block| block.id).collect(), blocks: merged }))
    }
}

/// `pairing` is the period whose reports may pair, if they are from several sources.
pub(super) fn traffic<'a>(
    policy: &'a Policy,
    minute: Minute,
    rows: &'a [Rows],
    pairing: Option<Period>,
    arena: &'a Bump,
) -> Traffic<'a> {
    let mut requests = Rows::requests(rows, policy);
    let Some(reach) = pairing else { return Traffic::new(policy, requests, arena) };
    requests.retain(|request| reach.contains(request.ts));
    Traffic::of_several_sources(policy, minute, requests, arena)
}

pub(crate) fn around<'a>([previous, current, next]: [&'a LoadedMinute; 3], carry: &'a Carry) -> Around<'a> {
    Around {
        policy: current.policy(),
        minute: current.minute,
        previous: previous.requests(),
        current: current.requests(),
        next: next.requests(),
        reports: current.reports(),
        carry,
    }
}
