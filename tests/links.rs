//! Links across minutes, through the server: they must come out the same when events arrive late.

use headroom_model::time::{HOUR, MINUTE};
use headroom_simulate::call::Call;
use serde_json::{Value, json};

use crate::harness::{Installation, Log, Server, at, ndjson, phone};

/// One refused upload of `vf_1` at 12:04, and nothing that says whose journey that is.
fn refused_upload() -> Log {
    let mut log = Log::of("verify");
    log.burst(at("12:04:00"), 101, 100, |n| {
        phone("100.64.0.1").call("PUT", format!("/v1/verify/upload/vf_{}/selfie", n % 3))
    });
    log
}

fn event(clock: headroom_model::time::Time, route: &str, tenant: &str, status: u16) -> String {
    let (method, path) = if route == "status" { ("GET", "vf_1") } else { ("POST", route) };
    let path = format!("/v1/verify/{path}");
    ndjson([
        &json!({"ts": clock, "ip": "198.51.100.4", "method": method, "path": path, "journey": "vf_1", "tenant": tenant, "status": status}),
    ])
}

#[tokio::test]
async fn a_late_event_ties_finishes_or_unties_a_journey() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    let after = async |events: String| {
        admin.ingest("verify", events).await;
        admin.settled("verify").await;
        let hit = admin.json("/api/v1/verify/hits").await["items"][0].clone();
        let episode = admin.json("/api/v1/verify/episodes").await["items"][0].clone();
        assert_eq!(episode["tenants"], json!(hit["affected_tenant"].as_str().as_slice()));
        (hit["affected_tenant"].clone(), hit["journey_outcome"].clone())
    };
    let noon = at("12:04:10");
    assert_eq!(after(refused_upload().text()).await, (Value::Null, json!("open")));
    assert_eq!(after(event(noon + MINUTE, "status", "nosy", 404)).await.0, Value::Null, "only a 2xx ties");
    assert_eq!(
        after(event(noon - HOUR - 2 * MINUTE, "init", "stale", 200)).await.0,
        Value::Null,
        "a tie reaches an hour"
    );
    assert_eq!(after(event(noon - 40 * MINUTE, "init", "acme", 200)).await, (json!("acme"), json!("open")));
    assert_eq!(after(event(noon + 50 * MINUTE, "submit", "acme", 200)).await, (json!("acme"), json!("recovered")));

    let harm = admin.json("/api/v1/verify/tenants/acme/diagnosis").await["harm"].clone();
    assert_eq!(
        harm,
        json!([{"route": "upload", "interrupted": 1, "recovered": 1, "lost": 0, "open": 0, "unknown": 0}])
    );
    assert_eq!(
        after(event(noon + 5 * MINUTE, "status", "other", 200)).await.0,
        Value::Null,
        "conflicting ties give none"
    );
}

#[tokio::test]
async fn a_journeys_news_reaches_its_hits_without_their_blocks_being_read() {
    let installation = Installation::with(&["verify"]);
    installation.import("verify", refused_upload().text());
    installation.sql("UPDATE blocks SET data = 'junk' RETURNING api").await;
    installation.import("verify", event(at("12:30:00"), "submit", "acme", 200));
    let linked = "SELECT concat_ws(' ', affected_tenant, journey_outcome, tenants) FROM hits, episodes";
    assert_eq!(installation.sql(linked).await, ["acme recovered {acme}"]);
}

#[tokio::test]
async fn a_first_use_that_arrives_late_turns_a_409_into_a_conflict() {
    let create =
        |body| phone("198.51.100.4").of("acme").with_key("k1").call("POST", "/v1/tickets").idempotent("order-7", body);
    let mut log = Log::of("messaging");
    log.send(at("01:00:00"), &create("1"));
    log.send(at("23:30:00"), &create("2"));
    let log = log.without(&["error"]);
    let installation = Installation::with(&["messaging"]);
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));

    admin.ingest("messaging", ndjson(&log.events[1..])).await;
    assert_eq!(admin.settled("messaging").await["hits"], 0);
    admin.ingest("messaging", ndjson(&log.events[..1])).await;
    assert_eq!(admin.settled("messaging").await["hits"], 1);
    let hit = &admin.json("/api/v1/messaging/hits").await["items"][0];
    assert_eq!((&hit["original_id"], &hit["differs"]), (&log.events[0]["id"], &json!(["body"])));
}

#[tokio::test]
async fn a_log_that_does_not_name_journeys_on_submit_loses_none() {
    let mut log = refused_upload();
    log.send(
        at("12:04:30"),
        &Call { journey: None, ..phone("100.64.0.2").of("acme").call("POST", "/v1/verify/submit") },
    );
    assert_eq!(json!(log.hits().await[0].journey_outcome), "unknown");
}

#[tokio::test]
async fn a_lockout_that_names_nobody_is_found_from_the_tenant_on_that_address() {
    let (mut log, host) = (Log::of("messaging"), phone("198.51.100.4"));
    log.send(at("12:04:00"), &host.clone().of("acme").with_key("k1").call("GET", "/v1/contacts"));
    assert_eq!(
        log.burst(at("12:04:01"), 25, 100, |_| host.call("GET", "/v1/contacts").failing(401, "unauthorized")),
        5
    );
    let installation = Installation::with(&["messaging"]);
    installation.import("messaging", log.text());
    let server = Server::start(&installation);
    let support = server.client(&installation.token(&["support"]));
    let found = support.post("/api/v1/search", "k1 2027-01-01 12:00").await.1;
    assert_eq!(found["apis"][0]["possible_episodes"][0]["cause"], "auth_lockout");
    assert!(support.text("/apis/messaging/tenant?tenant=acme").await.contains("it was possibly affected"));
    let episode = "limit=auth-failures&subject=198.51.100.4&at=2027-01-01T12:04:03Z&tenant=acme";
    assert_eq!(
        support.json(&format!("/api/v1/messaging/episode?{episode}")).await["possibly_affected"],
        json!(["acme"])
    );
    assert!(support.text(&format!("/api/v1/messaging/episode/reply?{episode}")).await.contains("198.51.100.4"));
}
