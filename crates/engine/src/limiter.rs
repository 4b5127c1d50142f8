//! Enforces a policy as the watched API would. Simulations call it; real traffic never does.

use foldhash::HashMap;

use crate::gauge::{Gauge, Spend, Stamp};
use crate::{Counts, LimitId, Minute, Policy, Request, Time};

#[derive(Debug, Default)]
pub struct Limiter {
    /// By limit and digest of the subject.
    gauges: HashMap<(LimitId, u64), Gauge>,
    swept: Option<Minute>,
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
        let now = Stamp::exact(request.ts);
        let gates = request.limits().iter().filter_map(|&id| {
            let limit = policy.limits[id].applied_to(request);
            (!limit.is_spared(request)).then(|| (limit, (id, limit.subject(request).digest())))
        });
        for (limit, counter @ (id, _)) in gates.clone() {
            let gauge = self.gauges.entry(counter).or_insert_with(|| Gauge::new(limit));
            let count = gauge.count(limit, request.ts);
            meet(id, count + 1);
            if limit.counts == Counts::Attempts {
                gauge.spend(limit, now, Spend::Reached);
            }
            if count >= limit.capacity {
                return Err(id);
            }
        }
        // These count by the answer, which is known only once every limit is passed.
        for (limit, counter) in
            gates.filter(|(limit, _)| limit.counts != Counts::Attempts && limit.is_spent_by(request))
        {
            self.gauges.entry(counter).and_modify(|gauge| gauge.spend(limit, now, Spend::Reached));
        }
        Ok(())
    }

    /// When the limit that has just refused the request has room again.
    pub fn reset(&self, policy: &Policy, id: LimitId, request: &Request) -> Time {
        let limit = policy.limits[id].applied_to(request);
        let gauge = &self.gauges[&(id, limit.subject(request).digest())];
        gauge.reset(limit, request.ts).expect("exact times give an exact reset")
    }

    #[inline]
    fn sweep(&mut self, policy: &Policy, now: Time) {
        if self.swept.replace(now.minute()) != Some(now.minute()) {
            self.gauges.retain(|&(id, _), gauge| gauge.level(&policy.limits[id], Stamp::exact(now)).most > 0);
        }
    }
}
