//! Enforces a policy as the watched API would. Simulations call it; real traffic never does.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::{Counts, LimitId, Minute, Policy, Request, Time};

#[derive(Debug, Default)]
pub struct Limiter {
    /// By limit, hash of the subject and end of the window.
    counters: HashMap<(LimitId, u64, Time), i64>,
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
        self.sweep(request.ts);
        let gates = request.limits().iter().filter_map(|&id| {
            let limit = &policy.limits[id];
            let subject = FixedState::default().hash_one(limit.subject(request));
            let counter = (id, subject, limit.window_at(request.ts).to);
            (!limit.is_spared(request)).then_some((limit, counter))
        });
        for (limit, counter @ (id, _, reset_at)) in gates.clone() {
            let count = self.counters.entry(counter).or_default();
            if *count >= limit.max {
                return Err(Refused { limit: id, reset_at });
            }
            *count += i64::from(limit.counts == Counts::Attempts);
        }
        // These count by the answer, which is known only once every limit is passed.
        for (limit, counter) in gates.filter(|(limit, _)| limit.counts != Counts::Attempts) {
            *self.counters.entry(counter).or_default() += i64::from(limit.is_spent_by(request));
        }
        Ok(())
    }

    fn sweep(&mut self, now: Time) {
        if self.swept.replace(now.minute()) != Some(now.minute()) {
            self.counters.retain(|(_, _, reset_at), _| *reset_at > now);
        }
    }
}
