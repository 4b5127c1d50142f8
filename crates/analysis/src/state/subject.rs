//! What is remembered of one subject under one limit.

use headroom_limits::counter::{Counter, Spend, Stamp};
use headroom_model::policy::Limit;
use headroom_model::time::{Micros, Time};
use serde::{Deserialize, Serialize};

/// Overruns this many windows apart, or fewer, are one [`Overrun`].
const OVERRUN_GAP_WINDOWS: i64 = 3;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SubjectState {
    /// For verdicts.
    pub evidence: Evidence,
    /// For usage.
    pub usage: Running,
    /// For drift. It counts only the requests that passed.
    pub allowed: Counter,
}

/// What the log proves of a counter.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Evidence {
    pub counter: Counter,
    /// The same count from logged requests alone, kept while `counter` also holds what was inferred from 429s.
    /// Without it, each 429 that is laid on the limit would be the grounds for the next.
    logged_only: Option<Box<Counter>>,
    /// The latest.
    pub overrun: Option<Overrun>,
    /// The latest known blind spot that `counter` allows for.
    pub blind_spot: Micros,
}

/// A stretch of time in which the limiter let requests through although our counter was full.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Overrun {
    pub first: Micros,
    pub last: Micros,
}

/// The count by the times as they were logged, which is the one that people are shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Running {
    pub counter: Counter,
    /// The reset that its latest refusal waited for.
    pub blocked_until: Micros,
    /// A count that slides is near its limit at most once in a window's length, which ends then.
    pub near_until: Micros,
}

impl SubjectState {
    /// Forgets what cannot matter from `now` on, and gives how many entries are left. With none, it is as good as new.
    pub fn settle(&mut self, limit: &Limit, now: Time) -> usize {
        self.evidence.settle(limit, now) + self.usage.settle(limit, now) + self.allowed.settle(limit, now)
    }
}

impl Evidence {
    pub fn new(limit: &Limit) -> Self {
        Self { counter: Counter::new(limit), logged_only: None, overrun: None, blind_spot: 0 }
    }

    /// The count without what was only inferred.
    pub fn logged(&self) -> &Counter {
        self.logged_only.as_deref().unwrap_or(&self.counter)
    }

    /// Counts a request that is in the log.
    pub fn spend(&mut self, limit: &Limit, at: Stamp, spend: Spend) {
        self.counter.spend(limit, at, spend);
        if let Some(logged) = &mut self.logged_only {
            logged.spend(limit, at, spend);
        }
    }

    /// The counter, to be told something that no logged request shows.
    pub fn infer(&mut self) -> &mut Counter {
        self.logged_only.get_or_insert_with(|| Box::new(self.counter.clone()));
        &mut self.counter
    }

    /// Notes that a request passed although the counter was full.
    pub fn note_overrun(&mut self, limit: &Limit, ts: Time) {
        let (now, longest_gap) = (ts.micros(), OVERRUN_GAP_WINDOWS * limit.window);
        match &mut self.overrun {
            Some(overrun) if now - overrun.last <= longest_gap => overrun.last = now,
            _ => self.overrun = Some(Overrun { first: now, last: now }),
        }
    }

    fn settle(&mut self, limit: &Limit, now: Time) -> usize {
        self.overrun.take_if(|overrun| now.micros() - overrun.last > OVERRUN_GAP_WINDOWS * limit.window);
        if self.blind_spot + 3 * limit.memory() < now.micros() {
            self.blind_spot = 0;
        }
        let entries = self.counter.settle(limit, now);
        let logged_entries = self.logged_only.as_mut().map_or(0, |logged| logged.settle(limit, now));
        self.logged_only.take_if(|logged| entries == 0 || **logged == self.counter);
        let logged_entries = if self.logged_only.is_some() { logged_entries } else { 0 };
        entries + logged_entries + usize::from(self.overrun.is_some())
    }
}

impl Running {
    pub fn new(limit: &Limit) -> Self {
        Self { counter: Counter::new(limit), blocked_until: 0, near_until: 0 }
    }

    fn settle(&mut self, limit: &Limit, now: Time) -> usize {
        for until in [&mut self.blocked_until, &mut self.near_until] {
            if *until <= now.micros() {
                *until = 0;
            }
        }
        self.counter.settle(limit, now) + usize::from(self.near_until > 0)
    }
}
