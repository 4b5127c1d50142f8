//! Finds the requests in a window that repeat one that had failed.
//!
//! Two calls to one URL need not be one call made twice: every GraphQL call has the same URL. So a repeat
//! counts only where the log has something more to show it.

use std::cell::LazyCell;
use std::net::IpAddr;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use headroom_model::request::Request;
use headroom_model::time::{Micros, Time};
use itertools::Itertools;
use smallvec::SmallVec;

/// A route's URLs name single calls if at most this percentage of its requests go to one that has succeeded before.
const REVISITS_PCT: usize = 2;
/// Fewer successes than this do not show whether a route's URLs name single calls.
const ENOUGH_SUCCESSES: usize = 5;
/// How many gaps between calls it takes to know their pace.
const ENOUGH_GAPS: usize = 20;
/// A client that calls this many times faster once it is refused is retrying.
const SPEED_UP: Micros = 5;

/// A request that reached the limit.
#[derive(Debug, Clone, Copy)]
pub(super) struct Attempt<'r, 'a> {
    pub request: &'r Request<'a>,
    pub was_refused: bool,
    /// When the limit had room again, if it refused the request and that is known.
    pub reset_at: Option<Time>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Retries {
    /// Refused requests that repeat a refused one before its reset.
    pub early: i64,
    /// Repeats of a request that had failed with a 4xx which waiting cannot cure.
    pub futile: i64,
}

/// All that a request shares with its retry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Call<'a> {
    ip: Option<IpAddr>,
    user_agent: Option<&'a str>,
    method: Option<&'a str>,
    path: &'a str,
    journey: Option<&'a str>,
    idempotency_key: Option<&'a str>,
    body_hash: Option<&'a str>,
}

/// The times at which one call was made, by how it ended.
#[derive(Debug, Default)]
struct Outcomes {
    succeeded: SmallVec<[Time; 2]>,
    refused: SmallVec<[Time; 2]>,
    /// Of the last refusal.
    reset_at: Option<Time>,
    /// The refusals that came before the reset of the one before.
    early: i64,
    /// Since its last success, because a URL that succeeds in between stands for many different calls.
    futile_failures: i64,
}

impl Retries {
    /// `attempts` are those of one window, in order.
    pub fn among<'a>(attempts: &[Attempt<'_, 'a>]) -> Self {
        let route_of = |attempt: &&Attempt<'_, 'a>| attempt.request.route_name();
        let by_route = attempts.iter().into_group_map_by_with_hasher(route_of, RandomState::default());
        let mut retries = Self::default();
        for attempts in by_route.values().filter(|attempts| attempts.iter().any(|attempt| has_failed(attempt))) {
            let urls_name_calls = LazyCell::new(|| urls_name_calls(attempts));
            for (call, outcomes) in outcomes_by_call(attempts) {
                // What succeeds and is sent again is a routine, such as a poll, and not a retry.
                let is_routine = !outcomes.succeeded.is_empty() && call.idempotency_key.is_none();
                let is_one_call = || !is_routine && (call.is_named() || *urls_name_calls);
                if outcomes.early > 0 && (is_one_call() || outcomes.speeds_up_when_refused()) {
                    retries.early += outcomes.early;
                }
                retries.futile += (outcomes.futile_failures - 1).max(0);
            }
        }
        retries
    }
}

impl<'a> Call<'a> {
    fn of(request: &Request<'a>) -> Self {
        let (method, path) = request.method_and_path();
        Self {
            ip: request.ip,
            user_agent: request.user_agent(),
            method,
            path,
            journey: request.journey,
            idempotency_key: request.idempotency_key(),
            body_hash: request.body_hash(),
        }
    }

    /// Whether something other than its URL tells it from other calls.
    const fn is_named(&self) -> bool {
        self.idempotency_key.is_some() || self.body_hash.is_some() || self.journey.is_some()
    }
}

impl Outcomes {
    fn speeds_up_when_refused(&self) -> bool {
        let (Some(usual), Some(refused)) = (latest_pace(&self.succeeded), latest_pace(&self.refused)) else {
            return false;
        };
        // Times in whole seconds show no pace that is faster than one a second.
        refused > 0 && SPEED_UP * refused <= usual
    }
}

fn outcomes_by_call<'a>(attempts: &[&Attempt<'_, 'a>]) -> HashMap<Call<'a>, Outcomes> {
    let mut by_call = HashMap::<Call, Outcomes>::with_capacity(attempts.len());
    for &&Attempt { request, was_refused, reset_at } in attempts {
        let outcomes = by_call.entry(Call::of(request)).or_default();
        if was_refused {
            let is_before_reset = outcomes.reset_at.is_none_or(|reset| request.ts < reset);
            outcomes.early += i64::from(!outcomes.refused.is_empty() && is_before_reset);
            outcomes.refused.push(request.ts);
            outcomes.reset_at = reset_at;
        } else if is_futile(request.status) {
            outcomes.futile_failures += 1;
        } else if request.status < 400 {
            outcomes.succeeded.push(request.ts);
            outcomes.futile_failures = 0;
        }
    }
    by_call
}

/// Whether one route's requests each go to a URL of their own, as long as they succeed.
fn urls_name_calls(attempts: &[&Attempt]) -> bool {
    let mut succeeded = HashSet::with_capacity(attempts.len());
    let mut revisits = 0;
    for Attempt { request, .. } in attempts {
        let (method, path) = request.method_and_path();
        if succeeded.contains(&(method, path)) {
            revisits += 1;
        } else if request.status < 400 {
            succeeded.insert((method, path));
        }
    }
    succeeded.len() >= ENOUGH_SUCCESSES && 100 * revisits <= REVISITS_PCT * attempts.len()
}

/// The median gap between the last of these times, if there are enough of them.
fn latest_pace(times: &[Time]) -> Option<Micros> {
    let latest = times.last_chunk::<{ ENOUGH_GAPS + 1 }>()?;
    let gaps = latest.array_windows().map(|&[earlier, later]| later - earlier);
    gaps.sorted().nth(ENOUGH_GAPS / 2)
}

fn has_failed(attempt: &Attempt) -> bool {
    attempt.was_refused || is_futile(attempt.request.status)
}

/// A timeout, a call still in progress and a rate limit pass with time; no other 4xx does.
const fn is_futile(status: u16) -> bool {
    matches!(status, 400..500) && !matches!(status, 408 | 409 | 425 | 429 | 499)
}
