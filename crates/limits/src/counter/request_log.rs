//! `fixed`, `sliding_log` and `sliding_counter`: each counts the requests since some time.

use headroom_model::policy::{Algorithm, Limit};
use headroom_model::time::{Micros, SECOND, Time};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Level, Stamp};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestLog {
    /// In order of both ends of their stamps. A fixed window mostly has one, which then needs no allocation.
    runs: SmallVec<[Run; 1]>,
    total: Sum,
}

/// Requests that leave the count together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Run {
    at: Stamp,
    /// The total before them.
    before: Sum,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Sum {
    certain: i64,
    possible: i64,
}

impl RequestLog {
    pub fn level(&self, limit: &Limit, at: Stamp) -> Level {
        let first = |is_earlier: &dyn Fn(&Run) -> bool| {
            self.runs.get(self.runs.partition_point(is_earlier)).map_or(self.total, |run| run.before)
        };
        let certain = |from| self.total.certain - first(&|run| run.at.earliest < from).certain;
        let possible = |from| self.total.possible - first(&|run| run.at.latest < from).possible;
        Level { least: estimate(limit, at.latest, certain), most: estimate(limit, at.earliest, possible) }
    }

    pub fn add(&mut self, limit: &Limit, mut at: Stamp, requests: Level) {
        // Removing runs moves all the others, so it waits until half have expired.
        let oldest = oldest_counted(limit, at.earliest - SECOND);
        if self.runs.get(self.runs.len() / 2).is_some_and(|middle| middle.at.latest < oldest) {
            self.forget_before(oldest);
        }
        let step = if limit.algorithm.follows_clock() { limit.window } else { 1 };
        if let Some(last) = self.runs.last() {
            at = Stamp { earliest: at.earliest.max(last.at.earliest), latest: at.latest.max(last.at.latest) };
        }
        self.push(Run { at, before: self.total }, step);
        self.total.certain += requests.least;
        self.total.possible += requests.most;
    }

    pub fn settle(&mut self, limit: &Limit, now: Micros) -> usize {
        self.forget_before(oldest_counted(limit, now));
        let base = self.runs.first().map_or(self.total, |first| first.before);
        let rebased = |sum: Sum| Sum { certain: sum.certain - base.certain, possible: sum.possible - base.possible };
        self.runs.iter_mut().for_each(|run| run.before = rebased(run.before));
        self.total = rebased(self.total);
        self.runs.len()
    }

    /// Joins the run to the last if their stamps start in one step of time, and end in one.
    fn push(&mut self, run: Run, step: Micros) {
        let steps = |at: Stamp| (at.earliest / step, at.latest / step);
        match self.runs.last_mut().filter(|last| steps(last.at) == steps(run.at)) {
            Some(last) => last.at.latest = run.at.latest,
            None => self.runs.push(run),
        }
    }

    fn forget_before(&mut self, oldest: Micros) {
        let expired = self.runs.partition_point(|run| run.at.latest < oldest);
        self.runs.drain(..expired);
    }
}

/// The earliest that a request can have come and still count `now`.
fn oldest_counted(limit: &Limit, now: Micros) -> Micros {
    limit.counts_from(Time::from_micros(now)).micros()
}

/// It falls as `now` rises, and rises with each count that `since` gives, so bounds on those bound it.
fn estimate(limit: &Limit, now: Micros, since: impl Fn(Micros) -> i64) -> i64 {
    let all = since(oldest_counted(limit, now));
    if limit.algorithm != Algorithm::SlidingCounter {
        return all;
    }
    let elapsed = now % limit.window;
    let current = since(now - elapsed);
    current + (i128::from(all - current) * i128::from(limit.window - elapsed) / i128::from(limit.window)) as i64
}
