//! Links a minute's hits to their journeys, and sums what depends on that.
//!
//! On a busy API some journey of each recent minute is always finishing, so this needs none of the minute's events.

use serde::{Deserialize, Serialize};

use super::{Lookups, Repeats, SoughtKeys, Stories};
use crate::subject::Subject;
use crate::{AddressUse, Blockage, Episode, Figures, Harm, Hit, HitCount, JourneyIndexes, Kind, Minute};

/// The findings of a minute that other minutes can change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Linked {
    pub minute: Minute,
    /// In order of time.
    pub hits: Vec<Hit>,
    pub hit_counts: Vec<HitCount>,
    /// The part of each episode that falls in this minute.
    pub episodes: Vec<Episode>,
    pub harms: Vec<Harm>,
    pub blockages: Vec<Blockage>,
    pub lookups: Lookups,
    pub groundwork: Groundwork,
}

/// What linking takes from a minute's events, beyond its hits and addresses.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Groundwork {
    pub(crate) windows: Vec<FullWindow>,
    pub(crate) is_feed_complete: bool,
    pub(crate) keys: SoughtKeys,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FullWindow {
    pub figures: Figures,
    /// Positions among the minute's 429s, in order of their rank.
    pub hits: Vec<usize>,
}

impl Linked {
    /// `hits` are all of the minute's, in any order, linked before or not. `journeys` must hold every minute within
    /// reach, this one too.
    pub fn new(
        minute: Minute,
        mut hits: Vec<Hit>,
        addresses: &[AddressUse],
        groundwork: Groundwork,
        journeys: &JourneyIndexes,
    ) -> Self {
        hits.sort_by_cached_key(|hit| (hit.kind != Kind::RateLimited, hit.rank()));
        let count = hits.partition_point(|hit| hit.kind == Kind::RateLimited);
        let stories = Stories::gather(&hits[..count], minute, journeys);
        hits[..count].iter_mut().for_each(|hit| stories.link(hit, groundwork.is_feed_complete));

        let rate_limited = &hits[..count];
        let refused = addresses.iter().filter(|address| address.refused > 0);
        let addresses = refused.map(|address| (Subject::Network(address.network).to_string(), address)).collect();
        let parts = groundwork.windows.iter().filter_map(|window| {
            let hits = Vec::from_iter(window.hits.iter().map(|&position| &rate_limited[position]));
            Episode::of_window(&hits, window.figures, &addresses)
        });
        let episodes = Episode::join(parts.collect());
        let repeats = Repeats::gather(rate_limited, minute, journeys);
        let harms = Harm::of(minute, rate_limited, &repeats);
        let blockages = Blockage::of(minute, rate_limited, &repeats, &addresses);

        hits.sort_by_cached_key(Hit::reference);
        let (hit_counts, lookups) =
            (HitCount::of(minute, &hits), Lookups { stories, repeats, keys: groundwork.keys.clone() });
        Self { minute, hits, hit_counts, episodes, harms, blockages, lookups, groundwork }
    }
}
