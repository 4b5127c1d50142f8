//! Analyses one minute in two steps: what its neighbours show, then what only other minutes know.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::causes::{self, Census};
use crate::links::{Repeats, Stories, suspects};
use crate::subject::Subject;
use crate::verdict::{Candidate, Judgement};
use crate::{
    AddressUse, Algorithm, Around, Blockage, Carry, Drift, Episode, Feed, Figures, Findings, Grain, Harm, Hit,
    HitCount, JourneyIndex, JourneyOutcome, KeyIndex, Limit, Lookups, MINUTE, Minute, Request, SECOND, Suspect, Tally,
    Time, Usage, Volume, addresses, usage,
};

/// A minute's findings before its hits are linked to journeys and idempotency keys further away.
/// It owns its text, so the minute's events can be dropped.
#[derive(Debug)]
pub struct Draft {
    pub minute: Minute,
    /// What this minute can tell others.
    pub journeys: JourneyIndex,
    pub keys: KeyIndex,
    pub carry: Carry,
    /// Possible idempotency hits, waiting for the first use of their keys.
    pub suspects: Vec<Suspect>,
    volume: Volume,
    rate_limited: Vec<Hit>,
    windows: Vec<FullWindow>,
    usage: Vec<Usage>,
    addresses: Vec<AddressUse>,
    tallies: Vec<Tally>,
    feeds: Vec<Feed>,
    drift: Vec<Drift>,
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
        let (usage, addresses) = (usage::measure(&judgement), addresses::busiest(&judgement));
        Some(Self {
            minute,
            journeys: JourneyIndex::of(current, &rate_limited),
            keys: KeyIndex::of(policy, current),
            carry: Carry::after(&judgement),
            suspects: suspects(&around),
            volume: Volume {
                api: policy.api.clone(),
                grain: Grain::Minute,
                start: minute.start(),
                events: current.iter().map(|request| request.weight()).sum(),
                hits: 0,
                partial_minutes: i64::from(judgement.is_partial()),
                last_event,
            },
            rate_limited,
            windows,
            drift: Drift::of(&judgement, &usage, &addresses),
            usage,
            addresses,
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
        let refused = self.addresses.iter().filter(|address| address.refused > 0);
        let addresses = refused.map(|address| (Subject::Network(address.network).to_string(), address)).collect();
        let parts = self.windows.iter().filter_map(|window| {
            let hits = Vec::from_iter(window.hits.iter().map(|&position| &self.rate_limited[position]));
            Episode::of_window(&hits, window.figures, &addresses)
        });
        let episodes = Episode::join(parts.collect());
        let repeats = Repeats::gather(&self.rate_limited, self.minute, journeys);
        let harms = Harm::of(self.minute, &self.rate_limited, &repeats);
        let blockages = Blockage::of(self.minute, &self.rate_limited, &repeats, &addresses);
        let lookups = Lookups::new(stories, repeats, &self.suspects);

        let mut hits = self.rate_limited;
        hits.extend(self.suspects.into_iter().filter_map(Suspect::into_hit));
        hits.sort_by_cached_key(Hit::reference);
        Findings {
            minute: self.minute,
            volume: Volume { hits: hits.iter().map(|hit| hit.weight).sum(), ..self.volume },
            hit_counts: HitCount::of(self.minute, &hits),
            hits,
            episodes,
            harms,
            blockages,
            usage: self.usage,
            addresses: self.addresses,
            tallies: self.tallies,
            feeds: self.feeds,
            drift: self.drift,
            lookups,
        }
    }
}

/// The minute's 429s with their causes, and the windows that refused them.
fn rate_limited(judgement: &Judgement) -> (Vec<Hit>, Vec<FullWindow>) {
    let Around { policy, minute, .. } = judgement.around;
    let census = Census::new(judgement);
    let (mut hits, mut windows) = (Vec::new(), Vec::<(&Request, Candidate, Vec<usize>)>::new());
    let mut known = HashMap::default();
    for judged in judgement.during(minute.period()) {
        let (request, Some(verdict)) = (judged.request, &judged.verdict) else { continue };
        let mut hit = Hit::rate_limited(policy, judged, verdict);
        if request.advances_journey() {
            hit.journey_outcome =
                Some(if judgement.is_complete { JourneyOutcome::Lost } else { JourneyOutcome::Unknown });
        }
        if let Some(refuser) = verdict.refuser() {
            let limit = &policy.limits[refuser.limit];
            let occasion = (refuser.limit, limit.subject(request), occasion(limit, request, refuser));
            let position = *known.entry(occasion).or_insert_with(|| {
                windows.push((request, refuser, Vec::new()));
                windows.len() - 1
            });
            let (example, reading, positions) = &mut windows[position];
            // A window that slides is described as the last of its refusals found it.
            if reading.window != refuser.window {
                (*example, *reading) = (request, refuser);
            }
            positions.push(hits.len());
        }
        hits.push(hit);
    }
    let windows = Vec::from_iter(windows.into_iter().map(|(request, refuser, positions)| {
        let (limit, figures) = (&policy.limits[refuser.limit], census.figures(request, refuser));
        let subject = limit.subject(request);
        let cause = causes::cause(limit, subject, &figures, judgement.is_complete);
        let factors = causes::factors(policy, subject, &figures);
        for &position in &positions {
            (hits[position].cause, hits[position].factors) = (cause, Some(factors.clone()));
        }
        FullWindow { figures, hits: positions }
    }));
    (hits, windows)
}

/// Refusals with one occasion share a cause. Where windows have no known edges, the clock's stand in.
fn occasion(limit: &Limit, request: &Request, refuser: Candidate) -> Time {
    match (limit.algorithm, refuser.reset_at) {
        (Algorithm::Fixed, _) => refuser.window.to,
        (Algorithm::FixedFromFirst, Some(reset)) => reset.floor(SECOND),
        _ => request.ts.floor(limit.window.min(MINUTE)),
    }
}
