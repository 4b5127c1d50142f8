//! Says which limit refused each 429.
//!
//! The logged status is the truth, so this is not a second limiter that might disagree with the
//! first. It asks what the log proves: a fixed window refuses only once `max` requests have passed
//! it, so a counter is full when that many were *seen* to pass. Other limits are followed
//! with a [`Counter`](headroom_limits::counter::Counter) of the least and the most that their count can be.

mod clock;
mod counter_logs;
mod counter_replay;
mod counter_replays;
mod fit;
pub(crate) mod history;
mod identity;
mod outage;
mod replay;

use headroom_model::cause::{Basis, Cause};
use headroom_model::policy::{Algorithm, Counts, Limit, Policy};
use headroom_model::request::Request;
use headroom_model::route::LimitId;
use headroom_model::time::{Micros, Period, Time};
use serde::Serialize;

use crate::around::Around;
use crate::state::Evidence;
use clock::Clock;
use counter_logs::CounterId;

pub(crate) use counter_logs::{CounterLog, CounterLogs, count};
pub use outage::Outage;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Verdict {
    pub basis: Basis,
    /// One limit, unless the basis is ambiguous or unexplained.
    pub candidates: Vec<Candidate>,
    /// Whether a complete feed shows the request far from every limit.
    pub lacks_evidence: bool,
    /// Set when something other than the policy's limits refused it.
    pub cause: Option<Cause>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Candidate {
    pub limit: LimitId,
    /// By the limiter's clock. Where no window has edges, it is one window's length up to the request.
    pub window: Period,
    pub reset_at: Option<Time>,
    /// How far the log's clock is taken to be ahead of the limiter's.
    pub clock_offset: Micros,
}

impl Candidate {
    pub fn new(policy: &Policy, id: LimitId, ts: Time, clock_offset: Micros) -> Self {
        let limit = &policy.limits[id];
        if limit.algorithm == Algorithm::Fixed {
            let window = limit.window_at(ts - clock_offset);
            return Self { limit: id, window, reset_at: Some(window.to), clock_offset };
        }
        Self { limit: id, window: Period { from: ts + 1 - limit.window, to: ts + 1 }, reset_at: None, clock_offset: 0 }
    }

    fn reset(&mut self, limit: &Limit, reset_at: Option<Time>) {
        self.reset_at = reset_at;
        if let Some(end) = reset_at.filter(|_| limit.algorithm.has_edges()) {
            self.window = Period { from: end - limit.window, to: end };
        }
    }

    /// The window by the log's clock.
    pub fn logged_window(&self) -> Period {
        self.window.shifted(self.clock_offset)
    }
}

impl Verdict {
    const UNEXPLAINED: Self =
        Self { basis: Basis::Unexplained, candidates: Vec::new(), lacks_evidence: true, cause: None };

    /// Nothing, if there is no candidate.
    fn among(candidates: Vec<Candidate>, basis_if_alone: Basis) -> Option<Self> {
        let basis = match candidates.len() {
            0 => return None,
            1 => basis_if_alone,
            _ => Basis::Ambiguous,
        };
        Some(Self { basis, candidates, lacks_evidence: false, cause: None })
    }

    const fn caused_by(cause: Cause) -> Self {
        Self { basis: Basis::Unexplained, candidates: Vec::new(), lacks_evidence: false, cause: Some(cause) }
    }

    pub fn refuser(&self) -> Option<Candidate> {
        match self.candidates[..] {
            [only] if self.basis != Basis::Ambiguous => Some(only),
            _ => None,
        }
    }

    /// Whether the request passed every limit, and the service behind them refused it.
    pub fn is_upstream(&self) -> bool {
        self.cause == Some(Cause::Upstream)
    }

    fn gate(&self, id: LimitId) -> Gate {
        match self.candidates[..] {
            [] if self.is_upstream() => Gate::Passed,
            [] => Gate::Unknown,
            [first, ..] if id < first.limit => Gate::Passed,
            _ if self.lacks_evidence => Gate::Unknown,
            [only] if id == only.limit && self.basis != Basis::Ambiguous => Gate::Refused,
            [first, ..] if id == first.limit => Gate::Undecided,
            [.., last] if id <= last.limit => Gate::Unknown,
            _ => Gate::NeverReached,
        }
    }
}

/// What one limit did with one request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Gate {
    Passed,
    Refused,
    /// Reached, and possibly refused here.
    Undecided,
    /// The feed does not show whether the request got this far.
    Unknown,
    NeverReached,
}

impl Gate {
    pub const fn was_reached(self) -> bool {
        matches!(self, Self::Passed | Self::Refused | Self::Undecided)
    }
}

/// A request and, if it was a 429, its verdict.
#[derive(Debug)]
pub(crate) struct Judged<'a> {
    pub request: &'a Request<'a>,
    pub verdict: Option<Box<Verdict>>,
}

impl Judged<'_> {
    /// When the limit had room again, if it is the one that refused the request.
    pub fn reset(&self, id: LimitId) -> Option<Time> {
        self.verdict.as_ref()?.refuser().filter(|refuser| refuser.limit == id)?.reset_at
    }

    /// Whether the request added to the count of a limit that it reached.
    pub fn spends(&self, limit: &Limit) -> bool {
        let is_upstream = || self.verdict.as_ref().is_some_and(|verdict| verdict.is_upstream());
        limit.is_spent_by(self.request) || (limit.counts == Counts::Allowed && is_upstream())
    }

    /// What became of the request at one of its route's limits.
    pub fn gate(&self, id: LimitId, limit: &Limit) -> Gate {
        match &self.verdict {
            Some(verdict) => verdict.gate(id),
            None if limit.is_spared(self.request) => Gate::NeverReached,
            None => Gate::Passed,
        }
    }
}

/// Every request around a minute, with a verdict on each 429.
#[derive(Debug)]
pub(crate) struct Judgement<'a> {
    pub around: Around<'a>,
    /// In order of time.
    pub all: Vec<Judged<'a>>,
    pub counters: CounterLogs<'a>,
    pub is_complete: bool,
    /// Whether the feed is incomplete by its own account.
    pub is_declared_partial: bool,
    pub clock: Clock,
    pub outages: Vec<Outage>,
    /// For each limit, how many of the minute's requests it allowed although it was full.
    pub overruns: Vec<usize>,
    evidence: Vec<(CounterId, Evidence)>,
}

impl<'a> Judgement<'a> {
    pub fn of(around: Around<'a>) -> Self {
        let mut all = Vec::from_iter(around.requests().map(|request| Judged { request, verdict: None }));
        let clock = Clock::of(&around);
        let counters = CounterLogs::gather(around, clock);
        let replay = fit::best(&counters, clock);
        let (clock, is_complete) = (replay.clock, replay.is_complete);
        let overruns = replay.counter_replays.overruns_by_limit();
        let evidence = replay.counter_replays.into_evidence();
        for (refusal, verdict) in counters.refusals.iter().zip(replay.verdicts) {
            all[refusal.position].verdict = Some(Box::new(verdict));
        }
        let may_have_outage = is_complete && !counters.refusals.is_empty();
        let outages = if may_have_outage { outage::find(&around, &all) } else { Vec::new() };
        for refusal in &counters.refusals {
            if outages.iter().any(|outage| outage.period.contains(refusal.request.ts))
                && let Some(verdict) = &mut all[refusal.position].verdict
                && verdict.lacks_evidence
            {
                **verdict = Verdict::caused_by(Cause::LimiterOutage);
            }
        }
        let is_declared_partial = !is_complete && around.is_declared_partial();
        Self { around, all, counters, is_complete, is_declared_partial, clock, outages, overruns, evidence }
    }

    /// Whether the minute had requests that the feed does not show.
    pub fn is_partial(&self) -> bool {
        let has_429s = || self.around.current.iter().any(|request| request.is_rate_limited());
        self.is_declared_partial || (!self.is_complete && has_429s())
    }

    /// Each counter with state, and where it stood at the end of the minute.
    pub fn evidence(&self) -> impl Iterator<Item = (&CounterLog<'a>, &Evidence)> {
        self.evidence.iter().map(|(counter, evidence)| (&self.counters.counters[*counter], evidence))
    }

    /// Whether authentication ran before a 429, if its source shows that.
    pub fn was_authenticated(&self, request: &Request) -> Option<bool> {
        self.counters.authentication.ran_for(request)
    }

    /// The limit as it is for the subject of a 429.
    pub fn limit_met(&self, id: LimitId, refused: &Request<'a>) -> &'a Limit {
        let named = self.counters.get(id, refused).filter(|counter| !counter.is_pooled());
        named.map_or(self.around.policy.limits[id].applied_to(refused), |counter| counter.limit)
    }

    pub fn during(&self, period: Period) -> &[Judged<'a>] {
        period.slice(&self.all, |judged| judged.request.ts)
    }

    /// The requests that reached the counter which `refused` met at a limit, during a period.
    pub fn reaching(
        &self,
        id: LimitId,
        refused: &Request<'a>,
        period: Period,
    ) -> impl Iterator<Item = &Judged<'a>> + Clone + use<'_, 'a> {
        let limit = &self.around.policy.limits[id];
        let positions = self.counters.get(id, refused).map_or(&[][..], |counter| &counter.positions);
        let positions = period.slice(positions, |&position| self.all[position].request.ts);
        let judged = positions.iter().map(|&position| &self.all[position]);
        judged.filter(move |judged| judged.gate(id, limit).was_reached())
    }
}
