//! nginx's `log_format`, and its refusals.

use headroom_formats::source::Source;
use headroom_formats::tally::Reason;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::common::{decode, field, source};

#[test]
fn any_layout_gives_the_same_event() {
    let event = json!({"ts": "2027-01-31T12:04:59Z", "ip": "2001:db8::7", "method": "GET", "path": "/a", "status": 429, "user_agent": "a \"b\""});
    for (log_format, line) in [
        (
            "$time_local $remote_addr:$remote_port $request $upstream_addr $status $http_user_agent",
            r"31/Jan/2027:09:04:59 -0300 2001:db8::7:5041 GET /a HTTP/1.1 a:1, b:2 : c:3 429 a \x22b\x22",
        ),
        (
            "t=${msec}s ua=$http_user_agent ip=$remote_addr $request_method $scheme://$host$uri$is_args$args s=$status",
            r"t=1801397099.000s ua=a \x22b\x22 ip=2001:db8::7 GET https://example.com/a?b=c s=429 more",
        ),
        (
            r#"log_format tabs escape=none '$time_iso8601\t$remote_addr\t' # who, and "when"
                   "$request\t$http_user_agent\t" $status;
               access_log /var/log/nginx/access.log tabs;"#,
            "2027-01-31T12:04:59+00:00\t2001:db8::7\tGET /a HTTP/1.1\ta \"b\"\t429",
        ),
        (
            r#"log_format json escape=json
                 '{"when":"$time_iso8601","who":{"ip":"$remote_addr","ua":"$http_user_agent"},'
                 '"took":$upstream_response_time,"line":"$request","code":$status}';"#,
            r#"{"when":"2027-01-31T12:04:59+00:00","who":{"ip":"2001:db8::7","ua":"a \"b\""},"took":,"line":"GET /a HTTP/1.1","code":429}"#,
        ),
    ] {
        let source = Source::of_log_format(log_format).unwrap();
        let mut event = event.clone();
        if log_format.contains("$host") {
            event["host"] = json!("example.com");
        }
        for log in [line.into(), json!({"message": line}).to_string()] {
            assert_eq!(decode(&source, &log), (vec![event.clone()], vec![]), "{log}");
        }
        assert_eq!(decode(&source, "another line").1, [(1, Reason::OtherLayout)]);
    }
}

#[test]
fn a_request_began_its_duration_before_it_was_logged() {
    let began = |log_format, line| field(&Source::of_log_format(log_format).unwrap(), line, "ts").unwrap();
    let (fine, coarse) = ("$msec $request_time $uri $status", "$time_iso8601 $request_time $uri $status");
    assert_eq!(began(fine, "1801397100.000 0.002 /a 200"), "2027-01-31T12:04:59.998Z");
    assert_eq!(began(coarse, "2027-01-31T12:05:00+00:00 0.002 /a 200"), "2027-01-31T12:05:00Z");
    assert_eq!(began(coarse, "2027-01-31T12:05:00+00:00 2.900 /a 200"), "2027-01-31T12:04:57Z");
}

#[test]
fn a_503_is_a_refusal_only_if_the_line_or_the_source_says_so() {
    let log_format = "log_format = '$msec $uri $status $upstream_status $limit_req_status'\n";
    let (plain, told) = (source("nginx", log_format), source("nginx", &format!("{log_format}refused_status = 503")));
    for (logged, statuses) in [
        ("503 - REJECTED", [429, 429]),
        ("503 - -", [503, 429]),
        ("503 503 -", [503, 503]),
        ("503 - PASSED", [503, 503]),
        ("200 200 REJECTED_DRY_RUN", [200, 200]),
        ("502 - -", [502, 502]),
    ] {
        let status = |source| field(source, format!("1801397099.000 /a {logged}"), "status").unwrap();
        assert_eq!([status(&plain), status(&told)], statuses, "{logged}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_log_format_panics(
        parts in prop::collection::vec(select(&["$", "${", "}", "'", "\"", "\\", " ", ":", "é", ";", "#", "$remote_addr", "$request", "$host", "log_format "][..]), 0..10),
    ) {
        let start = parts.concat();
        if let Ok(source) = Source::of_log_format(&format!("{start}|$msec|$uri|$status")) {
            let (events, rejected) = decode(&source, format!("{}|1801397099|/a|200", start.replace('$', "é")));
            prop_assert_eq!(events.len() + rejected.len(), 1);
        }
    }
}
