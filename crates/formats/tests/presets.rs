//! What holds for every preset, shown on its fixture.

use headroom_formats::guess::likely_format;
use headroom_formats::source::Source;
use headroom_formats::tally::{Ignored, Reason};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::common::{SECRET, decode, fixture, preset, read};
use crate::otlp::protobuf_fixtures;

fn assert_each_preset_reads(respell: impl Fn(&str) -> String) {
    for name in Source::preset_names() {
        let (log, events) = fixture(name);
        let log = respell(&log);
        assert_eq!(decode(&preset(name), &log), (events, vec![]), "{name}: {log}");
    }
}

fn each_line(log: &str, wrap: impl Fn(&str) -> Value) -> Vec<String> {
    log.lines().map(|line| wrap(line).to_string()).collect()
}

#[test]
fn each_fixture_gives_its_events() {
    assert_each_preset_reads(str::to_owned);
}

#[test]
fn line_ends_marks_and_blank_lines_change_nothing() {
    assert_each_preset_reads(|log| format!("\u{feff}\r\n{}", log.replace('\n', " \r\n\r\n")));
    assert_each_preset_reads(|log| log.trim_end().into());
    assert_each_preset_reads(|log| log.replace('\n', "\r"));
}

#[test]
fn an_address_or_a_method_may_be_spelt_otherwise() {
    assert_each_preset_reads(|log| log.replace("POST", "post").replace("2001:db8::7", "2001:DB8:0::7"));
    assert_each_preset_reads(|log| log.replace("203.0.113.7:50412", "[::ffff:203.0.113.7]:1"));
    assert_each_preset_reads(|log| log.replace("203.0.113.7\"", "203.0.113.7:443\"").replace("113.7,", "113.7:443,"));
}

#[test]
fn json_may_have_quoted_numbers_and_keys_in_any_case() {
    fn respelt(value: Value) -> Value {
        match value {
            Value::Object(pairs) => {
                pairs.into_iter().map(|(key, value)| (key.to_uppercase(), respelt(value))).collect()
            }
            Value::Array(items) => items.into_iter().map(respelt).collect(),
            Value::Number(_) | Value::Bool(_) => value.to_string().into(),
            other => other,
        }
    }
    for name in ["native", "nginx", "cloudflare", "cloudflare-workers", "kong", "caddy"] {
        let (log, events) = fixture(name);
        let array = Value::from_iter(log.lines().map(|line| respelt(serde_json::from_str(line).unwrap())));
        assert_eq!(decode(&preset(name), format!("{array:#}")), (events, vec![]), "{name}");
    }
}

#[test]
fn a_shippers_envelope_changes_nothing() {
    let vector = |line: &str| json!({"file": "/var/log/a", "message": line, "timestamp": "2027-02-01T00:00:00Z"});
    let fluent_bit = |line: &str| json!({"date": 1_801_440_000.5, "log": format!("{line}\n")});
    assert_each_preset_reads(|log| format!("[{}]", each_line(log, vector).join(",")));
    assert_each_preset_reads(|log| each_line(log, fluent_bit).join("\n"));
    assert_each_preset_reads(|log| each_line(log, fluent_bit).concat());

    let (log, events) = fixture("kong");
    let parsed = each_line(&log, |line| json!({"message": serde_json::from_str::<Value>(line).unwrap()}));
    let twice = each_line(&log, |line| vector(&fluent_bit(line).to_string()));
    for log in [parsed, twice] {
        assert_eq!(decode(&preset("kong"), log.join("\n")), (events.clone(), vec![]));
    }
}

#[test]
fn an_events_own_message_is_no_envelope() {
    let event = json!({"ts": "2027-01-31T12:00:00Z", "path": "/a", "status": 200});
    let mut line = event.clone();
    line["message"] = json!({"ts": 1_801_440_000, "path": "/b", "status": 500}).to_string().into();
    assert_eq!(decode(&preset("native"), line.to_string()), (vec![event], vec![]));
}

#[test]
fn message_pack_is_named() {
    assert_eq!(decode(&preset("combined"), b"\x92\xd7\x00abcdefgh\x81\xa3log\xa1x").1, [(1, Reason::MessagePack)]);
}

#[test]
fn what_is_no_request_is_ignored_and_not_rejected() {
    let subrequest = |mark: &str| {
        format!(r#"{{"EdgeStartTimestamp":1801397099,"ClientRequestURI":"/","EdgeResponseStatus":200,{mark}}}"#)
    };
    for (name, log, why) in [
        ("cloudflare", subrequest(r#""WorkerSubrequest":true"#), Ignored::Subrequest),
        ("cloudflare", subrequest(r#""ParentRayID":"9a00000000000001""#), Ignored::Subrequest),
        ("cloudflare", subrequest(r#""ClientRequestSource":"edgeWorkerKV""#), Ignored::Subrequest),
        ("cloudflare", r#"{"content":"tests"}"#.into(), Ignored::Validation),
        ("cloudflare", r#"{"content":"test"}"#.into(), Ignored::Validation),
        ("cloudflare", "test".into(), Ignored::Validation),
        ("cloudflare-workers", "test\n".into(), Ignored::Validation),
        (
            "cloudflare-workers",
            r#"[{"eventTimestamp":1,"event":{"cron":"* * * * *","scheduledTime":1}}]"#.into(),
            Ignored::NotHttp,
        ),
    ] {
        let (_, tally) = read(&preset(name), &log);
        assert_eq!((tally.accepted, tally.rejected()), (0, 0), "{log}");
        assert_eq!(Vec::from_iter(tally.ignored_by_reason()), [(why, 1)], "{log}");
    }
}

#[test]
fn a_junk_header_cannot_hide_a_request() {
    let (log, mut events) = fixture("caddy");
    events[0]["idempotency_key"].take();
    events[0].as_object_mut().unwrap().retain(|_, value| !value.is_null());
    let junk = log.replace(r#""Idempotency-Key":["k-1"]"#, r#""Idempotency-Key":["\u0000"],"Content-Length":["lots"]"#);
    assert_eq!(decode(&preset("caddy"), junk), (events, vec![]));
}

#[test]
fn each_fixture_is_recognised_even_when_cut_short() {
    for name in Source::preset_names() {
        let log = fixture(name).0.repeat(2);
        assert_eq!(likely_format(&log.as_bytes()[..log.len() - 20]), Some(name));
    }
    assert_eq!(likely_format(&protobuf_fixtures()[0]), Some("otlp"));
    assert_eq!(likely_format(b"time;path;status\n01/02/2027 12:00:00;/a;200"), Some("csv"));
    assert_eq!([likely_format(b""), likely_format(b"hello\n{}")], [None, None]);
}

fn any_fixture() -> impl Strategy<Value = (&'static str, Vec<u8>)> {
    let logs = Source::preset_names().map(|name| (name, fixture(name).0.into_bytes()));
    select(Vec::from_iter(logs.chain(protobuf_fixtures().map(|bytes| ("otlp", bytes)))))
}

/// Mostly what means something to a decoder, as random bytes seldom get past its first check.
fn any_splice() -> impl Strategy<Value = Vec<u8>> {
    let words = [
        "", "\"", "\\", "\\x", "\\u0000", "\n", "\r", " ", ",", ";", ":", "{", "}", "[", "]", "-", ".", "é", "?", "=",
        "'",
    ];
    let numbers = ["0", "1e999", "-1e308", "18446744073709551615", "1.8E+12", "null", "NaN"];
    let telling = select([&words[..], &numbers].concat()).prop_map(|text| text.as_bytes().to_vec());
    prop_oneof![4 => telling, 1 => prop::collection::vec(any::<u8>(), 0..4)]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 6_000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_damage_panics_a_decoder_or_shows_a_secret_in_a_sample(
        (name, mut log) in any_fixture(),
        edits in prop::collection::vec((any::<Index>(), 0..12_usize, any_splice()), 1..5),
    ) {
        for (place, length, splice) in edits {
            let start = place.index(log.len());
            log.splice(start..log.len().min(start + length), splice);
        }
        let (events, tally) = read(&preset(name), &log);
        prop_assert_eq!(events.len() as u64, tally.accepted);
        let kept = format!("{tally:?}");
        prop_assert!(!(0..SECRET.len() - 7).any(|start| kept.contains(&SECRET[start..start + 8])), "{}", kept);
        let mut texts = events.iter().flat_map(|event| event.as_object().unwrap().values()).filter_map(Value::as_str);
        prop_assert!(!texts.any(|text| text.contains('\0')));
    }

    #[test]
    fn no_bytes_panic_a_decoder(name in select(Vec::from_iter(Source::preset_names())), parts in prop::collection::vec(any_splice(), 0..30)) {
        let (events, tally) = read(&preset(name), parts.concat());
        prop_assert_eq!((events.len(), tally.accepted), (0, 0));
    }
}
