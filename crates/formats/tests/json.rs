//! Most of a JSON line is read without the parser. These hold that to what a parser makes of the line.

use headroom_formats::tally::Reason;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::common::{decode, preset, source};

const START: &str = r#"{"ts":"2027-01-01T12:04:59.250Z","path":"/a","status":200"#;

/// A line whose members are spelt in many ways, some of them not JSON.
fn line() -> impl Strategy<Value = String> {
    let space = || prop::sample::select(&["", "", "", " ", "\t"][..]);
    let names = &["tenant", "TENANT", r"t\u0065nant", "idempotency_key", "idempotency_keys", "duration_ms", "x", "é"];
    let values = prop_oneof![
        4 => r#""[a-zé ,:{}]{0,40}""#,
        2 => r#""[a-z]{0,18}(\\n|\\"|\\\\|\\u00e9|\\x|\t|")[a-z]{0,18}""#,
        4 => "[1-9][0-9]{0,8}",
        2 => r"-?[0-9]{1,3}(\.[0-9]{0,2})?(e1)?",
        1 => r#"null|true|nul|\[\]|\["a",1\]|\[1,\]|\{\}|\{"tenant":"b"\}|"#,
    ];
    let member = (space(), prop::sample::select(&names[..]), space(), values, space())
        .prop_map(|(before, name, between, value, after)| format!(r#",{before}"{name}":{between}{value}{after}"#));
    let end = prop_oneof![12 => Just("}"), 1 => Just(",}"), 1 => Just(""), 1 => Just("}x")];
    (prop::collection::vec(member, 0..3), end).prop_map(|(members, end)| [START, &members.concat(), end].concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_line_is_json_just_when_a_parser_says_so(lines in prop::collection::vec(line(), 1..30)) {
        let log = format!("{START}}}\n{}\n{START}}}", lines.join("\n"));
        let (_, tally) = crate::common::read(&preset("native"), &log);
        let not_json = tally.rejected_lines().find(|(reason, _)| *reason == Reason::NotJson);
        let refused_by_parser = lines.iter().filter(|line| serde_json::from_str::<Value>(line.trim_end_matches(',')).is_err());
        prop_assert_eq!(not_json.map_or(0, |(_, lines)| lines.count as usize), refused_by_parser.count(), "{}", log);
    }

    #[test]
    fn a_line_reads_the_same_whatever_lines_came_before(lines in prop::collection::vec(line(), 1..30)) {
        let valid = Vec::from_iter(lines.into_iter().filter(|line| serde_json::from_str::<Value>(line).is_ok()));
        let alone = valid.iter().flat_map(|line| decode(&preset("native"), line).0);
        prop_assert_eq!(decode(&preset("native"), valid.join("\n")).0, Vec::from_iter(alone));
    }

    #[test]
    fn text_and_whole_numbers_come_back_as_written(text in "[a-z][ -~é]{0,60}[a-z]", number: u64) {
        let event = json!({"ts": "2027-01-01T12:05:00Z", "path": "/", "status": 200, "user_agent": text, "request_bytes": number});
        prop_assert_eq!(decode(&preset("native"), format!("{event}\n{event}")).0, [event.clone(), event]);
    }
}

#[test]
fn a_name_means_what_the_object_that_it_is_in_gives_it() {
    let nested = source("native", "[fields]\ntenant = 'caller.id'");
    let lines = [r#","id":"a","caller":{"x":1,"id":"b"}}"#, r#","caller":{"x":1,"id":"c"},"id":"d"}"#];
    let (events, _) = decode(&nested, lines.map(|end| [START, end].concat()).join("\n"));
    let names = Vec::from_iter(events.iter().map(|event| [&event["id"], &event["tenant"]]));
    assert_eq!(json!(names), json!([["a", "b"], ["d", "c"]]));
}

#[test]
fn a_field_of_nothing_but_brackets_is_passed_over() {
    for name in ["tenant", "unknown"] {
        let deep = format!(r#"{START},"{name}":{}{}}}"#, "[".repeat(400_000), "]".repeat(400_000));
        let (events, rejected) = decode(&preset("native"), format!("{START}}}\n{deep}\n{START}}}"));
        assert_eq!((events.len(), rejected), (3, vec![]));
    }
}

#[test]
fn half_a_surrogate_pair_in_a_field_that_is_not_read_costs_nothing() {
    let (events, rejected) = decode(&preset("native"), format!(r#"{START},"message":"cut \ud83d"}}"#));
    assert_eq!((events.len(), rejected), (1, vec![]));
}

#[test]
fn times_within_one_second_keep_their_own_fractions_and_zones() {
    let times = [
        ("12:04:59.250Z", "12:04:59.250Z"),
        ("12:04:59.5Z", "12:04:59.500Z"),
        ("12:04:59.123456789Z", "12:04:59.123456Z"),
        ("12:04:59.250-03:00", "15:04:59.250Z"),
        ("12:04:59.001-03:00", "15:04:59.001Z"),
        ("12:04:59Z", "12:04:59Z"),
    ];
    let event = |time| json!({"ts": format!("2027-01-01T{time}"), "path": "/", "status": 200});
    let log = times.map(|(written, _)| event(written).to_string()).join("\n");
    assert_eq!(decode(&preset("native"), log).0, times.map(|(_, read)| event(read)));
}
