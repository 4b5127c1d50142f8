//! What real senders post, and what they are answered.

use std::process::Command;

use headroom_model::time::MINUTE;
use headroom_store::now;
use itertools::Itertools;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use super::Site;
use crate::harness::{Output, at, case, gzip, json_lines, ndjson, project_file};

fn logpush_record(n: i64, is_subrequest: bool, padding: &str) -> String {
    let record = json!({
        "ClientIP": "203.0.113.7", "ClientRequestMethod": "GET", "ClientRequestURI": "/v1/verify/vf_1", "EdgeResponseStatus": 200,
        "EdgeStartTimestamp": (at("12:04:00") + n * 1_001).micros() * 1_000, "RayID": format!("{n:016x}"), "WorkerSubrequest": is_subrequest,
    });
    format!("{{\"Padding\":\"{padding}\",{}\n", &record.to_string()[1..])
}

#[tokio::test]
async fn logpush_is_validated_and_then_streams_a_default_batch() {
    let site = Site::start();
    let logpush = site.sender("cloudflare");
    for test in [&br#"{"content":"tests"}"#[..], br#"{"content":"test"}"#, b"test"] {
        assert_eq!(logpush.ingest("verify", gzip(test)).await, json!({"accepted": 0, "rejected": 0, "errors": []}));
    }
    assert_eq!(logpush.ingest("verify", logpush_record(0, true, "")).await["accepted"], 0);

    // 300 MB in 1,000 records, a tenth of them subrequests. Fewer and longer records are quicker to test.
    let padding = "x".repeat(300_000);
    let batch = String::from_iter((0..1_000).map(|n| logpush_record(n, n % 10 == 0, &padding)));
    assert_eq!(logpush.ingest("verify", batch).await["accepted"], 900);
    assert_eq!(site.health("cloudflare").await["events"], 900);
}

#[tokio::test]
async fn the_opentelemetry_sdk_delivers_spans_and_logs() {
    let site = Site::start();
    let plain_token = site.installation.token(&["ingest", "--api", "verify"]);
    let mut sent = Vec::<Value>::new();
    for (encoding, path, token) in [("protobuf", "/ingest/verify", site.token("otlp")), ("json", "", plain_token)] {
        let mut node = Command::new("node");
        node.arg(project_file("tests/peers/otel.js")).arg(encoding);
        node.env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("{}{path}", site.server.url));
        node.env("OTEL_EXPORTER_OTLP_HEADERS", format!("Authorization=Bearer%20{token}"));
        sent.extend(serde_json::from_str::<Vec<_>>(&Output::of(&mut node, b"").success()).unwrap());
    }
    let health = site.health("otlp").await;
    assert_eq!((&health["events"], &health["rejections"], sent.len()), (&json!(12), &json!([]), 12));

    let essence = |request: &Value| {
        let ts: headroom_model::time::Time = request["ts"].as_str().unwrap().parse().unwrap();
        (ts, json!([request["ip"], request["method"], request["path"]]).to_string())
    };
    let hits = site.admin.all("/api/v1/verify/hits?page_size=10").await;
    let refused = sent.iter().filter(|request| request["status"] == 429);
    assert_eq!(hits.iter().map(essence).sorted().collect_vec(), refused.map(essence).sorted().collect_vec());
}

#[tokio::test]
async fn otlp_is_answered_in_its_own_encoding() {
    let site = Site::start();
    let sender = site.sender("otlp");
    let export = async |media: &str, body: Vec<u8>| {
        let response =
            sender.request(Method::POST, "/v1/traces").header("content-type", media).body(body).send().await.unwrap();
        assert_eq!(response.headers().get_all("content-type").iter().collect_vec(), [media]);
        (response.status(), response.text().await.unwrap())
    };
    assert_eq!(export("application/x-protobuf", Vec::new()).await, (StatusCode::OK, String::new()));
    assert_eq!(export("application/json", "{}".into()).await, (StatusCode::OK, "{}".into()));
    let (status, problem) = export("application/json", "{\"resourceSpans\":7}".into()).await;
    assert!(status == StatusCode::BAD_REQUEST && problem.starts_with("{\"message\":"), "{problem}");

    let span = |status: &str| {
        let attribute = |key, value| json!({"key": key, "value": {"stringValue": value}});
        let attributes = [attribute("url.path", "/health"), attribute("http.response.status_code", status)];
        json!({"kind": 2, "startTimeUnixNano": "1798805040000000000", "attributes": attributes})
    };
    let request = json!({"resourceSpans": [{"scopeSpans": [{"spans": [span("200"), span("fine")]}]}]});
    let (status, answer) = export("application/json", request.to_string().into()).await;
    assert!(status == StatusCode::OK && answer.contains(r#""rejectedSpans":"1""#), "{answer}");
}

#[tokio::test]
async fn a_token_follows_its_source_as_that_changes() {
    let site = Site::start();
    let unknown =
        site.installation.run(&["token", "create", "--role", "ingest", "--api", "verify", "--source", "edge"], "");
    assert!(unknown.stderr.contains("headroom source apply"), "{unknown:?}");

    let source = "name = 'edge'\nformat = 'nginx'\nlog_format = '$msec $request_method $uri $status $http_x_api_key'\n";
    site.apply(source);
    let (edge, line) = (site.sender("edge"), |second| format!("17988050{second}.250 POST /v1/verify/init 503 sesame"));
    edge.ingest("verify", line(40)).await;
    site.apply(&format!("{source}refused_status = 503\nidentity = 'authenticated'"));
    edge.ingest("verify", line(41)).await;
    let upload = |table| site.admin.request(Method::PUT, "/api/v1/verify/sources/edge/keys").body(table).send();
    assert_eq!(upload("key,tenant\nsesame,acme").await.unwrap().status(), StatusCode::OK);
    assert_eq!(upload("").await.unwrap().status(), StatusCode::BAD_REQUEST);
    edge.ingest("verify", line(42)).await;
    site.installation
        .run(&["source", "keys", "--api", "verify", "--source", "edge", "-"], "key,tenant\nsesame,globex")
        .success();
    site.installation.run(&["import", "--api", "verify", "--format", "edge", "-"], line(43)).success();

    site.admin.settled("verify").await;
    let tenants = site.installation.sql("SELECT coalesce(tenant, claimed_tenant, '-') FROM hits ORDER BY ts").await;
    assert_eq!(tenants, ["-", "acme", "globex"]);

    let (status, problem) = site.sender("kong").post("/ingest/verify", logpush_record(1, false, "")).await;
    assert!(
        status == StatusCode::BAD_REQUEST && problem["detail"].as_str().unwrap().contains("--source cloudflare"),
        "{problem}"
    );
}

#[tokio::test]
async fn a_sources_health_says_what_is_missing_and_what_that_costs() {
    let site = Site::start();
    let mut events = json_lines(&case("verify.refusals"));
    let refusals = events.len();
    events.push(json!({"ts": now() - 2 * MINUTE, "id": "probe", "path": "/health", "status": 200}));
    site.sender("native")
        .ingest("verify", ndjson(&events) + "{\"ts\":1798805040,\"status\":200}\nnonsense\nmore")
        .await;

    let health = site.health("native").await;
    assert_eq!(health["events"], refusals + 1);
    assert!(health["lag_ms"].as_i64().unwrap() >= 120_000);
    let lack = |name| health["lacks"].as_array().unwrap().iter().find(|total| total["lack"] == name).unwrap();
    assert_eq!((&lack("route")["events"], &lack("route")["open_verdicts"]), (&json!(1), &json!(0)));
    let nameless = "SELECT count(*)::text FROM hits WHERE basis = 'ambiguous' AND claimed_tenant IS NULL";
    assert_eq!([lack("tenant")["open_verdicts"].to_string()], site.installation.sql(nameless).await[..]);
    assert_ne!(lack("tenant")["open_verdicts"], 0);

    let rejections =
        health["rejections"].as_array().unwrap().iter().map(|each| format!("{} {}", each["lines"], each["reason"]));
    assert_eq!(rejections.sorted().collect_vec(), ["1 \"`path` is missing\"", "2 \"not a JSON object\""]);
}
