//! Long periods are read from roll-ups, which must say what the hits themselves do.

use headroom_engine::{DAY, MINUTE};
use itertools::Itertools;
use serde_json::Value;

use crate::harness::{Installation, Log, Server, at, ndjson, phone, simulated};

/// Some fields of each item, as the rows of a query would give them.
fn rows(items: &Value, fields: &[&str]) -> Vec<String> {
    let row = |item: &Value| fields.iter().map(|field| item[field].to_string().replace('"', "")).join(" ");
    items.as_array().unwrap().iter().map(row).sorted().collect()
}

#[tokio::test]
async fn journeys_and_networks_are_counted_once_across_minutes_hours_and_days() {
    let installation = Installation::with(&["verify"]);
    let start = at("23:00:00");
    installation.import("verify", ndjson(&simulated("verify", start, 120, 5)));
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    let own = "FROM hits WHERE coalesce(tenant, affected_tenant) = 'banco-andino'";
    let harm = format!(
        "SELECT concat_ws(' ', route, count(*), count(*) FILTER (WHERE journey_outcome = 'lost')) FROM (
             SELECT DISTINCT ON (journey) * {own} AND journey_outcome IS NOT NULL ORDER BY journey, ts DESC, fingerprint DESC
         ) last GROUP BY route ORDER BY 1"
    );
    let networks = format!(
        "SELECT concat_ws(' ', count(*), count(DISTINCT journey) FILTER (WHERE journey_tenant IS NOT NULL))
         {own} AND scope = 'ip' GROUP BY subject"
    );
    let (harm, networks) = (installation.sql(&harm).await, installation.sql(&networks).await);
    assert!(harm.len() > 1 && networks.len() > 1);

    for (from, to) in [(start, start + 120 * MINUTE), (start - 3 * DAY, start + 3 * DAY)] {
        let get =
            async |what| admin.json(&format!("/api/v1/verify/tenants/banco-andino/{what}?from={from}&to={to}")).await;
        assert_eq!(rows(&get("diagnosis").await["harm"], &["route", "interrupted", "lost"]), harm);
        assert_eq!(
            rows(&get("networks").await["items"], &["refused", "users"]),
            networks.iter().cloned().sorted().collect_vec()
        );
    }
}

#[tokio::test]
async fn a_late_event_changes_the_ranking_of_whole_days() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    let ranking = format!("/api/v1/verify/tenants?from={}&to={}", at("00:00:00") - DAY, at("00:00:00") + 2 * DAY);
    for (clock, calls) in [("12:00:00", 3), ("09:00:00", 7)] {
        let mut log = Log::of("verify");
        log.burst(at(clock), calls, 100, |_| phone("203.0.113.9").of("acme").call("POST", "/v1/verify/init"));
        installation.import("verify", log.text());
        for _ in 0..2 {
            assert_eq!(rows(&admin.json(&ranking).await["items"], &["tenant", "peak"]), [format!("acme {calls}")]);
        }
    }
}
