//! The limiter against each algorithm's definition, written out as plainly as it can be.

use std::collections::HashMap;

use headroom_model::event::Event;
use headroom_model::policy::{Algorithm, Counts, Limit};
use headroom_model::subject::Per;
use headroom_model::time::{MILLISECOND, Micros, Time};
use itertools::Itertools;

use crate::log::{Log, at, call, policy, run};
use crate::scenario::Scenario;

/// Whether a limit that has counted requests at these times has room at `now`.
fn has_room(limit: &Limit, counted: &[Micros], now: Micros) -> bool {
    let Limit { max, window, capacity, .. } = *limit;
    let since = |start: Micros| counted.iter().filter(|&&time| time >= start).count() as i64;
    let edge = now - now % window;
    match limit.algorithm {
        Algorithm::Fixed => since(edge) < max,
        Algorithm::FixedFromFirst => {
            let opened = counted.iter().fold(0, |opened, &time| if time >= opened + window { time } else { opened });
            now >= opened + window || since(opened) < max
        }
        Algorithm::SlidingLog => since(now - window + 1) < max,
        Algorithm::SlidingCounter => {
            (since(edge - window) - since(edge)) * (edge + window - now) / window + since(edge) < max
        }
        // Tokens are kept in parts of which `window` make one.
        Algorithm::TokenBucket => {
            let refilled = |tokens: i64, length: Micros| (tokens + length * max).min(capacity * window);
            let start = (capacity * window, counted.first().copied().unwrap_or(now));
            let (tokens, last) = counted.iter().fold(start, |(tokens, last), &time| {
                let tokens = refilled(tokens, time - last);
                (if tokens >= window { tokens - window } else { tokens }, time)
            });
            refilled(tokens, now - last) >= window
        }
    }
}

#[test]
fn each_decision_and_reset_is_that_of_the_algorithms_definition() {
    for seed in 0..60 {
        let Scenario { policy, log, .. } = Scenario::new(seed);
        let mut counted = HashMap::<_, Vec<Micros>>::new();
        for line in log.0 {
            let Event { ts, ip, tenant, key, .. } = line.event;
            let gates = policy.limits.iter().map(|limit| {
                let subject = match limit.per {
                    Per::Ip => ip.unwrap().to_string(),
                    Per::Tenant => tenant.unwrap().into(),
                    Per::Key => key.unwrap().into(),
                };
                (limit.for_caller(tenant, key), subject)
            });
            let gates = gates.collect_vec();
            let refuser = gates.iter().position(|(limit, subject)| {
                !has_room(limit, counted.entry(subject.clone()).or_default(), ts.micros())
            });
            assert_eq!(line.refused.map(|refused| refused.limit), refuser, "seed {seed} at {ts}");
            for (limit, subject) in gates.iter().take(refuser.map_or(gates.len(), |last| last + 1)) {
                if limit.counts == Counts::Attempts || refuser.is_none() {
                    counted.entry(subject.clone()).or_default().push(ts.micros());
                }
            }
            if let Some(refused) = line.refused {
                let ((limit, subject), reset) = (&gates[refused.limit], refused.reset_at.micros());
                let around = [reset - 2, reset + 1].map(|time| has_room(limit, &counted[subject], time));
                assert_eq!(around, [false, true], "seed {seed} at {ts}");
            }
        }
    }
}

/// `+` for each request that passed, and `-` for each that did not.
fn decisions(limit: &str, times_ms: &[i64]) -> String {
    let time = |ms: &i64| -> Time { at("12:00:30") + ms * MILLISECOND };
    let log = Log::of(&policy(&[limit]), times_ms.iter().map(|ms| Event { ts: time(ms), ..call(1, "acme", "k1") }));
    log.0.iter().map(|line| if line.refused.is_some() { '-' } else { '+' }).collect()
}

#[test]
fn a_bucket_is_nginxs_limit_req_with_one_more_in_its_burst() {
    let bucket = |rate| format!("per = 'ip', algorithm = 'token_bucket', counts = 'allowed', {rate}");
    let ten_a_second = bucket("max = 10, window = '1s', burst = 3");
    assert_eq!(decisions(&ten_a_second, &[0, 0, 0, 0, 0, 99, 100, 100, 200]), "+++---+-+");
    // nginx rounds `1r/m` down to 16 thousandths of a request a second.
    let one_a_minute = bucket("max = 16, window = '1000s', burst = 1");
    assert_eq!(decisions(&one_a_minute, &[0, 60_000, 62_499, 62_500]), "+--+");
}

#[test]
fn a_bucket_of_60_a_minute_admits_119_in_its_first() {
    let policy = policy(&["per = 'ip', algorithm = 'token_bucket', max = 60, window = '60s'"]);
    let log = Log::of(&policy, run(at("12:00:00"), 6_000, 10));
    assert_eq!(log.0.iter().filter(|line| line.refused.is_none()).count(), 119);
}

#[test]
fn refusals_keep_a_sliding_log_shut_only_if_it_counts_them() {
    let log = |counts| format!("per = 'ip', algorithm = 'sliding_log', max = 2, window = '1s', counts = '{counts}'");
    let times = [0, 400, 800, 1_200, 1_600, 2_000];
    assert_eq!([log("allowed"), log("attempts")].map(|limit| decisions(&limit, &times)), ["++-++-", "++----"]);
}
