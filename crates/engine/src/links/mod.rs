//! Links that cross minutes: a hit to its journey's tenant, and to its idempotency key's first use.
//!
//! Each minute publishes a compact index of what it holds and remembers what it looked up. When a
//! late event changes an index, the minutes whose look-ups it would answer are analysed again.

mod journeys;
mod key_index;
mod key_uses;
mod setbacks;
mod suspects;

use serde::{Deserialize, Serialize};

pub(crate) use journeys::Stories;
pub use journeys::{JOURNEY_REACH_MINUTES, JourneyIndex};
pub use key_index::KeyIndex;
pub use key_uses::{KeyStep, Pattern};
pub(crate) use setbacks::{By, Repeats};
pub(crate) use suspects::suspects;
pub use suspects::{FirstUse, Suspect};

use crate::Minute;
use key_index::Mention;

/// What one minute asked of the others.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lookups {
    stories: Stories,
    repeats: Repeats,
    keys: Vec<Mention>,
    key_reach_minutes: i64,
}

impl Lookups {
    pub(crate) fn new(stories: Stories, repeats: Repeats, suspects: &[Suspect]) -> Self {
        let mut keys = Vec::from_iter(suspects.iter().filter_map(Suspect::sought));
        keys.sort_unstable();
        keys.dedup();
        let key_reach_minutes = suspects.iter().map(Suspect::reach_minutes).max().unwrap_or(0);
        Self { stories, repeats, keys, key_reach_minutes }
    }

    pub fn is_empty(&self) -> bool {
        self.stories.is_empty() && self.keys.is_empty()
    }

    /// Whether the look-ups of `asker` reached as far as `other`.
    pub fn reach(&self, asker: Minute, other: Minute) -> bool {
        asker.since(other).abs() <= JOURNEY_REACH_MINUTES || (0..=self.key_reach_minutes).contains(&asker.since(other))
    }

    /// Whether `other`, as now indexed, might answer the look-ups of `asker` differently.
    pub fn are_outdated_by(&self, asker: Minute, other: Minute, journeys: &JourneyIndex, keys: &KeyIndex) -> bool {
        // The minute just before is read whole, and has its own way of marking this one.
        let may_hold_first_use = (2..=self.key_reach_minutes).contains(&asker.since(other));
        (asker.since(other).abs() <= JOURNEY_REACH_MINUTES && self.stories.would_learn_from(journeys))
            || self.repeats.are_outdated_by(journeys, other.since(asker))
            || (may_hold_first_use && self.keys.iter().any(|sought| keys.contains(sought)))
    }
}
