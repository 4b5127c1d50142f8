//! The JSON API, its exports and its OpenAPI document.

use itertools::Itertools;
use reqwest::StatusCode;
use serde_json::{Value, json};

use crate::harness::{Installation, Log, Server, at, case, json_lines, phone};

#[tokio::test]
async fn usage_and_hits_match_the_truth_and_obey_their_filters() {
    let installation = Installation::with(&["verify"]);
    installation.import("verify", case("verify.edge"));
    let server = Server::start(&installation);
    let support = server.client(&installation.token(&["support"]));

    // Between them, these periods are read from minutes, an hour and a day.
    for period in ["from=2027-01-01T00:00:00Z&to=2027-01-01T00:08:00Z", "to=2027-01-01T01:00:00Z", ""] {
        for truth in json_lines(&case("verify.usage")) {
            let usage = support
                .json(&format!("/api/v1/verify/tenants/{}/usage?{period}", truth["tenant"].as_str().unwrap()))
                .await;
            let limit =
                usage["limits"].as_array().unwrap().iter().find(|limit| limit["limit"] == truth["limit"]).unwrap();
            assert!(
                ["requests", "refused", "peak"].iter().all(|field| limit[field] == truth[field]),
                "{limit} is not {truth}"
            );
        }
    }

    let all = support.all("/api/v1/verify/hits?page_size=100").await;
    assert_eq!(all.iter().map(|hit| &hit["id"]).unique().count(), 532);
    type Predicate = fn(&Value) -> bool;
    let filters: [(&str, Predicate); 5] = [
        ("tenant=tenant-0013", |hit| hit["tenant"] == "tenant-0013" || hit["affected_tenant"] == "tenant-0013"),
        ("ip=100.64.5.49", |hit| hit["ip"] == "100.64.5.49"),
        ("ip=100.64.5.50/31&cause=polling", |hit| hit["ip"] == "100.64.5.51" && hit["cause"] == "polling"),
        ("id=44F42E3D7CBA12DB", |hit| hit["id"] == "44f42e3d7cba12db-GRU"),
        ("from=2027-01-01T00:00:59.311Z&to=2027-01-01T00:00:59.786Z", |hit| hit["id"] == "44f42e3d7cba12db-GRU"),
    ];
    for (query, is_wanted) in filters {
        let wanted = all.iter().filter(|hit| is_wanted(hit)).cloned().collect_vec();
        assert!(!wanted.is_empty());
        assert_eq!(support.all(&format!("/api/v1/verify/hits?{query}")).await, wanted, "{query}");
    }
    assert_eq!(
        support
            .all("/api/v1/verify/episodes?page_size=3")
            .await
            .iter()
            .map(|episode| episode["hits"].as_i64().unwrap())
            .sum::<i64>(),
        532
    );

    for (path, status) in [
        ("verify/hits?page_size=1001", 400),
        ("verify/hits?cursor=x", 400),
        ("verify/hits/x", 400),
        ("nope/hits", 404),
        ("verify/nope", 404),
    ] {
        let response = support.get(&format!("/api/v1/{path}")).await;
        assert_eq!(response.headers()["content-type"], "application/problem+json", "{path}");
        assert_eq!(response.json::<Value>().await.unwrap()["status"], status, "{path}");
    }
}

#[tokio::test]
async fn a_hit_comes_with_its_proof_and_a_reply_that_names_no_neighbour() {
    let installation = Installation::with(&["verify"]);
    installation.import("verify", case("verify.edge"));
    let server = Server::start(&installation);
    let support = server.client(&installation.token(&["support"]));

    let hit = support.all("/api/v1/verify/hits?id=44f42e3d7cba12db").await.remove(0);
    let proof = support.json(&format!("/api/v1/verify/hits/{}", hit["ref"].as_str().unwrap())).await["proof"].clone();
    let gates = proof["gates"]
        .as_array()
        .unwrap()
        .iter()
        .map(|gate| (gate["limit"].as_str().unwrap(), gate["outcome"].as_str().unwrap()));
    assert_eq!(gates.collect_vec(), [("ip", "passed"), ("tenant-submit", "refused")]);
    assert_eq!((&proof["gates"][1]["count"], proof["window"]["requests"].as_array().unwrap().len()), (&json!(31), 31));

    let shared = support.all("/api/v1/verify/episodes?cause=shared_ip").await.remove(0);
    let tenants = shared["tenants"].as_array().unwrap().iter().map(|tenant| tenant.as_str().unwrap()).collect_vec();
    assert!(tenants.len() > 5);
    let episode =
        format!("limit=ip&subject={}&at={}", shared["subject"].as_str().unwrap(), shared["last_hit"].as_str().unwrap());
    for (tenant, (lang, fixed)) in tenants.iter().zip(
        [("en", "cannot be raised"), ("pt-BR", "não podem ser aumentados"), ("es", "no se pueden aumentar")]
            .iter()
            .cycle(),
    ) {
        let reply = support.json(&format!("/api/v1/verify/episode/reply?{episode}&tenant={tenant}&lang={lang}")).await
            ["text"]
            .to_string();
        assert!(
            reply.contains(fixed)
                && reply.contains("activeLiveness")
                && reply.contains(" 3 ")
                && reply.contains(" 20 "),
            "{reply}"
        );
        assert!(
            !reply.contains("tenant-00")
                && !reply.contains("100.64.")
                && !reply.contains("vf_")
                && !reply.contains('\u{2068}'),
            "{reply}"
        );
    }
}

#[tokio::test]
async fn an_open_verdict_says_what_would_settle_it() {
    let installation = Installation::with(&["verify"]);
    installation.import("verify", case("verify.refusals"));
    let server = Server::start(&installation);
    let support = server.client(&installation.token(&["support"]));
    let hit = support.json("/api/v1/verify/hits?basis=ambiguous&ip=100.64.5.54").await["items"][0].clone();
    let steps = support.json(&format!("/api/v1/verify/hits/{}", hit["ref"].as_str().unwrap())).await["would_settle"]
        .to_string();
    assert!(steps.contains("Send allowed requests too") && steps.contains("Log the “tenant” field"), "{steps}");
}

#[tokio::test]
async fn idempotency_errors_are_grouped_by_pattern_and_each_key_has_a_timeline() {
    let create = |key: &str, body: &str| {
        phone("198.51.100.4").of("acme").with_key("k1").call("POST", "/v1/tickets").idempotent(key, body)
    };
    let mut log = Log::of("messaging");
    log.burst(at("10:00:00"), 4, 600_000, |n| create("constant", &n.to_string()));
    log.burst(at("11:00:00"), 2, 1_000, |n| headroom_simulate::call::Call {
        path: format!("/v1/{n}"),
        ..create("routes", "1")
    });
    log.send(at("12:00:00"), &create("story", "1").failing(500, "internal_error"));
    log.burst(at("12:00:05"), 3, 3_000, |_| create("story", "1").lasting(4_000));
    log.send(at("18:00:00"), &create("story", "2"));
    let installation = Installation::with(&["messaging"]);
    installation.import("messaging", log.text());
    let server = Server::start(&installation);
    let support = server.client(&installation.token(&["support"]));

    let report = support.json("/api/v1/messaging/tenants/acme/diagnosis").await["idempotency"].clone();
    let patterns = report["patterns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|total| format!("{} {}", total["pattern"].as_str().unwrap(), total["hits"]));
    assert_eq!(
        patterns.collect_vec(),
        ["constant_key 3", "reused_across_routes 1", "body_changed 1", "retried_too_soon 1"]
    );
    assert_eq!(report["duplicates_prevented"], 1);
    let uses = support.json("/api/v1/messaging/idempotency-keys/story").await["uses"].clone();
    assert_eq!(
        uses.as_array().unwrap().iter().map(|each| each["step"].as_str().unwrap()).collect_vec(),
        ["failed", "reused", "in_progress", "replayed", "conflict"]
    );
}

#[tokio::test]
async fn search_finds_each_kind_of_thing_and_says_what_it_missed() {
    let installation = Installation::with(&["verify", "messaging"]);
    installation.import("verify", case("verify.edge"));
    installation.import("messaging", case("messaging.edge"));
    let server = Server::start(&installation);
    let support = server.client(&installation.token(&["support"]));
    let search = async |ticket: &'static str| support.post("/api/v1/search", ticket).await.1;
    let in_all = |found: &Value, list: &str| {
        found["apis"].as_array().unwrap().iter().flat_map(|api| api[list].as_array().unwrap().clone()).collect_vec()
    };
    for (ticket, kind) in [
        ("44f42e3d7cba12db-GRU", "hit"),
        (" 44F42E3D7CBA12DB ", "hit"),
        (r#"{"error":"rate_limited","requestId":"44f42e3d7cba12db-gru","detail":{"retry_after":60}}"#, "hit"),
        ("Tenant-0013", "tenant"),
        ("key-0006-0", "key"),
        ("100.64.5.49", "address"),
        ("100.64.5.0/24", "address"),
        ("vf_868c31ccb0f9", "journey"),
        ("vf_8433220a2f85", "journey"),
        ("Idempotency-Key: 9779ac1f45e9dd320c855fdfa7251af0", "idempotency_key"),
        ("8918b6824f4a353e7430051376e31f5a", "idempotency_key"),
    ] {
        assert_eq!(
            in_all(&search(ticket).await, "matches").iter().map(|found| &found["type"]).collect_vec(),
            [kind],
            "{ticket}"
        );
    }
    let near = in_all(&search("tenant-0013 2026-12-31 around 21:00 America/Sao_Paulo").await, "episodes");
    assert_eq!(near[0]["subject"], "100.64.5.51");
    assert_eq!(in_all(&search("tenant-0013 2026-12-31 around 21:00 UTC").await, "episodes"), Vec::<Value>::new());

    let miss = search("request id: ffffffffffffffff-GRU").await;
    assert_eq!((&miss["request_ids"], in_all(&miss, "matches").len()), (&json!(["ffffffffffffffff-GRU"]), 0));
    assert_eq!(miss["apis"][0]["status"]["last_event"], "2027-01-01T00:07:59.955Z");
}

#[tokio::test]
async fn exports_hold_every_row_and_stay_text_in_a_spreadsheet() {
    let mut log = Log::of("verify");
    let tenant = "=HYPERLINK(\"x\"),\né";
    log.burst(at("12:04:00"), 1_300, 10, |_| phone("203.0.113.7").of(tenant).call("POST", "/v1/verify/init"));
    log.events[1_299]["id"] = json!("1234567890123e45");
    let installation = Installation::with(&["verify"]);
    installation.import("verify", log.text());
    let server = Server::start(&installation);
    let support = server.client(&installation.token(&["support"]));
    let export = async |list: &str| {
        let text = support.text(&format!("/api/v1/verify/{list}.csv")).await;
        assert!(text.starts_with('\u{feff}'));
        let rows: Result<Vec<std::collections::HashMap<String, String>>, _> =
            csv::Reader::from_reader(text.as_bytes()).deserialize().collect();
        rows.unwrap()
    };
    let (hits, quoted) = (export("hits").await, format!("'{tenant}"));
    assert_eq!((hits.len(), &hits[0]["id"][..], &hits[0]["affected_tenant"]), (1_240, "'1234567890123e45", &quoted));
    assert_eq!(export("tenants").await[0]["tenant"], quoted);
    assert_eq!(export("episodes").await[0]["figures.requests"], "1300");
    assert_eq!(export("addresses").await[0]["refused"], "1200");
}

#[tokio::test]
async fn the_openapi_document_defines_all_that_it_refers_to() {
    let installation = Installation::with(&[]);
    let server = Server::start(&installation);
    let response = server.client(&installation.token(&["support"])).get("/api/v1/openapi.json").await;
    assert_eq!(response.status(), StatusCode::OK);
    let text = response.text().await.unwrap();
    let document: Value = serde_json::from_str(&text).unwrap();
    let references = text.split("\"$ref\":\"#").skip(1).map(|rest| rest.split('"').next().unwrap()).collect_vec();
    assert!(references.len() > 40);
    assert_eq!(
        references.into_iter().filter(|pointer| document.pointer(pointer).is_none()).collect_vec(),
        Vec::<&str>::new()
    );
}
