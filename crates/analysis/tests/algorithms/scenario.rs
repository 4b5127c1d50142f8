//! Random stacks of limits, and callers who press on them.

use headroom_model::event::Event;
use headroom_model::policy::{Algorithm, Policy};
use headroom_model::time::{MILLISECOND, MINUTE, SECOND};
use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use strum::VariantArray;

use crate::log::{Log, at, call, policy};

/// The windows that one scenario mixes, in seconds.
const SCALES: [&[i64]; 4] = [&[1, 2, 5], &[10, 45, 60, 90], &[60, 300, 900], &[3_600, 86_400]];
const CALLERS: [(u8, &str, &str); 5] =
    [(1, "acme", "k1"), (1, "globex", "k3"), (2, "acme", "k2"), (3, "acme", "k1"), (3, "initech", "k4")];

pub struct Scenario {
    pub policy: Policy,
    pub log: Log,
    pub rng: Xoshiro256PlusPlus,
}

impl Scenario {
    pub fn new(seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let windows = SCALES[seed as usize % SCALES.len()];
        let scopes = &["ip", "tenant", "key"][..rng.random_range(2..=3)];
        let limits = scopes.iter().map(|per| limit(&mut rng, per, windows)).collect_vec();
        let policy = policy(&limits.iter().map(String::as_str).collect_vec());

        let longest = policy.limits.iter().map(|limit| limit.window).max().unwrap();
        let start = at("12:00:00") + rng.random_range(0..MINUTE);
        let mut calls = Vec::new();
        for _ in 0..30 {
            let &(host, tenant, key) = CALLERS.choose(&mut rng).unwrap();
            let window = windows.choose(&mut rng).unwrap() * SECOND;
            let mut ts = start + rng.random_range(0..(3 * longest).max(20 * SECOND));
            let slowest = (window / rng.random_range(10..100)).min(20 * SECOND);
            for _ in 0..rng.random_range(1..60) {
                ts = ts + rng.random_range(MILLISECOND..slowest);
                calls.push(Event { ts, ..call(host, tenant, key) });
            }
        }
        Self { log: Log::of(&policy, calls), policy, rng }
    }
}

fn limit(rng: &mut Xoshiro256PlusPlus, per: &str, windows: &[i64]) -> String {
    let (algorithm, window) = (*Algorithm::VARIANTS.choose(rng).unwrap(), windows.choose(rng).unwrap());
    let (counts, max) = (["attempts", "allowed"].choose(rng).unwrap(), rng.random_range(10..60));
    let mut keys = format!("per = '{per}', algorithm = '{algorithm}', max = {max}, window = '{window}s'");
    keys += &format!(", counts = '{counts}', before_auth = {}", per == "ip");
    if algorithm == Algorithm::TokenBucket {
        keys += &format!(", burst = {}", rng.random_range(5..60));
    }
    match per {
        "tenant" if rng.random() => keys + ", overrides = [{ tenant = 'acme', max = 80 }]",
        "key" if rng.random() => keys + ", overrides = [{ key = 'k1', max = 70 }, { tenant = 'acme', max = 8 }]",
        _ => keys,
    }
}
