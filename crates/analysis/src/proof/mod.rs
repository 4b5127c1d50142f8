//! The evidence behind one verdict, laid out for a person to check.

pub mod blame;

use std::cmp::Reverse;

use headroom_model::cause::Cause;
use headroom_model::findings::{Figures, HitRef};
use headroom_model::request::Request;
use headroom_model::route::LimitId;
use headroom_model::subject::{Per, Subject};
use headroom_model::time::{MILLISECOND, Period, Time};
use itertools::Itertools;
use serde::Serialize;

use crate::around::Around;
use crate::cause::Census;
use crate::proof::blame::Senders;
use crate::request_line::RequestLine;
use crate::state::Running;
use crate::summary::owners::Owners;
use crate::verdict::{Candidate, Gate, Judged, Judgement, Outage};

const MAX_SPENDERS: usize = 6;
const MAX_REQUESTS: usize = 700;
const MAX_POINTS: usize = 300;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Proof {
    /// The limits on the request's route, in order.
    pub gates: Vec<GateProof>,
    /// The window of the limit that refused the request, or of the first that may have.
    pub window: Option<WindowProof>,
    /// Whether the feed shows allowed requests around this time.
    pub is_complete: bool,
    /// Whether authentication ran before the refusal, if the source shows that.
    pub was_authenticated: Option<bool>,
    /// Whether other requests on its counters bear the same timestamp.
    pub is_tied: bool,
    /// How far ahead of the limiter's the log's clock appears to be.
    pub clock_offset_ms: i64,
    /// Set when the cause is `limiter_outage`.
    pub outage: Option<Outage>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GateProof {
    pub limit: String,
    pub scope: Per,
    /// Null when the log does not name it.
    pub subject: Option<String>,
    pub outcome: Gate,
    /// The window's count once this request had come or, if it never did, by that time.
    pub count: Option<i64>,
    pub max: i64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WindowProof {
    pub limit: String,
    pub period: Period,
    pub figures: Figures,
    /// The running count, thinned to a few hundred points. It starts no earlier than the minute before the request's.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<(String, i64)>))]
    pub counts: Vec<(Time, i64)>,
    pub by_route: Vec<Spender>,
    pub by_journey: Vec<Spender>,
    /// A request without a tenant goes to the one that its journey shows.
    pub by_tenant: Vec<Spender>,
    pub by_caller: Vec<Spender>,
    /// The window's requests, or as many as fit up to this one.
    pub requests: Vec<RequestLine>,
    #[serde(skip)]
    pub senders: Senders,
}

/// One of the heaviest users of a window. The one without a name holds all the rest.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Spender {
    pub name: Option<String>,
    pub requests: i64,
}

impl Proof {
    /// Gives nothing unless `hit` is one of the minute's 429s.
    pub fn of(around: Around, hit: HitRef) -> Option<Self> {
        let judgement = Judgement::of(around);
        let mut instant = judgement.during(Period::starting(hit.ts, 1)).iter();
        let judged = instant.find(|judged| judged.request.event().fingerprint() == hit.fingerprint)?;
        let (request, verdict) = (judged.request, judged.verdict.as_ref()?);

        let reading = |id: usize| {
            let candidate = verdict.candidates.iter().find(|candidate| candidate.limit == id);
            candidate.copied().unwrap_or(Candidate::new(around.policy, id, request.ts, judgement.clock.offset))
        };
        let gates = request.limits().iter().map(|&id| gate_proof(&judgement, judged, reading(id)));
        let shares_instant = |&id: &usize| judgement.reaching(id, request, Period::starting(hit.ts, 1)).count() > 1;
        let shown = verdict.candidates.first().copied().or_else(|| request.limits().first().map(|&id| reading(id)));
        let is_in_outage = verdict.cause == Some(Cause::LimiterOutage);
        let outage = judgement.outages.iter().find(|outage| is_in_outage && outage.period.contains(hit.ts));
        Some(Self {
            gates: gates.collect(),
            window: shown.map(|shown| window_proof(&judgement, request, shown)),
            is_complete: judgement.is_complete,
            was_authenticated: judgement.was_authenticated(request),
            is_tied: request.limits().iter().any(shares_instant),
            clock_offset_ms: shown.map_or(judgement.clock.offset, |shown| shown.clock_offset) / MILLISECOND,
            outage: outage.copied(),
        })
    }
}

fn gate_proof<'a>(judgement: &Judgement<'a>, judged: &Judged<'a>, reading: Candidate) -> GateProof {
    let (id, request) = (reading.limit, judged.request);
    let limit = judgement.limit_met(id, request);
    let subject = Some(limit.subject(request)).filter(|&subject| subject != Subject::Unknown);
    let outcome = judged.gate(id, limit);
    // A limit passes requests and then refuses them, whatever order close timestamps suggest.
    let came_first = |other: &&Judged| {
        let place = |judged: &Judged| (judged.gate(id, limit) != Gate::Passed, judged.request.ts);
        let is_listed_first = || std::ptr::from_ref(*other) <= std::ptr::from_ref(judged);
        match outcome {
            Gate::Passed | Gate::Refused => {
                place(other) < place(judged) || (place(other) == place(judged) && is_listed_first())
            }
            _ => other.request.ts <= request.ts,
        }
    };
    let count = if limit.needs_state() {
        let (running, _) = running_counts(judgement, id, request, |other| std::ptr::from_ref(other) <= judged);
        running.counter.count(limit, request.ts)
    } else {
        let reaching = judgement.reaching(id, request, reading.logged_window());
        reaching.filter(|other| other.spends(limit)).filter(came_first).map(|other| other.request.weight()).sum()
    };
    GateProof {
        limit: limit.name.clone(),
        scope: limit.per,
        subject: subject.map(|subject| subject.to_string()),
        outcome,
        count: subject.map(|_| count),
        max: limit.capacity,
    }
}

/// Runs a counter with state over the requests that reached it, for as long as they are `wanted`.
fn running_counts<'a>(
    judgement: &Judgement<'a>,
    id: LimitId,
    refused: &Request<'a>,
    is_wanted: impl Fn(&Judged<'a>) -> bool,
) -> (Running, Vec<(Time, i64)>) {
    let limit = judgement.limit_met(id, refused);
    let mut running = Running::before(judgement.counters.get(id, refused), limit);
    let reaching = judgement.reaching(id, refused, judgement.around.period()).take_while(|judged| is_wanted(judged));
    let counts = reaching.map(|judged| (judged.request.ts, running.record(id, limit, judged)));
    let counts = counts.collect();
    (running, counts)
}

fn window_proof<'a>(judgement: &Judgement<'a>, refused: &Request<'a>, reading: Candidate) -> WindowProof {
    let limit = &judgement.around.policy.limits[reading.limit];
    let reaching = judgement.reaching(reading.limit, refused, reading.logged_window());
    let requests = Vec::from_iter(reaching.clone().map(|judged| judged.request));
    let spending = reaching.filter(|judged| judged.spends(limit));
    let spent = Vec::from_iter(spending.clone().map(|judged| judged.request));
    let admitted = spending.filter(|judged| judged.gate(reading.limit, limit) == Gate::Passed);

    let window = reading.logged_window();
    let counts = if limit.needs_state() {
        let (_, counts) = running_counts(judgement, reading.limit, refused, |judged| judged.request.ts < window.to);
        window.slice(&counts, |&(ts, _)| ts).to_vec()
    } else {
        let running = |count: &mut i64, request: &&Request| {
            *count += request.weight();
            Some((request.ts, *count))
        };
        spent.iter().scan(0, running).collect()
    };
    let stride = counts.len().div_ceil(MAX_POINTS);
    let thinned =
        counts.iter().zip(1..).filter(|&(_, place)| place == 1 || place % stride == 0 || place == counts.len());
    let owners = Owners::of(spent.iter().copied(), judgement);
    let up_to_refusal = requests.partition_point(|request| request.ts <= refused.ts);
    let listed = requests.iter().skip(up_to_refusal.saturating_sub(MAX_REQUESTS)).take(MAX_REQUESTS);
    WindowProof {
        limit: limit.name.clone(),
        period: reading.window,
        figures: Census::new(judgement).figures(refused, reading),
        counts: thinned.map(|(&(ts, count), _)| (ts - reading.clock_offset, count)).collect(),
        by_route: spenders(&spent, Request::route_name),
        by_journey: spenders(&spent, |request| request.journey),
        by_tenant: spenders(&spent, |request| owners.tenant(request)),
        by_caller: spenders(&spent, |request| request.ip),
        senders: Senders::of(admitted.map(|judged| judged.request), &owners),
        requests: listed.map(|&request| request.into()).collect(),
    }
}

fn spenders<'a, Name>(spent: &[&Request<'a>], name: impl Fn(&Request<'a>) -> Option<Name>) -> Vec<Spender>
where
    Name: Ord + Copy + std::hash::Hash + ToString,
{
    let counts = spent.iter().filter_map(|request| Some((name(request)?, request.weight()))).into_grouping_map().sum();
    let heaviest = counts.into_iter().k_smallest_by_key(MAX_SPENDERS, |&(name, requests)| (Reverse(requests), name));
    let mut spenders =
        Vec::from_iter(heaviest.map(|(name, requests)| Spender { name: Some(name.to_string()), requests }));
    let rest = spent.iter().map(|request| request.weight()).sum::<i64>()
        - spenders.iter().map(|spender| spender.requests).sum::<i64>();
    spenders.extend((rest > 0).then_some(Spender { name: None, requests: rest }));
    spenders
}
