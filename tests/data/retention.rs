//! Days go whole, and only once they have been quiet for long enough.

use headroom_model::time::DAY;
use itertools::Itertools;

use super::{apply, ended_alert, long_limits_log, tables};
use crate::arrival::derived_rows;
use crate::harness::{Installation, LONG_LIMITS, Log, Server, at, eventually, ndjson, phone, simulated};

async fn let_days_pass(installation: &Installation, days: u32) {
    installation.sql(&format!("UPDATE blocks SET received = received - interval '{days} days' RETURNING api")).await;
}

fn expire(installation: &Installation) -> String {
    installation.run(&["retention", "apply"], "").success()
}

#[tokio::test]
async fn a_day_is_kept_for_ninety_days_after_its_last_event_came_and_then_goes_whole() {
    let installation = Installation::with(&["verify"]);
    let (mut log, midnight) = (Log::of("verify"), at("00:00:00") - 1_000 * DAY);
    // One episode, with 20 hits on each side of midnight.
    log.burst(midnight - 60_000_000, 240, 500, |_| phone("203.0.113.7").call("GET", "/v1/verify/vf_1"));
    let late = log.events.pop().unwrap();
    installation.import("verify", log.text());
    assert_eq!(expire(&installation), "Days removed: 0.\n", "an old log is not deleted as it arrives");
    let_days_pass(&installation, 89).await;
    assert_eq!(expire(&installation), "Days removed: 0.\n");

    installation.import("verify", ndjson([&late]));
    let_days_pass(&installation, 2).await;
    // Rewriting a day's blocks does not count as receiving data.
    installation.run(&["reanalyse", "--api", "verify"], "").success();
    installation.run(&["erase", "--ip", "203.0.113.7", "--yes"], "").success();
    assert_eq!(installation.sql("SELECT hits::text FROM episodes").await, ["40"]);
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    let is_removed = async || (admin.json("/api/v1/verify/status").await["events"] == 120).then_some(());
    eventually("the server to apply retention", is_removed).await;
    drop(server);

    assert_eq!(installation.sql("SELECT hits::text FROM episodes").await, ["20"]);
    let kept = derived_rows(&installation, "verify").await;
    installation.run(&["reanalyse", "--api", "verify"], "").success();
    let sizes = |rows: Vec<String>| rows.iter().map(|row| row.split(' ').next().unwrap().to_owned()).counts();
    assert_eq!(sizes(kept), sizes(derived_rows(&installation, "verify").await));
}

/// A new table of derived rows fails this until retention knows of it.
#[tokio::test]
async fn once_every_day_has_expired_only_settings_and_the_audit_log_are_left() {
    let installation = Installation::with(&["messaging"]);
    apply(&installation, LONG_LIMITS);
    installation.import("orders", long_limits_log());
    installation.import("messaging", ndjson(&simulated("messaging", at("23:58:00"), 4, 1)));
    installation.sql(&ended_alert("orders", "acme")).await;
    let what_if = "INSERT INTO what_ifs (api, since, until, toml, changes, created_by)
                   VALUES ('orders', '2027-01-01T00:00Z', '2027-01-02T00:00Z', '', '{}', '') RETURNING api";
    installation.sql(what_if).await;
    let set = |api, days| installation.run(&["retention", "set", "--api", api, days], "");
    set("orders", "forever").success();
    set("messaging", "7").success();
    assert_eq!(
        [set("orders", "0").code, set("orders", "soon").code, set("nope", "7").code],
        [Some(2), Some(2), Some(1)]
    );
    let listed = installation.run(&["retention", "list"], "").success();
    assert_eq!(listed.split_whitespace().join(" "), "API KEPT messaging for 7 days orders for ever");

    let orders = derived_rows(&installation, "orders").await;
    let_days_pass(&installation, 8).await;
    assert_eq!(expire(&installation), "Days removed: 2.\n");
    let_days_pass(&installation, 1_000).await;
    assert_eq!(expire(&installation), "Days removed: 0.\n");
    assert!(derived_rows(&installation, "orders").await == orders);

    set("orders", "365").success();
    assert_eq!(expire(&installation), "Days removed: 1.\n");
    let left = tables(&installation).await.into_iter().filter(|(_, rows)| !rows.is_empty()).map(|(table, _)| table);
    assert_eq!(left.collect_vec(), ["_sqlx_migrations", "apis", "audit", "policies", "sources"]);
}
