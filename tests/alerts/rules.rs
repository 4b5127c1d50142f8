//! What each rule alerts on, and what it does not.

use headroom_model::policy::Policy;
use headroom_model::time::{HOUR, MINUTE, SECOND};
use headroom_simulate::call::Call;
use headroom_store::now;
use serde_json::{Value, json};

use super::delivery::crowded_minute;
use super::{Watched, heartbeat, submits};
use crate::harness::{Log, eventually, phone};

fn text(message: &Value) -> &str {
    message["body"]["data"]["text"].as_str().unwrap()
}

/// Every rule has looked at all that is stored by the time that a last tenant's alert opens.
async fn subjects_alerted(watched: &Watched) -> Vec<Value> {
    watched.admin.settled("verify").await;
    watched.admin.ingest("verify", submits("last", now().floor(MINUTE), 30)).await;
    let subjects = async || Vec::from_iter(watched.alerts("verify").await.iter().map(|alert| alert["subject"].clone()));
    let mut subjects =
        eventually("the last alert", async || Some(subjects().await).filter(|all| all.contains(&json!("last")))).await;
    subjects.retain(|subject| subject != "last");
    subjects
}

#[tokio::test]
async fn history_alerts_nobody_whether_it_is_imported_or_posted() {
    let watched = Watched::start(&["verify"]);
    watched
        .installation
        .import("verify", submits("acme", watched.start + 8 * MINUTE, 35) + &crowded_minute(watched.start));
    watched
        .admin
        .ingest("verify", submits("acme", watched.start - HOUR / 2, 35) + &crowded_minute(watched.start - HOUR / 3))
        .await;
    assert_eq!(subjects_alerted(&watched).await, Vec::<Value>::new());
}

#[tokio::test]
async fn a_tenant_above_80_percent_is_one_alert_for_as_long_as_it_stays_there() {
    let watched = Watched::start(&["verify"]);
    watched.add("hook", &[]).await;
    let minutes =
        [(0, 25), (1, 29), (3, 26)].map(|(minute, count)| submits("acme", watched.start + minute * MINUTE, count));
    watched.admin.ingest("verify", minutes.concat() + &submits("calm", watched.start, 24)).await;
    let opened = watched.receives("hook", 1).await.remove(0);
    assert_eq!(text(&opened), "Alert on “verify”: Tenant “acme” reached 96% of the limit “tenant-submit” (29 of 30).");
    assert!(watched.evidence(&opened).await.contains("tenant-submit"));
    assert_eq!(subjects_alerted(&watched).await, ["acme"]);
}

#[tokio::test]
async fn journeys_that_recover_are_not_lost() {
    let watched = Watched::start(&["verify"]);
    let (mut log, id) = (Log::of("verify"), watched.start.micros());
    let finish = |n| Call {
        journey: Some(format!("vf_{id}_{}", 100 + n)),
        ..phone("203.0.113.7").of("acme").call("POST", "/v1/verify/submit")
    };
    log.burst(watched.start + 70 * SECOND, 3, 100, finish);
    watched.admin.ingest("verify", crowded_minute(watched.start) + &log.text() + &heartbeat(now())).await;
    assert_eq!(subjects_alerted(&watched).await, Vec::<Value>::new());
}

#[tokio::test]
async fn a_rule_takes_a_threshold_and_can_be_turned_off() {
    let watched = Watched::start(&["verify"]);
    for wrong in [["near_limit", "101"], ["drift", "1"]] {
        assert!(watched.run(&["alert", "set", wrong[0], "--threshold", wrong[1]]).stderr.contains("A threshold is"));
    }
    watched.run(&["alert", "set", "lost_journeys", "--off"]).success();
    assert!(
        watched.run(&["alert", "set", "near_limit", "--threshold", "95"]).success().contains("above 95% of a limit")
    );
    let log = [
        submits("under", watched.start, 28),
        submits("over", watched.start + MINUTE, 29),
        crowded_minute(watched.start),
        heartbeat(now()),
    ];
    watched.admin.ingest("verify", log.concat()).await;
    assert_eq!(subjects_alerted(&watched).await, ["over"]);
}

#[tokio::test]
async fn idempotency_errors_alert_when_they_spike() {
    let watched = Watched::start(&["messaging"]);
    watched.add("hook", &[]).await;
    let mut log = Log::of("messaging");
    for (minute, tenant, calls) in [(0, "calm", 10), (1, "acme", 13)] {
        let caller = phone("203.0.113.7").of(tenant).with_key(tenant);
        let create = |n: i64| caller.call("POST", "/v1/tickets").idempotent("order-1", &n.to_string());
        log.burst(watched.start + minute * MINUTE, calls, 1_000, create);
    }
    watched.admin.ingest("messaging", log.text()).await;
    let opened = watched.receives("hook", 1).await.remove(0);
    assert_eq!(
        text(&opened),
        "Alert on “messaging”: Tenant “acme” met 12 idempotency errors in one minute, against 0 in the whole day before."
    );
    assert!(watched.evidence(&opened).await.contains("/v1/tickets"));
    assert_eq!(watched.alerts("messaging").await.len(), 1);
}

#[tokio::test]
async fn a_limit_that_was_raised_without_its_policy_is_drift() {
    let watched = Watched::start(&["verify"]);
    watched.add("hook", &[]).await;
    let mut log = Log::under(Policy::preset("verify").unwrap().with(&["ip.max=150".parse().unwrap()]).unwrap());
    log.burst(watched.start, 160, 100, |_| phone("203.0.113.7").of("acme").call("GET", "/v1/verify/vf_1"));
    watched.admin.ingest("verify", log.text()).await;
    let opened = watched.receives("hook", 1).await.remove(0);
    assert_eq!(text(&opened), "Alert on “verify”: The limit “ip” allowed 150 in a window, and the policy says 100.");
    assert!(watched.evidence(&opened).await.contains("the policy says 100; 150 were allowed"));
}

#[tokio::test]
async fn a_source_that_stops_posting_is_silent_until_it_posts_again() {
    let watched = Watched::start(&["verify"]);
    watched.add("hook", &[]).await;
    watched
        .installation
        .run(&["import", "--api", "verify", "--format", "csv", "-"], "ts,path,status\n2027-01-01T12:00:00Z,/,200\n")
        .success();
    watched.admin.ingest("verify", heartbeat(now())).await;
    watched
        .installation
        .sql("UPDATE sources SET last_received = last_received - interval '16 minutes' RETURNING name")
        .await;
    let opened = watched.receives("hook", 1).await.remove(0);
    assert!(text(&opened).starts_with("Alert on “verify”: The source “native” stopped posting on "), "{opened}");
    assert!(watched.evidence(&opened).await.contains("native"));

    watched.admin.ingest("verify", heartbeat(now())).await;
    assert_eq!(text(&watched.receives("hook", 2).await[1]), "Ended on “verify”: The source “native” is posting again.");
    assert_eq!(watched.alerts("verify").await.len(), 1, "a source that only an import used was never heard");
}
