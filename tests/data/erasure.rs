//! What is erased is nowhere to be found, and every verdict stands.

use std::collections::BTreeSet;

use headroom_model::time::{DAY, MINUTE};
use headroom_simulate::call::Call;
use headroom_store::now;
use itertools::Itertools;
use reqwest::Method;
use serde_json::json;

use super::{apply, ended_alert, long_limits_log, preset, tables};
use crate::arrival::derived_rows;
use crate::harness::{Installation, LONG_LIMITS, Log, Server, at, eventually, ndjson, phone, simulated};

/// Every other table must name the tenant before it is erased. So a new table fails the test until it is either
/// filled there or listed here.
const NAME_NO_TENANT: &[&str] = &[
    "_sqlx_migrations",
    "accounts",
    "alert_rules",
    "apis",
    "attempts",
    "checkpoints",
    "destinations",
    "embedding_origins",
    "erased_requests",
    "feeds",
    "folded_ids",
    "hits_of_format_1",
    "live_minutes",
    "misfits",
    "pending_minutes",
    "volume",
];

/// The tables that hold any of `needles`: as text, as bytes, or compressed.
async fn holders(installation: &Installation, needles: &[&str]) -> BTreeSet<String> {
    let mut tables = tables(installation).await;
    for (table, text) in installation.unpacked().await {
        tables.get_mut(table).unwrap().push(text);
    }
    let forms = Vec::from_iter(needles.iter().flat_map(|needle| [needle.to_string(), hex::encode(needle)]));
    let holds = |row: &String| forms.iter().any(|form| row.to_lowercase().contains(form));
    tables.into_iter().filter(|(_, rows)| rows.iter().any(holds)).map(|(table, _)| table).collect()
}

/// Each hit's verdict, links and tenants, with `acme` and its pseudonym made alike.
async fn verdicts(installation: &Installation) -> Vec<String> {
    let query = "SELECT regexp_replace(ROW(api, ts, id, route, kind, limit_name, basis, candidates, reset_at, cause, factors,
                     tenant, affected_tenant, journey_outcome, original_id, differs)::text, 'acme|erased-[0-9a-f]+', '?', 'g')
                 FROM hits ORDER BY api, ts, id";
    installation.sql(query).await
}

async fn assert_as_if_analysed_afresh(installation: &Installation, api: &str) {
    let rows = derived_rows(installation, api).await;
    installation.run(&["reanalyse", "--api", api], "").success();
    assert!(rows == derived_rows(installation, api).await, "{api}");
}

/// The tenant's name is only on a journey's start. Its user is refused half an hour later.
fn late_refusal() -> String {
    let (mut log, user) = (Log::of("verify"), phone("100.64.9.9"));
    let start = user.clone().of("acme").call("POST", "/v1/verify/init");
    log.send(at("13:00:00"), &Call { journey: Some("vf_late".into()), ..start });
    assert_eq!(log.burst(at("13:30:00"), 105, 10, |_| user.call("PUT", "/v1/verify/upload/vf_late/selfie")), 5);
    log.events[0]["user_agent"] = "ACME backend/2.1".into();
    log.send(at("13:40:00"), &user.call("GET", "/tenants/acme/logo"));
    log.text()
}

async fn raise_an_alert_and_ask_what_if(installation: &Installation, server: &Server) {
    let resting = "INSERT INTO destinations (name, format, url, signing_key, language, not_before)
                   VALUES ('ops', 'webhook', 'https://example.invalid', '', 'en', '2099-01-01') RETURNING name";
    installation.sql(resting).await;
    let (admin, mut log) = (server.client(&installation.token(&["admin"])), Log::of("verify"));
    let start = |n| phone(&format!("198.51.100.{n}")).of("acme").call("POST", "/v1/verify/init");
    log.burst(now().floor(MINUTE) - 10 * MINUTE, 65, 100, start);
    admin.ingest("verify", log.text()).await;
    admin.settled("verify").await;
    let path = format!("/api/v1/verify/what-ifs?from={}&to={}", at("13:00:00"), now());
    let (status, answer) = admin.post(&path, json!({"set": {"tenant-init.max": 10}}).to_string()).await;
    assert!(status.is_success(), "{answer}");
    let both = "SELECT destination FROM deliveries, what_ifs WHERE state = 'done'";
    eventually("an alert and a what-if", async || installation.sql(both).await.pop()).await;
}

#[tokio::test]
async fn an_erased_tenant_is_in_no_table_and_no_block_and_every_verdict_stands() {
    let installation = Installation::with(&["verify", "messaging"]);
    apply(&installation, &format!("# Acme asked for more in March.\n{LONG_LIMITS}"));
    let demo = |preset, tenant| ndjson(&simulated(preset, at("12:00:00"), 6, 1)).replace(tenant, "acme");
    installation.import("verify", demo("verify", "banco-andino") + &late_refusal());
    installation.import("messaging", demo("messaging", "atlas-retail"));
    installation.import("orders", long_limits_log() + "GET /tenants/acme unreadable\n");
    let source = installation.write("edge.toml", "# For acme\nname = 'edge'\nformat = 'native'");
    installation.run(&["source", "apply", "--api", "orders", &source], "").success();
    let keys = installation.write("keys.csv", "key,tenant\nkey_1,acme\nkey_2,initech\n");
    installation.run(&["source", "keys", "--api", "orders", "--source", "edge", &keys], "").success();
    installation.run(&["names", "--api", "verify", "-"], "acme,Acme Ltda").success();
    let token = installation.token(&["tenant", "--api", "verify", "--tenant", "acme", "--label", "Ana at Acme"]);
    let server = Server::start(&installation);
    let link = ["link", "--role", "tenant", "--api", "verify", "--tenant", "acme", "--label", "Rui at Acme"];
    server.open(&installation.run(&link, "").success()).await.unwrap();
    let launch =
        json!({"name": "Acme Friday", "starts_at": now() + DAY, "launch": {"minutes": 10, "users_per_minute": 5}});
    let announcement =
        server.client(&token).request(Method::POST, "/api/v1/verify/tenants/acme/launches").json(&launch);
    announcement.send().await.unwrap().error_for_status().unwrap();
    raise_an_alert_and_ask_what_if(&installation, &server).await;

    let (before, named) = (verdicts(&installation).await, holders(&installation, &["acme"]).await);
    let unnamed = tables(&installation).await.into_keys().filter(|table| !named.contains(table)).collect_vec();
    assert_eq!(unnamed, NAME_NO_TENANT);
    assert!(before.iter().filter(|verdict| verdict.contains('?')).count() > 100);

    let unconfirmed = installation.run(&["erase", "--api", "orders", "--tenant", "acme"], "");
    assert_eq!((unconfirmed.code, &*unconfirmed.stdout), (Some(1), "Events to erase in orders: 471.\n"));
    assert_eq!(holders(&installation, &["acme"]).await, named);

    for api in ["verify", "messaging", "orders"] {
        let said = installation.run(&["erase", "--api", api, "--tenant", "acme", "--yes"], "").success();
        assert_eq!(said.lines().count(), 1, "{said}");
        server.client(&installation.token(&["ops"])).settled(api).await;
    }
    assert_eq!(holders(&installation, &["acme"]).await, BTreeSet::new());
    assert_eq!(verdicts(&installation).await, before);
    assert_eq!(server.client(&token).status("/api/v1/verify/hits").await, 401);
    assert_eq!(installation.sql("SELECT tenant FROM source_keys").await, ["initech"]);
    assert_eq!(installation.sql("SELECT DISTINCT detail FROM audit WHERE action = 'erased'").await, ["tenant"]);
    assert!(
        installation.sql("SELECT ip::text FROM audit WHERE ip IS NOT NULL AND tenant IS NOT NULL").await.is_empty()
    );
    drop(server);
    for api in ["verify", "messaging", "orders"] {
        assert_as_if_analysed_afresh(&installation, api).await;
    }
}

#[tokio::test]
async fn a_name_that_is_part_of_a_route_or_of_a_neighbour_changes_neither() {
    let installation = Installation::with(&[]);
    apply(&installation, LONG_LIMITS);
    let mut log = Log::under(LONG_LIMITS.parse().unwrap());
    for (minute, tenant) in ["orders", "orders-west"].into_iter().enumerate() {
        let caller = phone("203.0.113.1").of(tenant).with_key("default");
        log.burst(at(&format!("12:0{minute}:00")), 30, 100, |_| caller.call("POST", "/orders"));
    }
    installation.import("orders", log.text());
    let export = || installation.run(&["export", "--api", "orders"], "").success();
    let before = export();
    let said = installation.run(&["erase", "--api", "orders", "--tenant", "orders", "--yes"], "").success();
    assert!(said.contains("still holds the name"), "{said}");
    let pseudonym = &installation.sql("SELECT DISTINCT tenant FROM usage WHERE tenant LIKE 'erased-%'").await[0];
    assert_eq!(export(), before.replace(r#""tenant":"orders""#, &format!(r#""tenant":"{pseudonym}""#)));
}

#[tokio::test]
async fn an_erased_address_is_gone_and_still_fills_the_counter_that_it_shared() {
    let installation = Installation::with(&[]);
    let policy = preset("verify").replace("per = \"ip\"", "per = \"ip\"\nipv6_prefix = 64");
    apply(&installation, &policy);
    let (erased, housemate, next_door, old) = ("2001:db8:1:2::7", "2001:db8:1:2::8", "2001:db8:1:3::7", "203.0.113.7");
    let mut log = Log::under(policy.parse().unwrap());
    for (second, ip, calls, refused) in
        [(0, erased, 70, 0), (10, housemate, 50, 20), (20, next_door, 101, 1), (30, old, 104, 4)]
    {
        let call = |_| phone(ip).call("PUT", format!("/v1/verify/upload/vf_{second}/selfie"));
        assert_eq!(log.burst(at(&format!("12:04:{second:02}")), calls, 10, call), refused);
    }
    log.send(at("12:04:40"), &phone(erased).call("GET", format!("/locate/{erased}")));
    log.send(at("12:04:41"), &phone(erased).call("GET", "/v1/verify/vf_0"));
    installation.import("verify", format!("{}{old} unreadable\n", log.text()));
    installation.sql(&format!("UPDATE audit SET ip = '{old}' RETURNING action")).await;
    installation.sql(&ended_alert("verify", old)).await;
    let before = verdicts(&installation).await;
    assert!(before.len() == 26 && before.iter().all(|verdict| verdict.contains(",ip,counted,")), "{before:?}");

    let whole_network = "2001:db8:1:2::/64";
    for (target, gone, kept) in
        [(erased, erased, housemate), (old, old, housemate), (whole_network, housemate, next_door)]
    {
        assert!(holders(&installation, &[gone]).await.is_superset(&["blocks".into(), "hit_parts".into()].into()));
        let said = installation.run(&["erase", "--ip", target, "--yes"], "").success();
        assert_eq!(said.contains(whole_network), target == erased, "{said}");
        assert_eq!(holders(&installation, &[gone]).await, BTreeSet::new());
        assert!(holders(&installation, &[kept]).await.contains("hit_parts"));
        assert_eq!(verdicts(&installation).await, before, "{target}");
    }
    assert_eq!(holders(&installation, &["2001:db8:1:2:"]).await, BTreeSet::new());
    assert_as_if_analysed_afresh(&installation, "verify").await;
    assert!(installation.run(&["erase", "--ip", "0.0.0.0/0", "--yes"], "").stderr.contains("too wide"));
}
