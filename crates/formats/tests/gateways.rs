//! What each gateway means by its log: who answered, which host was asked for, and what spent no budget.

use headroom_formats::chunks::Chunks;
use headroom_formats::source::Source;
use headroom_formats::tally::{Ignored, Reason};
use headroom_model::origin::Coverage;
use serde_json::{Value, json};

use crate::common::{collect, field, fixture, preset, read, source};

/// A line of a preset's fixture.
fn line(name: &str, position: usize) -> String {
    fixture(name).0.lines().nth(position).unwrap().into()
}

/// The same, for a line of JSON, with some fields set.
fn line_with(name: &str, position: usize, fields: &Value) -> String {
    let mut record: Value = serde_json::from_str(&line(name, position)).unwrap();
    record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    record.to_string()
}

#[test]
fn the_last_attempt_gives_the_upstream_status() {
    let nginx = Source::of_log_format("$msec $uri $status $upstream_status $request_id").unwrap();
    for (logged, expected) in [
        ("429", json!(429)),
        ("502, 200", json!(200)),
        ("502, 504 : 429", json!(429)),
        ("502, -", Value::Null),
        ("-", Value::Null),
    ] {
        let (events, tally) = read(&nginx, format!("1801397099.000 /a 429 {logged} r1"));
        assert_eq!((&events[0]["upstream_status"], &events[0]["id"]), (&expected, &json!("r1")), "{logged}");
        assert_eq!(tally.first_unread_fields(), []);
    }
}

#[test]
fn an_upstream_status_is_absent_where_the_gateway_answered() {
    for (name, position, by_gateway, by_upstream) in [
        ("cloudflare", 0, json!({"OriginResponseStatus": 0}), json!({"OriginResponseStatus": 429})),
        ("kong", 0, json!({"upstream_status": ""}), json!({"upstream_status": "502, 429"})),
        ("caddy", 0, json!({"upstream_latency_ms": null}), json!({"upstream_latency_ms": 0.6})),
        ("caddy", 0, json!({"resp_headers": {}}), json!({"resp_headers": {"Via": ["1.1 Caddy"]}})),
        (
            "envoy",
            3,
            json!({"response_code": 429, "response_code_details": "request_rate_limited"}),
            json!({"response_code": 429, "response_code_details": "via_upstream"}),
        ),
    ] {
        let upstream_status = |fields| field(&preset(name), line_with(name, position, fields), "upstream_status");
        assert_eq!(upstream_status(&by_gateway), Ok(Value::Null), "{name}");
        assert_eq!(upstream_status(&by_upstream), Ok(json!(429)), "{name}");
    }
    let passed_on = line("envoy", 0).replace("429 RL 310 0 2 -", "429 - 310 0 2 1");
    assert_eq!(field(&preset("envoy"), passed_on, "upstream_status"), Ok(json!(429)));
    let table = "ts,path,status,Upstream Status\n1801397099,/a,429,429";
    assert_eq!(field(&preset("csv"), table, "upstream_status"), Ok(json!(429)));
}

#[test]
fn a_host_is_its_name_alone() {
    for (logged, expected) in [
        ("API.Example.com.:443", json!("api.example.com")),
        ("https://user:secret@api.example.com:8443/a?next=https://b", json!("api.example.com")),
        ("[2001:db8::7]:443", json!("[2001:db8::7]")),
        ("[2001:db8::7]", json!("[2001:db8::7]")),
        ("/a?next=https://b", Value::Null),
    ] {
        let host = field(&preset("native"), line_with("native", 1, &json!({"host": logged})), "host");
        assert_eq!(host, Ok(expected), "{logged}");
    }
}

#[test]
fn a_source_keeps_to_the_hosts_that_it_lists() {
    let source = source("native", "hosts = ['API.example.com', '*.eu.example.com']");
    for (host, accepted) in
        [("api.example.com:443", 1), ("acme.eu.example.com", 1), ("-", 1), ("staging.example.com", 0)]
    {
        let (_, tally) = read(&source, line_with("native", 1, &json!({"host": host})));
        assert_eq!((tally.accepted, tally.ignored()), (accepted, 1 - accepted), "{host}");
    }
}

#[test]
fn a_request_that_got_no_answer_counts() {
    let alb = |status: &str| line("alb", 0).replace(" 429 429 ", &format!(" {status} - "));
    let span = json!({"kind": 2, "startTimeUnixNano": "1801397099000000000", "endTimeUnixNano": "1801397099500000000",
        "attributes": [{"key": "url.path", "value": {"stringValue": "/a"}}]});
    let thrown = json!({"outcome": "exception", "event": {"request": {"url": "https://api.example.com/a"}}});
    for (name, log) in [
        ("alb", alb("000")),
        ("alb", alb("-")),
        ("envoy", line("envoy", 0).replace("429 RL", "0 DC")),
        ("envoy", line_with("envoy", 3, &json!({"response_code": 0}))),
        ("combined", line("combined", 0).replace(" 429 ", " 000 ")),
        ("native", line_with("native", 1, &json!({"status": 0}))),
        ("native", line_with("native", 1, &json!({"status": "-"}))),
        ("cloudflare-workers", line_with("cloudflare-workers", 2, &thrown)),
        ("otlp", json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).to_string()),
    ] {
        assert_eq!(field(&preset(name), &log, "status"), Ok(json!(0)), "{log}");
    }
    // A status under another name must not turn every refusal into a request without an answer.
    let misnamed = r#"{"ts":1801397099,"path":"/a","code":429}"#;
    assert_eq!(field(&preset("native"), misnamed, "status"), Err(Reason::Missing("status")));
}

#[test]
fn what_the_firewall_stopped_is_ignored_unless_it_was_rate_limited() {
    for (status, action, sources, is_counted) in [
        (403, "block", json!(["firewallCustom"]), false),
        (403, "managedChallenge", json!(["botManagement"]), false),
        (429, "block", json!(["firewallCustom"]), true),
        (403, "block", json!(["ratelimit"]), true),
        (403, "", json!([]), true),
        (200, "managedChallengeBypassed", json!(["firewallCustom"]), true),
    ] {
        let fields = json!({"EdgeResponseStatus": status, "SecurityAction": action, "SecuritySources": sources});
        let (events, tally) = read(&preset("cloudflare"), line_with("cloudflare", 0, &fields));
        assert_eq!(events.len(), usize::from(is_counted), "{fields}");
        assert!(is_counted || tally.ignored_by_reason().eq([(Ignored::Blocked, 1)]), "{fields}");
    }
}

#[test]
fn a_workers_other_traces_are_ignored() {
    for (fields, why) in [
        (json!({"executionModel": "durableObject"}), Ignored::Subrequest),
        (json!({"entrypoint": "Limiter"}), Ignored::Subrequest),
        (json!({"event": null}), Ignored::NotHttp),
        (json!({"event": {"rpcMethod": "spend"}}), Ignored::NotHttp),
    ] {
        let (_, tally) = read(&preset("cloudflare-workers"), line_with("cloudflare-workers", 2, &fields));
        assert_eq!(Vec::from_iter(tally.ignored_by_reason()), [(why, 1)], "{fields}");
    }
}

#[test]
fn spans_are_a_sample_unless_their_source_or_their_sampler_says_otherwise() {
    for (setting, trace_state, expected) in [
        ("", "", Coverage::Sampled),
        ("", "ot=th:0", Coverage::Complete),
        ("coverage = 'complete'", "", Coverage::Complete),
        ("coverage = 'complete'", "vendor=1,ot=rv:1a;th:c", Coverage::Sampled),
    ] {
        let traces = line("otlp", 0).replace(r#""kind""#, &format!(r#""traceState":"{trace_state}","kind""#));
        let log = [traces, line("otlp", 1)].join("\n");
        let chunks = Chunks::of_file(log.as_bytes(), &source("otlp", setting));
        let (coverages, _) = collect(chunks, |event| event.origin.coverage);
        let (of_spans, of_log_records) = coverages.split_at(2);
        assert_eq!(of_spans, [expected; 2], "{setting} {trace_state}");
        assert_eq!(of_log_records, [Coverage::Complete; 3]);
    }
}

#[test]
fn a_strict_source_rejects_a_line_for_an_optional_field() {
    let log = line_with("native", 1, &json!({"duration_ms": "#N/A"}));
    let counts = |source: Source| {
        let (_, tally) = read(&source, &log);
        (tally.accepted, tally.unread_fields().count(), tally.rejected())
    };
    assert_eq!(counts(preset("native")), (1, 1, 0));
    assert_eq!(counts(source("native", "strict = true")), (0, 0, 1));
}
