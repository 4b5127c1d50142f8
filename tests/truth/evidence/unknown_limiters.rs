//! Whatever really refused, and whatever the policy says, no 429 is laid on a subject far below the limit.

use std::collections::HashMap;
use std::net::IpAddr;

use headroom_model::policy::{Algorithm, Counts, Limit, Policy};
use headroom_model::time::{MILLISECOND, MINUTE, Micros, Period, SECOND, Time};
use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use strum::VariantArray;

use super::{hits, policy};
use crate::harness::at;

const SEEDS: u64 = 120;
const LENGTH: Micros = 8 * MINUTE;
/// How far a log's clock is allowed to be from the limiter's.
const CLOCK_ERROR: Micros = 300 * MILLISECOND;

#[derive(Debug, Clone, Copy)]
struct Call {
    ts: Time,
    caller: u8,
    is_refused: bool,
}

/// What really refuses. It shares no code with the product.
#[derive(Debug)]
enum Refuser {
    /// A fixed window for each group of so many callers: one of them, or all.
    Window {
        group: u8,
        max: usize,
        length: Micros,
    },
    /// The same for each caller, and crossing it refuses everything for a while.
    Ban {
        max: usize,
        length: Micros,
        ban: Micros,
    },
    Outage(Period),
}

impl Refuser {
    fn random(seed: u64, rng: &mut Xoshiro256PlusPlus) -> Self {
        let (max, length) = (rng.random_range(3..25), rng.random_range(10..90) * SECOND);
        match seed % 4 {
            0 => Self::Window { group: 1, max, length },
            1 => Self::Window { group: u8::MAX, max: 2 * max, length },
            2 => Self::Ban { max, length, ban: rng.random_range(60..400) * SECOND },
            _ => {
                let from = at("12:00:30") + rng.random_range(0..3 * MINUTE);
                Self::Outage(Period::starting(from, rng.random_range(SECOND..5 * MINUTE)))
            }
        }
    }

    fn answer(&self, calls: &mut [Call]) {
        let mut counts = HashMap::<(u8, Time), usize>::new();
        let mut count = |subject, window| *counts.entry((subject, window)).and_modify(|count| *count += 1).or_insert(1);
        let mut banned_until = HashMap::<u8, Time>::new();
        for call in calls {
            call.is_refused = match *self {
                Self::Window { group, max, length } => count(call.caller / group, call.ts.floor(length)) > max,
                Self::Ban { max, length, ban } => {
                    let until = banned_until.entry(call.caller).or_default();
                    if call.ts >= *until && count(call.caller, call.ts.floor(length)) > max {
                        *until = call.ts + ban;
                    }
                    call.ts < *until
                }
                Self::Outage(period) => period.contains(call.ts),
            };
        }
    }
}

/// From one to ten callers, each at its own pace.
fn traffic(rng: &mut Xoshiro256PlusPlus) -> Vec<Call> {
    let mut calls = Vec::new();
    for caller in 0..rng.random_range(1..=10) {
        let longest_gap = [1_500, 6_000, 20_000].choose(rng).unwrap();
        let mut ts = at("12:00:00");
        while ts < at("12:00:00") + LENGTH {
            ts = ts + rng.random_range(1..*longest_gap) * MILLISECOND;
            calls.push(Call { ts, caller, is_refused: false });
        }
    }
    calls.sort_by_key(|call| call.ts);
    calls
}

fn believed_policy(rng: &mut Xoshiro256PlusPlus) -> String {
    const SCOPES: [&[&str]; 3] = [&["ip"], &["key"], &["ip", "tenant"]];
    let scopes = SCOPES.choose(rng).unwrap();
    let limits = scopes.iter().map(|per| {
        let (algorithm, counts) = (Algorithm::VARIANTS.choose(rng).unwrap(), ["attempts", "allowed"].choose(rng).unwrap());
        let (max, window) = (rng.random_range(10..120), [10, 60, 60, 300].choose(rng).unwrap());
        format!("name = '{per}', per = '{per}', algorithm = '{algorithm}', counts = '{counts}', max = {max}, window = '{window}s'")
    });
    let limits = limits.collect_vec();
    policy(&limits.iter().map(String::as_str).collect_vec())
}

fn event(id: usize, call: &Call) -> Value {
    let Call { ts, caller, is_refused } = *call;
    let (ip, status) = (IpAddr::from([203, 0, 113, caller]), if is_refused { 429 } else { 200 });
    let (tenant, key) = (format!("t{caller}"), format!("key_{caller}"));
    json!({"id": id.to_string(), "ts": ts, "ip": ip, "tenant": tenant, "key": key, "path": "/a", "status": status})
}

/// How many of its caller's requests can have counted against the limit when `refused` came.
fn most_that_counted(limit: &Limit, calls: &[Call], refused: Call) -> i64 {
    let remembered = if limit.algorithm == Algorithm::SlidingCounter { 2 * limit.window } else { limit.window };
    let period = Period::starting(refused.ts - remembered, remembered).widened(CLOCK_ERROR);
    let own = period.slice(calls, |call| call.ts).iter().filter(|call| call.caller == refused.caller);
    own.filter(|call| limit.counts == Counts::Attempts || !call.is_refused).count() as i64
}

#[test]
fn no_429_is_laid_on_a_subject_at_under_half_of_the_limit() {
    let (mut named, mut open) = (0, 0);
    for seed in 0..SEEDS {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (refuser, mut calls, text) =
            (Refuser::random(seed, &mut rng), traffic(&mut rng), believed_policy(&mut rng));
        refuser.answer(&mut calls);
        let events = calls.iter().enumerate().map(|(id, call)| event(id, call)).collect_vec();

        let believed: Policy = text.parse().unwrap();
        for hit in hits(&text, &events) {
            let situation = || format!("seed {seed}, {refuser:?}, {text}{hit}");
            let Some(limit) = hit["limit"].as_str().and_then(|name| believed.limit(name)) else {
                open += 1;
                continue;
            };
            named += 1;
            let refused = calls[hit["id"].as_str().unwrap().parse::<usize>().unwrap()];
            let counted = most_that_counted(limit, &calls, refused);
            assert!(2 * counted >= limit.max, "only {counted} requests: {}", situation());
        }
    }
    assert!(named > 1_000 && open > 1_000, "{named} named and {open} open");
}
