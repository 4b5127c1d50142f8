//! Follows a counter with state through the log: passes are certain, and 429s count as their verdicts say.

use headroom_limits::counter::{Level, Spend, Stamp};
use headroom_model::policy::{Algorithm, Counts};
use headroom_model::time::{Minute, Period, Time};

use super::Gate;
use super::clock::Clock;
use super::counter_logs::{CounterLog, count};
use super::replay::Fullness;
use crate::state::{BlindSpots, Evidence};

#[derive(Debug, Clone)]
pub(super) struct CounterReplay<'a> {
    counter: &'a CounterLog<'a>,
    clock: Clock,
    minute: Minute,
    blind_spots: BlindSpots,
    pub evidence: Evidence,
    /// How many of the counter's passes the counter has been told.
    followed: usize,
    /// When 429s were added to the least that the count can be.
    counted_refusals: Vec<Time>,
    /// The minute's passes that the counter had no room for.
    pub misfits: usize,
}

impl<'a> CounterReplay<'a> {
    pub fn new(counter: &'a CounterLog<'a>, clock: Clock, minute: Minute, blind_spots: BlindSpots) -> Self {
        let mut evidence =
            counter.before.as_ref().map_or_else(|| Evidence::new(counter.limit), |state| state.evidence.clone());
        if let Some(until) = blind_spots.known.filter(|&until| until > evidence.blind_spot) {
            evidence.infer().allow_for_unseen(counter.limit, clock.stamp(counter.limit, Time::from_micros(until)));
            evidence.blind_spot = until;
        }
        Self { counter, clock, minute, blind_spots, evidence, followed: 0, counted_refusals: Vec::new(), misfits: 0 }
    }

    /// Counts the passes that are stamped before `end`.
    pub fn follow_passes(&mut self, end: Time) {
        let CounterLog { limit, spent, .. } = self.counter;
        while let Some(&ts) = spent.get(self.followed).filter(|&&ts| ts < end) {
            let overtaken = count(&self.counted_refusals, self.just_before(ts));
            if self.level(ts).least - overtaken >= limit.capacity && !self.counter.is_pooled() {
                self.evidence.note_overrun(limit, ts);
                self.misfits += usize::from(ts.minute() == self.minute);
            }
            let stamp = self.stamp(ts);
            self.evidence.spend(limit, stamp, Spend::Passed { overtaken });
            self.followed += 1;
        }
    }

    /// What a 429 stamped `ts` found, once the passes up to then have been followed.
    pub fn fill(&self, ts: Time, is_complete: bool) -> Fullness {
        let CounterLog { limit, spent, .. } = self.counter;
        let (Level { least, most }, pending) = (self.level(ts), self.pending(ts));
        // A 429 that passed an `attempts` limit holds a place, so passes that fill it exclude that in any order.
        let maybe_later = if limit.counts == Counts::Attempts { &self.counted_refusals } else { spent };
        let is_guesswork = limit.algorithm == Algorithm::FixedFromFirst && (self.counter.is_pooled() || !is_complete);
        let is_overrun = self.evidence.overrun.is_some_and(|overrun| ts.micros() - overrun.last <= limit.memory());
        if self.admits_later(ts) {
            Fullness::AMPLE
        } else if is_guesswork {
            Fullness::Unseen
        } else if most + pending < limit.capacity && is_complete {
            Fullness::AMPLE
        } else if is_complete && self.is_under_half(ts) {
            if self.may_be_spent_unseen(ts) { Fullness::Unseen } else { Fullness::AMPLE }
        } else if self.counter.is_pooled() || least + count(spent, self.just_after(ts)) < limit.capacity {
            Fullness::Unseen
        } else if is_overrun || least - count(maybe_later, self.just_before(ts)) < limit.capacity {
            Fullness::Filling
        } else {
            Fullness::Full
        }
    }

    /// Whether a few lost events, or windows that begin at other times, would explain its being full.
    pub fn is_nearly_full(&self, ts: Time) -> bool {
        let CounterLog { limit, spent, .. } = self.counter;
        // Wherever a window began, these are all the passes that it can hold.
        let recent = count(spent, Period { from: ts - limit.window, to: ts + 1 });
        let misplaced = if limit.algorithm == Algorithm::FixedFromFirst { recent } else { 0 };
        let enough = limit.nearly_full().min(limit.capacity - 1).max(1);
        let may_be_full = self.level(ts).most.max(misplaced) >= enough || self.is_full_if_unaligned(ts);
        may_be_full && !self.admits_later(ts) && !self.is_under_half(ts)
    }

    /// Whether a sliding counter would be full if its windows did not follow the clock, as HAProxy's do not.
    pub fn is_full_if_unaligned(&self, ts: Time) -> bool {
        let CounterLog { limit, spent, .. } = self.counter;
        let latest_window = Period { from: ts - limit.window - self.clock.tolerance(), to: ts + 1 };
        let recent = || count(spent, latest_window) + count(&self.counted_refusals, latest_window);
        limit.algorithm == Algorithm::SlidingCounter && recent() >= limit.capacity
    }

    /// Whether the requests in the log come to less than half of what the limit takes.
    pub fn is_under_half(&self, ts: Time) -> bool {
        let CounterLog { limit, spent, .. } = self.counter;
        let logged = self.evidence.logged();
        let level = logged.level(limit, self.stamp(ts)).most + self.pending(ts);
        // A few lost events misplace a window that opens with a request, and refill a bucket for good.
        // Their latest passes still show whether they were being pressed.
        let latest_passes = match limit.algorithm {
            algorithm if algorithm == Algorithm::FixedFromFirst || algorithm.is_bucket() => {
                count(spent, Period::starting(ts + 1 - limit.memory(), limit.memory()))
            }
            _ => 0,
        };
        2 * level.max(latest_passes) < limit.capacity
    }

    pub fn may_be_spent_unseen(&self, ts: Time) -> bool {
        self.blind_spots.may_affect(self.counter.limit, ts) && !self.admits_later(ts)
    }

    /// Takes a 429 that no counter was seen to be full for, and that this one may have refused.
    pub fn allow_for_unseen(&mut self, ts: Time) {
        let stamp = self.stamp(ts);
        self.evidence.infer().allow_for_unseen(self.counter.limit, stamp);
    }

    /// Takes a 429 with what its verdict says happened here. Only if `goes_further` can it have passed.
    pub fn follow_refusal(&mut self, ts: Time, gate: Gate, goes_further: bool, is_complete: bool) {
        let (limit, stamp) = (self.counter.limit, self.stamp(ts));
        if gate == Gate::Refused && is_complete && !self.counter.is_pooled() {
            let pending = self.pending(ts);
            self.evidence.infer().note_refusal(limit, stamp, pending);
        }
        let spend = match gate {
            _ if limit.counts != Counts::Attempts => return,
            Gate::Passed => Spend::Reached,
            _ if !goes_further && !limit.algorithm.is_prolonged_by_refusals() => return,
            Gate::Refused | Gate::Undecided if is_complete => Spend::Reached,
            Gate::Refused | Gate::Undecided | Gate::Unknown => Spend::Possible,
            Gate::NeverReached => return,
        };
        self.evidence.spend(limit, stamp, spend);
        self.counted_refusals.extend((spend == Spend::Reached).then_some(ts));
    }

    /// Takes a 429 that passed this limit, and came from the service behind it.
    pub fn follow_upstream_refusal(&mut self, ts: Time) {
        let (limit, stamp) = (self.counter.limit, self.stamp(ts));
        if limit.counts != Counts::AuthFailures {
            self.evidence.spend(limit, stamp, Spend::Reached);
            self.counted_refusals.push(ts);
        }
    }

    pub fn reset(&self, ts: Time) -> Option<Time> {
        let limit = self.counter.limit;
        if limit.algorithm != Algorithm::Fixed {
            return self.evidence.counter.reset(limit, ts).filter(|_| !self.counter.is_pooled());
        }
        // Just after an edge, it is the window before that was full.
        let early = Time::from_micros(self.stamp(ts).earliest);
        let is_in_new_window = self.evidence.counter.count(limit, ts) >= limit.nearly_full();
        self.evidence.counter.reset(limit, if is_in_new_window { ts } else { early })
    }

    /// A fixed window stays full to its end, so one that passes a later request had room.
    fn admits_later(&self, ts: Time) -> bool {
        let CounterLog { limit, spent, .. } = self.counter;
        let rest_of_window = Period { from: ts, to: limit.window_at(ts - self.clock.tolerance()).to };
        limit.algorithm == Algorithm::Fixed
            && !self.counter.is_pooled()
            && count(spent, rest_of_window.widened(-self.clock.tolerance() - 1)) > 0
    }

    /// How many requests that the counter has yet to be told of may have spent it before a 429 stamped `ts`.
    fn pending(&self, ts: Time) -> i64 {
        let rivals = count(&self.counter.contenders, Period { from: ts, ..self.just_after(ts) });
        count(&self.counter.spent, self.just_after(ts)) + (rivals - 1).max(0)
    }

    fn just_before(&self, ts: Time) -> Period {
        Period { from: ts - self.clock.disorder(), to: ts + 1 }
    }

    fn just_after(&self, ts: Time) -> Period {
        Period::starting(ts + 1, self.clock.disorder())
    }

    fn level(&self, ts: Time) -> Level {
        self.evidence.counter.level(self.counter.limit, self.stamp(ts))
    }

    fn stamp(&self, ts: Time) -> Stamp {
        self.clock.stamp(self.counter.limit, ts)
    }
}
