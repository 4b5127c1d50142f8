//! A minute's events, made into distinct, routed requests in order of time.

pub mod flood;
pub mod overlap;
pub mod pairing;

use bumpalo::Bump;
use headroom_model::policy::Policy;
use headroom_model::request::Request;
use headroom_model::time::Minute;

use crate::dedupe::pairing::paired;

/// The distinct requests of one minute, in an order that does not depend on how they arrived.
#[derive(Debug)]
pub struct Traffic<'a> {
    reports: Vec<Request<'a>>,
    /// Set if several sources may have reported one request.
    paired: Option<Vec<Request<'a>>>,
}

impl<'a> Traffic<'a> {
    /// `arena` keeps the events that are made by merging two reports.
    pub fn new(policy: &'a Policy, mut requests: Vec<Request<'a>>, arena: &'a Bump) -> Self {
        sort(&mut requests);
        requests.dedup_by(|repeat, kept| {
            let is_repeat = repeat.repeats(kept);
            if is_repeat && repeat.event() != kept.event() {
                let merged = arena.alloc(kept.event());
                merged.merge(&repeat.event());
                *kept = policy.route(merged);
            }
            is_repeat
        });
        Self { reports: requests, paired: None }
    }

    /// Takes the requests of `minute` and of the [`PAIRING_GAP`] on each side of it.
    pub fn of_several_sources(policy: &'a Policy, minute: Minute, requests: Vec<Request<'a>>, arena: &'a Bump) -> Self {
        let Self { mut reports, .. } = Self::new(policy, requests, arena);
        let mut requests = paired(minute, reports.iter().copied(), arena);
        sort(&mut requests);
        reports.retain(|report| report.ts.minute() == minute);
        Self { reports, paired: Some(requests) }
    }

    pub fn requests(&self) -> &[Request<'a>] {
        self.paired.as_ref().unwrap_or(&self.reports)
    }

    /// What each source said, without repeats.
    pub fn reports(&self) -> &[Request<'a>] {
        &self.reports
    }
}

fn sort(requests: &mut [Request]) {
    // Requests are large and logs are nearly sorted, so avoid moving what is in place.
    if !requests.is_sorted_by_key(|request| request.ts) {
        requests.sort_by_cached_key(|request| request.ts);
    }
    for instant in requests.chunk_by_mut(|a, b| a.ts == b.ts) {
        instant.sort_unstable_by(Request::order);
    }
}
