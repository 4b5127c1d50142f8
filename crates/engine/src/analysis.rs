//! Analyses one minute in two steps: what its neighbours show, then what only other minutes know.

use std::cell::LazyCell;

use foldhash::HashMap;
use rayon::join;

use crate::causes::{self, Census};
use crate::links::{FullWindow, SoughtKeys, suspects};
use crate::shares::KeyOwners;
use crate::verdict::{Candidate, Judgement};
use crate::{
    AddressUse, Algorithm, Around, Carry, Drift, Feed, Findings, Grain, Groundwork, Hit, JourneyIndex, JourneyIndexes,
    KeyIndex, Limit, Linked, MINUTE, Minute, Misfit, Request, SECOND, Suspect, Tally, Time, Usage, Volume, addresses,
    usage,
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
    groundwork: Groundwork,
    usage: Vec<Usage>,
    addresses: Vec<AddressUse>,
    tallies: Vec<Tally>,
    feeds: Vec<Feed>,
    drift: Vec<Drift>,
    misfits: Vec<Misfit>,
}

impl Draft {
    /// Gives nothing for a minute without events.
    pub fn new(around: Around) -> Option<Self> {
        let Around { policy, minute, current, .. } = around;
        // A minute whose every report went to a neighbour's request still has rows to replace.
        let last_event = current.last().or(around.reports.last())?.ts;
        // A live minute is analysed alone, so its parts share out the cores.
        let (judgement, (journeys, keys, suspects, tallies)) = join(
            || Judgement::of(around),
            || {
                (
                    JourneyIndex::of(current),
                    KeyIndex::of(policy, current),
                    suspects(&around),
                    Tally::of(&policy.api, minute, current),
                )
            },
        );
        let ((addresses, feeds), (usage, (rate_limited, windows))) = join(
            || join(|| addresses::busiest(&judgement), || Feed::of(&judgement)),
            || join(|| usage::measure(&judgement), || rate_limited(&judgement)),
        );
        Some(Self {
            minute,
            journeys: journeys.with_setbacks(&rate_limited),
            keys,
            carry: Carry::after(&judgement),
            groundwork: Groundwork {
                windows,
                is_feed_complete: judgement.is_complete,
                keys: SoughtKeys::of(&suspects),
            },
            suspects,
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
            drift: Drift::of(&judgement, &usage, &addresses),
            misfits: Misfit::of(&judgement),
            usage,
            addresses,
            tallies,
            feeds,
        })
    }

    /// Whether [`finish`](Self::finish) has any use for other minutes' journeys.
    pub fn needs_journeys(&self) -> bool {
        self.rate_limited.iter().any(|hit| hit.journey.is_some())
    }

    /// Links the hits. `journeys` must hold every minute within reach, this one too.
    pub fn finish(self, journeys: &JourneyIndexes) -> Findings {
        let Self { minute, volume, rate_limited: mut hits, usage, addresses, tallies, feeds, drift, misfits, .. } =
            self;
        hits.extend(self.suspects.into_iter().filter_map(Suspect::into_hit));
        let volume = Volume { hits: hits.iter().map(|hit| hit.weight).sum(), ..volume };
        let linked = Linked::new(minute, hits, &addresses, self.groundwork, journeys);
        Findings { minute, volume, usage, addresses, tallies, feeds, drift, misfits, linked }
    }
}

/// The minute's 429s with their causes, and the windows that refused them.
fn rate_limited(judgement: &Judgement) -> (Vec<Hit>, Vec<FullWindow>) {
    let Around { policy, minute, .. } = judgement.around;
    let census = Census::new(judgement);
    let key_owners = LazyCell::new(|| KeyOwners::of(judgement));
    let refused = judgement.during(minute.period()).iter().filter_map(|judged| {
        let verdict = judged.verdict.as_ref()?;
        let mut hit = Hit { cause: verdict.cause, ..Hit::rate_limited(policy, judged, verdict) };
        if hit.key.is_some() && hit.claimed_tenant.is_none() {
            key_owners.name_tenant(&mut hit);
        }
        Some((judged.request, verdict.refuser(), hit))
    });
    let mut refused = Vec::from_iter(refused);
    refused.sort_by_cached_key(|(.., hit)| hit.rank());
    let (mut hits, mut windows) = (Vec::with_capacity(refused.len()), Vec::<(&Request, Candidate, Vec<usize>)>::new());
    let mut known = HashMap::default();
    for (request, refuser, hit) in refused {
        if let Some(refuser) = refuser {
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
