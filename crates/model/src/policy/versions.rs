//! The policies that an API has had.

use std::sync::Arc;

use crate::policy::Policy;
use crate::time::{MINUTE, Minute};

/// An API's policies by the minute they took effect. The first covers all earlier time too.
#[derive(Debug, Clone)]
pub struct Versions {
    first: Arc<Policy>,
    later: Vec<(Minute, Arc<Policy>)>,
}

impl Versions {
    /// `later` must be in order of time.
    pub const fn new(first: Arc<Policy>, later: Vec<(Minute, Arc<Policy>)>) -> Self {
        Self { first, later }
    }

    pub fn at(&self, minute: Minute) -> &Arc<Policy> {
        let current = self.later.iter().rfind(|(effective, _)| *effective <= minute);
        current.map_or(&self.first, |(_, policy)| policy)
    }

    pub fn api(&self) -> &str {
        &self.first.api
    }

    /// The most minutes that any version keeps an idempotent answer for.
    pub fn key_reach_minutes(&self) -> i64 {
        let kept = self.all().filter_map(|policy| Some(policy.idempotency.as_ref()?.kept));
        kept.max().map_or(0, |kept| kept / MINUTE + 1)
    }

    /// The minutes at which a later version took effect, in order.
    pub fn changes(&self) -> impl DoubleEndedIterator<Item = Minute> {
        self.later.iter().map(|(effective, _)| *effective)
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Policy>> {
        self.later.iter().map(|(_, policy)| policy).chain([&self.first])
    }
}
