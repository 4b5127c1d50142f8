use headroom_model::cause::Cause;
use headroom_model::policy::Policy;
use headroom_model::subject::Per;
use headroom_simulate::call::{Call, Caller};
use itertools::Itertools;

use super::verdicts;
use crate::harness::{Log, at, phone};

pub fn job(key: &str) -> Caller {
    phone("198.51.100.4").of("acme").with_key(key)
}

pub fn read(caller: &Caller) -> Call {
    caller.call("GET", "/v1/contacts/7")
}

#[tokio::test]
async fn a_key_gets_20_a_second_under_v1_reads_too() {
    let mut log = Log::of("messaging");
    let call = |n| if n % 2 == 0 { read(&job("k1")) } else { job("k1").call("POST", "/v1/tickets") };
    assert_eq!(log.burst(at("12:04:10"), 23, 20, call), 3);
    assert_eq!(log.send(at("12:04:10.9"), &read(&job("k2"))), 200, "each of a tenant's keys has a budget of its own");
    assert_eq!(log.send(at("12:04:11"), &read(&job("k1"))), 200);
    let hits = log.hits().await;
    assert_eq!(verdicts(&hits), ["key-second counted ×3"]);
    assert_eq!((hits[0].scope, hits[0].retry_after, hits[0].reset_at), (Some(Per::Key), Some(1), Some(at("12:04:11"))));
    let usage = log.usage().await.into_iter().filter(|usage| usage.limit == "key-second");
    assert_eq!(usage.map(|usage| (usage.key.unwrap(), usage.measures.peak)).collect_vec(), [("k1", 23), ("k2", 1)]);
}

#[tokio::test]
async fn a_key_gets_600_a_minute_and_the_second_is_checked_first() {
    let mut log = Log::of("messaging");
    assert_eq!(log.burst(at("12:04:00"), 600, 60, |_| read(&job("k1"))), 0);
    // Calls that `key-minute` refuses have spent `key-second` on their way to it.
    assert_eq!(log.burst(at("12:04:40"), 25, 20, |_| read(&job("k1"))), 25);
    assert_eq!(verdicts(&log.hits().await), ["key-minute counted ×20", "key-second counted ×5"]);
}

#[tokio::test]
async fn each_root_route_has_a_counter_of_its_own() {
    let mut log = Log::of("messaging");
    let paths = ["/messages", "/notifications", "/commands"];
    assert_eq!(log.burst(at("12:04:10"), 66, 5, |n| job("k1").call("POST", paths[n as usize % 3])), 12 + 2 + 2);
    assert_eq!(log.burst(at("12:04:10.5"), 20, 5, |_| read(&job("k1"))), 0);
    assert_eq!(
        verdicts(&log.hits().await),
        ["commands counted ×2", "messages counted ×12", "notifications counted ×2"]
    );
}

#[tokio::test]
async fn jobs_that_share_a_key_share_its_budget() {
    let mut log = Log::of("messaging");
    let replica = |n: i64| read(&phone(&format!("198.51.100.{}", n % 3)).of("acme").with_key("k1"));
    assert_eq!(log.burst(at("12:04:10"), 24, 30, replica), 4);
    assert!(log.hits().await.iter().all(|hit| hit.cause == Some(Cause::SharedKey)));
}

#[tokio::test]
async fn a_valid_call_is_locked_out_by_another_jobs_failures() {
    let mut log = Log::of("messaging");
    let stale = phone("198.51.100.4").call("GET", "/anything").failing(401, "unauthorized");
    assert_eq!(log.burst(at("12:04:00"), 50, 100, |_| read(&job("k1"))), 0, "only 401s count");
    assert_eq!(log.burst(at("12:04:10"), 19, 100, |_| stale.clone()), 0);
    assert_eq!(log.send(at("12:04:15"), &read(&job("k1"))), 200);
    assert_eq!(log.send(at("12:04:16"), &stale), 401);
    assert_eq!(log.send(at("12:04:17"), &job("k1").call("POST", "/messages")), 429);
    assert_eq!(log.send(at("12:04:18"), &read(&phone("198.51.100.5").of("acme").with_key("k1"))), 200);
    assert_eq!(log.send(at("12:05:00"), &read(&job("k1"))), 200);
    let hits = log.hits().await;
    assert_eq!(verdicts(&hits), ["auth-failures counted ×1"]);
    assert_eq!(
        (hits[0].cause, &hits[0].tenant, hits[0].affected_tenant.as_deref()),
        (Some(Cause::AuthLockout), &None, Some("acme"))
    );
}

#[tokio::test]
async fn requests_over_a_byte_cap_are_counted_for_the_tenant() {
    let mut log = Log::of("messaging");
    log.burst(at("12:04:00"), 2, 100, |_| job("k1").call("POST", "/v1/attachments").failing(413, "payload_too_large"));
    let found = log.findings().await.remove(0);
    assert_eq!((found.linked.hits.len(), found.tallies[0].tenant.as_str(), found.tallies[0].too_large), (0, "acme", 2));
}

#[test]
fn the_preset_lists_its_caps_and_what_it_assumes() {
    let policy = Policy::preset("messaging").unwrap();
    let caps =
        policy.caps.iter().map(|cap| format!("{}{}", cap.max, cap.unit.as_deref().unwrap_or_default())).join(" ");
    assert_eq!(caps, "1MB 100MB 16MB 10 4096characters 1024characters 15 5000 100 90days 92days");
    assert_eq!((policy.fixed, policy.assumptions.len()), (false, 5));
}
