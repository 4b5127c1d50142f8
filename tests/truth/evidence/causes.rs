//! Causes and factors that the log must show.

use headroom_model::time::{MILLISECOND, Micros, SECOND};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{explain_puzzle, hits, kinds, policy, puzzle_hits, request};
use crate::harness::{at, headroom, json_lines, ndjson};

/// The cause and factors when 100 calls pass an address's limit, 400 ms apart, and 30 more are refused.
fn diagnosis(refused_gap: Micros, fields: impl Fn(i64) -> Value) -> Vec<String> {
    let start = at("12:00:00.1");
    let allowed = (0..100).map(|n| request(start + n * 400 * MILLISECOND, 200, fields(n)));
    let refused = (0..30).map(|n| request(start + 40 * SECOND + n * refused_gap, 429, fields(100 + n)));
    let policy = policy(&["name = 'ip', per = 'ip', max = 100, window = '60s', before_auth = true"]);
    kinds(&hits(&policy, &allowed.chain(refused).collect_vec()), &["cause", "factors"])
}

const SAME_PACE: Micros = 400 * MILLISECOND;

#[test]
fn calls_to_one_url_are_no_retries_unless_something_shows_that_they_are() {
    let graphql = |more: Value| {
        let mut fields = json!({"method": "POST", "path": "/graphql"});
        fields.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        fields
    };
    let last_repeated = |n: i64| n.min(100).to_string();
    assert_eq!(diagnosis(SAME_PACE, |_| graphql(json!({}))), ["volume []"]);
    assert_eq!(diagnosis(SAME_PACE, |n| graphql(json!({"body_hash": (n % 3).to_string()}))), ["volume []"]);
    assert_eq!(diagnosis(SAME_PACE, |n| json!({"path": format!("/items/{}", n * n % 37)})), ["volume []"]);

    let retried = ["volume [early_retries]"];
    assert_eq!(diagnosis(SAME_PACE, |n| graphql(json!({"body_hash": last_repeated(n)}))), retried);
    assert_eq!(diagnosis(SAME_PACE, |n| graphql(json!({"idempotency_key": last_repeated(n)}))), retried);
    assert_eq!(diagnosis(SAME_PACE, |n| json!({"path": format!("/items/{}", last_repeated(n))})), retried);
    assert_eq!(diagnosis(20 * MILLISECOND, |_| graphql(json!({}))), retried);
}

#[test]
fn preflights_are_named_with_their_share() {
    assert_eq!(kinds(&puzzle_hits("preflights-any-method", &[]), &["factors"]), ["[preflights]"]);
    let summary = explain_puzzle("preflights-any-method", &[]).success();
    assert!(summary.contains("of the 40 requests let through were OPTIONS requests"), "{summary}");
}

#[test]
fn an_office_shares_its_address_and_a_script_does_not() {
    let causes = kinds(&puzzle_hits("office-wifi", &[]), &["subject", "cause"]);
    assert_eq!(causes, ["203.0.113.1 shared_ip", "203.0.113.2 volume"]);
}

#[test]
fn an_address_is_shared_only_if_no_caller_made_most_of_its_requests() {
    for field in ["tenant", "key", "user_agent"] {
        assert_eq!(diagnosis(SAME_PACE, |n| json!({field: format!("c{}", n % 3)})), ["shared_ip []"], "{field}");
        let one_heavy = |n: i64| json!({field: format!("c{}", if n % 3 == 0 { n } else { 1 })});
        assert_eq!(diagnosis(SAME_PACE, one_heavy), ["volume []"], "{field}");
    }
}

#[test]
fn a_cdns_addresses_are_proxies_under_any_policy() {
    let hits = puzzle_hits("cdn-edge-is-key", &["--format", "combined"]);
    let named = hits.into_iter().filter(|hit| !hit["limit"].is_null()).collect_vec();
    assert_eq!(kinds(&named, &["cause", "factors"]), ["shared_ip [proxy_address]"]);
    assert_eq!(diagnosis(SAME_PACE, |_| json!({"ip": "151.101.2.133"})), ["volume [proxy_address]"]);
}

#[test]
fn the_address_of_cloudflares_workers_is_always_shared() {
    assert_eq!(diagnosis(SAME_PACE, |_| json!({"ip": "2a06:98c0:3600::103"})), ["shared_ip []"]);
}

#[test]
fn an_expired_journey_token_is_not_a_bad_key() {
    let cause = |method: &str, path: &str| {
        let fields = json!({"method": method, "path": path});
        let call =
            |n: i64| request(at("12:00:00.5") + n * 200 * MILLISECOND, if n < 100 { 401 } else { 429 }, fields.clone());
        let log = ndjson(&(0..110).map(call).collect_vec());
        kinds(&json_lines(&headroom(&["explain", "--policy", "verify", "--json", "-"], log).success()), &["cause"])
    };
    assert_eq!(cause("PUT", "/v1/verify/upload/vf_1/front"), ["volume"]);
    assert_eq!(cause("POST", "/v1/verify/init"), ["bad_key"]);
}
