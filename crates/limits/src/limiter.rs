//! Enforces a policy as the watched API would. Simulations and what-ifs call it; verdicts never do.

use foldhash::HashMap;
use headroom_model::policy::{Algorithm, Counts, Limit, Policy};
use headroom_model::request::Request;
use headroom_model::route::LimitId;
use headroom_model::subject::Subject;
use headroom_model::time::{MINUTE, Micros, Minute, Time};

use crate::counter::{Counter, FixedWindow, Spend, Stamp};

#[derive(Debug, Default)]
pub struct Limiter {
    /// By limit and digest of the subject.
    counters: HashMap<(LimitId, u64), Tracked>,
    swept: Option<Minute>,
}

/// One subject's count under one limit.
#[derive(Debug)]
enum Tracked {
    Window(FixedWindow),
    Counter(Counter),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Refused {
    pub limit: LimitId,
    pub reset_at: Time,
}

impl Limiter {
    /// Takes a request, bearing the status that it would get if no limit fired, through its limits.
    /// Requests must come in order of time.
    pub fn admit(&mut self, policy: &Policy, request: &Request) -> Result<(), Refused> {
        self.pass(policy, request, |_, _| ())
            .map_err(|limit| Refused { limit, reset_at: self.reset(policy, limit, request) })
    }

    /// Admits without working out the reset. `meet` is told each limit reached, and the count with this request.
    pub fn pass(&mut self, policy: &Policy, request: &Request, meet: impl FnMut(LimitId, i64)) -> Result<(), LimitId> {
        self.pass_nudged(policy, request, |_| 0, meet)
    }

    /// As `pass`, for a request that meets each limit a little off its own time. A window with edges takes no nudge.
    pub fn pass_nudged(
        &mut self,
        policy: &Policy,
        request: &Request,
        nudge: impl Fn(LimitId) -> Micros,
        mut meet: impl FnMut(LimitId, i64),
    ) -> Result<(), LimitId> {
        self.sweep(policy, request.ts);
        let gates = request.limits().iter().filter_map(|&id| gate(policy, id, request));
        for (limit, key @ (id, _)) in gates.clone() {
            let counter = self.counters.entry(key).or_insert_with(|| Tracked::new(limit));
            let now = request.ts + nudge(id);
            let count = counter.count(limit, now);
            meet(id, count + 1);
            if limit.counts == Counts::Attempts {
                counter.spend(limit, now);
            }
            if count >= limit.capacity {
                return Err(id);
            }
        }
        // These count by the answer, which is known only once every limit is passed.
        for (limit, key @ (id, _)) in
            gates.filter(|(limit, _)| limit.counts != Counts::Attempts && limit.is_spent_by(request))
        {
            self.counters.entry(key).and_modify(|counter| counter.spend(limit, request.ts + nudge(id)));
        }
        Ok(())
    }

    /// Whether one limit would let the request by if it came at that time. It spends nothing.
    pub fn has_room(&self, policy: &Policy, id: LimitId, request: &Request, at: Time) -> bool {
        let Some((limit, key)) = gate(policy, id, request) else { return true };
        self.counters.get(&key).is_none_or(|counter| counter.count(limit, at) < limit.capacity)
    }

    /// When the limit that has just refused the request has room again.
    pub fn reset(&self, policy: &Policy, id: LimitId, request: &Request) -> Time {
        let limit = policy.limits[id].applied_to(request);
        match &self.counters[&(id, limit.subject(request).digest())] {
            Tracked::Window(window) => window.end(),
            Tracked::Counter(counter) => counter.reset(limit, request.ts).expect("exact times give an exact reset"),
        }
    }

    #[inline]
    fn sweep(&mut self, policy: &Policy, now: Time) {
        if self.swept.replace(now.minute()) != Some(now.minute()) {
            self.counters.retain(|&(id, _), counter| {
                let limit = &policy.limits[id];
                // A nudged request may meet the counter as it was a little earlier.
                let earliest = if limit.algorithm.has_edges() { now } else { now - MINUTE };
                counter.count(limit, earliest) > 0
            });
        }
    }
}

/// The limit as it is for this request and its counter's key, unless the request goes by it uncounted.
#[inline]
fn gate<'a>(policy: &'a Policy, id: LimitId, request: &Request) -> Option<(&'a Limit, (LimitId, u64))> {
    let limit = policy.limits[id].applied_to(request);
    let subject = limit.subject(request);
    // A log may not name the subject, and pooling such requests would refuse them falsely.
    (!limit.is_spared(request) && subject != Subject::Unknown).then(|| (limit, (id, subject.digest())))
}

impl Tracked {
    fn new(limit: &Limit) -> Self {
        match limit.algorithm {
            Algorithm::Fixed => Self::Window(FixedWindow::default()),
            _ => Self::Counter(Counter::new(limit)),
        }
    }

    #[inline]
    fn count(&self, limit: &Limit, now: Time) -> i64 {
        match self {
            Self::Window(window) => window.count(now),
            Self::Counter(counter) => counter.count(limit, now),
        }
    }

    #[inline]
    fn spend(&mut self, limit: &Limit, now: Time) {
        match self {
            Self::Window(window) => window.spend(limit, now, 1),
            Self::Counter(counter) => counter.spend(limit, Stamp::exact(now), Spend::Reached),
        }
    }
}
