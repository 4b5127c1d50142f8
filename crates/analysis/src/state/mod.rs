//! What earlier minutes hand on to later ones: the counters that two minutes of requests cannot rebuild.
//!
//! The state is kept in layers. Each minute adds one, which holds only the subjects that it saw, so the cost of a
//! minute follows its own events however many subjects there are.

mod subject;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use headroom_model::policy::Limit;
use headroom_model::time::{DAY, Micros, Minute, SECOND, Time};
use serde::{Deserialize, Serialize};
pub(crate) use subject::{Evidence, Overrun, Running, SubjectState};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A feed that has shown no allowed request for this long may have been changed to hold only refusals.
const FEED_TRUSTED_FOR: Micros = DAY;
/// A request may be taken to have come this much before its logged time, so state is forgotten that much later.
pub(crate) const CLOCK_MARGIN: Micros = SECOND;

/// One minute's changes to the state, or those of many minutes merged.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Layer {
    /// It has every limit that needs state, even one whose subjects were all idle.
    pub(crate) limits: BTreeMap<RuleId, LimitState>,
    pub(crate) history: FeedHistory,
}

/// A hash of how a limit counts. Counters outlive a change of policy if that stays the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct RuleId(u64);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct LimitState {
    pub common: CommonState,
    /// By digest of the subject.
    pub subjects: HashMap<u64, SubjectState>,
}

/// What holds for all of one limit's subjects.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CommonState {
    /// A hash of the limit's `max` values.
    pub maxes_hash: u64,
    pub blind_spots: BlindSpots,
}

/// The latest times up to which a limit's counters may have been spent unseen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BlindSpots {
    /// Nothing shows that they were, so it only explains refusals that nothing else does.
    pub possible: Micros,
    /// The log shows that they were, so no counter that reaches back to it is known to have room.
    pub known: Option<Micros>,
}

/// What earlier minutes showed of the feed itself.
///
/// A stretch of nothing but 429s can mean two things: the feed holds only refusals, or the limiter refused
/// everyone. Only the minutes before it tell which.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FeedHistory {
    /// The start of the last minute that showed an allowed request.
    pub last_allowed: Option<Micros>,
    /// How many callers were being allowed then.
    pub usual_callers: usize,
}

/// The state at some time: layers from the oldest to the newest. The default is that of a log which has just begun.
#[derive(Debug, Clone, Copy, Default)]
pub struct State<'a>(pub(crate) &'a [Arc<Layer>]);

impl State<'_> {
    pub(crate) fn history(self) -> FeedHistory {
        self.0.last().map(|layer| layer.history).unwrap_or_default()
    }

    pub(crate) fn common(self, rule: RuleId) -> Option<CommonState> {
        Some(self.0.last()?.limits.get(&rule)?.common)
    }

    /// The subject's state as of `now`, or nothing if it is as good as new. So the answer is the same whether or
    /// not idle subjects have been cleared away yet.
    pub(crate) fn subject(self, rule: RuleId, limit: &Limit, digest: u64, now: Time) -> Option<SubjectState> {
        // A layer without the limit is from a policy that lacked it, and its counters began anew after that.
        let mut newest_first = self.0.iter().rev().map_while(|layer| layer.limits.get(&rule));
        let mut subject = newest_first.find_map(|state| state.subjects.get(&digest))?.clone();
        (subject.settle(limit, now - CLOCK_MARGIN) > 0).then_some(subject)
    }
}

impl Layer {
    /// Takes in the layer that comes after it.
    pub(crate) fn merge(&mut self, newer: Self) {
        let mut older = std::mem::take(&mut self.limits);
        for (rule, LimitState { common, subjects: changed }) in newer.limits {
            let mut subjects = older.remove(&rule).map(|state| state.subjects).unwrap_or_default();
            subjects.extend(changed);
            self.limits.insert(rule, LimitState { common, subjects });
        }
        self.history = newer.history;
    }
}

impl RuleId {
    pub fn of(limit: &Limit) -> Self {
        let Limit { name, per, routes, algorithm, window, before_auth, counts, ipv6_prefix, .. } = limit;
        let hash = |text: &String| xxh3_64_with_seed(text.as_bytes(), 0);
        let routes_in_any_order = routes.iter().map(hash).fold(0, u64::wrapping_add);
        let settings = [*per as u8, *algorithm as u8, u8::from(*before_auth), *counts as u8, *ipv6_prefix];
        let parts = [name.as_bytes(), &settings, &window.to_le_bytes()];
        Self(parts.iter().fold(routes_in_any_order, |seed, part| xxh3_64_with_seed(part, seed)))
    }
}

impl CommonState {
    pub fn maxes_hash_of(limit: &Limit) -> u64 {
        let numbers = limit.with_overrides().flat_map(|limit| [limit.max, limit.capacity]);
        numbers.fold(0, |seed, number| xxh3_64_with_seed(&number.to_le_bytes(), seed))
    }
}

impl BlindSpots {
    /// Whether requests that the log does not show may still count at `time`.
    pub fn may_affect(self, limit: &Limit, time: Time) -> bool {
        limit.counts_from(time).micros() < self.possible
    }

    /// Those that no longer matter are dropped, so that they do not set two checkpoints apart for ever.
    pub fn settled(self, limit: &Limit, now: Time) -> Self {
        let matters = |time: &Micros| *time + 2 * limit.memory() > now.micros();
        Self { possible: Some(self.possible).filter(matters).unwrap_or(0), known: self.known.filter(matters) }
    }
}

impl FeedHistory {
    pub fn was_complete_before(self, minute: Minute) -> bool {
        self.last_allowed.is_some_and(|last| minute.start().micros() - last <= FEED_TRUSTED_FOR)
    }
}
