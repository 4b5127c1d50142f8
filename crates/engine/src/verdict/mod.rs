//! Says which limit refused each 429.
//!
//! The logged status is the truth, so this is not a second limiter that might disagree with the
//! first. It asks what the log proves: a fixed window refuses only once `max` requests have passed
//! it, so a counter is full when that many were *seen* to pass.

mod clock;
mod counters;
mod replay;

use serde::Serialize;

use crate::{Around, Limit, LimitId, Micros, Period, Request};
use clock::Clock;
pub(crate) use counters::Counters;

word! {
    /// Why a verdict can be believed.
    pub enum Basis as "basis" {
        /// The API's own event says so.
        Reported,
        /// The first limit in order whose replayed counter was full.
        Counted,
        /// No counter proves it, but nothing else is possible.
        Deduced,
        /// Several limits fit, and the feed cannot separate them.
        Ambiguous,
        /// The feed is complete and no limit was near full.
        Unexplained,
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Verdict {
    pub basis: Basis,
    /// One limit, unless the basis is ambiguous or unexplained.
    pub candidates: Vec<Candidate>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Candidate {
    pub limit: LimitId,
    /// By the limiter's clock.
    pub window: Period,
    /// How far the log's clock is taken to be ahead of the limiter's.
    pub clock_offset: Micros,
}

impl Candidate {
    /// The window by the log's clock.
    pub fn logged_window(&self) -> Period {
        self.window.shifted(self.clock_offset)
    }
}

impl Verdict {
    pub fn refuser(&self) -> Option<Candidate> {
        match self.candidates[..] {
            [only] => Some(only),
            _ => None,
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
    /// What became of the request at one of its route's limits.
    pub fn gate(&self, id: LimitId, limit: &Limit) -> Gate {
        let Some(verdict) = &self.verdict else {
            return if limit.is_spared(self.request) { Gate::NeverReached } else { Gate::Passed };
        };
        match verdict.candidates[..] {
            [] => Gate::Unknown,
            [first, ..] if id < first.limit => Gate::Passed,
            [only] if id == only.limit => Gate::Refused,
            [first, ..] if id == first.limit => Gate::Undecided,
            [.., last] if id <= last.limit => Gate::Unknown,
            _ => Gate::NeverReached,
        }
    }
}

/// Every request around a minute, with a verdict on each 429.
#[derive(Debug)]
pub(crate) struct Judgement<'a> {
    pub around: Around<'a>,
    /// In order of time.
    pub all: Vec<Judged<'a>>,
    pub counters: Counters<'a>,
    pub is_complete: bool,
    pub clock_offset: Micros,
}

impl<'a> Judgement<'a> {
    pub fn of(around: Around<'a>) -> Self {
        let mut all = Vec::from_iter(around.requests().map(|request| Judged { request, verdict: None }));
        let is_complete = around.is_complete();
        let clock = Clock::of(&around);
        let counters = Counters::gather(around.policy, &all, clock);
        let (clock, verdicts) = replay::best_fit(&counters, clock, around.minute, is_complete);
        for (refusal, verdict) in counters.refusals.iter().zip(verdicts) {
            all[refusal.position].verdict = Some(Box::new(verdict));
        }
        Self { around, all, counters, is_complete, clock_offset: clock.offset }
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
        let positions = self.counters.positions(id, limit.subject(refused));
        let positions = period.slice(positions, |&position| self.all[position].request.ts);
        let judged = positions.iter().map(|&position| &self.all[position]);
        judged.filter(move |judged| judged.gate(id, limit).was_reached())
    }
}
