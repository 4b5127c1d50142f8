//! Which limit is named, when something else may have refused.

use std::collections::BTreeMap;

use headroom_model::policy::Policy;
use headroom_model::time::{MILLISECOND, MINUTE, SECOND};
use itertools::Itertools;
use serde_json::json;

use super::{explain, explain_puzzle, hits, kinds, policy, puzzle_file, puzzle_hits, request, tally};
use crate::harness::{Log, at, json_lines, phone};

const MISFIT: &str = "The policy does not fit this log";
const NGINX_FORMAT: &str = r#"$msec $remote_addr "$request" $status $request_time $upstream_status $request_id"#;
const KEY_LIMIT: &str = "name = 'key', per = 'key', max = 100, window = '60s'";

#[test]
fn an_outage_is_laid_on_no_key() {
    let hits = puzzle_hits("store-down-closed", &[]);
    assert!(hits.len() > 800);
    assert_eq!(kinds(&hits, &["limit", "subject", "cause"]), ["null null limiter_outage"]);
    assert!(!explain_puzzle("store-down-closed", &[]).success().contains(MISFIT));
}

/// Forty keys each call every two seconds for five minutes, and get a 429 when `is_refused` says so.
fn forty_keys(is_refused: impl Fn(i64, i64) -> bool) -> Vec<serde_json::Value> {
    let call = |n: i64| {
        let (elapsed, key) = (n * 50 * MILLISECOND, n % 40);
        let status = if is_refused(elapsed / SECOND, n) { 429 } else { 200 };
        request(at("12:00:00.01") + elapsed, status, json!({"key": format!("key_{key}")}))
    };
    (0..6_000).map(call).collect()
}

#[test]
fn an_outage_is_found_from_its_first_second_even_if_a_few_requests_pass() {
    let events = forty_keys(|second, n| (100..250).contains(&second) && n % 33 != 0);
    assert_eq!(kinds(&hits(&policy(&[KEY_LIMIT]), &events), &["limit", "cause"]), ["null limiter_outage"]);
}

#[test]
fn an_outage_that_outlasts_a_window_is_not_taken_for_a_shared_counter() {
    // It begins once 100 requests have passed in the minute, as a shared counter's refusals would.
    let events = forty_keys(|second, _| (65..250).contains(&second));
    assert_eq!(kinds(&hits(&policy(&[KEY_LIMIT]), &events), &["limit", "cause"]), ["null limiter_outage"]);
}

#[test]
fn a_max_that_is_a_little_too_high_gets_a_warning_that_names_no_other_limit() {
    let stack = policy(&["name = 'ip', per = 'ip', max = 300, window = '60s'", KEY_LIMIT]);
    for real_max in [85, 95] {
        let call = |n: i64| {
            let status = if n % 120 < real_max { 200 } else { 429 };
            request(at("12:00:00.2") + n * 500 * MILLISECOND, status, json!({}))
        };
        let summary = explain(&stack, &(0..600).map(call).collect_vec(), &[]).success();
        assert!(summary.contains(MISFIT) && !summary.contains("“ip”"), "{summary}");
    }
}

#[test]
fn a_feed_that_is_cut_down_to_its_429s_is_no_outage() {
    let mut events = forty_keys(|second, n| second >= 90 && n % 40 < 6);
    let cut = events.split_off(1_800);
    events.extend(cut.into_iter().filter(|event| event["status"] == 429));
    assert_eq!(kinds(&hits(&policy(&[KEY_LIMIT]), &events), &["limit", "cause"]), ["null null"]);
}

#[test]
fn one_counter_for_all_is_neither_a_callers_limit_nor_an_outage() {
    let options = ["--format", "combined"];
    assert_eq!(kinds(&puzzle_hits("proxy-address-shared", &options), &["limit", "cause"]), ["null null"]);

    let summary = explain_puzzle("proxy-address-shared", &options).success();
    assert!(summary.find(MISFIT).unwrap() < summary.find("Hits:").unwrap(), "{summary}");
    let json = explain_puzzle("proxy-address-shared", &["--format", "combined", "--json"]);
    assert!(json.stderr.contains(MISFIT), "{}", json.stderr);
}

#[test]
fn a_ban_is_not_laid_on_the_limit_once_its_window_has_passed() {
    let hits = puzzle_hits("ban-period", &[]);
    let bases = tally(&hits, &["basis"]);
    assert!(bases["counted"] > 0 && bases["unexplained"] > bases["counted"], "{bases:?}");
    assert!(explain_puzzle("ban-period", &[]).success().contains(MISFIT));
}

#[test]
fn the_services_429s_are_told_from_the_gateways() {
    let hits = puzzle_hits("upstream-429", &["--format", NGINX_FORMAT]);
    let expected = [("ip volume".to_owned(), 497), ("null upstream".to_owned(), 392)];
    assert_eq!(tally(&hits, &["limit", "cause"]), BTreeMap::from(expected));
}

#[test]
fn a_429_from_upstream_has_spent_the_gateways_limit() {
    for keys in ["", ", counts = 'allowed'", ", algorithm = 'sliding_log'", ", algorithm = 'token_bucket'"] {
        let answer = |n| match n {
            0..100 if n % 2 == 1 => (429, json!({"upstream_status": 429})),
            0..100 => (200, json!({"upstream_status": 200})),
            _ => (429, json!({})),
        };
        let call = |n: i64| request(at("12:00:00.5") + n * MILLISECOND, answer(n).0, answer(n).1);
        let hits = hits(&policy(&[&format!("{KEY_LIMIT}{keys}")]), &(0..110).map(call).collect_vec());
        let expected = [("key counted volume".to_owned(), 10), ("null unexplained upstream".to_owned(), 50)];
        assert_eq!(tally(&hits, &["limit", "basis", "cause"]), BTreeMap::from(expected), "{keys}");
    }
}

#[test]
fn a_limiter_in_the_service_keeps_its_verdicts_behind_a_gateway() {
    let call = |n: i64| {
        let status = if n < 100 { 200 } else { 429 };
        request(at("12:00:00.5") + n * 100 * MILLISECOND, status, json!({"upstream_status": status}))
    };
    let hits = hits(&policy(&[KEY_LIMIT]), &(0..120).map(call).collect_vec());
    assert_eq!(tally(&hits, &["limit", "basis"]), BTreeMap::from([("key counted".to_owned(), 20)]));
}

#[test]
fn counters_that_were_spent_before_the_log_began_leave_verdicts_open() {
    let hits = puzzle_hits("haproxy", &["--format", &puzzle_file("haproxy", "source.toml")]);
    let file = std::fs::File::open(puzzle_file("haproxy", "expected.ndjson.gz")).unwrap();
    let expected =
        json_lines(&std::io::read_to_string(headroom_formats::compression::inflated(file).unwrap()).unwrap());
    let truths =
        expected.iter().map(|truth| (&truth["path"], &truth["limit"])).collect::<std::collections::HashMap<_, _>>();
    assert_eq!(hits.len(), truths.len());

    let named = hits.iter().filter(|hit| !hit["limit"].is_null()).collect_vec();
    let wrong = named.iter().filter(|hit| hit["limit"] != *truths[&hit["path"]]).count();
    assert_eq!(wrong, 0);
    assert!(100 * named.len() >= 75 * hits.len(), "{} of {}", named.len(), hits.len());
}

#[test]
fn a_bucket_with_the_wrong_counts_gets_a_warning() {
    let stack = |counts| {
        let bucket = "name = 'ip', per = 'ip', algorithm = 'token_bucket', max = 2, window = '1s', burst = 10";
        policy(&[&format!("{bucket}, counts = '{counts}'"), "name = 'key', per = 'key', max = 8, window = '10s'"])
    };
    for (truth, belief) in [("allowed", "attempts"), ("attempts", "allowed")] {
        let mut log = Log::under(stack(truth).parse::<Policy>().unwrap());
        let key = |n: i64| format!("key_{}", if n % 5 == 0 { n % 3 } else { 9 });
        log.burst(at("12:00:00.1"), 900, 310, |n| phone("203.0.113.1").of("acme").with_key(&key(n)).call("GET", "/a"));
        assert!(!explain(&stack(truth), &log.events, &[]).success().contains(MISFIT), "{truth}");
        assert!(explain(&stack(belief), &log.events, &[]).success().contains(MISFIT), "{truth} taken for {belief}");
    }
}

#[test]
fn counters_on_several_replicas_are_drift_and_no_burst_across_an_edge() {
    let summary = explain_puzzle("counter-per-replica", &[]).success();
    assert!(summary.contains("Drift: For “key”, the policy says 100; ") && summary.contains("300"), "{summary}");
    assert!(!summary.contains("boundary_burst"), "{summary}");
}

#[test]
fn a_spent_quota_is_one_episode_until_it_resets() {
    let daily = policy(&["name = 'daily', per = 'key', max = 20, window = '1d'"]);
    // Calls seven minutes apart for two days, of which the first 20 of each day pass.
    let start = at("00:00:30");
    let call =
        |day: i64, n: i64| request(start + (1_440 * day + 7 * n) * MINUTE, if n < 20 { 200 } else { 429 }, json!({}));
    let events = (0..2).cartesian_product(0..200).map(|(day, n)| call(day, n)).collect_vec();
    let summary = explain(&daily, &events, &[]).success();
    assert!(summary.contains("Episodes: 2\n") && summary.matches("180 hits").count() == 2, "{summary}");
}
