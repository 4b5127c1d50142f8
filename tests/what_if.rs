//! What-ifs, against the stored hits and against an API that really had the other policy.

use std::collections::BTreeMap;

use headroom_model::policy::Policy;
use headroom_model::time::MINUTE;
use headroom_simulate::call::Call;
use itertools::Itertools;
use reqwest::StatusCode;
use serde_json::{Value, json};
use sqlx::{Connection, PgConnection};

use crate::harness::{Client, Installation, Log, Server, at, case, eventually, ndjson, phone, simulated};

fn what_if(installation: &Installation, api: &str, arguments: &[&str]) -> Value {
    let printed = installation.run(&[&["what-if", "--json", "--api", api], arguments].concat(), "").success();
    serde_json::from_str::<Value>(&printed).unwrap()["report"].take()
}

fn holding(api: &str, events: &str) -> Installation {
    let installation = Installation::with(&[api]);
    installation.import(api, events);
    installation
}

/// Vanished, appeared and moved.
fn changes(shift: &Value) -> [i64; 3] {
    ["vanished", "appeared", "moved"].map(|field| shift[field].as_i64().unwrap())
}

/// A list's hits after the change, as `name count` in order.
fn after(list: &Value, name: &str) -> Vec<String> {
    let rows = list.as_array().unwrap().iter().filter(|row| row["after"] != 0);
    rows.map(|row| format!("{} {}", row[name].as_str().unwrap_or("-"), row["after"])).sorted().collect()
}

#[tokio::test]
async fn an_unchanged_policy_reproduces_the_stored_hits_of_a_complete_feed() {
    for (api, feed) in ["verify", "messaging"].into_iter().cartesian_product(["edge", "origin", "coarse", "skewed"]) {
        let installation = holding(api, &case(&format!("{api}.{feed}")));
        let report = what_if(&installation, api, &[]);
        let stored = async |column| {
            let query = format!(
                "SELECT coalesce({column}, '-') || ' ' || count(*) FROM hits WHERE status = 429 GROUP BY coalesce({column}, '-')"
            );
            installation.sql(&query).await.into_iter().sorted().collect_vec()
        };
        assert_eq!(changes(&report), [0; 3], "{api}.{feed}");
        assert_eq!(after(&report["limits"], "limit"), stored("limit_name").await, "{api}.{feed}");
        assert_eq!(after(&report["tenants"], "tenant"), stored("tenant, affected_tenant").await, "{api}.{feed}");

        // The log's answer stands where the limiter's differs, so this is what shows that the limiter agrees.
        let (unreproduced, hits) = (report["unreproduced"].as_i64().unwrap(), report["before"].as_i64().unwrap());
        println!("{api}.{feed}: {unreproduced} unreproduced of {hits} hits");
        assert!(
            hits > 100 && unreproduced <= if feed == "skewed" { hits / 10 } else { 0 },
            "{api}.{feed}: {unreproduced}"
        );
    }
}

#[tokio::test]
async fn a_changed_policy_refuses_what_an_api_with_that_policy_would() {
    // Calls are the same whatever their answers, so two APIs' logs of them differ only by the policy.
    let log_under = |settings: &[&str]| {
        let settings = settings.iter().map(|text| text.parse().unwrap()).collect_vec();
        let mut log = Log::under(Policy::preset("verify").unwrap().with(&settings).unwrap());
        log.burst(at("12:00:20"), 2_400, 70, |n| {
            let caller = phone(&format!("2001:db8::{}", n % 7 / 3)).of(["acme", "acme", "bolt"][n as usize % 3]);
            caller.call("POST", ["/v1/verify/init", "/v1/verify/submit"][n as usize % 5 / 4])
        });
        log
    };
    let real = log_under(&[]);
    let installation = holding("verify", &real.text());
    let algorithms = ["fixed_from_first", "sliding_log", "sliding_counter", "token_bucket"]
        .map(|name| format!("ip.algorithm={name}"));
    for setting in ["ip.max=300", "ip.max=40", "ip.ipv6_prefix=64", "tenant-init.window=5m"]
        .into_iter()
        .chain(algorithms.iter().map(String::as_str))
    {
        let other = log_under(&[setting]);
        let mut expected = BTreeMap::<&str, [i64; 2]>::new();
        for (was, is) in real.events.iter().zip(&other.events) {
            let [vanished, appeared] = expected.entry(was["tenant"].as_str().unwrap()).or_default();
            *vanished += i64::from(was["status"] == 429 && is["status"] != 429);
            *appeared += i64::from(was["status"] != 429 && is["status"] == 429);
        }
        let report = what_if(&installation, "verify", &["--set", setting]);
        let tenants = report["tenants"].as_array().unwrap().iter();
        let found = tenants.map(|row| (row["tenant"].as_str().unwrap(), [changes(row)[0], changes(row)[1]]));
        assert_eq!(BTreeMap::from_iter(found), expected, "{setting}");
        assert_ne!(changes(&report), [0; 3], "{setting}");
    }
}

#[tokio::test]
async fn hits_vanish_move_to_the_next_limit_or_are_tied_by_their_journey() {
    let (mut log, device) = (Log::of("verify"), phone("203.0.113.7"));
    log.send(
        at("12:03:00"),
        &Call { journey: Some("vf_1".into()), ..device.clone().of("acme").call("POST", "/v1/verify/init") },
    );
    log.burst(at("12:04:00"), 90, 10, |_| device.call("PUT", "/v1/verify/upload/vf_1/selfie"));
    assert_eq!(log.burst(at("12:04:10"), 50, 10, |_| device.clone().of("bolt").call("POST", "/v1/verify/submit")), 40);
    let installation = holding("verify", &log.text());

    let raised = what_if(&installation, "verify", &["--set", "ip.max=1000"]);
    assert_eq!(
        (changes(&raised), &raised["moves"]),
        ([20, 0, 20], &json!([{"from": "ip", "to": "tenant-submit", "hits": 20}]))
    );
    assert_eq!(after(&raised["limits"], "limit"), ["tenant-submit 20"]);
    assert_eq!(
        after(&what_if(&installation, "verify", &["--set", "ip.max=80"])["tenants"], "tenant"),
        ["acme 10", "bolt 50"]
    );

    let without_ip = Policy::preset("verify").unwrap().with(&[r#"ip.routes=["status"]"#.parse().unwrap()]).unwrap();
    let printed = installation
        .run(&["what-if", "--api", "verify", "--policy", &installation.write("p.toml", without_ip.text)], "")
        .success();
    for sentence in
        ["20 would be refused instead of 40: 20 hits vanish and 20 only move", "later steps are not in the history"]
    {
        assert!(printed.contains(sentence), "{printed}");
    }
}

#[tokio::test]
async fn counters_start_as_full_as_they_were_and_unnamed_subjects_are_not_pooled() {
    let mut log = Log::of("verify");
    log.burst(at("12:00:00"), 480, 500, |_| phone("203.0.113.7").of("acme").call("GET", "/v1/verify/vf_1"));
    let installation = holding("verify", &log.without(&["tenant"]).text());
    let from = at("12:03:00").to_string();
    let hourly = what_if(&installation, "verify", &["--from", &from, "--set", "ip.window=1h", "--set", "ip.max=400"]);
    assert_eq!((&hourly["events"], &hourly["after"]), (&json!(120), &json!(80)));
    let raised = what_if(&installation, "verify", &["--set", "ip.max=200", "--set", "tenant-status.max=1"]);
    assert_eq!((changes(&raised), &raised["unchecked"]), ([80, 0, 0], &json!(80)));
}

#[tokio::test]
async fn a_request_that_two_sources_report_is_replayed_once() {
    let installation = holding("verify", &case("verify.edge"));
    let alone = what_if(&installation, "verify", &["--set", "ip.max=150"]);
    let source = installation.write("origin.toml", "name = \"origin\"\nformat = \"native\"\n");
    installation.run(&["import", "--api", "verify", "--format", &source, "-"], case("verify.origin")).success();
    let paired = what_if(&installation, "verify", &["--set", "ip.max=150"]);
    assert_eq!((&paired["events"], &paired["limits"]), (&alone["events"], &alone["limits"]));
}

#[tokio::test]
async fn a_counter_is_carried_from_one_wave_to_the_next() {
    let mut log = Log::of("verify");
    log.burst(at("12:00:00"), 1_600, 60_000, |_| phone("203.0.113.7").of("acme").call("GET", "/v1/verify/vf_1"));
    let daily = what_if(&holding("verify", &log.text()), "verify", &["--set", "ip.window=1d", "--set", "ip.max=700"]);
    assert_eq!((&daily["events"], changes(&daily)), (&json!(1_600), [0, (720 - 700) + (880 - 700), 0]));
}

#[tokio::test]
async fn a_flood_is_replayed_in_full() {
    let call = |n: i64| json!({"ts": at("12:04:00") + n * 500, "ip": "203.0.113.7", "path": "/v1/verify/upload/vf_1/selfie", "status": if n < 100 { 200 } else { 429 }});
    let installation = holding("verify", &ndjson(&Vec::from_iter((0..101_000).map(call))));
    assert_eq!(installation.sql("SELECT (max(weight) > 1)::text FROM hits").await, ["true"]);
    let report = what_if(&installation, "verify", &["--set", "ip.max=50000"]);
    assert_eq!(
        json!([report["events"], report["before"], report["after"], report["unreproduced"]]),
        json!([101_000, 100_900, 51_000, 0])
    );
}

#[tokio::test]
async fn a_feed_of_refusals_is_owned_up_to_and_not_made_to_vanish() {
    let report = what_if(&holding("verify", &case("verify.refusals")), "verify", &["--set", "ip.max=101"]);
    assert!(report["unreproduced"].as_i64() > report["vanished"].as_i64(), "{report}");
}

async fn state(client: &Client, id: &Value, awaited: &str) -> Value {
    let path = format!("/api/v1/verify/what-ifs/{id}");
    eventually(awaited, async || Some(client.json(&path).await).filter(|run| run["state"] == awaited)).await
}

#[tokio::test]
async fn any_replica_shows_cancels_and_takes_over_a_what_if() {
    let installation = holding("verify", &ndjson(&simulated("verify", at("12:00:00"), 10, 1)));
    let (servers, token) = ([Server::start(&installation), Server::start(&installation)], installation.token(&["ops"]));
    let [one, other] = servers.each_ref().map(|server| server.client(&token));
    let start = async |body: Value| {
        let (status, run) =
            one.post(&format!("/api/v1/verify/what-ifs?to={}", at("12:00:00") + 5 * MINUTE), body.to_string()).await;
        assert_eq!(status, StatusCode::ACCEPTED, "{run}");
        run["id"].clone()
    };

    // A replay reads the hits, so this holds it still.
    let mut holder = PgConnection::connect(&installation.database_url("headroom")).await.unwrap();
    sqlx::raw_sql("BEGIN; LOCK hits").execute(&mut holder).await.unwrap();
    let cancelled = start(json!({})).await;
    state(&other, &cancelled, "running").await;
    assert_eq!(other.post(&format!("/api/v1/verify/what-ifs/{cancelled}/cancel"), "").await.1["state"], "cancelled");
    holder.close().await.unwrap();

    let id = start(json!({"set": {"ip.max": 200, "ip.algorithm": "sliding_log"}})).await;
    let done = state(&other, &id, "done").await;
    assert_eq!(done["changes"], json!(["ip.max: 100 → 200", "ip.algorithm: fixed → sliding_log"]));
    let arguments = ["--to", "2027-01-01T12:05:00Z", "--set", "ip.max=200", "--set", "ip.algorithm=sliding_log"];
    assert_eq!(done["report"], what_if(&installation, "verify", &arguments));
    assert_eq!(state(&one, &cancelled, "cancelled").await["report"], Value::Null);

    let orphan = format!(
        "UPDATE what_ifs SET state = 'running', report = NULL, heard_at = now() - interval '2 min' WHERE id = {id} RETURNING 'done'"
    );
    installation.sql(&orphan).await;
    assert_eq!(state(&one, &id, "done").await["report"], done["report"]);
}

#[tokio::test]
async fn a_wrong_question_is_explained() {
    let installation = holding("verify", &case("verify.refusals"));
    let server = Server::start(&installation);
    let ops = server.client(&installation.token(&["ops"]));
    for (query, body, why) in [
        ("", json!({"set": {"ip.max": 0}}), "`max` must be from 1"),
        ("", json!({"set": {"nope.max": 1}}), "no limit is named `nope`"),
        ("", json!({"set": {"ip.algorithm": "leaky"}}), "unknown variant `leaky`"),
        ("", json!({"set": {"ip.na\0me": "a\0"}}), "unknown field"),
        ("", json!({"policy": "api = 1"}), "line 1"),
        ("", json!({"policy": Policy::preset("messaging").unwrap().text}), "is for `messaging`"),
        ("?to=2020-01-01T00:00:00Z", json!({}), "no event is stored"),
    ] {
        let (status, problem) = ops.post(&format!("/api/v1/verify/what-ifs{query}"), body.to_string()).await;
        assert!(
            status == StatusCode::BAD_REQUEST && problem["detail"].as_str().unwrap().contains(why),
            "{body}: {problem}"
        );
    }
    assert_eq!(ops.status("/api/v1/verify/what-ifs/7").await, StatusCode::NOT_FOUND);
}
