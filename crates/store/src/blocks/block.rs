//! One block, in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use headroom_model::batch::{Batch, Batches};
use headroom_model::origin::SourceId;
use headroom_model::time::{Minute, Time};
use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;

#[derive(Debug, Clone)]
pub struct Block {
    /// Set once it is stored. A block never changes without getting a new one.
    pub id: i64,
    /// The time of its earliest event. All are in this time's minute.
    pub since: Time,
    pub source: SourceId,
    pub events: i64,
    /// The 429s among them.
    pub refusals: i64,
    /// Set if it was imported, and not posted.
    pub part: Option<FilePart>,
    pub(super) data: Bytes,
    /// Set for a block that will be read again.
    pub(super) unpacked: Option<Arc<Batch>>,
}

/// The lines of a file that a block was read from. A file is always cut into parts at the same places.
#[derive(Debug, Clone, Copy)]
pub struct FilePart {
    /// A hash of the file's first line of data.
    pub file: u64,
    pub first_line: u64,
    pub bytes: usize,
    pub hash: u64,
}

pub type BlocksByMinute = BTreeMap<Minute, Vec<Block>>;

impl Block {
    /// The batch must hold one source's events of one minute.
    pub fn of(batch: &Batch) -> Self {
        Self {
            id: 0,
            since: batch.earliest().unwrap_or_default(),
            source: batch.events().next().map(|event| event.origin.source).unwrap_or_default(),
            events: batch.len().into(),
            refusals: batch.refusals() as i64,
            part: None,
            data: batch.pack().into(),
            unpacked: None,
        }
    }

    pub fn all_of(batches: Batches) -> Vec<Self> {
        batches.into_vec().iter().map(Self::of).collect()
    }

    /// What it takes up when stored.
    pub const fn bytes(&self) -> usize {
        self.data.len()
    }

    pub const fn minute(&self) -> Minute {
        self.since.minute()
    }

    pub fn batch(&self) -> Result<Arc<Batch>> {
        self.unpacked.clone().map_or_else(|| Ok(Batch::unpack(&self.data)?.into()), Ok)
    }

    /// Spares later calls of [`Self::batch`] the work.
    pub fn keep_unpacked(&mut self) -> Result<()> {
        self.unpacked = Some(self.batch()?);
        Ok(())
    }

    pub fn drop_unpacked(&mut self) {
        self.unpacked = None;
    }

    /// The same block with other events, which must be of the same minute and source.
    pub fn with_events(&self, batch: &Batch) -> Self {
        Self { id: self.id, part: self.part, ..Self::of(batch) }
    }
}

impl FilePart {
    /// From a block's columns `file`, `first_line`, `part_bytes` and `part_hash`.
    pub(super) fn stored(columns: [Option<i64>; 4]) -> Option<Self> {
        let [file, first_line, bytes, hash] = columns.map(|column| column.map(i64::cast_unsigned));
        Some(Self { file: file?, first_line: first_line?, bytes: bytes? as usize, hash: hash? })
    }
}

pub(super) fn checksum(data: &[u8]) -> i64 {
    xxh3_64(data).cast_signed()
}

/// Each minute's blocks are in order of time, which leaves its events nearly sorted.
pub fn by_minute(blocks: impl IntoIterator<Item = Block>) -> BlocksByMinute {
    let in_order = blocks.into_iter().sorted_by_key(|block| (block.since, block.id));
    in_order.into_group_map_by(Block::minute).into_iter().collect()
}
