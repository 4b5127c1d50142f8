//! `fixed`, for times that are exact. It takes one division for each window, where a [`Counter`](super::Counter)
//! that allows for error takes several for each request.

use headroom_model::policy::Limit;
use headroom_model::time::Time;

/// The count in the latest window that was spent from. Requests must be given in order of time.
#[derive(Debug, Clone, Copy, Default)]
pub struct FixedWindow {
    end: Time,
    count: i64,
}

impl FixedWindow {
    pub const fn end(self) -> Time {
        self.end
    }

    #[inline]
    pub fn count(self, now: Time) -> i64 {
        if now < self.end { self.count } else { 0 }
    }

    #[inline]
    pub fn spend(&mut self, limit: &Limit, now: Time, cost: i64) {
        if now >= self.end {
            *self = Self { end: limit.window_at(now).to, count: 0 };
        }
        self.count += cost;
    }
}
