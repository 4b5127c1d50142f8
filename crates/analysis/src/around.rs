//! One minute's requests, with as much of its neighbours as its analysis reads.

use headroom_model::origin::Coverage;
use headroom_model::policy::Policy;
use headroom_model::request::Request;
use headroom_model::time::{Micros, Minute, Period, SECOND, Time};

use crate::carry::Carry;
use crate::dedupe::pairing::PAIRING_GAP;
use crate::verdict::FeedHistory;

/// How much of the next minute an analysis reads. A log's clock may be off, so a request stamped
/// just after a minute can belong to it.
const LOOKAHEAD: Micros = 2 * SECOND;

const _: () = assert!(LOOKAHEAD <= PAIRING_GAP);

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
