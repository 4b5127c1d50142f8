//! One minute's requests, with as much of its neighbours as its analysis reads.

use headroom_model::origin::Coverage;
use headroom_model::policy::{Limit, Policy};
use headroom_model::request::Request;
use headroom_model::time::{Micros, Minute, Period, SECOND, Time};

use crate::dedupe::pairing::PAIRING_GAP;
use crate::state::{BlindSpots, CommonState, FeedHistory, RuleId, State};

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
    /// Minutes that have lost events to a damaged block, in order.
    pub damaged: &'a [Minute],
    /// The state of the counters before `previous`.
    pub state: State<'a>,
}

impl<'a> Around<'a> {
    /// The minutes whose analysis reads an event at `time`, or one that it may pair with. Those of its
    /// minute's earliest event include those of all the others.
    pub fn minutes_reading(time: Time) -> impl Iterator<Item = Minute> {
        let first = (time - PAIRING_GAP - LOOKAHEAD).minute();
        (0..=time.minute().since(first) + 2).map(move |step| first.plus(step))
    }

    pub(crate) fn period(&self) -> Period {
        Period { from: self.minute.plus(-1).start(), to: self.minute.period().to + LOOKAHEAD }
    }

    pub(crate) fn requests(&self) -> impl Iterator<Item = &'a Request<'a>> + Clone + use<'a> {
        let next = self.period().slice(self.next, |request| request.ts);
        self.previous.iter().chain(self.current).chain(next)
    }

    /// Whether any source reported an event in the minute, even one that went to a neighbour's request or has been lost.
    pub fn has_events(&self) -> bool {
        !self.current.is_empty() || !self.reports.is_empty() || self.is_damaged(self.minute)
    }

    /// Whether the analysis reads [`Self::state`]. If not, it need not wait for earlier minutes.
    pub fn needs_state(&self) -> bool {
        self.policy.needs_state() || !self.follows_allowed_requests()
    }

    fn follows_allowed_requests(&self) -> bool {
        self.previous.iter().any(Request::shows_complete_feed)
    }

    /// What earlier minutes showed of the feed, where the one just before does not show it.
    pub(crate) fn history(&self) -> FeedHistory {
        if self.follows_allowed_requests() { FeedHistory::default() } else { self.state.history() }
    }

    /// Whether the feed shows allowed requests too. People post only their errors without saying so.
    pub(crate) fn is_complete(&self) -> bool {
        let is_declared_complete = || self.requests().all(|request| request.origin.coverage == Coverage::Complete);
        let seems_complete = self.requests().any(Request::shows_complete_feed)
            || (self.history().was_complete_before(self.minute) && is_declared_complete());
        seems_complete && !self.has_lost_events()
    }

    /// Whether requests are known to be missing: a source says that it leaves some out, or a block has been damaged.
    pub(crate) fn is_declared_partial(&self) -> bool {
        self.has_lost_events() || self.current.iter().any(|request| request.origin.coverage != Coverage::Complete)
    }

    /// Whether some limit with state has no past to go by.
    pub(crate) fn is_starting(&self) -> bool {
        self.policy.limits.iter().any(|limit| limit.needs_state() && self.state.common(RuleId::of(limit)).is_none())
    }

    /// A log has no past, and a deploy that changes a `max` may or may not empty the counters.
    pub(crate) fn blind_spots(&self, limit: &Limit, is_wary: bool) -> BlindSpots {
        match self.state.common(RuleId::of(limit)) {
            Some(common) if common.maxes_hash == CommonState::maxes_hash_of(limit) => common.blind_spots,
            Some(common) => BlindSpots { possible: self.minute.start().micros(), ..common.blind_spots },
            None => {
                let start = self.first_request().micros();
                BlindSpots { possible: start, known: is_wary.then_some(start) }
            }
        }
    }

    /// The minute before counts too, since a window can begin in it.
    fn has_lost_events(&self) -> bool {
        self.is_damaged(self.minute) || self.is_damaged(self.minute.plus(-1))
    }

    pub(crate) fn is_damaged(&self, minute: Minute) -> bool {
        self.damaged.binary_search(&minute).is_ok()
    }

    pub(crate) fn first_request(&self) -> Time {
        self.requests().next().map_or(self.minute.start(), |request| request.ts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_reaches_the_minute_before_if_it_can_pair_with_a_request_in_its_lookahead() {
        let minute = Time::default().minute().plus(10);
        let first_reading = |offset| Around::minutes_reading(minute.start() + offset).next();
        assert_eq!(first_reading(LOOKAHEAD + PAIRING_GAP - 1), Some(minute.plus(-1)));
        assert_eq!(first_reading(LOOKAHEAD + PAIRING_GAP), Some(minute));
    }
}
