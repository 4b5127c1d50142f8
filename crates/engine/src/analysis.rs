//! Analyses one minute in two steps: what its neighbours show, then what only other minutes know.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use crate::causes::{self, Census};
use crate::links::{Stories, suspects};
use crate::verdict::Judgement;
use crate::{
    AddressUse, Around, Episode, Feed, Figures, Findings, Grain, Hit, HitCount, JourneyIndex, JourneyOutcome, KeyIndex,
    Lookups, Minute, Role, Suspect, Tally, Usage, Volume, addresses, usage,
};

/// A minute's findings before its hits are linked to journeys and idempotency keys further away.
/// It owns its text, so the minute's events can be dropped.
#[derive(Debug)]
pub struct Draft {
    pub minute: Minute,
    /// What this minute can tell others.
    pub journeys: JourneyIndex,
    pub keys: KeyIndex,
    /// Possible idempotency hits, waiting for the first use of their keys.
    pub suspects: Vec<Suspect>,
    volume: Volume,
    rate_limited: Vec<Hit>,
    windows: Vec<FullWindow>,
    usage: Vec<Usage>,
    addresses: Vec<AddressUse>,
    tallies: Vec<Tally>,
    feeds: Vec<Feed>,
}

#[derive(Debug)]
struct FullWindow {
    figures: Figures,
    /// Positions in the draft's 429s.
    hits: Vec<usize>,
}

impl Draft {
    /// Gives nothing for a minute without events.
    pub fn new(around: Around) -> Option<Self> {
        let Around { policy, minute, current, .. } = around;
        // A minute whose every report went to a neighbour's request still has rows to replace.
        let last_event = current.last().or(around.reports.last())?.ts;
        let judgement = Judgement::of(around);
        let (rate_limited, windows) = rate_limited(&judgement);
        Some(Self {
            minute,
            journeys: JourneyIndex::of(current),
            keys: KeyIndex::of(policy, current),
            suspects: suspects(&around),
            volume: Volume {
                api: policy.api.clone(),
                grain: Grain::Minute,
                start: minute.start(),
                events: current.len() as i64,
                hits: 0,
                partial_minutes: i64::from(!judgement.is_complete && !rate_limited.is_empty()),
                last_event,
            },
            rate_limited,
            windows,
            usage: usage::measure(&judgement),
            addresses: addresses::busiest(&judgement),
            tallies: Tally::of(&policy.api, minute, current),
            feeds: Feed::of(&judgement),
        })
    }

    /// Whether [`finish`](Self::finish) has any use for other minutes' journeys.
    pub fn needs_journeys(&self) -> bool {
        self.rate_limited.iter().any(|hit| hit.journey.is_some())
    }

    /// Links the hits. `journeys` must hold every minute within reach, this one too.
    pub fn finish(mut self, journeys: &BTreeMap<Minute, JourneyIndex>) -> Findings {
        let stories = Stories::gather(&self.rate_limited, self.minute, journeys);
        self.rate_limited.iter_mut().for_each(|hit| stories.link(hit));
        let parts = self.windows.iter().filter_map(|window| {
            let hits = Vec::from_iter(window.hits.iter().map(|&position| &self.rate_limited[position]));
            Episode::of_window(&hits, window.figures)
        });
        let episodes = Episode::join(parts.collect());
        let lookups = Lookups::new(stories, &self.suspects);

        let mut hits = self.rate_limited;
        hits.extend(self.suspects.into_iter().filter_map(Suspect::into_hit));
        hits.sort_by_cached_key(Hit::reference);
        Findings {
            minute: self.minute,
            volume: Volume { hits: hits.len() as i64, ..self.volume },
            hit_counts: HitCount::of(self.minute, &hits),
            hits,
            episodes,
            usage: self.usage,
            addresses: self.addresses,
            tallies: self.tallies,
            feeds: self.feeds,
            lookups,
        }
    }
}

/// The minute's 429s with their causes, and the windows that refused them.
fn rate_limited(judgement: &Judgement) -> (Vec<Hit>, Vec<FullWindow>) {
    let Around { policy, minute, .. } = judgement.around;
    let census = Census::new(judgement);
    let (mut hits, mut windows) = (Vec::new(), Vec::<FullWindow>::new());
    let mut known = HashMap::default();
    for judged in judgement.during(minute.period()) {
        let (request, Some(verdict)) = (judged.request, &judged.verdict) else { continue };
        let mut hit = Hit::rate_limited(policy, judged, verdict);
        if hit.journey.is_some() && matches!(request.role(), Some(Role::Start | Role::Step | Role::Finish)) {
            hit.journey_outcome =
                Some(if judgement.is_complete { JourneyOutcome::Lost } else { JourneyOutcome::Unknown });
        }
        if let Some(refuser) = verdict.refuser() {
            let limit = &policy.limits[refuser.limit];
            let subject = limit.subject(request);
            let position = match known.entry((refuser.limit, subject, refuser.window)) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => {
                    windows.push(FullWindow { figures: census.figures(request, refuser), hits: Vec::new() });
                    *entry.insert(windows.len() - 1)
                }
            };
            let window = &mut windows[position];
            hit.cause = causes::cause(limit, subject, &window.figures);
            hit.factors = Some(causes::factors(policy, limit, subject, &window.figures));
            window.hits.push(hits.len());
        }
        hits.push(hit);
    }
    (hits, windows)
}
