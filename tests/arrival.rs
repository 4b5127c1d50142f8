//! How events arrive must not change what is found.

use headroom_model::time::{DAY, MILLISECOND, MINUTE, Time};
use headroom_pipeline::roll_up;
use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::harness::{
    Client, Installation, LONG_LIMITS, Log, Server, at, case, gzip, headroom, json_lines, ndjson, phone, simulated,
};

const DERIVED: [&str; 17] = [
    "folded_ids",
    "hits",
    "hit_parts",
    "hit_counts",
    "harms",
    "blockages",
    "usage",
    "addresses",
    "volume",
    "tallies",
    "episodes",
    "episode_parts",
    "drift",
    "misfits",
    "feeds",
    "usage_parts",
    "address_parts",
];

/// Every derived row of an API, without the API's name.
pub async fn derived_rows(installation: &Installation, api: &str) -> Vec<String> {
    // A server takes its time over this.
    roll_up::pending_minutes(&installation.store().await, api).await.unwrap();
    let tables = DERIVED
        .map(|table| format!("SELECT '{table} ' || (to_jsonb(t) - 'api')::text FROM {table} t WHERE api = '{api}'"));
    installation.sql(&format!("{} ORDER BY 1", tables.join(" UNION ALL "))).await
}

/// Posts the events shuffled and in uneven batches, some twice, with analyses in between. A
/// hundredth of them are held back until the next day's traffic has been analysed.
async fn deliver_badly(client: &Client, api: &str, mut events: Vec<Value>, next_day: &[Value], seed: u64) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    events.shuffle(&mut rng);
    let delayed = events.split_off(events.len() * 99 / 100);
    let mut rest = &events[..];
    while !rest.is_empty() {
        let size = if rng.random_bool(0.5) { rng.random_range(1..20) } else { rng.random_range(20..1_500) };
        let batch = rest.split_off(..size.min(rest.len())).unwrap();
        client.ingest(api, ndjson(batch)).await;
        if rng.random_bool(0.3) {
            client.ingest(api, gzip(json!(batch[batch.len() / 2..]).to_string().as_bytes())).await;
        }
        if rng.random_bool(0.2) {
            client.settled(api).await;
        }
    }
    client.ingest(api, ndjson(next_day)).await;
    client.settled(api).await;
    client.ingest(api, ndjson(&delayed)).await;
}

#[tokio::test]
async fn order_batching_delay_and_repeats_change_nothing_and_explain_agrees() {
    let installation = Installation::with(&["verify", "messaging"]);
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    for (preset, feed) in [("verify", "skewed"), ("messaging", "coarse")] {
        let events = json_lines(&case(&format!("{preset}.{feed}")));
        let next_day = simulated(preset, at("00:03:00") + DAY, 2, 1);
        let log = ndjson(events.iter().chain(&next_day));
        installation.import(preset, &log);
        let in_order = derived_rows(&installation, preset).await;

        let mut served = admin.all(&format!("/api/v1/{preset}/hits?page_size=700")).await;
        served.iter_mut().for_each(|hit| drop(hit.as_object_mut().unwrap().remove("ref")));
        served.reverse();
        assert!(served.len() > 500);
        assert_eq!(served, json_lines(&headroom(&["explain", "--policy", preset, "--json", "-"], &log).success()));

        for seed in 0..2 {
            let api = format!("{preset}-{seed}");
            let policy = headroom(&["policy", "show", preset], "")
                .success()
                .replace(&format!("api = \"{preset}\""), &format!("api = \"{api}\""));
            installation.run(&["policy", "apply", &installation.write("policy.toml", policy)], "").success();
            deliver_badly(&admin, &api, events.clone(), &next_day, seed).await;
            assert_eq!(admin.settled(&api).await["events"], events.len() + next_day.len());
            assert_same_rows(&derived_rows(&installation, &api).await, &in_order, &api);
        }
    }
}

#[track_caller]
pub fn assert_same_rows(rows: &[String], in_order: &[String], api: &str) {
    assert_eq!(rows.iter().zip_longest(in_order).find(|pair| pair.left() != pair.right()), None, "{api}");
}

/// Adds runs of calls from a few callers, with some quiet minutes between them.
fn press(log: &mut Log, mut ts: Time, runs: usize, rng: &mut Xoshiro256PlusPlus) {
    for _ in 0..runs {
        let tenant = ["acme", "initech"][rng.random_range(0..2)];
        let key = format!("{tenant}-{}", ["batch", "web"][rng.random_range(0..2)]);
        let caller = phone(&format!("203.0.113.{}", rng.random_range(1..3))).of(tenant).with_key(&key);
        let (method, path) = [("GET", "/orders"), ("POST", "/orders"), ("GET", "/search")][rng.random_range(0..3)];
        let (calls, gap_ms) = (rng.random_range(5..80), rng.random_range(20..400));
        log.burst(ts, calls, gap_ms, |_| caller.call(method, path));
        ts =
            ts + calls * gap_ms * MILLISECOND + if rng.random_bool(0.15) { rng.random_range(1..5) * MINUTE } else { 0 };
    }
}

#[tokio::test]
async fn carried_counters_come_out_the_same_however_events_and_policies_arrive() {
    let installation = Installation::with(&[]);
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    let register = |api: &str, policy: &str, effective: &str| {
        let file = installation.write("policy.toml", policy.replace("\"orders\"", &format!("\"{api}\"")));
        installation.run(&["policy", "apply", &file, "--effective", effective], "").success();
    };
    let (lowered, change) = (LONG_LIMITS.replace("max = 25", "max = 12"), "2027-01-01T23:55:00Z");
    for seed in 0..3 {
        let (mut log, mut rng) = (Log::under(LONG_LIMITS.parse().unwrap()), Xoshiro256PlusPlus::seed_from_u64(seed));
        press(&mut log, at("23:30:00"), 70, &mut rng);
        let first_day = log.events.len();
        press(&mut log, at("23:00:00") + DAY, 5, &mut rng);

        let (fresh, late) = (format!("fresh-{seed}"), format!("late-{seed}"));
        register(&fresh, LONG_LIMITS, change);
        register(&fresh, &lowered, change);
        installation.import(&fresh, log.text());
        let in_order = derived_rows(&installation, &fresh).await;
        let refusers = format!("SELECT DISTINCT limit_name FROM hits WHERE api = '{fresh}' AND basis = 'counted'");
        assert!(installation.sql(&refusers).await.len() >= 5);

        register(&late, LONG_LIMITS, change);
        let (events, next_day) = log.events.split_at(first_day);
        deliver_badly(&admin, &late, events.to_vec(), next_day, seed).await;
        admin.settled(&late).await;
        register(&late, &lowered, change);
        admin.settled(&late).await;
        assert_same_rows(&derived_rows(&installation, &late).await, &in_order, &late);
    }
}

fn access_line(second: usize) -> String {
    format!(
        "203.0.113.7 - - [01/Jan/2027:09:04:{second:02} -0300] \"GET /v1/verify/vf_1 HTTP/1.1\" 200 5 \"-\" \"curl/8\"\n"
    )
}

#[tokio::test]
async fn a_grown_or_recompressed_access_log_adds_only_its_new_lines() {
    let installation = Installation::with(&["verify"]);
    let events_after = async |name, content: &[u8]| {
        installation
            .run(&["import", "--api", "verify", "--format", "combined", &installation.write(name, content)], "")
            .success();
        installation.sql("SELECT sum(events)::text FROM volume WHERE grain = 'day'").await.concat()
    };
    let (short, grown) = ([1, 1, 2].map(access_line).concat(), [1, 1, 2, 2, 3].map(access_line).concat());
    assert_eq!(events_after("access.log", short.as_bytes()).await, "3", "identical lines are separate requests");
    assert_eq!(events_after("access.log", grown.as_bytes()).await, "5");
    assert_eq!(events_after("access.log.1.gz", &gzip(grown.as_bytes())).await, "5");
    assert_eq!(
        events_after("access.log.1.zst", &zstd::encode_all(grown.replace('\n', "\r\n").as_bytes(), 0).unwrap()).await,
        "5"
    );
    assert_eq!(
        events_after("access.log", [3, 3].map(access_line).concat().as_bytes()).await,
        "7",
        "a rotated log is a new one"
    );
}

#[tokio::test]
async fn what_makes_two_posted_events_the_same() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    let events_after = async |events: &[Value]| {
        admin.ingest("verify", ndjson(events)).await;
        admin.settled("verify").await["events"].clone()
    };
    let event = |id: Option<&str>, path| json!({"ts": at("12:04:00"), "id": id, "path": path, "status": 200});
    let (lone, pair) = ([event(None, "/a")], [event(None, "/a"), event(None, "/a")]);
    assert_eq!(
        (events_after(&lone).await, events_after(&lone).await),
        (json!(1), json!(2)),
        "a lone event always counts"
    );
    assert_eq!(
        (events_after(&pair).await, events_after(&pair).await),
        (json!(4), json!(4)),
        "a batch is known by its body"
    );
    assert_eq!(
        events_after(&[event(Some("x"), "/a"), event(Some("x"), "/a"), event(Some("x"), "/b")]).await,
        6,
        "an id alone is not unique"
    );
}
