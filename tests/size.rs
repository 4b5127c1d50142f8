//! No number of tenants or addresses changes a count or a verdict.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use headroom_model::time::{DAY, HOUR, MILLISECOND, MINUTE, SECOND, Time};
use headroom_pipeline::analyse::{self, Recent, Turn};
use headroom_pipeline::ingest;
use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::arrival::{assert_same_rows, derived_rows};
use crate::harness::{Installation, Server, at, blocks, ndjson};

const TENANTS: i64 = 51_000;

/// Each tenant may make two requests a day.
const QUOTA: &str = r#"
api = "shop"
routes = { orders = "GET /orders" }

[[limits]]
name = "daily"
per = "tenant"
routes = ["orders"]
max = 2
window = "1d"
"#;

fn installation_with(policy: &str) -> Installation {
    let installation = Installation::with(&[]);
    installation.run(&["policy", "apply", &installation.write("policy.toml", policy)], "").success();
    installation
}

fn request(ts: Time, tenant: i64, status: u16) -> Value {
    let id = format!("{tenant}-{}", ts.micros());
    json!({"ts": ts, "id": id, "path": "/orders", "status": status, "tenant": format!("t{tenant}")})
}

/// Every tenant spends its quota, an hour apart. An hour after that, one in 500 comes back and is refused.
fn quota_log(tenants: i64) -> Vec<Value> {
    let in_hour = |hour: i64, tenant: i64| at("09:00:00") + hour * HOUR + (tenant * 30 + 1) * MILLISECOND;
    let allowed =
        (0..2).cartesian_product(0..tenants).map(|(hour, tenant)| request(in_hour(hour, tenant), tenant, 200));
    let refused = (0..tenants).step_by(500).map(|tenant| request(in_hour(2, tenant), tenant, 429));
    allowed.chain(refused).collect()
}

#[tokio::test]
async fn every_tenant_of_fifty_thousand_is_seen_to_spend_its_quota_however_the_events_arrive() {
    let mut events = quota_log(TENANTS);
    let clean = installation_with(QUOTA);
    clean.import("shop", ndjson(&events));
    let verdicts = "SELECT concat_ws(' ', limit_name, basis, count(*)) FROM hits GROUP BY limit_name, basis";
    assert_eq!(clean.sql(verdicts).await, [format!("daily counted {}", TENANTS / 500)]);
    let spent = "SELECT count(*)::text FROM usage WHERE grain = 'day' AND peak >= 2";
    assert_eq!(clean.sql(spent).await, [TENANTS.to_string()]);

    // The last refusal's proof starts from a checkpoint, hours after the requests that filled its counter.
    let server = Server::start(&clean);
    let admin = server.client(&clean.token(&["admin"]));
    let last = &admin.json("/api/v1/shop/hits?page_size=1").await["items"][0];
    let case = admin.json(&format!("/api/v1/shop/hits/{}", last["ref"].as_str().unwrap())).await;
    assert_eq!(case["proof"]["gates"][0]["count"], 3, "{case}");

    // Stretches of the log arrive in any order, some twice, with passes and restarts between them.
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let late = Vec::from_iter(events.extract_if(.., |_| rng.random_bool(0.0001)));
    let mut posts = Vec::from_iter(events.chunks(events.len() / 6).chain([&late[..], &events[..1_000]]));
    posts.shuffle(&mut rng);
    let piecemeal = installation_with(QUOTA);
    let (store, mut recent) = (piecemeal.store().await, Recent::default());
    for post in posts {
        ingest::imported(&store, "shop", &blocks(&ndjson(post))).await.unwrap();
        if rng.random_bool(0.3) {
            // A command is another process, which has nothing but the stored checkpoints to go on.
            piecemeal.import("shop", ndjson(&post[..1]));
        } else {
            analyse::pass(&store, "shop", Turn::Wait, &mut recent).await.unwrap();
        }
    }
    while analyse::pass(&store, "shop", Turn::Wait, &mut recent).await.unwrap().has_more {}
    assert_same_rows(&derived_rows(&piecemeal, "shop").await, &derived_rows(&clean, "shop").await, "shop");
}

#[tokio::test]
async fn a_late_event_rewrites_little_but_what_is_its_own_tenants() {
    let installation = installation_with(QUOTA);
    installation.import("shop", ndjson(&quota_log(12_000)));
    let rows = "SELECT concat_ws(' ', 'part', xmin, ctid) FROM usage_parts UNION ALL
                SELECT concat_ws(' ', 'shard', xmin, ctid) FROM checkpoints";
    let before = installation.sql(rows).await;
    installation.import("shop", ndjson(&[request(at("08:00:00.5"), 7, 200)]));

    let peak = "SELECT concat_ws(' ', requests, peak) FROM usage WHERE grain = 'day' AND tenant = 't7'";
    assert_eq!(installation.sql(peak).await, ["3 3"]);
    let rewritten = installation.sql(rows).await.into_iter().filter(|row| !before.contains(row)).count();
    assert!(before.len() > 1_000 && rewritten < 20, "{rewritten} of {}", before.len());
}

#[tokio::test]
async fn a_daily_limit_that_is_backdated_stores_no_more_state_than_one_that_was_always_there() {
    let log = ndjson(&Vec::from_iter((0..300).map(|n| request(at("09:00:30") + n * MINUTE, n, 200))));
    let checkpoints = "SELECT count(DISTINCT minute)::text FROM checkpoints";
    let installation = installation_with(&QUOTA.replace("1d", "1m"));
    installation.import("shop", &log);
    assert_eq!(installation.sql(checkpoints).await, ["300"]);

    let daily = installation.write("daily.toml", QUOTA);
    installation.run(&["policy", "apply", &daily, "--effective", "2027-01-01T00:00:00Z"], "").success();
    assert_eq!(installation.sql(checkpoints).await, ["2"], "those of the first minute and the last");
}

#[tokio::test]
async fn a_proof_still_counts_the_requests_of_a_day_that_retention_has_removed() {
    let installation = installation_with(&QUOTA.replace("max = 2", "max = 2\nalgorithm = 'sliding_log'"));
    installation.import("shop", ndjson(&[at("22:00:00.5"), at("23:00:00.5")].map(|ts| request(ts - DAY, 1, 200))));
    installation.sql("UPDATE blocks SET received = received - interval '100 days' RETURNING api").await;
    installation.import("shop", ndjson(&[request(at("00:10:00.5"), 2, 200), request(at("01:00:00.5"), 1, 429)]));
    assert_eq!(installation.run(&["retention", "apply"], "").success(), "Days removed: 1.\n");

    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    let hit = &admin.json("/api/v1/shop/hits").await["items"][0];
    let case = admin.json(&format!("/api/v1/shop/hits/{}", hit["ref"].as_str().unwrap())).await;
    assert_eq!(case["proof"]["gates"][0]["count"], 3, "{case}");
}

#[tokio::test]
async fn a_sliding_log_keeps_the_time_of_every_request() {
    let installation =
        installation_with(&QUOTA.replace("max = 2", "max = 40\nalgorithm = 'sliding_log'").replace("1d", "1h"));
    let start = |tenant: i64| at("09:00:00") + (tenant + 1) * 7 * MILLISECOND;
    let spending =
        (0..1_000).cartesian_product(0..40).map(|(tenant, n)| request(start(tenant) + n * 10 * SECOND, tenant, 200));
    // A second before its first request leaves the window, a tenant is still refused.
    let refused = (0..1_000).step_by(100).map(|tenant| request(start(tenant) + HOUR - SECOND, tenant, 429));
    let someone_else = request(at("09:59:00.5"), 1_000, 200);
    installation.import("shop", ndjson(&Vec::from_iter(spending.chain(refused).chain([someone_else]))));
    let verdicts = "SELECT concat_ws(' ', basis, reset_at - ts, count(*)) FROM hits GROUP BY basis, reset_at - ts";
    // The refusal counts too, so there is room once the second request has left.
    assert_eq!(installation.sql(verdicts).await, ["counted 00:00:11 10"]);
}

#[tokio::test]
async fn every_address_has_its_true_total_and_rank() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let (mut events, mut totals) = (Vec::new(), BTreeMap::<Ipv4Addr, i64>::new());
    for minute in (0..130).step_by(13) {
        // Each minute has other leaders, and the addresses that are busiest in all lead in few of them.
        for host in 0..1_200 {
            let is_heavy = host < 12 && rng.random_bool(0.5);
            let requests = if is_heavy { rng.random_range(40..60) } else { rng.random_range(0..4) };
            let ip = Ipv4Addr::from_bits(0xc612_0000 + host * 50);
            for n in 0..requests {
                let ts = at("09:00:00") + minute * MINUTE + n * SECOND;
                events.push(json!({"ts": ts, "id": events.len(), "ip": ip, "path": "/orders", "status": 200}));
                *totals.entry(ip).or_default() += 1;
            }
        }
    }
    let installation = installation_with(QUOTA);
    installation.import("shop", ndjson(&events));
    let ranked = totals.iter().sorted_by_key(|&(ip, requests)| (-requests, ip));
    let ranked = Vec::from_iter(ranked.map(|(ip, &requests)| (format!("{ip}/32"), requests)));

    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    let listed = admin.json("/api/v1/shop/addresses").await;
    let items = listed["items"].as_array().unwrap().iter();
    let items = items.map(|item| (item["network"].as_str().unwrap().to_owned(), item["requests"].as_i64().unwrap()));
    assert_eq!((items.collect_vec(), &listed["total"]), (ranked[..1_000].to_vec(), &json!(totals.len())));

    // Pages start from the leaders. This period is read by the minute and by the hour.
    let reader = installation.store().await.operator().reader("shop").await.unwrap();
    let period = headroom_model::time::Period { from: at("08:30:00"), to: at("10:59:00") };
    for most in [5, 12, 100] {
        let ranking = reader.addresses(period, None, most).await.unwrap();
        let items = ranking.items.iter().map(|item| (item.network.to_string(), item.requests));
        assert_eq!((items.collect_vec(), ranking.is_cut), (ranked[..most].to_vec(), true));
    }
}
