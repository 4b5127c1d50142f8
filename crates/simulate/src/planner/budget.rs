//! Bounds the work of one plan, and lets whoever asked for it call it off.

use std::sync::atomic::{AtomicI64, Ordering};

/// The simulated requests that a plan may still play. All of the plan's threads draw on it.
///
/// Once it is spent, each run stops where it is and each search winds down. Their figures then mean nothing, so
/// the plan gives an error in their place.
#[derive(Debug)]
pub struct Budget {
    requests_left: AtomicI64,
}

impl Budget {
    pub const fn of_requests(requests: i64) -> Self {
        Self { requests_left: AtomicI64::new(requests) }
    }

    pub const fn unlimited() -> Self {
        Self::of_requests(i64::MAX)
    }

    pub fn cancel(&self) {
        self.requests_left.store(-1, Ordering::Relaxed);
    }

    pub(super) fn spend(&self, requests: i64) {
        self.requests_left.fetch_sub(requests, Ordering::Relaxed);
    }

    pub(super) fn is_spent(&self) -> bool {
        self.requests_left.load(Ordering::Relaxed) < 0
    }
}
