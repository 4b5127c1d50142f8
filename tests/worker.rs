//! The worker: merging, policy changes, and a minute that cannot be analysed.

use headroom_model::time::MINUTE;
use serde_json::json;

use crate::harness::{Installation, Log, Server, at, eventually, headroom, ndjson, phone};

#[tokio::test]
async fn small_posts_end_up_in_one_block() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    let event = |n: i64| json!({"ts": at("12:04:10") + n, "id": n, "path": "/health", "status": 200}).to_string();
    futures::future::join_all((0..200).map(|n| admin.ingest("verify", event(n)))).await;
    assert_eq!(admin.settled("verify").await["events"], 200);
    assert_eq!(installation.sql("SELECT events::text FROM blocks").await, ["200"]);
}

#[tokio::test]
async fn a_backdated_policy_analyses_again_only_what_it_covers() {
    let lowered = headroom(&["policy", "show", "verify"], "").success().replace("max = 60\n", "max = 10\n");
    let mut log = Log::under(lowered.parse().unwrap());
    for start in ["12:04:00", "12:06:00"] {
        log.burst(at(start), 11, 100, |_| phone("203.0.113.7").of("acme").call("POST", "/v1/verify/init"));
    }
    let installation = Installation::with(&["verify"]);
    installation.import("verify", log.text());
    let bases = async || installation.sql("SELECT basis::text FROM hits ORDER BY ts").await;
    assert_eq!(bases().await, ["unexplained", "unexplained"]);
    let file = installation.write("verify.toml", lowered);
    installation.run(&["policy", "apply", &file, "--effective", "2027-01-01T12:05:00Z"], "").success();
    assert_eq!(bases().await, ["unexplained", "counted"]);
    assert!(installation.run(&["policy", "apply", &file], "").success().contains("already"));
}

#[tokio::test]
async fn a_minute_that_cannot_be_analysed_does_not_hold_up_the_rest() {
    let installation = Installation::with(&["verify"]);
    let event = |minutes: i64| json!({"ts": at("12:04:10") + minutes * MINUTE, "path": "/health", "status": 200});
    installation.import("verify", ndjson(&[event(0), event(10)]));
    let fault = [
        "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'a fault'; END $$",
        "CREATE TRIGGER fail BEFORE INSERT ON volume FOR EACH ROW WHEN (NEW.start = '2027-01-01 12:04Z') EXECUTE FUNCTION fail()",
        "INSERT INTO pending_minutes VALUES ('verify', '2027-01-01 12:04Z'), ('verify', '2027-01-01 12:14Z')",
    ];
    for statement in fault {
        installation.sql(statement).await;
    }
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    admin.ingest("verify", ndjson(&[event(20)])).await;
    let is_isolated = |status: &serde_json::Value| {
        status["events"] == 3 && status["pending_minutes"] == 1 && status["failing_minutes"] == 1
    };
    eventually("the other minutes", async || Some(admin.json("/api/v1/verify/status").await).filter(is_isolated)).await;
    assert!(admin.text("/apis/verify").await.contains("could not be analysed"));
}
