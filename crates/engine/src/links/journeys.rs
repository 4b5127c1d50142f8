//! Ties journeys to tenants, and sees whether they finished.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::setbacks::Setback;
use crate::{Hit, JourneyOutcome, Minute, Per, Request, Role};

/// How far either way from a hit its journey is followed.
pub const JOURNEY_REACH_MINUTES: i64 = 60;

/// As bytes, which serialise at a fixed width.
pub(super) type JourneyHash = [u8; 8];

pub(super) fn hash(journey: &str) -> JourneyHash {
    xxh3_64(journey.as_bytes()).to_be_bytes()
}

/// The tenants that have had a 2xx on a journey. Any other status ties nothing, or a tenant could
/// adopt a neighbour's journey by asking for it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Tie<T> {
    #[default]
    None,
    One(T),
    Conflicting,
}

impl<T: PartialEq> Tie<T> {
    fn add(&mut self, other: Self) {
        match (&*self, other) {
            (_, Self::None) => {}
            (Self::None, other) => *self = other,
            (known, other) if *known == other => {}
            _ => *self = Self::Conflicting,
        }
    }

    fn map<U>(self, convert: impl FnOnce(T) -> U) -> Tie<U> {
        match self {
            Self::None => Tie::None,
            Self::One(tenant) => Tie::One(convert(tenant)),
            Self::Conflicting => Tie::Conflicting,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Story<T> {
    tie: Tie<T>,
    finished: bool,
}

impl Story<String> {
    fn with(&self, more: Story<u32>, index: &JourneyIndex) -> Self {
        let mut tie = self.tie.clone();
        tie.add(more.tie.map(|tenant| index.tenant(tenant).into()));
        Self { tie, finished: self.finished || more.finished }
    }
}

/// The journeys that one minute mentions.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct JourneyIndex {
    /// In order of hash. Ties are positions in `tenants`.
    stories: Vec<(JourneyHash, Story<u32>)>,
    tenants: Vec<String>,
    /// Whether a journey finished that the log does not name.
    has_unnamed_finish: bool,
    /// In order.
    setbacks: Vec<Setback>,
}

impl JourneyIndex {
    pub(crate) fn of(requests: &[Request], hits: &[Hit]) -> Self {
        let mut index = Self { setbacks: Setback::all_in(hits).sorted_unstable().dedup().collect(), ..Self::default() };
        let mut stories = HashMap::<JourneyHash, Story<u32>>::default();
        let mut tenants = HashMap::default();
        for request in requests {
            let finishes = request.is_success() && request.role() == Some(Role::Finish);
            let Some(journey) = request.journey else {
                index.has_unnamed_finish |= finishes;
                continue;
            };
            let story = stories.entry(hash(journey)).or_default();
            story.finished |= finishes;
            if let Some(tenant) = request.tenant.filter(|_| request.is_success()) {
                story.tie.add(Tie::One(*tenants.entry(tenant).or_insert_with(|| {
                    index.tenants.push(tenant.into());
                    index.tenants.len() as u32 - 1
                })));
            }
        }
        index.stories.extend(stories);
        index.stories.sort_unstable_by_key(|(hash, _)| u64::from_be_bytes(*hash));
        index
    }

    pub fn mentions(&self, journey: &str) -> bool {
        self.story(hash(journey)).is_some()
    }

    pub(super) fn has(&self, setback: &Setback) -> bool {
        self.setbacks.binary_search(setback).is_ok()
    }

    /// The one tenant that this minute ties the journey to.
    pub(crate) fn tenant_of(&self, journey: &str) -> Option<&str> {
        let Tie::One(tenant) = self.story(hash(journey))?.tie else { return None };
        Some(self.tenant(tenant))
    }

    /// Whether it no longer says something that `old` did, as when a second source corrects the first.
    pub fn retracts(&self, old: &Self) -> bool {
        let is_retracted = |&(journey, before): &(JourneyHash, Story<u32>)| {
            let now = self.story(journey).unwrap_or_default();
            let tie = now.tie.map(|tenant| self.tenant(tenant));
            let mut both = tie;
            both.add(before.tie.map(|tenant| old.tenant(tenant)));
            both != tie || (before.finished && !now.finished)
        };
        (old.has_unnamed_finish && !self.has_unnamed_finish) || old.stories.iter().any(is_retracted)
    }

    fn tenant(&self, position: u32) -> &str {
        &self.tenants[position as usize]
    }

    fn story(&self, journey: JourneyHash) -> Option<Story<u32>> {
        let position =
            self.stories.binary_search_by_key(&u64::from_be_bytes(journey), |(hash, _)| u64::from_be_bytes(*hash));
        position.ok().map(|position| self.stories[position].1)
    }
}

/// All that the minutes within reach say of the journeys of one minute's hits.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stories {
    by_journey: BTreeMap<JourneyHash, Story<String>>,
    has_unnamed_finish: bool,
}

impl Stories {
    pub fn gather(hits: &[Hit], minute: Minute, indexes: &BTreeMap<Minute, JourneyIndex>) -> Self {
        let journeys = hits.iter().filter_map(|hit| hit.journey.as_deref());
        let by_journey = journeys.map(|journey| (hash(journey), Story::default())).collect();
        let mut stories = Self { by_journey, has_unnamed_finish: false };
        let reach = minute.plus(-JOURNEY_REACH_MINUTES)..=minute.plus(JOURNEY_REACH_MINUTES);
        indexes.range(reach).for_each(|(_, index)| stories.learn_from(index));
        stories
    }

    pub fn is_empty(&self) -> bool {
        self.by_journey.is_empty()
    }

    /// An index that retracts nothing and teaches nothing new cannot change a link.
    pub fn would_learn_from(&self, index: &JourneyIndex) -> bool {
        let is_news = |(&journey, known): (&JourneyHash, &Story<String>)| {
            index.story(journey).is_some_and(|story| known.with(story, index) != *known)
        };
        (index.has_unnamed_finish && !self.has_unnamed_finish && !self.is_empty())
            || self.by_journey.iter().any(is_news)
    }

    fn learn_from(&mut self, index: &JourneyIndex) {
        for (&journey, known) in &mut self.by_journey {
            self.has_unnamed_finish |= index.has_unnamed_finish;
            if let Some(story) = index.story(journey) {
                *known = known.with(story, index);
            }
        }
    }

    /// Says whom a 429 hurt, and what became of its journey.
    pub fn link(&self, hit: &mut Hit) {
        let story = hit.journey.as_deref().and_then(|journey| self.by_journey.get(&hash(journey)));
        let Story { tie, finished } = story.cloned().unwrap_or_default();
        if let Some(outcome) = &mut hit.journey_outcome {
            if finished {
                *outcome = JourneyOutcome::Recovered;
            } else if self.has_unnamed_finish {
                *outcome = JourneyOutcome::Unknown;
            }
        }
        let hurt = match tie {
            Tie::One(tenant) => Some(hit.journey_tenant.insert(tenant).clone()),
            Tie::None => hit.claimed_tenant.clone(),
            Tie::Conflicting => None,
        };
        hit.affected_tenant = hurt.filter(|_| hit.scope == Some(Per::Ip));
    }
}
