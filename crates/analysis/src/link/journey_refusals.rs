//! Finds each journey's last 429, so that it counts once however many it met.

use std::collections::BTreeMap;

use headroom_model::findings::{Hit, JOURNEY_REACH_MINUTES};
use headroom_model::subject::Per;
use headroom_model::time::Minute;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::cursor::Cursor;
use super::journeys::JourneyHash;
use crate::link::journeys::{JourneyIndex, JourneyIndexes};

/// A journey being cut short.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct JourneyRefusal {
    journey: JourneyHash,
    by: By,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum By {
    AnyLimit,
    IpLimit,
}

impl JourneyRefusal {
    fn of(hit: &Hit, by: By) -> Option<Self> {
        let is_one = hit.journey_outcome.is_some() && (by == By::AnyLimit || hit.scope == Some(Per::Ip));
        Some(Self { journey: JourneyHash::of(hit.journey.as_deref().filter(|_| is_one)?), by })
    }

    /// In order.
    pub(super) fn all_in(hits: &[Hit]) -> Vec<Self> {
        let all = hits.iter().flat_map(|hit| [By::AnyLimit, By::IpLimit].map(|by| Self::of(hit, by))).flatten();
        all.sorted_unstable().dedup().collect()
    }

    /// Says whether `index` has each refusal, which must be asked about in order.
    fn finder(index: &JourneyIndex) -> impl FnMut(Self) -> bool {
        let mut cursor = Cursor(&index.journey_refusals);
        move |sought| cursor.seek(sought, |refusal| *refusal).is_some()
    }
}

/// One minute's refusals in order, and how many minutes later each first comes again.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Repeats(Vec<(JourneyRefusal, Option<i64>)>);

impl Repeats {
    pub fn gather(hits: &[Hit], minute: Minute, indexes: &JourneyIndexes) -> Self {
        let mut repeats = Vec::from_iter(JourneyRefusal::all_in(hits).into_iter().map(|refusal| (refusal, None)));
        for (later, index) in indexes.range(minute.plus(1)..=minute.plus(JOURNEY_REACH_MINUTES)) {
            let mut is_there = JourneyRefusal::finder(index);
            for (refusal, after) in &mut repeats {
                *after = after.or_else(|| is_there(*refusal).then(|| later.since(minute)));
            }
        }
        Self(repeats)
    }

    /// Whether the index of the minute so many later says otherwise.
    pub fn are_outdated_by(&self, index: &JourneyIndex, after: i64) -> bool {
        let mut is_there = JourneyRefusal::finder(index);
        let differs = |&(refusal, known): &(JourneyRefusal, Option<i64>)| {
            known.is_none_or(|known| after <= known) && is_there(refusal) != (known == Some(after))
        };
        (1..=JOURNEY_REACH_MINUTES).contains(&after) && self.0.iter().any(differs)
    }

    /// Those of the minute's hits, given in order of time, that were the last of their journeys.
    pub fn last_among<'h>(&self, hits: &'h [Hit], by: By) -> impl Iterator<Item = &'h Hit> {
        let latest = BTreeMap::from_iter(hits.iter().filter_map(|hit| Some((JourneyRefusal::of(hit, by)?, hit))));
        let final_refusals = self.0.iter().filter(|(_, after)| after.is_none());
        final_refusals.filter_map(move |(refusal, _)| latest.get(refusal).copied())
    }
}
