//! Follows a carried counter through the log: passes are certain, and 429s count as their verdicts say.

use serde::{Deserialize, Serialize};

use super::Gate;
use super::clock::Clock;
use super::counters::{Counter, count};
use super::replay::Fill;
use crate::carry::BlindSpots;
use crate::gauge::{Gauge, Level, Spend, Stamp};
use crate::{Algorithm, Counts, Limit, Micros, Minute, Period, Time};

/// Overruns this many windows apart, or fewer, are one spell.
const SPELL_WINDOWS: i64 = 3;

/// What the log proves of one counter.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Evidence {
    pub gauge: Gauge,
    /// The first and last time, in the latest spell of them, that it let a request pass although it was full.
    pub overruns: Option<(Micros, Micros)>,
    /// The latest known blind spot that the gauge allows for.
    blind_spot: Micros,
}

#[derive(Debug, Clone)]
pub(super) struct Trail<'a> {
    counter: &'a Counter<'a>,
    clock: Clock,
    minute: Minute,
    blind_spots: BlindSpots,
    pub evidence: Evidence,
    /// How many of the counter's passes the gauge has been told.
    followed: usize,
    /// When 429s were added to the least that the count can be.
    counted_refusals: Vec<Time>,
    /// The minute's passes that the counter had no room for.
    pub misfits: usize,
}

impl Evidence {
    pub fn settle(&mut self, limit: &Limit, now: Time, steps: usize) -> usize {
        self.overruns.take_if(|(_, last)| *last + SPELL_WINDOWS * limit.window < now.micros());
        if self.blind_spot + 3 * limit.memory() < now.micros() {
            self.blind_spot = 0;
        }
        self.gauge.settle(limit, now, steps) + usize::from(self.overruns.is_some())
    }
}

impl<'a> Trail<'a> {
    pub fn new(counter: &'a Counter<'a>, clock: Clock, minute: Minute, blind_spots: BlindSpots) -> Self {
        let fresh = || Evidence { gauge: Gauge::new(counter.limit), overruns: None, blind_spot: 0 };
        let mut evidence = counter.standing.map_or_else(fresh, |standing| standing.evidence.clone());
        if let Some(until) = blind_spots.known.filter(|&until| until > evidence.blind_spot) {
            evidence.gauge.allow_for_unseen(counter.limit, clock.stamp(counter.limit, Time::from_micros(until)));
            evidence.blind_spot = until;
        }
        Self { counter, clock, minute, blind_spots, evidence, followed: 0, counted_refusals: Vec::new(), misfits: 0 }
    }

    /// Counts the passes that are stamped before `end`.
    pub fn follow_passes(&mut self, end: Time) {
        let Counter { limit, spent, .. } = self.counter;
        while let Some(&ts) = spent.get(self.followed).filter(|&&ts| ts < end) {
            let overtaken = count(&self.counted_refusals, self.just_before(ts));
            if self.level(ts).least - overtaken >= limit.capacity && !self.counter.is_pooled() {
                let spell =
                    self.evidence.overruns.filter(|(_, last)| ts.micros() - last <= SPELL_WINDOWS * limit.window);
                self.evidence.overruns = Some((spell.map_or(ts.micros(), |(first, _)| first), ts.micros()));
                self.misfits += usize::from(ts.minute() == self.minute);
            }
            let stamp = self.stamp(ts);
            self.evidence.gauge.spend(limit, stamp, Spend::Passed { overtaken });
            self.followed += 1;
        }
    }

    /// What a 429 stamped `ts` found, once the passes up to then have been followed.
    pub fn fill(&self, ts: Time, is_complete: bool) -> Fill {
        let Counter { limit, spent, .. } = self.counter;
        let (Level { least, most }, pending) = (self.level(ts), self.pending(ts));
        // A 429 that passed an `attempts` limit holds a place, so passes that fill it exclude that in any order.
        let maybe_later = if limit.counts == Counts::Attempts { &self.counted_refusals } else { spent };
        let is_guesswork = limit.algorithm == Algorithm::FixedFromFirst && (self.counter.is_pooled() || !is_complete);
        let is_overrun = self.evidence.overruns.is_some_and(|(_, last)| ts.micros() - last <= limit.memory());
        if self.admits_later(ts) {
            Fill::AMPLE
        } else if is_guesswork {
            Fill::Unseen
        } else if most + pending < limit.capacity && is_complete {
            Fill::AMPLE
        } else if self.counter.is_pooled() || least + count(spent, self.just_after(ts)) < limit.capacity {
            Fill::Unseen
        } else if is_overrun || least - count(maybe_later, self.just_before(ts)) < limit.capacity {
            Fill::Filling
        } else {
            Fill::Full
        }
    }

    /// Whether a few lost events would explain its being full.
    pub fn is_nearly_full(&self, ts: Time) -> bool {
        let Counter { limit, spent, .. } = self.counter;
        // Wherever a window began, these are all the passes that it can hold.
        let recent = count(spent, Period { from: ts - limit.window, to: ts + 1 });
        let misplaced = if limit.algorithm == Algorithm::FixedFromFirst { recent } else { 0 };
        let enough = self.counter.nearly_full().min(limit.capacity - 1).max(1);
        self.level(ts).most.max(misplaced) >= enough && !self.admits_later(ts)
    }

    pub fn may_be_spent_unseen(&self, ts: Time) -> bool {
        self.blind_spots.may_affect(self.counter.limit, ts) && !self.admits_later(ts)
    }

    /// Takes a 429 that no counter was seen to be full for, and that this one may have refused.
    pub fn allow_for_unseen(&mut self, ts: Time) {
        let stamp = self.stamp(ts);
        self.evidence.gauge.allow_for_unseen(self.counter.limit, stamp);
    }

    /// Takes a 429 with what its verdict says happened here. Only if `goes_further` can it have passed.
    pub fn follow_refusal(&mut self, ts: Time, gate: Gate, goes_further: bool, is_complete: bool) {
        let (limit, stamp) = (self.counter.limit, self.stamp(ts));
        if gate == Gate::Refused && is_complete && !self.counter.is_pooled() {
            let pending = self.pending(ts);
            self.evidence.gauge.note_refusal(limit, stamp, pending);
        }
        let spend = match gate {
            _ if limit.counts != Counts::Attempts => return,
            Gate::Passed => Spend::Reached,
            _ if !goes_further && !limit.algorithm.is_prolonged_by_refusals() => return,
            Gate::Refused | Gate::Undecided if is_complete => Spend::Reached,
            Gate::Refused | Gate::Undecided | Gate::Unknown => Spend::Possible,
            Gate::NeverReached => return,
        };
        self.evidence.gauge.spend(limit, stamp, spend);
        self.counted_refusals.extend((spend == Spend::Reached).then_some(ts));
    }

    pub fn reset(&self, ts: Time) -> Option<Time> {
        let limit = self.counter.limit;
        if limit.algorithm != Algorithm::Fixed {
            return self.evidence.gauge.reset(limit, ts).filter(|_| !self.counter.is_pooled());
        }
        // Just after an edge, it is the window before that was full.
        let early = Time::from_micros(self.stamp(ts).earliest);
        let is_in_new_window = self.evidence.gauge.count(limit, ts) >= self.counter.nearly_full();
        self.evidence.gauge.reset(limit, if is_in_new_window { ts } else { early })
    }

    /// A fixed window stays full to its end, so one that passes a later request had room.
    fn admits_later(&self, ts: Time) -> bool {
        let Counter { limit, spent, .. } = self.counter;
        let rest_of_window = Period { from: ts, to: limit.window_at(ts - self.clock.tolerance()).to };
        limit.algorithm == Algorithm::Fixed
            && !self.counter.is_pooled()
            && count(spent, rest_of_window.widened(-self.clock.tolerance() - 1)) > 0
    }

    /// How many requests that the gauge has yet to be told of may have spent it before a 429 stamped `ts`.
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
        self.evidence.gauge.level(self.counter.limit, self.stamp(ts))
    }

    fn stamp(&self, ts: Time) -> Stamp {
        self.clock.stamp(self.counter.limit, ts)
    }
}
