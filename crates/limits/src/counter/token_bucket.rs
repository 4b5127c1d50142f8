//! `token_bucket`, kept as the time at which the bucket will have all its tokens back.

use headroom_model::policy::Limit;
use headroom_model::time::Micros;
use serde::{Deserialize, Serialize};

use super::{Level, Spend, Stamp};

/// The time that one token takes is seldom a whole number of microseconds.
type Nanos = i64;
const MICROSECOND: Nanos = 1_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TokenBucket {
    soonest: Nanos,
    latest: Nanos,
}

impl TokenBucket {
    pub fn level(self, limit: &Limit, at: Stamp) -> Level {
        let owed = |refilled: Nanos, now: Micros| (refilled - now * MICROSECOND).max(0).unsigned_abs();
        let missing = |refilled, now| owed(refilled, now).div_ceil(token(limit).unsigned_abs()).cast_signed();
        Level { least: missing(self.soonest, at.latest), most: missing(self.latest, at.earliest) }
    }

    pub fn spend(&mut self, limit: &Limit, at: Stamp, spend: Spend) {
        let Level { least, most } = self.level(limit, at);
        let taken = |refilled: Nanos, now: Micros| refilled.max(now * MICROSECOND) + token(limit);
        let (soonest, latest) = (taken(self.soonest, at.earliest), taken(self.latest, at.latest));
        let emptied = leaving(limit, 0, at.latest);
        (self.soonest, self.latest) = match spend {
            Spend::Passed { .. } => (soonest.min(emptied), latest.min(emptied)),
            _ if least >= limit.capacity => return,
            Spend::Reached if most < limit.capacity => (soonest, latest),
            // It took a token, unless there was not a whole one.
            Spend::Reached => {
                (self.soonest.max(soonest.min(leaving(limit, 1, at.earliest))), self.latest.max(latest.min(emptied)))
            }
            Spend::Possible => (self.soonest, self.latest.max(latest.min(emptied))),
        };
    }

    pub fn allow_for_unseen(&mut self, limit: &Limit, at: Stamp) {
        self.latest = self.latest.max(leaving(limit, 0, at.latest));
    }

    pub fn note_refusal(&mut self, limit: &Limit, at: Stamp, pending: i64) {
        self.soonest = self.soonest.max(leaving(limit, limit.capacity.min(1 + pending), at.earliest));
        self.latest = self.latest.max(self.soonest);
    }

    pub fn settle(&mut self, now: Micros) -> usize {
        let is_refilled = self.latest <= now * MICROSECOND;
        if is_refilled {
            *self = Self::default();
        }
        usize::from(!is_refilled)
    }
}

fn token(limit: &Limit) -> Nanos {
    limit.window * MICROSECOND / limit.max
}

/// When a bucket that has so many tokens left `now` is refilled.
fn leaving(limit: &Limit, tokens: i64, now: Micros) -> Nanos {
    now * MICROSECOND + (limit.capacity - tokens) * token(limit)
}
