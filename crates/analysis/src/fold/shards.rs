//! The stored form of a checkpoint.
//!
//! It has two layers: the state before its minute, and that minute's changes. The next minute starts from the first
//! alone, and all later ones from both.

use std::collections::BTreeMap;

use foldhash::HashMap;
use headroom_model::packing::{self, Unreadable};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::state::{CommonState, FeedHistory, Layer, LimitState, RuleId, SubjectState};

/// The shard that holds the [`Header`]. Every checkpoint has it.
const HEADER: i16 = 0;
const SUBJECT_SHARDS: u64 = 64;

/// Everything but the subjects.
#[derive(Serialize, Deserialize)]
struct Header {
    layers: [(Vec<(RuleId, CommonState)>, FeedHistory); 2],
    /// How large the state is.
    entries: usize,
}

/// A layer's position, a limit and a subject's digest.
type Key = (usize, RuleId, u64);

/// The same state always gives the same bytes, so an unchanged shard is known by them.
pub(super) fn pack(layers: [&Layer; 2], entries: usize) -> BTreeMap<i16, Vec<u8>> {
    let mut by_shard = BTreeMap::<i16, Vec<(Key, &SubjectState)>>::new();
    for (position, layer) in layers.iter().enumerate() {
        for (&rule, limit) in &layer.limits {
            for (&digest, subject) in &limit.subjects {
                let shard = 1 + (digest % SUBJECT_SHARDS) as i16;
                by_shard.entry(shard).or_default().push(((position, rule, digest), subject));
            }
        }
    }
    let packed = by_shard.into_par_iter().map(|(shard, mut subjects)| {
        subjects.sort_unstable_by_key(|(key, _)| *key);
        (shard, packing::pack(&subjects))
    });
    let mut shards: BTreeMap<_, _> = packed.collect();

    let without_subjects =
        |layer: &Layer| (layer.limits.iter().map(|(&rule, limit)| (rule, limit.common)).collect(), layer.history);
    shards.insert(HEADER, packing::pack(&Header { layers: layers.map(without_subjects), entries }));
    shards
}

/// Gives the layers, and how many entries they have.
pub(super) fn unpack(shards: &BTreeMap<i16, Vec<u8>>) -> Result<([Layer; 2], usize), Unreadable> {
    let header: Header = packing::unpack(shards.get(&HEADER).ok_or(Unreadable::Damaged)?)?;
    let mut layers = header.layers.map(|(limits, history)| {
        let empty = |(rule, common)| (rule, LimitState { common, subjects: HashMap::default() });
        Layer { limits: limits.into_iter().map(empty).collect(), history }
    });
    let of_subjects = shards.par_iter().filter(|(shard, _)| **shard != HEADER);
    let unpacked = of_subjects.map(|(_, packed)| packing::unpack::<Vec<(Key, SubjectState)>>(packed));
    for ((position, rule, digest), subject) in unpacked.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
        let limit = layers.get_mut(position).and_then(|layer| layer.limits.get_mut(&rule));
        limit.ok_or(Unreadable::Damaged)?.subjects.insert(digest, subject);
    }
    Ok((layers, header.entries))
}
