//! Enforces a policy as the watched API would. Simulations and what-ifs call it; verdicts never do.

use foldhash::HashMap;

use crate::gauge::{Gauge, Spend, Stamp};
use crate::subject::Subject;
use crate::{Algorithm, Counts, Limit, LimitId, Minute, Policy, Request, Time};

#[derive(Debug, Default)]
pub struct Limiter {
    /// By limit and digest of the subject.
    counters: HashMap<(LimitId, u64), Counter>,
    swept: Option<Minute>,
}

/// A gauge can count a fixed window too, but with several divisions for each of a plan's millions of requests.
#[derive(Debug)]
enum Counter {
    Window { ends: Time, count: i64 },
    Gauge(Gauge),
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
    pub fn pass(
        &mut self,
        policy: &Policy,
        request: &Request,
        mut meet: impl FnMut(LimitId, i64),
    ) -> Result<(), LimitId> {
        self.sweep(policy, request.ts);
        let gates = request.limits().iter().filter_map(|&id| {
            let limit = policy.limits[id].applied_to(request);
            let subject = limit.subject(request);
            // A log may not name the subject, and pooling such requests would refuse them falsely.
            (!limit.is_spared(request) && subject != Subject::Unknown).then(|| (limit, (id, subject.digest())))
        });
        for (limit, key @ (id, _)) in gates.clone() {
            let counter = self.counters.entry(key).or_insert_with(|| Counter::new(limit));
            let count = counter.count(limit, request.ts);
            meet(id, count + 1);
            if limit.counts == Counts::Attempts {
                counter.spend(limit, request.ts);
            }
            if count >= limit.capacity {
                return Err(id);
            }
        }
        // These count by the answer, which is known only once every limit is passed.
        for (limit, key) in gates.filter(|(limit, _)| limit.counts != Counts::Attempts && limit.is_spent_by(request)) {
            self.counters.entry(key).and_modify(|counter| counter.spend(limit, request.ts));
        }
        Ok(())
    }

    /// When the limit that has just refused the request has room again.
    pub fn reset(&self, policy: &Policy, id: LimitId, request: &Request) -> Time {
        let limit = policy.limits[id].applied_to(request);
        match &self.counters[&(id, limit.subject(request).digest())] {
            Counter::Window { ends, .. } => *ends,
            Counter::Gauge(gauge) => gauge.reset(limit, request.ts).expect("exact times give an exact reset"),
        }
    }

    #[inline]
    fn sweep(&mut self, policy: &Policy, now: Time) {
        if self.swept.replace(now.minute()) != Some(now.minute()) {
            self.counters.retain(|&(id, _), counter| counter.count(&policy.limits[id], now) > 0);
        }
    }
}

impl Counter {
    fn new(limit: &Limit) -> Self {
        match limit.algorithm {
            Algorithm::Fixed => Self::Window { ends: Time::default(), count: 0 },
            _ => Self::Gauge(Gauge::new(limit)),
        }
    }

    #[inline]
    fn count(&self, limit: &Limit, now: Time) -> i64 {
        match self {
            Self::Window { ends, count } => {
                if now < *ends {
                    *count
                } else {
                    0
                }
            }
            Self::Gauge(gauge) => gauge.count(limit, now),
        }
    }

    #[inline]
    fn spend(&mut self, limit: &Limit, now: Time) {
        match self {
            Self::Window { ends, count } if now < *ends => *count += 1,
            Self::Window { .. } => *self = Self::Window { ends: limit.window_at(now).to, count: 1 },
            Self::Gauge(gauge) => gauge.spend(limit, Stamp::exact(now), Spend::Reached),
        }
    }
}
