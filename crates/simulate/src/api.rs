//! The watched API: its limiter, then its idempotency store.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use headroom_limits::limiter::{Limiter, Refused};
use headroom_model::event::Event;
use headroom_model::policy::{Idempotency, Policy};
use headroom_model::request::Request;
use headroom_model::route::Role;
use headroom_model::time::{MILLISECOND, Micros, SECOND, Time};

/// What an API puts in the `Retry-After` of a 429.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RetryAfter {
    WholeWindow,
    UntilReset,
}

/// The event that the API logs, and the truth that it leaves out.
#[derive(Debug, Clone, Copy)]
pub struct Answer<'a> {
    pub event: Event<'a>,
    pub refused: Option<Refused>,
}

#[derive(Debug)]
pub struct Api {
    policy: Arc<Policy>,
    retry_after: RetryAfter,
    limiter: Limiter,
    /// By hash of owner and idempotency key.
    first_uses: HashMap<u64, FirstUse>,
}

#[derive(Debug, Clone, Copy)]
struct FirstUse {
    request_hash: u64,
    running_until: Time,
    held_until: Time,
}

impl Api {
    pub fn new(policy: Arc<Policy>, retry_after: RetryAfter) -> Self {
        Self { policy, retry_after, limiter: Limiter::default(), first_uses: HashMap::default() }
    }

    pub fn policy(&self) -> &Arc<Policy> {
        &self.policy
    }

    /// `call` bears the answer that it gets if nothing refuses it.
    pub fn answer<'a>(&'a mut self, call: Event<'a>) -> Answer<'a> {
        let request = self.policy.route(&call);
        if let Err(refused) = self.limiter.admit(&self.policy, &request) {
            let wait = match self.retry_after {
                RetryAfter::WholeWindow => self.policy.limits[refused.limit].window,
                RetryAfter::UntilReset => refused.reset_at - call.ts,
            };
            let event = Event {
                status: 429,
                error: Some("rate_limited"),
                retry_after: u32::try_from((wait + SECOND - 1) / SECOND).ok(),
                // A journey gets its id from the answer to its start.
                journey: call.journey.filter(|_| request.role() != Some(Role::Start)),
                duration_ms: Some(1),
                ..call
            };
            return Answer { event, refused: Some(refused) };
        }
        let event = match &self.policy.idempotency {
            Some(rules) => deduplicate(&mut self.first_uses, rules, call, &request),
            None => call,
        };
        Answer { event, refused: None }
    }
}

fn deduplicate<'a>(
    first_uses: &mut HashMap<u64, FirstUse>,
    rules: &'a Idempotency,
    call: Event<'a>,
    request: &Request,
) -> Event<'a> {
    let Some(key) = rules.key_of(request).filter(|_| !request.failed_authentication()) else { return call };
    let refuse = |answer: &'a headroom_model::policy::Answer| Event {
        status: answer.status,
        error: Some(&answer.error),
        duration_ms: Some(3),
        ..call
    };
    if let Some(unsupported) = rules.unsupported.as_ref().filter(|_| call.is_multipart()) {
        return refuse(unsupported);
    }
    let slot = FixedState::default().hash_one((rules.owner_of(request), key));
    let request_hash = FixedState::default().hash_one((call.method, call.path, call.body_hash));
    match first_uses.get(&slot).filter(|first| call.ts < first.held_until) {
        Some(first) if first.request_hash != request_hash => refuse(&rules.conflict),
        Some(first) if call.ts < first.running_until => refuse(&rules.in_progress),
        Some(_) => Event { replayed: Some(true), duration_ms: Some(3), ..call },
        None => {
            // Sweeping only when the table would otherwise grow keeps the cost for each call constant.
            if first_uses.len() == first_uses.capacity() {
                first_uses.retain(|_, first| call.ts < first.held_until);
                first_uses.reserve(first_uses.len());
            }
            let running_until = call.ts + call.duration_ms.map_or(0, Micros::from) * MILLISECOND;
            let held_until = if request.is_success() { call.ts + rules.kept } else { running_until };
            first_uses.insert(slot, FirstUse { request_hash, running_until, held_until });
            call
        }
    }
}
