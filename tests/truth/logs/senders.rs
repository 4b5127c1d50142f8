//! What a sender posts is kept, and what is doubtful about it is said.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use headroom_model::time::{HOUR, SECOND, Time};
use headroom_store::now;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use super::{health, serve};
use crate::harness::{Installation, at, headroom, json_lines, ndjson};

fn span(start: Time, status: u16, note: &str) -> Value {
    let attribute = |key, value: &str| json!({"key": key, "value": {"stringValue": value}});
    let attributes = [
        attribute("url.path", "/v1/verify/upload/j/front"),
        attribute("http.response.status_code", &status.to_string()),
        attribute("client.address", "203.0.113.7"),
        attribute("note", note),
    ];
    json!({"kind": 2, "startTimeUnixNano": (start.micros() * 1_000).to_string(), "attributes": attributes})
}

fn traces(spans: impl IntoIterator<Item = Value>) -> String {
    json!({"resourceSpans": [{"scopeSpans": [{"spans": Value::from_iter(spans)}]}]}).to_string()
}

#[test]
fn a_few_spans_do_not_show_that_a_counter_had_room() {
    let folder = tempfile::tempdir().unwrap();
    let complete = folder.path().join("complete.toml");
    std::fs::write(&complete, "name = 'all'\nformat = 'otlp'\ncoverage = 'complete'").unwrap();
    // Ten requests a minute, against a limit of 100, and then a refusal.
    let allowed = (0..40).map(|n| span(at("12:00:00.5") + n * 6 * SECOND, 200, ""));
    let log = traces(allowed.chain([span(at("12:03:58.5"), 429, "")]));
    let basis = |format: &str| {
        let hits = headroom(&["explain", "--policy", "verify", "--format", format, "--json", "-"], &log).success();
        json_lines(&hits)[0]["basis"].clone()
    };
    assert_eq!(basis(complete.to_str().unwrap()), "unexplained");
    assert_ne!(basis("otlp"), "unexplained");
}

#[tokio::test]
async fn one_huge_span_costs_only_itself() {
    let installation = Installation::with(&["verify"]);
    let (_server, admin) = serve(&installation);
    let huge = "x".repeat(2 << 20);
    let body = traces(
        [("12:00:01", ""), ("12:00:02", &huge), ("12:00:03", "")].map(|(clock, note)| span(at(clock), 200, note)),
    );
    let export = admin.request(Method::POST, "/ingest/verify/v1/traces").header("content-type", "application/json");
    let response = export.body(body).send().await.unwrap();
    assert_eq!(response.status(), StatusCode::OK);
    assert_eq!(response.json::<Value>().await.unwrap()["partialSuccess"]["rejectedSpans"], "1");
    assert_eq!(health(&admin, "otlp").await["events"], 2);
}

#[test]
fn an_otlp_body_that_breaks_off_gets_an_answer_that_exporters_retry() {
    let installation = Installation::with(&["verify"]);
    let (server, _) = serve(&installation);
    let token = installation.token(&["ingest", "--api", "verify"]);
    let mut socket = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    // The first chunk's size is no number, which ends the body as a stall does, without the wait.
    let head = format!("POST /v1/traces HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n");
    write!(socket, "{head}Transfer-Encoding: chunked\r\n\r\nbroken\r\n").unwrap();
    let mut status_line = [0; 12];
    socket.read_exact(&mut status_line).unwrap();
    socket.shutdown(Shutdown::Both).ok();
    assert_eq!(&status_line, b"HTTP/1.1 503");
}

#[tokio::test]
async fn a_request_with_a_bad_optional_field_counts_and_is_reported() {
    let installation = Installation::with(&["verify"]);
    let (_server, admin) = serve(&installation);
    let event = |id, field: &str, value| json!({"ts": at("12:04:00"), "id": id, "path": "/health", "status": 200, field: value});
    let reason = "`duration_ms` is not a plain number in range";

    let imported = installation.run(&["import", "--api", "verify", "-"], event("a", "duration_ms", "#N/A").to_string());
    assert!(imported.stderr.contains(&format!("left a field out of 1 line: {reason} (line 1)")), "{imported:?}");

    let long_name = "t".repeat(3_000);
    let posted = [event("b", "duration_ms", "#N/A"), event("c", "ip", "1.2.3"), event("d", "tenant", &long_name)];
    let warnings = [reason, "`ip` is not one IP address", "`tenant` is not within 256 bytes"];
    let warnings =
        Vec::from_iter(warnings.iter().zip(1..).map(|(reason, line)| json!({"line": line, "reason": reason})));
    assert_eq!(
        admin.ingest("verify", ndjson(&posted)).await,
        json!({"accepted": 3, "rejected": 0, "errors": [], "warnings": warnings})
    );

    let health = health(&admin, "native").await;
    assert_eq!((&health["events"], &health["rejections"]), (&json!(4), &json!([])));
    let unread = health["unread_fields"].as_array().unwrap();
    assert_eq!(unread.iter().find(|each| each["reason"] == reason).unwrap()["lines"], 2);
    assert!(admin.text("/apis/verify/source?source=native").await.contains(reason));
}

#[tokio::test]
async fn events_dated_in_the_future_are_a_warning_on_their_source() {
    let installation = Installation::with(&["verify"]);
    let (_server, admin) = serve(&installation);
    let event = |ts: Time| json!({"ts": ts, "id": ts, "path": "/health", "status": 200}).to_string();
    admin.ingest("verify", event(now() + 5 * SECOND)).await;
    assert_eq!(health(&admin, "native").await["warnings"], json!([]));

    let ahead = now() + 3 * HOUR;
    admin.ingest("verify", event(ahead)).await;
    let warning = json!({"type": "future_events", "events": 1, "until": ahead.minute().start()});
    assert_eq!(health(&admin, "native").await["warnings"], json!([warning]));
    for page in ["/apis/verify/sources", "/apis/verify/source?source=native"] {
        assert!(admin.text(page).await.contains("One event from “native” is dated in the future"), "{page}");
    }
    assert!(installation.run(&["import", "--api", "verify", "-"], event(ahead)).stderr.contains("dated in the future"));
}

#[tokio::test]
async fn each_snippet_has_what_its_sender_needs_to_lose_nothing() {
    let installation = Installation::with(&["verify"]);
    let (_server, admin) = serve(&installation);
    let logpush = ["EdgeEndTimestamp", "EdgeTimeToFirstByteMs", "SecurityAction", "OriginResponseStatus", "$API_HOST"];
    for (source, needs) in [
        ("cloudflare", &logpush[..]),
        ("cloudflare-workers", &["logpush = true", "WallTimeMs", "Entrypoint", "$WORKER_NAME"]),
        ("nginx", &["acknowledgements.enabled = true", "retry_limit: no_limits", "storage.type: filesystem"]),
        ("kong", &["max_retry_time"]),
    ] {
        installation.token(&["ingest", "--api", "verify", "--source", source]);
        let page = admin.text(&format!("/apis/verify/source?source={source}")).await;
        for need in needs {
            assert!(page.contains(need), "{source} lacks {need}");
        }
    }
}

#[tokio::test]
async fn events_that_a_sender_lost_are_counted_on_its_source() {
    let installation = Installation::with(&["verify"]);
    let (_server, admin) = serve(&installation);
    let event = ndjson([&json!({"ts": now(), "path": "/health", "status": 200})]);
    for lost in ["30", "0", "many", "12"] {
        let post = admin.request(Method::POST, "/ingest/verify").header("Headroom-Lost-Events", lost);
        assert_eq!(post.body(event.clone()).send().await.unwrap().status(), StatusCode::OK);
    }
    let warning = &health(&admin, "native").await["warnings"][0];
    assert_eq!(json!([warning["type"], warning["events"]]), json!(["lost_events", 42]));
    assert!(admin.text("/apis/verify/sources").await.contains("says that it lost 42 events"));
}
