//! Counters are replayed from the requests that the limiter counted: all of those, and no others.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{health, input, serve};
use crate::harness::{Installation, headroom, json_lines};

fn events(format: &str, log: &str) -> Vec<Value> {
    let output = headroom(&["inspect", "--format", format, &input(log)], "");
    assert!(!output.stderr.contains("skipped"), "{}", output.stderr);
    json_lines(&output.success())
}

fn hits(policy: &str, format: &str, log: &str) -> Vec<Value> {
    json_lines(&headroom(&["explain", "--policy", policy, "--format", format, "--json", &input(log)], "").success())
}

/// The distinct values that some fields have together.
fn distinct(items: &[Value], fields: &[&str]) -> Vec<Value> {
    items.iter().map(|item| Value::from_iter(fields.iter().map(|field| item[field].clone()))).unique().collect()
}

#[test]
fn who_answered_and_the_host_are_stored_and_exported() {
    let installation = Installation::with(&["verify"]);
    let log_format = r#"$msec $host "$request" $status $upstream_status $request_id"#;
    let log = r#"1798805040.100 api.example.com "GET /v1/verify/a HTTP/1.1" 429 502, 429 r1
1798805040.200 api.example.com "GET /v1/verify/a HTTP/1.1" 429 - r2"#;
    installation.run(&["import", "--api", "verify", "--format", log_format, "-"], log).success();
    let exported = json_lines(&installation.run(&["export", "--api", "verify"], "").success());
    assert_eq!(
        distinct(&exported, &["id", "host", "upstream_status"]),
        [json!(["r1", "api.example.com", 429]), json!(["r2", "api.example.com", null])]
    );
}

#[test]
fn a_redacted_journey_ties_no_stranger_to_a_refusal() {
    let hits = hits("verify", "cloudflare-workers", "tail-cgnat-bystander.ndjson.gz");
    assert_eq!(distinct(&hits, &["limit", "journey", "affected_tenant"]), [json!(["ip", null, null])]);
}

#[test]
fn a_worker_that_threw_counts_and_its_durable_object_does_not() {
    let events = events("cloudflare-workers", "tail-real.ndjson.gz");
    assert_eq!(Vec::from_iter(events.iter().map(|event| &event["status"])), [200, 200, 200, 0]);
}

#[test]
fn what_the_firewall_blocked_fills_no_counter() {
    let statuses = events("cloudflare", "logpush-waf.ndjson.gz").iter().counts_by(|event| event["status"].as_u64());
    assert_eq!(statuses, [(Some(200), 15), (Some(429), 15)].into());
    assert_eq!(distinct(&hits("verify", "cloudflare", "logpush-waf.ndjson.gz"), &["limit"]), [json!([null])]);
}

#[test]
fn a_call_that_logpush_shows_still_running_is_in_progress() {
    let hits = hits("messaging", "cloudflare", "logpush-mid-snippet.ndjson.gz");
    assert_eq!(distinct(&hits, &["kind"]), [json!(["idempotency_in_progress"])]);
}

#[tokio::test]
async fn mixed_hosts_are_pointed_out_until_the_source_keeps_to_its_own() {
    let installation = Installation::with(&["verify"]);
    let log = input("logpush-two-hosts.ndjson.gz");
    let import = |format: &str| installation.run(&["import", "--api", "verify", "--format", format, &log], "");
    let (_server, admin) = serve(&installation);

    let hosts = "api.example.com, staging.example.com";
    assert!(import("cloudflare").stderr.contains(hosts));
    assert_eq!(health(&admin, "cloudflare").await["warnings"][0]["type"], "several_hosts");
    assert!(admin.text("/apis/verify/source?source=cloudflare").await.contains(hosts));

    let source = installation.write("edge.toml", "name = 'edge'\nformat = 'cloudflare'\nhosts = 'api.example.com'");
    assert!(!import(&source).stderr.contains("several hosts"));
    assert_eq!(admin.settled("verify").await["events"], 240);
    assert_eq!(health(&admin, "edge").await["warnings"], json!([]));
    assert_eq!(installation.sql("SELECT count(*)::text FROM drift").await, ["0"]);
}

#[tokio::test]
async fn nginx_behind_a_cdn_counts_the_cdn_and_the_hit_shows_the_client() {
    let installation = Installation::with(&[&input("nginx-cdn.toml")]);
    let log_format =
        r#"$remote_addr [$msec] "$request" $status $request_time $limit_req_status "$http_cf_connecting_ip""#;
    installation.run(&["import", "--api", "orders", "--format", log_format, &input("nginx-cdn.log.gz")], "").success();
    let (_server, admin) = serve(&installation);
    let hits = admin.all("/api/v1/orders/hits?page_size=1000").await;
    assert_eq!((hits.len(), distinct(&hits, &["limit", "subject"])), (109, vec![json!(["ip", "127.0.0.1"])]));

    let (client, reference) = (hits[0]["client_ip"].as_str().unwrap(), hits[0]["ref"].as_str().unwrap());
    let page = admin.text(&format!("/apis/orders/hit?hit={reference}")).await;
    assert!(client.starts_with("203.0.113.") && page.contains(client));

    installation.run(&["erase", "--api", "orders", "--ip", "203.0.113.0/24", "--yes"], "").success();
    let exported = installation.run(&["export", "--api", "orders"], "").success();
    assert!(exported.contains("127.0.0.1") && !exported.contains("203.0.113."));
}

#[test]
fn requests_that_got_no_answer_spend_budget() {
    let hits = hits("verify", "envoy", "envoy-disconnects.log.gz");
    assert_eq!(distinct(&hits, &["limit", "basis"]), [json!(["ip", "counted"])]);
    assert_eq!(events("envoy", "envoy-disconnects.log.gz").len(), 111);

    let events = events("alb", "alb-no-status.log.gz");
    assert_eq!(Vec::from_iter(events.iter().map(|event| &event["status"])), [460, 0, 0]);
}

#[test]
fn envoy_gateways_json_and_envoys_spans_give_the_address_and_the_id() {
    let fields = ["ip", "path", "status", "user_agent", "upstream_status"];
    for (format, log, id) in [
        ("envoy", "envoy-gateway.ndjson.gz", "5e8f0000-0000-4000-8000-000000000001"),
        ("otlp", "otlp-envoy-span.json.gz", "r1"),
    ] {
        let events = events(format, log);
        assert_eq!(distinct(&events, &fields), [json!(["203.0.113.7", "/v1/verify/v1", 429, "curl", null])]);
        assert_eq!(events[0]["id"], id);
    }
}
