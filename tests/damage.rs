//! A damaged block is named and set aside. It stops nothing else, and importing its log again repairs it.

use headroom_simulate::call::Call;

use crate::arrival::{assert_same_rows, derived_rows};
use crate::harness::{Installation, LONG_LIMITS, Log, Server, at, ndjson, phone, simulated};

const DAMAGED_MINUTE: &str = "2027-01-01T12:02:00Z";

/// Six minutes of the demo, with one bit flipped in the third.
async fn damaged() -> (Installation, String, Vec<String>) {
    let (installation, log) = (Installation::with(&["verify"]), ndjson(&simulated("verify", at("12:00:00"), 6, 1)));
    installation.import("verify", &log);
    let undamaged = derived_rows(&installation, "verify").await;
    let flip = format!(
        "UPDATE blocks SET data = set_bit(data, 4001, 1 - get_bit(data, 4001)) WHERE minute = '{DAMAGED_MINUTE}'"
    );
    installation.sql(&flip).await;
    (installation, log, undamaged)
}

#[tokio::test]
async fn doctor_names_it_pages_say_so_and_its_log_repairs_it() {
    let (installation, log, undamaged) = damaged().await;
    let doctor = installation.run(&["doctor"], "");
    assert!(doctor.code == Some(1) && doctor.stdout.contains(&format!("set aside at {DAMAGED_MINUTE};")), "{doctor:?}");

    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    let status = admin.settled("verify").await;
    let lost = log.lines().filter(|line| line.contains("T12:02:")).count();
    assert_eq!([&status["events"], &status["lost_events"]], [log.lines().count() - lost, lost]);
    assert!(admin.text("/apis/verify").await.contains("damaged and left out"));

    installation.import("verify", &log);
    assert_eq!(admin.settled("verify").await["lost_events"], 0);
    assert_same_rows(&derived_rows(&installation, "verify").await, &undamaged, "verify");
    assert!(!installation.run(&["doctor"], "").stdout.contains("damaged"));
}

#[tokio::test]
async fn an_export_gives_all_the_rest_and_fails() {
    let (installation, log, _) = damaged().await;
    let export = installation.run(&["export", "--api", "verify"], "");
    assert!(export.code == Some(1) && export.stderr.contains(DAMAGED_MINUTE), "{}", export.stderr);
    assert_eq!(export.stdout.lines().count(), log.lines().filter(|line| !line.contains("T12:02:")).count());
    installation.run(&["export", "--api", "verify", "--from", "2027-01-01T12:03:00Z"], "").success();
    installation.run(&["what-if", "--api", "verify", "--set", "ip.max=5"], "").success();
}

#[tokio::test]
async fn an_erasure_goes_through_and_leaves_nothing_of_it() {
    let (installation, ..) = damaged().await;
    installation.run(&["erase", "--api", "verify", "--tenant", "banco-andino", "--yes"], "").success();
    assert!(!installation.dump().await.contains("banco-andino"));
    assert_eq!(installation.sql("SELECT length(data)::text FROM blocks WHERE damaged_at IS NOT NULL").await, ["0"]);
}

#[tokio::test]
async fn a_damaged_checkpoint_is_passed_over_and_made_again() {
    let mut log = Log::under(LONG_LIMITS.parse().unwrap());
    for minute in 0..8 {
        log.burst(at(&format!("12:0{minute}:00")), 6, 2_000, |_| {
            phone("203.0.113.1").of("acme").call("GET", "/search")
        });
    }
    let (installation, clean) = (Installation::with(&[]), Installation::with(&[]));
    for each in [&installation, &clean] {
        each.run(&["policy", "apply", &each.write("policy.toml", LONG_LIMITS)], "").success();
    }
    clean.import("orders", log.text());
    let (earlier, later) = log.events.split_at(30);
    installation.import("orders", ndjson(earlier));
    installation.sql("INSERT INTO checkpoints VALUES ('2027-01-01 12:03Z', 0, 'orders', 'junk')").await;
    installation.import("orders", ndjson(later));
    assert_same_rows(&derived_rows(&installation, "orders").await, &derived_rows(&clean, "orders").await, "orders");
    assert!(installation.sql("SELECT '' FROM checkpoints WHERE state = 'junk'").await.is_empty());
}

#[tokio::test]
async fn no_later_verdict_rests_on_a_count_that_lost_events() {
    let policy = r#"
        api = "shop"
        [routes]
        search = "GET /search"
        [[limits]]
        name = "daily"
        per = "tenant"
        routes = ["search"]
        max = 20
        window = "1d"
        [[limits]]
        name = "minutely"
        per = "tenant"
        routes = ["search"]
        max = 5
        window = "1m"
    "#;
    let mut log = Log::under(policy.parse().unwrap());
    let search = |_| phone("203.0.113.1").of("acme").call("GET", "/search");
    for time in ["12:00:10", "12:02:10", "12:10:10"] {
        assert_eq!(log.burst(at(time), 5, 1_000, search), 0);
    }
    // Both limits fill at once, so the first refuses. Without the damaged minute, it would seem to have room.
    assert_eq!(log.burst(at("12:30:10"), 6, 1_000, search), 1);
    let installation = Installation::with(&[]);
    installation.run(&["policy", "apply", &installation.write("policy.toml", policy)], "").success();
    let verdicts = async || installation.sql("SELECT concat_ws(' ', basis, limit_name, candidates) FROM hits").await;
    installation.import("shop", log.text());
    assert_eq!(verdicts().await, ["counted daily"]);

    installation.sql(&format!("UPDATE blocks SET data = 'junk' WHERE minute = '{DAMAGED_MINUTE}'")).await;
    installation.run(&["reanalyse", "--api", "shop"], "").success();
    assert_eq!(verdicts().await, ["ambiguous {daily,minutely}"]);

    installation.import("shop", log.text());
    assert_eq!(verdicts().await, ["counted daily"]);
}

#[tokio::test]
async fn a_journey_that_may_have_finished_in_a_damaged_minute_is_not_lost() {
    let (mut log, user) = (Log::of("verify"), phone("100.64.9.9"));
    assert_eq!(log.burst(at("11:55:00"), 101, 10, |_| user.call("PUT", "/v1/verify/upload/vf_1/selfie")), 1);
    let finish = Call { journey: Some("vf_1".into()), ..user.clone().of("acme").call("POST", "/v1/verify/submit") };
    log.send(at("12:02:30"), &finish);
    let installation = Installation::with(&["verify"]);
    let outcomes = async || installation.sql("SELECT journey_outcome::text FROM hits").await;
    installation.import("verify", log.text());
    assert_eq!(outcomes().await, ["recovered"]);

    installation.sql(&format!("UPDATE blocks SET data = 'junk' WHERE minute = '{DAMAGED_MINUTE}'")).await;
    installation.run(&["reanalyse", "--api", "verify"], "").success();
    assert_eq!(outcomes().await, ["unknown"]);
}
