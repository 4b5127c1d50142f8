//! The state of an API's counters at the end of one minute, as it is stored.

use std::collections::BTreeMap;

use crate::time::Minute;

/// Only the analysis knows what the bytes mean.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkpoint {
    pub minute: Minute,
    /// By number. A subject is always in the same shard, so a change to one subject rewrites one shard.
    pub shards: BTreeMap<i16, Vec<u8>>,
}
