//! Long periods are read from roll-ups, which must say what the hits themselves do.

use headroom_model::time::{DAY, MINUTE};
use itertools::Itertools;
use serde_json::Value;
use sqlx::{Connection, PgConnection};

use crate::harness::{Installation, Log, Server, at, eventually, ndjson, phone, simulated};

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
    let last_hour = start + 59 * MINUTE;
    let harm = format!(
        "SELECT concat_ws(' ', route, count(*), count(*) FILTER (WHERE journey_outcome = 'lost' AND ts < '{last_hour}'),
                          count(*) FILTER (WHERE journey_outcome = 'lost' AND ts >= '{last_hour}')) FROM (
             SELECT DISTINCT ON (coalesce(journey, id)) * {own} AND journey_outcome IS NOT NULL
             ORDER BY coalesce(journey, id), ts DESC, fingerprint DESC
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
        assert_eq!(rows(&get("diagnosis").await["harm"], &["route", "interrupted", "lost", "open"]), harm);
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

#[tokio::test]
async fn answers_are_the_same_before_and_after_hours_are_summed() {
    let installation = Installation::with(&["messaging"]);
    let (start, events) = (at("23:55:00"), simulated("messaging", at("23:55:00"), 10, 1));
    // This leaves sums that the rest of the events make wrong.
    installation.import("messaging", ndjson(&events[..10]));
    let mut holder = PgConnection::connect(&installation.database_url("headroom")).await.unwrap();
    sqlx::query("SELECT pg_advisory_lock(hashtextextended('sums of messaging', 0))")
        .execute(&mut holder)
        .await
        .unwrap();
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    admin.ingest("messaging", ndjson(&events[10..])).await;
    assert_eq!(admin.settled("messaging").await["events"], events.len());

    let is_new = |event: &&Value| event["status"] == 200 && events[..10].iter().all(|old| old["key"] != event["key"]);
    let key = events.iter().filter(is_new).find_map(|event| event["key"].as_str()).unwrap();
    let answers = async || {
        let (from, to) = (start - 3 * DAY, start + 3 * DAY);
        let mut answers = vec![admin.post("/api/v1/search", key.to_owned()).await.1["apis"][0]["matches"].clone()];
        answers.push(admin.json("/api/v1/messaging/status").await);
        for what in ["tenants", "addresses", "tenants/atlas-retail/usage", "tenants/atlas-retail/diagnosis"] {
            answers.push(admin.json(&format!("/api/v1/messaging/{what}?from={from}&to={to}")).await);
        }
        answers
    };
    let (before, is_summed) = (answers().await, async || {
        installation.sql("SELECT '' FROM pending_minutes WHERE stage = 'sum'").await.is_empty()
    });
    assert!(!is_summed().await && before[0][0]["key"] == key);
    holder.close().await.unwrap();
    eventually("the sums", async || is_summed().await.then_some(())).await;
    assert_eq!(answers().await, before);
}
