//! The ids of a flood's refusals that have no hit of their own, so that each still leads to the hit that stands for it.

use xxhash_rust::xxh3::xxh3_64;

use super::HitRef;
use crate::packing::FORMAT;
use crate::request_id;
use crate::time::{Minute, Time};

/// A search reads one shard of each flooded minute.
const SHARDS: usize = 256;

/// The same for each spelling of a request id. It is long enough to stand for the id among millions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct IdHash(u64);

/// One shard of a minute's folded ids.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "folded_ids"))]
pub struct FoldedIds {
    start: Time,
    shard: i16,
    format: i16,
    api: String,
    /// For each refusal, the hash of its id and the position of its stand-in, counted from one.
    hashes: Vec<i64>,
    stand_ins: Vec<i32>,
    /// The reference of each stand-in.
    times: Vec<Time>,
    fingerprints: Vec<i64>,
}

impl IdHash {
    pub fn of(id: &str) -> Self {
        Self(xxh3_64(request_id::plain(id).as_bytes()))
    }

    pub const fn as_stored(self) -> i64 {
        self.0.cast_signed()
    }

    pub const fn shard(self) -> i16 {
        (self.0 % SHARDS as u64) as i16
    }
}

impl FoldedIds {
    /// Takes each stand-in with the ids that it stands for. They must come in order.
    pub fn pack(api: &str, minute: Minute, stand_ins: impl Iterator<Item = (HitRef, Vec<IdHash>)>) -> Vec<Self> {
        let mut shards = Vec::from_iter((0..SHARDS).map(|shard| Self::empty(api, minute, shard as i16)));
        for (stand_in, ids) in stand_ins {
            ids.into_iter().for_each(|id| shards[id.shard() as usize].push(id, stand_in));
        }
        shards.retain(|shard| !shard.hashes.is_empty());
        shards
    }

    fn empty(api: &str, minute: Minute, shard: i16) -> Self {
        let (hashes, stand_ins, times, fingerprints) = Default::default();
        let (start, format) = (minute.start(), FORMAT.into());
        Self { start, shard, format, api: api.into(), hashes, stand_ins, times, fingerprints }
    }

    fn push(&mut self, id: IdHash, HitRef { ts, fingerprint }: HitRef) {
        let is_latest_stand_in = self.times.last() == Some(&ts) && self.fingerprints.last() == Some(&fingerprint);
        if !is_latest_stand_in {
            self.times.push(ts);
            self.fingerprints.push(fingerprint);
        }
        self.hashes.push(id.as_stored());
        self.stand_ins.push(self.times.len() as i32);
    }
}
