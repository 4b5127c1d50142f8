use headroom_model::cause::{Basis, Kind};
use headroom_model::findings::{Difference, Hit};
use headroom_model::policy::Policy;
use headroom_model::time::{DAY, MINUTE, SECOND};
use headroom_simulate::call::Call;
use itertools::Itertools;
use serde_json::json;

use super::messaging::job;
use crate::harness::{Log, at};

pub fn create(key: &str, body: &str) -> Call {
    job("k1").call("POST", "/v1/tickets").idempotent(key, body).lasting(50)
}

/// The hits, which must be the same whether or not the log has error codes.
async fn hits_either_way(log: Log) -> Vec<Hit> {
    let reported = log.hits().await;
    let deduced = log.without(&["error", "replayed"]).hits().await;
    assert!(reported.iter().all(|hit| hit.basis == Basis::Reported));
    assert_eq!(deduced, reported.iter().map(|hit| Hit { basis: Basis::Deduced, ..hit.clone() }).collect_vec());
    reported
}

#[tokio::test]
async fn the_same_call_is_replayed_and_counted_as_a_duplicate_prevented() {
    let mut log = Log::of("messaging");
    assert_eq!(log.burst(at("12:04:00"), 3, 1_000, |_| create("a", "1")), 0);
    let found = log.findings().await.remove(0);
    assert_eq!((found.linked.hits.len(), found.tallies[0].duplicates_prevented), (0, 2));
}

#[tokio::test]
async fn another_method_path_or_body_conflicts_with_the_first_use() {
    let mut log = Log::of("messaging");
    log.send(at("12:04:00"), &create("a", "1"));
    let original = log.last_id();
    log.send(at("12:04:01"), &create("a", "1"));
    assert_eq!(log.send(at("12:04:02"), &Call { method: "PATCH".into(), ..create("a", "1") }), 409);
    assert_eq!(log.send(at("12:04:03"), &Call { path: "/v1/contacts".into(), ..create("a", "2") }), 409);
    log.send(at("12:30:00"), &create("a", "1"));
    assert_eq!(log.send(at("23:59:00"), &create("a", "2")), 409);
    let hits = hits_either_way(log).await;
    let expected = [vec![Difference::Method], vec![Difference::Path, Difference::Body], vec![Difference::Body]];
    assert_eq!(hits.iter().map(|hit| hit.differs.clone().unwrap()).collect_vec(), expected);
    assert!(
        hits.iter().all(|hit| hit.kind == Kind::IdempotencyConflict && hit.original_id.as_ref() == Some(&original))
    );
    assert!(hits.iter().all(|hit| hit.tenant.as_deref() == Some("acme") && hit.limit.is_none()));
}

#[tokio::test]
async fn an_answer_is_kept_for_24_hours() {
    let mut log = Log::of("messaging");
    log.send(at("12:04:00"), &create("a", "1"));
    let first = log.last_id();
    assert_eq!(log.send(at("12:04:00") + DAY - SECOND, &create("a", "2")), 409);
    assert_eq!(log.send(at("12:04:00") + DAY + SECOND, &create("a", "2")), 200);
    let second = log.last_id();
    assert_eq!(log.send(at("12:04:00") + DAY + 10 * MINUTE, &create("a", "1")), 409);
    assert_eq!(
        hits_either_way(log).await.into_iter().map(|hit| hit.original_id.unwrap()).collect_vec(),
        [first, second]
    );
}

#[tokio::test]
async fn a_repeat_while_the_first_runs_is_in_progress_even_if_the_first_then_fails() {
    for first in [create("a", "1"), create("a", "1").failing(500, "internal_error")] {
        let mut log = Log::of("messaging");
        log.send(at("12:04:58"), &first.lasting(4_000));
        let original = log.last_id();
        assert_eq!(log.send(at("12:05:00.5"), &create("a", "1")), 409);
        let hit = hits_either_way(log).await.remove(0);
        assert_eq!((hit.kind, hit.original_id, hit.differs), (Kind::IdempotencyInProgress, Some(original), None));
    }
}

#[tokio::test]
async fn a_failure_frees_the_key() {
    let mut log = Log::of("messaging");
    log.send(at("12:04:00"), &create("a", "1").failing(500, "internal_error"));
    assert_eq!(log.send(at("12:04:05"), &create("a", "2")), 200);
    let kept = log.last_id();
    assert_eq!(log.send(at("12:04:10"), &create("a", "1")), 409);
    assert_eq!(hits_either_way(log).await[0].original_id, Some(kept));
}

#[tokio::test]
async fn a_multipart_upload_with_the_header_is_unsupported() {
    let mut log = Log::of("messaging");
    assert_eq!(
        log.send(at("12:04:00"), &Call { content_type: Some("Multipart/form-data; boundary=x"), ..create("a", "1") }),
        422
    );
    log.send(at("12:04:01"), &create("b", "1").failing(422, "invalid_body"));
    assert_eq!(hits_either_way(log).await.iter().map(|hit| hit.kind).collect_vec(), [Kind::IdempotencyUnsupported]);
}

#[tokio::test]
async fn a_409_that_met_no_earlier_use_is_a_business_conflict() {
    let closed = |call: Call| call.failing(409, "ticket_closed");
    let (too_long, root) = ("k".repeat(129), |body| job("k1").call("POST", "/messages").idempotent("envelope", body));
    let pairs = [
        (create("a", "1"), closed(create("fresh", "1"))),
        (create("b", "1"), closed(Call { caller: job("k2"), ..create("b", "2") })),
        (closed(create("c", "1")), closed(create("c", "1"))),
        (create(&too_long, "1"), closed(create(&too_long, "2"))),
        (create("not visible", "1"), closed(create("not visible", "2"))),
        (Call { method: "GET".into(), ..create("d", "1") }, closed(create("d", "2"))),
        (root("1"), closed(root("2"))),
    ];
    let mut log = Log::of("messaging");
    for ((first, second), n) in pairs.iter().zip(0..) {
        log.send(at("12:04:00") + 5 * n * SECOND, first);
        log.send(at("12:04:02") + 5 * n * SECOND, second);
    }
    assert_eq!(hits_either_way(log).await, []);
}

#[tokio::test]
async fn every_write_method_takes_a_key_of_up_to_128_characters() {
    for method in ["POST", "PUT", "PATCH", "DELETE"] {
        let mut log = Log::of("messaging");
        let call = |n: i64| Call { method: method.into(), ..create(&"~".repeat(128), &n.to_string()) };
        log.burst(at("12:04:00"), 2, 1_000, call);
        assert_eq!(hits_either_way(log).await.len(), 1, "{method}");
    }
}

#[tokio::test]
async fn a_repeated_envelope_on_a_root_route_is_a_duplicate_prevented() {
    let mut log = Log::of("messaging");
    log.burst(at("12:04:00"), 2, 1_000, |n| job("k1").call("POST", "/messages").idempotent("envelope", &n.to_string()));
    log.events[1]["replayed"] = json!(true);
    let found = log.findings().await.remove(0);
    assert_eq!((found.linked.hits.len(), found.tallies[0].duplicates_prevented), (0, 1));
}

#[tokio::test]
async fn an_error_code_is_a_hit_even_when_the_first_use_is_not_in_the_log() {
    let mut log = Log::of("messaging");
    log.burst(at("12:04:00"), 2, 1_000, |n| create("a", &n.to_string()));
    log.events.remove(0);
    let hit = log.hits().await.remove(0);
    assert_eq!((hit.kind, hit.original_id, hit.differs), (Kind::IdempotencyConflict, None, None));
}

#[tokio::test]
async fn statuses_and_codes_are_policy_data() {
    let text = Policy::preset("messaging")
        .unwrap()
        .text
        .replace("409, error = \"idempotency_conflict\"", "422, error = \"key_reused\"");
    let mut log = Log::under(text.parse().unwrap());
    log.send(at("12:04:00"), &create("a", "1"));
    assert_eq!(log.send(at("12:04:05"), &create("a", "2")), 422);
    assert_eq!(hits_either_way(log).await[0].kind, Kind::IdempotencyConflict);
}
