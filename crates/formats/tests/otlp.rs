use headroom_formats::chunk::MAX_OTLP_BYTES;
use headroom_formats::chunks::Chunks;
use headroom_formats::decoders::Signal;
use headroom_formats::tally::{Ignored, Reason};
use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use prost::Message;
use serde_json::{Value, json};

use crate::common::{collect, decode, fixture, preset, read, source};

/// The fixture's traces and its logs.
pub fn protobuf_fixtures() -> [Vec<u8>; 2] {
    let (log, _) = fixture("otlp");
    let (traces, logs) = log.split_once('\n').unwrap();
    [
        serde_json::from_str::<ExportTraceServiceRequest>(traces).unwrap().encode_to_vec(),
        serde_json::from_str::<ExportLogsServiceRequest>(logs).unwrap().encode_to_vec(),
    ]
}

fn traces() -> String {
    fixture("otlp").0.lines().next().unwrap().into()
}

fn logs(bodies: impl IntoIterator<Item = Value>) -> String {
    let records = Value::from_iter(
        bodies.into_iter().map(|body| json!({"timeUnixNano": 1_801_397_099_000_000_000_u64, "body": body})),
    );
    json!({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}).to_string()
}

#[test]
fn protobuf_gives_what_json_does_whether_or_not_its_signal_is_known() {
    let (otlp, (_, events), [traces, logs]) = (preset("otlp"), fixture("otlp"), protobuf_fixtures());
    for (body, signal, events) in [(traces, Signal::Traces, &events[..2]), (logs, Signal::Logs, &events[2..])] {
        assert_eq!(decode(&otlp, &body), (events.to_vec(), vec![]));
        let (posted, _) = collect(Chunks::of_batch(&body[..], &otlp, 0).with_signal(signal), |event| json!(event));
        assert_eq!(posted, events);
    }
}

#[test]
fn client_spans_and_other_records_are_ignored() {
    let (_, tally) = read(&preset("otlp"), fixture("otlp").0);
    assert_eq!(Vec::from_iter(tally.ignored_by_reason()), [(Ignored::NotHttp, 3)]);
}

#[test]
fn json_may_be_indented_and_spelt_as_other_exporters_do() {
    let events = &fixture("otlp").1[..2];
    for request in [
        format!("\n{:#}", serde_json::from_str::<Value>(&traces()).unwrap()),
        traces().replace(r#""429""#, "429").replace("abcdef", "ABCDEF"),
        traces().replace(r#""kind":2"#, r#""kind":"SPAN_KIND_SERVER","status":{"code":"STATUS_CODE_OK"},"new":[1]"#),
        traces().replace(r#"{"stringValue""#, r#"{"newValue":1,"stringValue""#),
    ] {
        assert_eq!(decode(&preset("otlp"), &request), (events.to_vec(), vec![]), "{request}");
    }
}

#[test]
fn a_bad_record_costs_only_itself() {
    let request =
        traces().replacen(r#""attributes":[{"key":"http.request.method""#, r#""attributes":[7,{"key":"a""#, 1);
    assert_eq!(decode(&preset("otlp"), request), (vec![fixture("otlp").1.remove(1)], vec![(1, Reason::NotOtlp)]));
}

#[test]
fn an_empty_request_is_no_error_but_other_input_is() {
    let cut_short = &protobuf_fixtures()[0][..200];
    for (body, rejected) in
        [(&b""[..], 0), (b"{}", 0), (br#"{"resourceLogs":[]}"#, 0), (br#"{"ts":1}"#, 1), (cut_short, 1)]
    {
        assert_eq!(decode(&preset("otlp"), body), (vec![], vec![(1, Reason::NotOtlp); rejected]));
    }
}

#[test]
fn a_request_may_be_longer_than_a_line_up_to_its_own_cap() {
    let padded = |bytes| traces().replacen('{', &format!(r#"{{"padding":"{}","#, "x".repeat(bytes)), 1);
    assert_eq!(read(&preset("otlp"), padded(5 << 20)).1.accepted, 2);
    assert_eq!(decode(&preset("otlp"), padded(MAX_OTLP_BYTES)).1, [(1, Reason::OtlpTooLong)]);
    // Protobuf messages end to end are one message.
    assert_eq!(read(&preset("otlp"), protobuf_fixtures()[0].repeat(6_000)).1.accepted, 12_000);
}

#[test]
fn a_body_may_be_a_map() {
    let pair = |key, value| json!({"key": key, "value": value});
    let body = json!({"kvlistValue": {"values": [pair("path", json!({"stringValue": "/a"})), pair("status", json!({"intValue": 429}))]}});
    assert_eq!(
        decode(&preset("otlp"), logs([body])).0,
        [json!({"ts": "2027-01-31T12:04:59Z", "path": "/a", "status": 429})]
    );
}

#[test]
fn log_records_are_an_envelope_to_a_source_of_another_format() {
    let (log, events) = fixture("envoy");
    let request = logs(log.lines().map(|line| json!({"stringValue": line})));
    let chunks = Chunks::of_batch(request.as_bytes(), &preset("envoy"), 0).with_signal(Signal::Logs);
    assert_eq!(collect(chunks, |event| json!(event)).0, events);
}

#[test]
fn a_source_can_keep_to_one_service() {
    let accepted = |service| {
        let rule = format!("ignore.filtered = [{{ field = 'service.name', is_not = ['{service}'] }}]");
        read(&source("otlp", &rule), traces()).1.accepted
    };
    assert_eq!([accepted("api"), accepted("proxy")], [2, 0]);
}
