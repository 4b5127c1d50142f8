//! Replays logged requests under a changed policy.
//!
//! Each request goes through two [`Limiter`]s: one with the change, and a control with the policy
//! that was in effect. Where the two agree, the log's own answer stands. So a clock that jitters or a
//! feed with holes is reported as that, and never as an effect of the change.

mod nudges;
mod report;
mod timing;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::sync::Arc;

use foldhash::HashMap;
use headroom_limits::limiter::Limiter;
use headroom_model::cause::Cause;
use headroom_model::findings::JOURNEY_REACH_MINUTES;
use headroom_model::policy::{Limit, Policy, Versions};
use headroom_model::request::Request;
use headroom_model::subject::Subject;
use headroom_model::time::{MINUTE, Micros, Minute, Period, SECOND};
use headroom_model::what_if::{Report, StoredHit};

use crate::link::JourneyIndex;
use nudges::Nudges;
use report::{Fate, ReportBuilder};
use timing::Timing;

#[derive(Debug)]
pub struct WhatIf {
    versions: Versions,
    changed: Arc<Policy>,
    period: Period,
    /// The policy that `control` has counted under.
    real: Arc<Policy>,
    control: Limiter,
    limiter: Limiter,
    timing: Timing,
    journeys: BTreeMap<Minute, JourneyIndex>,
    totals: ReportBuilder,
}

/// The answers that one request got.
struct Fates<'a> {
    logged: Fate<'a>,
    control: Fate<'a>,
    changed: Fate<'a>,
    /// Whether a limit on its route had to let it by, for want of its subject.
    is_unchecked: bool,
}

impl WhatIf {
    /// `period` must be whole minutes.
    pub fn new(versions: Versions, changed: Arc<Policy>, period: Period) -> Self {
        Self {
            real: versions.at(period.from.minute()).clone(),
            versions,
            changed,
            period,
            control: Limiter::default(),
            limiter: Limiter::default(),
            timing: Timing::default(),
            journeys: BTreeMap::new(),
            totals: ReportBuilder::default(),
        }
    }

    /// The minutes to replay. They start early enough for the counters to be as full as they were.
    pub fn reach(&self) -> Period {
        let limits = self.real.limits.iter().chain(&self.changed.limits).flat_map(Limit::with_overrides);
        Period { from: self.period.from - limits.map(Limit::memory).max().unwrap_or(0), ..self.period }
            .rounded_out(MINUTE)
    }

    /// Minutes must come in order, routed by the policy in effect, and `hits` be in order of time and fingerprint.
    pub fn replay(&mut self, minute: Minute, requests: &[Request], hits: &[StoredHit], journeys: JourneyIndex) {
        self.begin(minute, journeys);
        let (real, changed) = (self.real.clone(), self.changed.clone());
        if !hits.is_empty() {
            self.timing.calibrate(&real, minute, requests);
        }
        let is_routed_alike = real.routes == changed.routes;
        let (mut outcomes, mut unreproduced, mut unchecked) = (HashMap::<_, i64>::default(), 0, 0);
        let has_whole_seconds = requests.iter().all(|request| request.ts.floor(SECOND) == request.ts);
        for (request, hit, within_second) in in_likely_order(&real, requests, hits) {
            let within_second = has_whole_seconds.then_some(within_second);
            let fates = self.answer([&real, &changed], is_routed_alike, request, hit, within_second);
            let (before, after) = (fates.logged, fates.after());
            unreproduced += i64::from(!fates.is_reproduced());
            if (before, after) != (Fate::Allowed, Fate::Allowed) {
                unchecked += i64::from(after == Fate::Allowed && fates.is_unchecked);
                // Its journey names a new hit's tenant, since uploads and the like carry no key.
                let whose = match hit {
                    Some(hit) => (hit.tenant.as_deref(), None),
                    None => (request.tenant, request.journey.filter(|_| request.tenant.is_none())),
                };
                *outcomes.entry((whose, before, after)).or_default() += 1;
            }
        }
        if !outcomes.is_empty() || unreproduced > 0 {
            self.timing.fits = unreproduced == 0;
        }
        if self.period.contains(minute.start()) {
            for (((tenant, journey), before, after), count) in outcomes {
                let tied = || self.journeys.values().rev().find_map(|index| index.tenant_of(journey?));
                self.totals.add(tenant.or_else(tied), before, after, count);
            }
            self.totals.report.events += requests.iter().map(|request| request.weight()).sum::<i64>();
            self.totals.report.unreproduced += unreproduced;
            self.totals.report.unchecked += unchecked;
            let depends_on_spacing = changed.limits.iter().any(|limit| !limit.algorithm.has_edges());
            let has_ties = requests.windows(2).any(|pair| pair[0].ts == pair[1].ts);
            self.totals.report.is_spaced_evenly |= has_whole_seconds && has_ties && depends_on_spacing;
        }
    }

    pub fn finish(self) -> Report {
        self.totals.close()
    }

    fn begin(&mut self, minute: Minute, journeys: JourneyIndex) {
        let real = self.versions.at(minute);
        if !Arc::ptr_eq(real, &self.real) {
            (self.real, self.control) = (real.clone(), Limiter::default());
        }
        self.journeys.insert(minute, journeys);
        self.journeys.retain(|&earlier, _| minute.since(earlier) <= JOURNEY_REACH_MINUTES);
    }

    fn answer<'a>(
        &mut self,
        [real, changed]: [&'a Policy; 2],
        is_routed_alike: bool,
        logged: &Request<'a>,
        hit: Option<&'a StoredHit>,
        within_second: Option<Micros>,
    ) -> Fates<'a> {
        let request = &mut unrefused(logged, hit);
        request.ts = self.timing.of(logged.ts);
        let as_logged = if logged.is_rate_limited() {
            Fate::Refused(hit.and_then(|hit| hit.limit.as_deref()))
        } else {
            Fate::Allowed
        };
        let nudges = Nudges::fit(&self.control, real, request, as_logged, within_second);
        let control = fate(&mut self.control, real, request, |limit| nudges.of(limit, real));
        if !is_routed_alike {
            (request.route, _) = changed.find_route(&logged.event());
        }
        let is_unnamed = |limit: &Limit| !limit.is_spared(request) && limit.subject(request) == Subject::Unknown;
        Fates {
            logged: as_logged,
            control,
            changed: fate(&mut self.limiter, changed, request, |limit| nudges.of(limit, real)),
            is_unchecked: logged.is_rate_limited()
                && request.limits().iter().any(|&id| is_unnamed(&changed.limits[id])),
        }
    }
}

impl<'a> Fates<'a> {
    fn after(&self) -> Fate<'a> {
        if self.changed == self.control { self.logged } else { self.changed }
    }

    fn is_reproduced(&self) -> bool {
        self.control == self.logged || (self.logged == Fate::Refused(None) && self.control != Fate::Allowed)
    }
}

fn fate<'a>(
    limiter: &mut Limiter,
    policy: &'a Policy,
    request: &Request,
    nudge: impl Fn(&Limit) -> Micros,
) -> Fate<'a> {
    match limiter.pass_nudged(policy, request, |id| nudge(&policy.limits[id]), |_, _| ()) {
        Ok(()) => Fate::Allowed,
        Err(limit) => Fate::Refused(Some(&policy.limits[limit].name)),
    }
}

/// The request as it would have been had no limit fired.
fn unrefused<'a>(logged: &Request<'a>, hit: Option<&'a StoredHit>) -> Request<'a> {
    let mut request = *logged;
    if logged.is_rate_limited() {
        request.tenant = logged.tenant.or_else(|| hit?.tenant.as_deref());
        let is_among_bad_keys = hit.is_some_and(|hit| matches!(hit.cause, Some(Cause::AuthLockout | Cause::BadKey)));
        request.status = if is_among_bad_keys && request.tenant.is_none() { 401 } else { 200 };
    }
    request
}

/// A counter is filled by the requests that got past it. So among those of one timestamp the
/// allowed came first, then the 401s that lead to a lockout, and then the refused, by how far they got.
/// Each comes with its place in a second over which those of its timestamp are spaced evenly.
fn in_likely_order<'a, 'b>(
    policy: &Policy,
    requests: &'b [Request<'a>],
    hits: &'b [StoredHit],
) -> impl Iterator<Item = (&'b Request<'a>, Option<&'b StoredHit>, Micros)> {
    requests.chunk_by(|a, b| a.ts == b.ts).flat_map(move |instant| {
        let mut refused = Vec::from_iter(instant.iter().filter(|request| request.is_rate_limited()).map(|request| {
            let sought = (request.ts, request.event().fingerprint());
            (
                request,
                hits.binary_search_by_key(&sought, |hit| (hit.ts, hit.fingerprint)).ok().map(|found| &hits[found]),
            )
        }));
        refused.sort_by_key(|(_, hit)| Reverse(hit.and_then(|hit| policy.limit_id(hit.limit.as_deref()?))));
        // A flood's stand-in is replayed once for each request that it stands for.
        let refused = refused.into_iter().flat_map(|each| repeat_n(each, each.0.weight() as usize));
        let allowed = instant.iter().filter(|request| !request.is_rate_limited() && !request.failed_authentication());
        let unauthenticated = instant.iter().filter(|request| request.failed_authentication());
        let in_order = allowed.chain(unauthenticated).map(|request| (request, None)).chain(refused);
        let count: i64 = instant.iter().map(|request| request.weight()).sum();
        in_order.zip(0..).map(move |((request, hit), place)| (request, hit, SECOND * place / count))
    })
}
