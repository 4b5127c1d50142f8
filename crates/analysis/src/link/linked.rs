//! Links a minute's hits to their journeys, and sums what depends on that.
//!
//! On a busy API some journey of each recent minute is always finishing, so this needs none of the minute's events.

use headroom_model::cause::Kind;
use headroom_model::findings::{AddressUse, Episode, Hit, HitCount, InterruptedJourneys, RefusalSummary};
use headroom_model::subject::Subject;
use headroom_model::time::Minute;
use serde::{Deserialize, Serialize};

use super::{Lookups, Repeats, SoughtKeys, Stories};
use crate::cause::hits::FullWindow;
use crate::link::journeys::JourneyIndexes;
use crate::link::{episodes, harms};
use crate::summary::counts;

/// The findings of a minute that other minutes can change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Linked {
    pub minute: Minute,
    /// In order of time.
    pub hits: Vec<Hit>,
    pub hit_counts: Vec<HitCount>,
    /// The part of each episode that falls in this minute.
    pub episodes: Vec<Episode>,
    pub harms: Vec<InterruptedJourneys>,
    pub blockages: Vec<RefusalSummary>,
    pub lookups: Lookups,
    pub link_inputs: LinkInputs,
}

/// What linking takes from a minute's events, beyond its hits and addresses.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkInputs {
    pub(crate) windows: Vec<FullWindow>,
    pub(crate) is_feed_complete: bool,
    pub(crate) keys: SoughtKeys,
}

impl Linked {
    /// `hits` are all of the minute's, in any order, linked before or not. `journeys` must hold every minute within
    /// reach, this one too.
    pub fn new(
        minute: Minute,
        mut hits: Vec<Hit>,
        addresses: &[AddressUse],
        link_inputs: LinkInputs,
        journeys: &JourneyIndexes,
    ) -> Self {
        hits.sort_by_cached_key(|hit| (hit.kind != Kind::RateLimited, hit.rank()));
        let count = hits.partition_point(|hit| hit.kind == Kind::RateLimited);
        let stories = Stories::gather(&hits[..count], minute, journeys);
        hits[..count].iter_mut().for_each(|hit| stories.link(hit, link_inputs.is_feed_complete));

        let rate_limited = &hits[..count];
        let refused = addresses.iter().filter(|address| address.refused > 0);
        let addresses = refused.map(|address| (Subject::Network(address.network).to_string(), address)).collect();
        let parts = link_inputs.windows.iter().filter_map(|window| {
            let hits = Vec::from_iter(window.hits.iter().map(|&position| &rate_limited[position]));
            episodes::of_window(&hits, window.figures, &addresses)
        });
        let episodes = Episode::join(parts.collect());
        let repeats = Repeats::gather(rate_limited, minute, journeys);
        let harms = harms::interrupted_journeys(minute, rate_limited, &repeats);
        let blockages = harms::refusal_summaries(minute, rate_limited, &repeats, &addresses);

        hits.sort_by_cached_key(Hit::reference);
        let (hit_counts, lookups) =
            (counts::hit_counts(minute, &hits), Lookups { stories, repeats, keys: link_inputs.keys.clone() });
        Self { minute, hits, hit_counts, episodes, harms, blockages, lookups, link_inputs }
    }
}
