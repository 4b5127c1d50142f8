//! Enforces a policy as the watched API would. Simulations and what-ifs call it; verdicts never do.

use foldhash::HashMap;

use crate::gauge::{Gauge, Spend, Stamp};
use crate::subject::Subject;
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
        self.sweep(policy, request.ts);
        let now = Stamp::exact(request.ts);
        let gates = request.limits().iter().filter_map(|&id| {
            let limit = policy.limits[id].applied_to(request);
            let subject = limit.subject(request);
            // A log may not name the subject, and pooling such requests would refuse them falsely.
            (!limit.is_spared(request) && subject != Subject::Unknown).then(|| (limit, (id, subject.digest())))
        });
        for (limit, counter @ (id, _)) in gates.clone() {
            let gauge = self.gauges.entry(counter).or_insert_with(|| Gauge::new(limit));
            let is_full = gauge.count(limit, request.ts) >= limit.capacity;
            if limit.counts == Counts::Attempts {
                gauge.spend(limit, now, Spend::Reached);
            }
            if is_full {
                let reset_at = gauge.reset(limit, request.ts).expect("exact times give an exact reset");
                return Err(Refused { limit: id, reset_at });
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

    fn sweep(&mut self, policy: &Policy, now: Time) {
        if self.swept.replace(now.minute()) != Some(now.minute()) {
            self.gauges.retain(|&(id, _), gauge| gauge.level(&policy.limits[id], Stamp::exact(now)).most > 0);
        }
    }
}
