//! Seeded random launches, given to the planner and to the oracle. `LAUNCHES=200` tries more of them.

use headroom_model::policy::Policy;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::oracle::{LIMITS, World};
use crate::{forecast, plan, verify};

fn worlds(seed: u64, usually: usize) -> impl Iterator<Item = World> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let count = std::env::var("LAUNCHES").map_or(usually, |count| count.parse().unwrap());
    (0..count).map(move |number| {
        let plain = World {
            minutes: *[2, 5, 10, 30, 90].choose(&mut rng).unwrap(),
            users_per_minute: 2_f64.powf(rng.random_range(3.0..7.0)).round(),
            mix: [rng.random_range(0..4), rng.random_range(0..7)].map(|tenths| f64::from(tenths) / 10.0),
            shared_fraction: f64::from(rng.random_range(0..=10)) / 10.0,
            shared_ips: rng.random_range(1..8),
            arrivals: "steady",
            starts_from_backend: false,
            polls: 0,
            servers: 1,
            retries: 0,
            retry_seconds: 60.0,
            baseline: 0.0,
            is_sliding: false,
            maxes: [100, 60, 30, 600],
        };
        let varied = World {
            arrivals: ["steady", "ramp", "spike"].choose(&mut rng).unwrap(),
            starts_from_backend: rng.random(),
            polls: rng.random_range(0..6),
            servers: rng.random_range(1..4),
            retries: rng.random_range(0..3),
            retry_seconds: *[1.0, 60.0].choose(&mut rng).unwrap(),
            baseline: f64::from(rng.random_range(0..8)),
            is_sliding: rng.random_bool(0.3),
            ..plain.clone()
        };
        if number % 2 == 0 { plain } else { varied }
    })
}

fn policy_of(world: &World) -> Policy {
    let algorithm = if world.is_sliding { "sliding_log" } else { "fixed" };
    verify().text.replace("\nwindow =", &format!("\nalgorithm = '{algorithm}'\nwindow =")).parse().unwrap()
}

fn keys_of(world: &World) -> String {
    let World { minutes, users_per_minute, mix: [with_back, liveness], shared_fraction, shared_ips, .. } = world;
    let World { arrivals, polls, servers, retries, retry_seconds, baseline, .. } = world;
    let (standard, from) = (1.0 - with_back - liveness, if world.starts_from_backend { "backend" } else { "device" });
    let polling = if *polls > 0 {
        format!("poll_seconds = 0.5; result_seconds = {}", *polls as f64 / 2.0)
    } else {
        String::new()
    };
    let retrying =
        if *retries > 0 { format!("retries = {retries}; retry_seconds = {retry_seconds}") } else { String::new() };
    format!(
        "minutes = {minutes}; users_per_minute = {users_per_minute}; arrivals = '{arrivals}'; starts_from = '{from}'
         mix = {{ standard = {standard}, with_back = {with_back}, liveness = {liveness} }}
         shared_fraction = {shared_fraction}; shared_ips = {shared_ips}; baseline_users_per_minute = {baseline}
         servers = {servers}; {polling}; {retrying}"
    )
}

#[test]
fn as_many_users_fail_as_in_the_oracle() {
    for world in worlds(1, 10) {
        let (planned, expected) =
            (forecast(&policy_of(&world), &keys_of(&world)).failed_users_pct.mean, world.failed_pct());
        println!("mean {planned:.2} {expected:.2}");
        assert!((planned - expected).abs() <= (expected / 10.0).max(1.5), "{planned} against {expected}: {world:?}");
    }
}

#[test]
fn the_required_limits_and_the_safe_rate_fit_in_the_oracle_with_little_to_spare() {
    let too_many = worlds(2, 4).map(|world| (plan(&policy_of(&world), &keys_of(&world)), world));
    let too_many = Vec::from_iter(too_many.filter(|(plan, _)| !plan.forecast.fits));
    assert!(too_many.len() >= 2);
    for (plan, world) in too_many {
        let raised = |part: f64| {
            let mut raised = world.clone();
            for required in &plan.required {
                raised.maxes[LIMITS.iter().position(|&name| name == required.limit).unwrap()] =
                    (required.max as f64 * part) as usize;
            }
            raised.failed_pct()
        };
        let at_rate =
            |part: f64| World { users_per_minute: plan.safe_users_per_minute * part, ..world.clone() }.failed_pct();
        // Retries make the first guess a loose one, and the search may not have the work to tighten it.
        let (enough, too_low) = (raised(1.0), raised(if world.retries > 0 { 0.7 } else { 0.85 }));
        println!("required {enough:.2} {too_low:.2}");
        assert!(enough <= 1.0 && too_low > 1.0, "{enough} and {too_low} with {:?}: {world:?}", plan.required);
        // Beside a baseline, the launch's own rate hardly moves the result.
        if world.baseline == 0.0 {
            let (safe, too_fast) = (at_rate(1.0), at_rate(1.5));
            println!("safe {safe:.2} {too_fast:.2}");
            assert!(
                safe <= 1.0 && too_fast > 1.0,
                "{safe} and {too_fast} at {}: {world:?}",
                plan.safe_users_per_minute
            );
        }
    }
}
