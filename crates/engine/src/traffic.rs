//! A minute's events, made into distinct, routed requests in order of time.

use bumpalo::Bump;

use crate::pairing::{PAIRING_GAP, paired};
use crate::verdict::FeedHistory;
use crate::{Carry, Coverage, Micros, Minute, Period, Policy, Request, SECOND, Time};

/// How much of the next minute an analysis reads. A log's clock may be off, so a request stamped
/// just after a minute can belong to it.
const LOOKAHEAD: Micros = 2 * SECOND;
const _: () = assert!(LOOKAHEAD <= PAIRING_GAP);

/// The distinct requests of one minute, in an order that does not depend on how they arrived.
#[derive(Debug)]
pub struct Traffic<'a> {
    reports: Vec<Request<'a>>,
    /// Set if several sources may have reported one request.
    paired: Option<Vec<Request<'a>>>,
}

impl<'a> Traffic<'a> {
    /// `arena` keeps the events that are made by merging two reports.
    pub fn new(policy: &'a Policy, mut requests: Vec<Request<'a>>, arena: &'a Bump) -> Self {
        sort(&mut requests);
        requests.dedup_by(|repeat, kept| {
            let is_repeat = repeat.repeats(kept);
            if is_repeat && repeat.event() != kept.event() {
                let merged = arena.alloc(kept.event());
                merged.merge(&repeat.event());
                *kept = policy.route(merged);
            }
            is_repeat
        });
        Self { reports: requests, paired: None }
    }

    /// Takes the requests of `minute` and of the [`PAIRING_GAP`] on each side of it.
    pub fn of_several_sources(policy: &'a Policy, minute: Minute, requests: Vec<Request<'a>>, arena: &'a Bump) -> Self {
        let Self { mut reports, .. } = Self::new(policy, requests, arena);
        let mut requests = paired(minute, reports.iter().copied(), arena);
        sort(&mut requests);
        reports.retain(|report| report.ts.minute() == minute);
        Self { reports, paired: Some(requests) }
    }

    pub fn requests(&self) -> &[Request<'a>] {
        self.paired.as_ref().unwrap_or(&self.reports)
    }

    /// What each source said, without repeats.
    pub fn reports(&self) -> &[Request<'a>] {
        &self.reports
    }
}

fn sort(requests: &mut [Request]) {
    // Requests are large and logs are nearly sorted, so avoid moving what is in place.
    if !requests.is_sorted_by_key(|request| request.ts) {
        requests.sort_by_cached_key(|request| request.ts);
    }
    for instant in requests.chunk_by_mut(|a, b| a.ts == b.ts) {
        instant.sort_unstable_by(Request::order);
    }
}

/// A minute's requests with those of its neighbours: all that its verdicts depend on.
#[derive(Debug, Clone, Copy)]
pub struct Around<'a> {
    pub policy: &'a Policy,
    pub minute: Minute,
    pub previous: &'a [Request<'a>],
    pub current: &'a [Request<'a>],
    pub next: &'a [Request<'a>],
    /// The current minute as each source reported it.
    pub reports: &'a [Request<'a>],
    /// The state of the counters before `previous`.
    pub carry: &'a Carry,
}

impl<'a> Around<'a> {
    /// The minutes whose analysis reads an event at `time`, or one that it may pair with. Those of its
    /// minute's earliest event include those of all the others.
    pub fn minutes_reading(time: Time) -> impl Iterator<Item = Minute> {
        let first = (time - PAIRING_GAP).minute();
        (0..=time.minute().since(first) + 2).map(move |step| first.plus(step))
    }

    pub(crate) fn period(&self) -> Period {
        Period { from: self.minute.plus(-1).start(), to: self.minute.period().to + LOOKAHEAD }
    }

    pub(crate) fn requests(&self) -> impl Iterator<Item = &'a Request<'a>> + Clone + use<'a> {
        let next = self.period().slice(self.next, |request| request.ts);
        self.previous.iter().chain(self.current).chain(next)
    }

    /// Whether the analysis reads [`Self::carry`]. If not, it need not wait for earlier minutes.
    pub fn needs_carry(&self) -> bool {
        self.policy.carries() || !self.follows_allowed_requests()
    }

    fn follows_allowed_requests(&self) -> bool {
        self.previous.iter().any(Request::shows_complete_feed)
    }

    /// What earlier minutes showed of the feed, where the one just before does not show it.
    pub(crate) fn history(&self) -> FeedHistory {
        if self.follows_allowed_requests() { FeedHistory::NONE } else { self.carry.history }
    }

    /// Whether the feed shows allowed requests too. People post only their errors without saying so.
    pub(crate) fn is_complete(&self) -> bool {
        let is_declared_complete = || self.requests().all(|request| request.origin.coverage == Coverage::Complete);
        self.requests().any(Request::shows_complete_feed)
            || (self.history().was_complete_before(self.minute) && is_declared_complete())
    }

    /// Whether some of the minute comes from a source that says it leaves requests out.
    pub(crate) fn is_declared_partial(&self) -> bool {
        self.current.iter().any(|request| request.origin.coverage != Coverage::Complete)
    }

    /// Whether some carried limit has no past to go by.
    pub(crate) fn is_starting(&self) -> bool {
        self.policy.limits.iter().any(|limit| limit.is_carried() && self.carry.ledger(limit).is_none())
    }

    pub(crate) fn first_request(&self) -> Time {
        self.requests().next().map_or(self.minute.start(), |request| request.ts)
    }
}
