//! One minute's blocks, decoded into requests.

use std::sync::Arc;

use arrow_array::RecordBatch;
use headroom_engine::{Around, Carry, Minute, Policy, Request, Traffic};
use itertools::Itertools;

use super::{Batch, Block, BlocksByMinute, Merged, codec, columns};
use crate::Result;

/// About what a block takes up before its first event.
const BLOCK_OVERHEAD_BYTES: usize = 2_000;

self_cell::self_cell!(
    struct Decoded {
        owner: (Arc<Policy>, Vec<RecordBatch>),
        #[covariant]
        dependent: Traffic,
    }
);

pub(crate) struct LoadedMinute {
    minute: Minute,
    decoded: Decoded,
}

impl LoadedMinute {
    pub fn new(policy: &Arc<Policy>, minute: Minute, blocks: &BlocksByMinute) -> Result<Self> {
        let blocks = blocks.get(&minute).into_iter().flatten();
        let columns = blocks.map(|block| codec::decode(block.parquet.clone())).flatten_ok().try_collect()?;
        let decoded = Decoded::new((policy.clone(), columns), |(policy, columns)| {
            let expected = columns.iter().map(RecordBatch::num_rows).sum();
            Traffic::new(policy, columns.iter().flat_map(columns::to_events), expected)
        });
        Ok(Self { minute, decoded })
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

    fn policy(&self) -> &Arc<Policy> {
        &self.decoded.borrow_owner().0
    }

    /// Rewrites `blocks` as one if a quarter of their bytes are overhead or repeated events. Going by
    /// share keeps the cost of merging a live minute in proportion to its size.
    pub fn merge_if_wasteful(&self, blocks: &[Block]) -> Result<Option<Merged>> {
        let bytes: usize = blocks.iter().map(|block| block.parquet.len()).sum();
        let events: usize = blocks.iter().map(|block| block.events as usize).sum();
        let repeated_bytes = bytes * (events - self.requests().len()) / events;
        if 4 * (repeated_bytes + (blocks.len() - 1) * BLOCK_OVERHEAD_BYTES) < bytes {
            return Ok(None);
        }
        let mut merged = Batch::encode([self.requests().iter().map(|request| **request).collect()])?;
        Ok(merged.pop().map(|block| Merged { replaced: blocks.iter().map(|block| block.id).collect(), block }))
    }
}

pub(crate) fn around<'a>([previous, current, next]: [&'a LoadedMinute; 3], carry: &'a Carry) -> Around<'a> {
    Around {
        policy: current.policy(),
        minute: current.minute,
        previous: previous.requests(),
        current: current.requests(),
        next: next.requests(),
        carry,
    }
}
