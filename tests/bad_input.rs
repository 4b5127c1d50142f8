//! A bad line costs only itself, and what is past a cap is refused whole.

use std::io::{Read, Write};

use reqwest::StatusCode;
use serde_json::json;

use crate::harness::{Installation, Server, gzip, headroom, json_lines};

const GOOD: &str = r#"{"ts":"2027-01-01T12:04:00Z","path":"/v1/verify/init","status":429,"method":"POST"}"#;
const MIB: usize = 1 << 20;

fn bad_lines() -> Vec<(Vec<u8>, &'static str)> {
    let with = |from: &str, to: &str| GOOD.replace(from, to).into_bytes();
    let ts = |ts| with("\"2027-01-01T12:04:00Z\"", ts);
    vec![
        (b"{\"ts\":".to_vec(), "not a JSON object"),
        (with("init", "in\0it"), "holds a NUL byte"),
        (with("init", "in\\u0000it"), "holds a NUL byte"),
        ([&with("\"}", "")[..], b"\xff\xfe\"}"].concat(), "not valid UTF-8"),
        (ts("\"9999-12-31T23:59:59Z\""), "`ts` is not in the years 2000 to 2099"),
        (ts("-1e308"), "`ts` is not in the years 2000 to 2099"),
        (ts("18446744073709551615"), "`ts` is not in the years 2000 to 2099"),
        (ts("\"2027-01-01 12:04:00\""), "`ts` has no UTC offset; set `time_zone` in a source file"),
        (with("\"path\"", "\"route\""), "`path` is missing"),
        (with("429", "42"), "`status` is not an HTTP status"),
    ]
}

/// Each bad line, between good ones: the nth is on line 2n.
fn mixed_log() -> Vec<u8> {
    let lines = bad_lines().into_iter().flat_map(|(bad, _)| [GOOD.into(), bad]).chain([GOOD.into()]);
    Vec::from_iter(lines).join(&b'\n')
}

#[tokio::test]
async fn posted_bad_lines_are_reported_and_their_neighbours_kept() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    let errors =
        Vec::from_iter(bad_lines().iter().zip(1..).map(|((_, reason), n)| json!({"line": 2 * n, "reason": reason})));
    let receipt = admin.ingest("verify", mixed_log()).await;
    assert_eq!(receipt, json!({"accepted": errors.len() + 1, "rejected": errors.len(), "errors": errors}));

    // The edges of what is accepted must get through the worker and Postgres's indexes too.
    let noise = String::from_iter((0..3_000).map(|n| char::from_u32(0x4e00 + n * 7 % 20_000).unwrap()));
    let extreme = |ts| {
        let path = format!("/v1/verify/upload/{noise}/selfie");
        json!({"ts": ts, "method": "PUT", "path": path, "status": 429, "idempotency_key": noise, "retry_after": u32::MAX})
    };
    admin
        .ingest("verify", json!([extreme("2000-01-01T00:00:00Z"), extreme("2099-12-31T23:59:59.999999Z")]).to_string())
        .await;
    let status = admin.settled("verify").await;
    assert_eq!((&status["events"], &status["hits"]), (&json!(errors.len() + 3), &json!(errors.len() + 3)));
    assert!(
        admin.text("/apis/verify").await.contains("– 1 Jan 2027 12:05"),
        "a date in the future must not move the page"
    );
    admin.text("/apis/verify?from=2000-01-01T00:00:00Z&to=2100-01-01T00:00:00Z").await;
}

#[test]
fn a_files_bad_lines_are_summarised_by_reason() {
    let output =
        headroom(&["inspect", "-"], [mixed_log(), format!("\n{}\n{GOOD}", "x".repeat(9 * MIB)).into()].concat());
    for summary in ["skipped 2 lines: holds a NUL byte (lines 4, 6)", "skipped 1 line: longer than 1 MiB (line 22)"] {
        assert!(output.stderr.contains(summary), "{}", output.stderr);
    }
    assert_eq!(json_lines(&output.success()).len(), bad_lines().len() + 2);
}

#[test]
fn a_truncated_archive_gives_what_it_holds_and_fails() {
    let whole = gzip(String::from_iter((0..5_000).map(|n| GOOD.replace("init", &n.to_string()) + "\n")).as_bytes());
    let output = headroom(&["inspect", "-"], &whole[..whole.len() / 2]);
    assert_eq!(output.code, Some(1));
    assert!(output.stderr.contains("cannot read all of -") && !output.stderr.contains("skipped"), "{}", output.stderr);
    assert!(json_lines(&output.stdout).len() > 1_000);
}

#[tokio::test]
async fn what_is_past_a_cap_or_unreadable_is_refused_and_stores_nothing() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let token = installation.token(&["admin"]);
    let admin = server.client(&token);
    let bomb = zstd::encode_all(format!("{GOOD}\n{}", (" ".repeat(MIB / 2) + "\n").repeat(258)).as_bytes(), 0).unwrap();

    for (body, status, detail) in [
        (
            format!("{GOOD}\n{}", "x".repeat(MIB + 1)).into_bytes(),
            StatusCode::PAYLOAD_TOO_LARGE,
            "line 2 is longer than 1 MiB",
        ),
        (bomb, StatusCode::PAYLOAD_TOO_LARGE, "once inflated, is larger than 128 MiB"),
        (gzip(GOOD.as_bytes())[..30].to_vec(), StatusCode::BAD_REQUEST, "the body cannot be read"),
        (b"hello".to_vec(), StatusCode::BAD_REQUEST, "line 1: not a JSON object"),
        (Vec::new(), StatusCode::BAD_REQUEST, "the body is empty"),
    ] {
        let (got, problem) = admin.post("/ingest/verify", body).await;
        assert!(got == status && problem["detail"].as_str().unwrap().contains(detail), "{problem}");
    }

    // A body that is declared too large is refused before a byte of it is sent.
    let mut socket = std::net::TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    write!(
        socket,
        "POST /ingest/verify HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: {}\r\n\r\n",
        1024 * MIB + 1
    )
    .unwrap();
    let mut status_line = [0; 12];
    socket.read_exact(&mut status_line).unwrap();
    assert_eq!(&status_line, b"HTTP/1.1 413");
    assert_eq!(admin.settled("verify").await["events"], 0);
}
