use headroom_model::event::Event;
use headroom_model::policy::Policy;
use itertools::Itertools;

use super::verdicts;
use crate::harness::{Log, at, phone};

const ORDERS: &str = r#"api = "orders"

[routes]
rest = "* /v1/{*rest}"
orders = "GET /v1/orders/{id}"
any_order = "* /v1/orders/{id}"
newest = "* /v1/orders/newest"

[[limits]]
name = "ip"
per = "ip"
routes = ["orders", "rest"]
max = 5
window = "60s"
"#;

fn policy(from: &str, to: &str) -> Policy {
    assert!(ORDERS.contains(from));
    ORDERS.replace(from, to).parse().unwrap()
}

#[test]
fn the_most_specific_route_wins() {
    let policy: Policy = ORDERS.parse().unwrap();
    for (method, path, route) in [
        (Some("GET"), "/v1/orders/7", Some("orders")),
        (Some("DELETE"), "/v1/orders/7", Some("any_order")),
        (Some("GET"), "/v1/orders/newest", Some("newest")),
        (Some("GET"), "/v1/orders/7/lines", Some("rest")),
        (None, "/v1/orders/7", Some("orders")),
        (Some("GET"), "/v2/orders/7", None),
    ] {
        assert_eq!(policy.route(&Event { method, path, ..Event::default() }).route_name(), route, "{method:?} {path}");
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (from, to, message) in [
        ("max = 5", "maximum = 5", "line 13: unknown field `maximum`"),
        ("max = 5", "max = 0", "line 13: `max` must be from 1"),
        ("\"60s\"", "\"25h\"", "line 14: `25h` is not a length of time from 1s to 1d"),
        ("max = 5", "max = 5\nburst = 9", "line 14: only a `token_bucket` has a `burst`"),
        ("max = 5", "max = 5\nalgorithm = 'leaky'", "line 14: unknown variant `leaky`"),
        ("max = 5", "max = 5\noverrides = [{ tenant = 'a', max = 9 }]", "line 14: a limit that counts by `ip` has no"),
        (
            "per = \"ip\"",
            "per = 'tenant'\noverrides = [{ key = 'a', max = 9 }]",
            "line 12: a limit that counts by `tenant`",
        ),
        ("per = \"ip\"", "per = 'key'\noverrides = [{ max = 9 }]", "line 12: an override names either"),
        (
            "per = \"ip\"",
            "per = 'key'\noverrides = [{ key = 'a', max = 9 }, { key = 'a', max = 8 }]",
            "line 12: `a` has an",
        ),
        ("\"60s\"", "\"1500ms\"", "line 14: a window is a whole number of seconds"),
        ("\"rest\"]", "\"rets\"]", "line 12: no route is named `rets`"),
        ("per = \"ip\"", "per = \"user\"", "line 11: unknown variant `user`"),
        ("GET /v1", "GET v1", "line 5: a route is a method"),
        ("* /v1/orders/{id}", "GET /v1/orders/{order}", "line 6: "),
        ("\"orders\"\n", "\"my orders\"\n", "line 1: `my orders` is not a name"),
    ] {
        let error = ORDERS.replace(from, to).parse::<Policy>().unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_policy_saved_on_windows_reads_the_same() {
    let saved: Policy = format!("\u{feff}{}", ORDERS.replace('\n', "\r\n")).parse().unwrap();
    assert_eq!(saved.limits, ORDERS.parse::<Policy>().unwrap().limits);
}

#[tokio::test]
async fn ipv6_addresses_are_grouped_by_the_stated_prefix() {
    let call = |n| phone(&format!("2001:db8:0:1::{n}")).call("GET", "/v1/orders/7");
    assert_eq!(Log::under(ORDERS.parse().unwrap()).burst(at("12:04:00"), 6, 100, call), 0);
    let mut log = Log::under(policy("max = 5", "max = 5\nipv6_prefix = 64"));
    assert_eq!(log.burst(at("12:04:00"), 6, 100, call), 1);
    assert_eq!(log.send(at("12:04:01"), &phone("2001:db8:0:2::1").call("GET", "/v1/orders/7")), 200);
    let hits = log.hits().await;
    assert_eq!(
        (verdicts(&hits), hits[0].subject.as_deref()),
        (vec!["ip counted ×1".into()], Some("2001:db8:0:1::/64"))
    );
}

#[tokio::test]
async fn a_limit_that_counts_allowed_requests_is_not_spent_by_later_refusals() {
    let tenant_limit =
        "\n[[limits]]\nname = \"tenant\"\nper = \"tenant\"\nroutes = [\"orders\"]\nmax = 2\nwindow = \"60s\"";
    for (counts, expected) in
        [("attempts", ["ip counted ×9", "tenant counted ×3"]), ("allowed", ["ip counted ×1", "tenant counted ×8"])]
    {
        let mut log =
            Log::under(policy("window = \"60s\"", &format!("window = \"60s\"\ncounts = \"{counts}\"{tenant_limit}")));
        log.burst(at("12:04:00"), 10, 100, |_| phone("203.0.113.7").of("acme").call("GET", "/v1/orders/7"));
        log.burst(at("12:04:10"), 4, 100, |_| phone("203.0.113.7").call("GET", "/v1/other"));
        assert_eq!(verdicts(&log.hits().await), expected, "{counts}");
    }
}

#[tokio::test]
async fn a_window_that_crosses_a_minutes_edge_is_counted_whole() {
    // 12:04:30 and 12:05:15 are multiples of 45 s.
    let mut log =
        Log::under(policy("\"60s\"", "\"45s\"").text.replace("per = \"ip\"", "per = \"tenant\"").parse().unwrap());
    assert_eq!(log.burst(at("12:04:45"), 8, 5_000, |_| phone("203.0.113.7").of("acme").call("GET", "/v1/orders/7")), 1);
    let hits = log.hits().await;
    assert_eq!((verdicts(&hits), hits[0].reset_at), (vec!["ip counted ×1".into()], Some(at("12:05:15"))));
    assert_eq!(
        log.usage()
            .await
            .iter()
            .map(|usage| (usage.measures.requests, usage.measures.peak, usage.measures.windows_near))
            .collect_vec(),
        [(3, 3, 0), (5, 6, 1)]
    );
}
