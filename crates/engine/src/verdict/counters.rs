//! Gathers the evidence: for each counter that a 429 met, the requests seen to spend it.

use foldhash::HashMap;

use super::Judged;
use super::clock::Clock;
use crate::subject::Subject;
use crate::{Limit, LimitId, Micros, Period, Policy, Request, SECOND, Time};

/// A position in [`Counters::counters`].
pub(super) type CounterId = usize;

/// One limit's count for one subject, over all its windows.
#[derive(Debug)]
pub(super) struct Counter<'a> {
    pub id: LimitId,
    pub limit: &'a Limit,
    /// Whether it pools the requests whose subject is not in the log.
    pub is_pooled: bool,
    /// When it was spent by requests that certainly passed it, in order.
    pub spent: Vec<Time>,
    /// Every request on its routes with its subject.
    positions: Vec<usize>,
}

/// A 429, and the counters that may have refused it.
#[derive(Debug)]
pub(super) struct Refusal<'a> {
    pub request: &'a Request<'a>,
    pub position: usize,
    pub gates: Vec<CounterId>,
}

#[derive(Debug)]
pub(crate) struct Counters<'a> {
    pub(super) policy: &'a Policy,
    pub(super) counters: Vec<Counter<'a>>,
    pub(super) refusals: Vec<Refusal<'a>>,
    ids: HashMap<(LimitId, Subject<'a>), CounterId>,
}

impl<'a> Counters<'a> {
    pub(super) fn gather(policy: &'a Policy, all: &[Judged<'a>], clock: Clock) -> Self {
        let mut this = Self { policy, counters: Vec::new(), refusals: Vec::new(), ids: HashMap::default() };
        let requests = all.iter().map(|judged| judged.request).enumerate();
        for (position, request) in requests.clone().filter(|(_, request)| request.is_rate_limited()) {
            let gates = request.limits().iter().map(|&id| this.open(id, request)).collect();
            this.refusals.push(Refusal { request, position, gates });
        }
        if !this.refusals.is_empty() {
            requests.for_each(|(position, request)| this.record(position, request));
            this.rule_out_gates(clock);
        }
        this
    }

    pub(super) fn positions(&self, id: LimitId, subject: Subject<'a>) -> &[usize] {
        self.ids.get(&(id, subject)).map_or(&[], |&counter| &self.counters[counter].positions)
    }

    fn open(&mut self, id: LimitId, request: &Request<'a>) -> CounterId {
        let limit = &self.policy.limits[id];
        let subject = limit.subject(request);
        *self.ids.entry((id, subject)).or_insert_with(|| {
            let is_pooled = subject == Subject::Unknown;
            self.counters.push(Counter { id, limit, is_pooled, spent: Vec::new(), positions: Vec::new() });
            self.counters.len() - 1
        })
    }

    fn record(&mut self, position: usize, request: &Request<'a>) {
        for &id in request.limits() {
            let limit = &self.policy.limits[id];
            let Some(&counter) = self.ids.get(&(id, limit.subject(request))) else { continue };
            let counter = &mut self.counters[counter];
            counter.positions.push(position);
            if !request.is_rate_limited() && !limit.is_spared(request) && limit.is_spent_by(request) {
                counter.spent.push(request.ts);
            }
        }
    }

    /// Some 429s show, by naming their limit or by their `Retry-After`, which gates did not refuse them.
    /// Settling those first frees the rest from any doubt about the order of close timestamps.
    fn rule_out_gates(&mut self, clock: Clock) {
        let (mut passes, counters) = (Vec::new(), &self.counters);
        let mut counts_down = vec![false; counters.len()];
        for Refusal { request, gates, .. } in &mut self.refusals {
            let reported = request.limit.and_then(|name| self.policy.limit_id(name));
            let awaited = gates.iter().copied().rfind(|&gate| counters[gate].is_awaited_by(request, clock));
            gates.retain(|&gate| {
                let Counter { id, limit, .. } = counters[gate];
                let was_passed = match (reported, awaited) {
                    (Some(refuser), _) => id < refuser,
                    (None, Some(later)) if id < counters[later].id && limit.window < counters[later].limit.window => {
                        let waits_longer = wait(request).is_some_and(|wait| wait > limit.window);
                        counts_down[later] |= waits_longer;
                        waits_longer
                    }
                    _ => false,
                };
                if was_passed && limit.is_spent_by(request) {
                    passes.push((gate, request.ts));
                }
                !was_passed
            });
        }
        // A counter that is seen to count down to its reset did not send a shorter wait.
        for Refusal { request, gates, .. } in &mut self.refusals {
            gates.retain(|&gate| !(counts_down[gate] && counters[gate].outlasts_wait_of(request, clock)));
        }
        for (gate, ts) in passes {
            self.counters[gate].spent.push(ts);
        }
        self.counters.iter_mut().for_each(|counter| counter.spent.sort());
    }
}

impl Counter<'_> {
    /// A feed may lose a few events, so a counter this close to its limit may have been full.
    pub const fn nearly_full(&self) -> i64 {
        self.limit.max - self.limit.max / 10
    }

    /// Whether this counter was about full and the request's `Retry-After` counts down to its reset.
    fn is_awaited_by(&self, request: &Request, clock: Clock) -> bool {
        let window = self.limit.window_at(request.ts);
        let so_far = Period { to: window.to.min(request.ts + clock.tolerance() + 1), ..window };
        let error = wait(request).map(|wait| request.ts + wait - window.to);
        error.is_some_and(|error| error.abs() <= SECOND + clock.tolerance())
            && count(&self.spent, so_far) >= self.nearly_full()
    }

    /// Whether the request was told to come back before this counter can have reset.
    fn outlasts_wait_of(&self, request: &Request, clock: Clock) -> bool {
        let earliest_reset = self.limit.window_at(request.ts - clock.tolerance()).to;
        wait(request).is_some_and(|wait| request.ts + clock.tolerance() + wait < earliest_reset)
    }
}

fn wait(request: &Request) -> Option<Micros> {
    request.retry_after.map(|seconds| Micros::from(seconds) * SECOND)
}

pub(super) fn count(times: &[Time], period: Period) -> i64 {
    period.slice(times, |&time| time).len() as i64
}
