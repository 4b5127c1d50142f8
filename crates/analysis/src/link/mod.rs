//! Links that cross minutes: a hit to its journey's tenant, and to its idempotency key's first use.
//!
//! Each minute publishes a compact index of what it holds and remembers what it looked up. When a
//! late event changes an index, the minutes whose look-ups it would answer are linked or analysed again.

mod cursor;
mod episodes;
mod first_uses;
mod harms;
mod journey_refusals;
mod journeys;
mod key_index;
mod key_uses;
mod linked;
mod suspects;

use headroom_model::findings::JOURNEY_REACH_MINUTES;
use serde::{Deserialize, Serialize};

use journeys::Stories;
use key_index::Mention;

pub use first_uses::FirstUses;
use journey_refusals::Repeats;
pub use journeys::{JourneyIndex, JourneyIndexes};
pub use key_index::KeyIndex;
pub use key_uses::KeyStep;
pub use linked::{LinkInputs, Linked};
pub use suspects::Suspect;
pub(crate) use suspects::suspects;

/// What one minute asked of the others.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lookups {
    stories: Stories,
    repeats: Repeats,
    keys: SoughtKeys,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SoughtKeys {
    mentions: Vec<Mention>,
    reach_minutes: i64,
}

impl SoughtKeys {
    pub fn of(suspects: &[Suspect]) -> Self {
        let mut mentions = Vec::from_iter(suspects.iter().filter_map(Suspect::sought));
        mentions.sort_unstable();
        mentions.dedup();
        Self { mentions, reach_minutes: suspects.iter().map(Suspect::reach_minutes).max().unwrap_or(0) }
    }
}

impl Lookups {
    pub fn is_empty(&self) -> bool {
        self.stories.is_empty() && self.keys.mentions.is_empty()
    }

    /// Whether the new index of the minute so many later might tell the journeys' stories differently.
    /// It `retracts` if it no longer says something that the old one did.
    pub fn has_outdated_journeys(&self, after: i64, index: &JourneyIndex, retracts: bool) -> bool {
        let is_in_reach = after.abs() <= JOURNEY_REACH_MINUTES && !self.stories.is_empty();
        is_in_reach && (retracts || self.stories.would_learn_from(index) || self.repeats.are_outdated_by(index, after))
    }

    /// The same for the first uses of idempotency keys.
    pub fn has_outdated_keys(&self, after: i64, index: &KeyIndex, retracts: bool) -> bool {
        let SoughtKeys { mentions, reach_minutes } = &self.keys;
        // The minute just before is read whole, and ingest queues this one with it.
        (2..=*reach_minutes).contains(&-after) && mentions.iter().any(|sought| retracts || index.contains(sought))
    }
}
