//! Finds each journey's last 429, so that it counts once however many it met.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::journeys::{JourneyHash, hash};
use crate::{Hit, JOURNEY_REACH_MINUTES, JourneyIndex, Minute, Per};

/// A journey being cut short.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Setback {
    journey: JourneyHash,
    by: By,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum By {
    AnyLimit,
    IpLimit,
}

impl Setback {
    fn of(hit: &Hit, by: By) -> Option<Self> {
        let is_one = hit.journey_outcome.is_some() && (by == By::AnyLimit || hit.scope == Some(Per::Ip));
        Some(Self { journey: hash(hit.journey.as_deref().filter(|_| is_one)?), by })
    }

    pub(super) fn all_in(hits: &[Hit]) -> impl Iterator<Item = Self> {
        hits.iter().flat_map(|hit| [By::AnyLimit, By::IpLimit].map(|by| Self::of(hit, by))).flatten()
    }
}

/// One minute's setbacks, and how many minutes later each first comes again.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Repeats(BTreeMap<Setback, Option<i64>>);

impl Repeats {
    pub fn gather(hits: &[Hit], minute: Minute, indexes: &BTreeMap<Minute, JourneyIndex>) -> Self {
        let mut repeats = BTreeMap::from_iter(Setback::all_in(hits).map(|setback| (setback, None)));
        for (setback, after) in &mut repeats {
            let mut later = indexes.range(minute.plus(1)..=minute.plus(JOURNEY_REACH_MINUTES));
            *after = later.find(|(_, index)| index.has(setback)).map(|(again, _)| again.since(minute));
        }
        Self(repeats)
    }

    /// Whether the index of the minute so many later says otherwise.
    pub fn are_outdated_by(&self, index: &JourneyIndex, after: i64) -> bool {
        let differs = |(setback, known): (&Setback, &Option<i64>)| {
            known.is_none_or(|known| after <= known) && index.has(setback) != (*known == Some(after))
        };
        (1..=JOURNEY_REACH_MINUTES).contains(&after) && self.0.iter().any(differs)
    }

    /// Those of the minute's hits, given in order of time, that were the last of their journeys.
    pub fn last_among<'h>(&self, hits: &'h [Hit], by: By) -> impl Iterator<Item = &'h Hit> {
        let setbacks = hits.iter().filter_map(|hit| Some((Setback::of(hit, by)?, hit)));
        let mut latest = BTreeMap::new();
        latest.extend(setbacks.filter(|(setback, _)| self.0[setback].is_none()));
        latest.into_values()
    }
}
