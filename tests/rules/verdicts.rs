use headroom_model::policy::Policy;
use headroom_model::time::{MILLISECOND, SECOND, Time};
use itertools::Itertools;
use serde_json::json;

use super::verdicts;
use super::verify::{device, init, upload};
use crate::harness::{Log, at, phone};

/// One backend's 110 inits: 60 allowed, 40 refused by its tenant's limit, 10 by its address's.
fn bulk_init(gap_ms: i64) -> Log {
    let mut log = Log::of("verify");
    log.burst(at("12:04:00"), 110, gap_ms, |_| init(&phone("198.51.100.4").of("acme")));
    log
}

fn restamp(log: &mut Log, stamp: impl Fn(Time) -> Time) {
    for event in &mut log.events {
        event["ts"] = json!(stamp(event["ts"].as_str().unwrap().parse().unwrap()));
    }
}

#[tokio::test]
async fn the_limiters_own_word_is_believed_even_without_any_count() {
    let mut log = bulk_init(100);
    log.events.drain(..108);
    log.events[0]["limit"] = json!("tenant-init");
    log.events[1]["limit"] = json!("waf");
    let hits = log.hits().await;
    assert_eq!(verdicts(&hits), ["tenant-init reported ×1", "waf reported ×1"]);
    assert_eq!((hits[0].tenant.as_deref(), hits[1].scope), (Some("acme"), None));
}

#[tokio::test]
async fn a_stock_edge_log_still_gives_ip_verdicts_and_deduces_the_rest() {
    let hits = bulk_init(100).without(&["tenant", "error", "retry_after"]).hits().await;
    assert_eq!(verdicts(&hits), ["ip counted ×10", "tenant-init deduced ×40"]);
}

#[tokio::test]
async fn refusals_alone_never_fill_a_counter() {
    let mut log = Log::of("verify");
    log.burst(at("12:04:00"), 400, 100, |_| init(&phone("198.51.100.4").of("acme")));
    log.send(at("12:04:50"), &upload(&phone("198.51.100.4"), "vf_1"));
    log.events.retain(|event| event["status"] == 429);
    let found = log.findings().await.remove(0);
    assert_eq!(verdicts(&found.linked.hits), ["- ambiguous ×340", "ip deduced ×1"]);
    assert_eq!(found.linked.hits[0].candidates, Some(vec!["ip".into(), "tenant-init".into()]));
    assert_eq!((found.volume.partial_minutes, found.usage.len()), (1, 0));
}

#[tokio::test]
async fn only_the_second_in_which_the_limit_changes_is_ambiguous() {
    let mut log = bulk_init(125);
    restamp(&mut log, |ts| ts.floor(SECOND));
    assert_eq!(verdicts(&log.hits().await), ["- ambiguous ×8", "ip counted ×6", "tenant-init counted ×36"]);
}

#[tokio::test]
async fn a_429_with_no_limit_near_full_is_unexplained() {
    let mut log = Log::of("verify");
    log.burst(at("12:04:00"), 20, 100, |n| init(&device(n).of("acme")));
    log.send(at("12:04:30"), &phone("203.0.113.7").call("GET", "/health"));
    for event in &mut log.events[19..] {
        event["status"] = json!(429);
    }
    let hits = log.hits().await;
    assert_eq!(verdicts(&hits), ["- unexplained ×2"]);
    assert_eq!((&hits[0].tenant, hits[0].reset_at, &hits[0].candidates), (&None, None, &None));
}

#[tokio::test]
async fn a_few_lost_events_leave_the_limit_deduced() {
    let mut log = Log::of("verify");
    log.burst(at("12:04:00"), 62, 100, |n| init(&device(n).of("acme")));
    log.events.drain(10..13);
    assert_eq!(verdicts(&log.hits().await), ["tenant-init deduced ×2"]);
}

#[tokio::test]
async fn a_429_stamped_just_after_the_minute_belongs_to_the_one_before() {
    let mut log = Log::of("verify");
    log.burst(at("12:04:30"), 100, 100, |_| upload(&phone("203.0.113.7"), "vf_1"));
    log.send(at("12:04:59.99"), &upload(&phone("203.0.113.7"), "vf_1"));
    restamp(&mut log, |ts| ts + 30 * MILLISECOND);
    let hits = log.hits().await;
    assert_eq!(verdicts(&hits), ["ip counted ×1"]);
    assert_eq!((hits[0].ts, hits[0].reset_at), (at("12:05:00.02"), Some(at("12:05:00"))));
}

#[tokio::test]
async fn a_limit_that_was_raised_is_not_blamed_for_anothers_refusals() {
    let raised: Policy = Policy::preset("verify").unwrap().text.replace("max = 100", "max = 1000").parse().unwrap();
    let (mut log, server) = (Log::under(raised), phone("198.51.100.4").of("acme"));
    log.burst(at("12:04:00"), 150, 50, |_| server.call("GET", "/v1/verify/vf_1"));
    log.burst(at("12:04:10"), 32, 50, |_| server.call("POST", "/v1/verify/submit"));
    log.burst(at("12:04:20"), 50, 50, |_| server.call("GET", "/v1/verify/vf_1"));
    let mut stale = Log::of("verify");
    stale.events = log.events;
    assert_eq!(verdicts(&stale.hits().await), ["tenant-submit counted ×2"]);
}

#[tokio::test]
async fn time_blocked_runs_from_the_first_refusal_to_the_reset() {
    let mut log = Log::of("verify");
    log.burst(at("12:04:00"), 70, 500, |n| init(&device(n).of("acme")));
    log.burst(at("12:05:00"), 48, 500, |n| init(&device(n).of("acme")));
    log.burst(at("12:06:00"), 49, 500, |n| init(&device(n).of("acme")));
    let usage = log
        .usage()
        .await
        .into_iter()
        .map(|usage| (usage.measures.peak, usage.measures.windows_near, usage.measures.blocked_ms));
    assert_eq!(usage.collect_vec(), [(70, 1, 30_000), (48, 0, 0), (49, 1, 0)]);
}

#[tokio::test]
async fn one_lost_event_does_not_hide_the_earlier_limit() {
    let mut log = bulk_init(100);
    log.events.remove(0);
    // While both counters are within a tenth of their limits, either may have refused.
    assert_eq!(verdicts(&log.hits().await), ["- ambiguous ×10", "ip counted ×9", "tenant-init deduced ×31"]);
}

#[tokio::test]
async fn a_flood_of_401s_is_counted_under_an_early_clock() {
    let (mut log, revoked) = (Log::of("verify"), init(&phone("203.0.113.7")).failing(401, "invalid_api_key"));
    log.burst(at("12:04:00"), 300, 200, |_| revoked.clone());
    restamp(&mut log, |ts| ts - 100 * MILLISECOND);
    assert_eq!(verdicts(&log.hits().await), ["ip counted ×200"]);
}

#[tokio::test]
async fn retry_after_separates_two_limits_whose_refusals_share_a_second() {
    let mut log = Log::of("messaging");
    log.burst(at("12:04:00"), 1_200, 40, |_| super::messaging::read(&super::messaging::job("k1")));
    restamp(&mut log, |ts| ts.floor(SECOND));
    assert_eq!(verdicts(&log.hits().await), ["key-minute counted ×360", "key-second counted ×240"]);
}
