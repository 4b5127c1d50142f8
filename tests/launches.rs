//! The planner and stored launches, through the command line and JSON.

use headroom_model::time::{DAY, HOUR, MINUTE, Time};
use headroom_store::now;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use crate::harness::{Client, Installation, Server, headroom, ndjson};

const MOBILE: &str = "minutes = 30\nusers_per_minute = 24\nmix = { standard = 0.7, liveness = 0.3 }\nshared_fraction = 0.6\nshared_ips = 2\n";
const LAUNCHES: &str = "/api/v1/verify/launches";

fn entry(name: &str, starts_at: Time, users_per_minute: i64) -> Value {
    json!({"name": name, "starts_at": starts_at, "launch": {"tenant": "acme", "minutes": 10, "users_per_minute": users_per_minute}})
}

async fn send(client: &Client, method: Method, path: &str, body: Value) -> (StatusCode, Value) {
    let response = client.request(method, path).json(&body).send().await.unwrap();
    (response.status(), response.json().await.unwrap_or_default())
}

/// One user's requests, a second apart. A liveness user's flow has challenges.
fn journey(tenant: &str, id: &str, ip: &str, start: Time, is_liveness: bool, submit_status: u16) -> Vec<Value> {
    let (upload, challenge) = (("PUT", format!("upload/{id}/front")), ("GET", format!("challenge/{id}/next")));
    let steps = [
        ("POST", "init".into()),
        upload.clone(),
        if is_liveness { challenge } else { upload },
        ("POST", "submit".into()),
    ];
    Vec::from_iter(steps.into_iter().zip(0..).map(|((method, path), second)| {
        let (status, tenant) = (if second == 3 { submit_status } else { 200 }, (method == "POST").then_some(tenant));
        json!({
            "ts": start + second * MINUTE / 60, "id": format!("{id}-{second}"), "ip": ip, "method": method,
            "path": format!("/v1/verify/{path}"), "status": status, "tenant": tenant, "journey": id,
        })
    }))
}

#[test]
fn the_command_gives_the_promised_fields_and_values_that_fit() {
    let plan = |policy| {
        serde_json::from_str::<Value>(&headroom(&["plan", "--policy", policy, "--json", "-"], MOBILE).success())
            .unwrap()
    };
    let first = plan("verify");
    assert!(first["failed_users_pct"]["p95"].as_f64() > first["failed_users_pct"]["mean"].as_f64());
    assert_eq!(first["binding_limit"], "ip");
    assert!(first["safe_users_per_minute"].as_f64().unwrap() < 24.0);
    assert_eq!(
        first["ceilings"][2],
        json!({"flow": "liveness", "requests": 26, "users_per_ip": 3, "users_per_tenant": 30})
    );

    let mut policy = headroom(&["policy", "show", "verify"], "").success();
    for required in first["required"].as_array().unwrap() {
        policy =
            policy.replace(&format!("max = {}\n", required["current_max"]), &format!("max = {}\n", required["max"]));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, policy).unwrap();
    let second = plan(file.path().to_str().unwrap());
    assert!(second["failed_users_pct"]["mean"].as_f64().unwrap() <= 1.0);
    assert_eq!(second["required"], json!([]));
}

#[test]
fn the_command_answers_in_a_sentence_and_names_a_mistakes_line() {
    let plan = |file: &str| headroom(&["plan", "--policy", "verify", "-"], file);
    let summary = plan(MOBILE).success();
    assert!(summary.starts_with("Needs a deploy: ") && summary.contains("ip: 100 → "), "{summary}");
    for (file, expected) in [
        (format!("{MOBILE}retries = 99"), "line 6: `retries` must be from 0 to 10"),
        ("#".repeat(70_000), "at most 64 KiB"),
    ] {
        let refused = plan(&file);
        assert!(refused.code == Some(1) && refused.stderr.contains(expected), "{}", refused.stderr);
    }
}

#[tokio::test]
async fn a_launch_goes_from_announced_to_deployed_and_its_tenant_sees_only_its_own() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let as_tenant = |tenant| server.client(&installation.token(&["tenant", "--api", "verify", "--tenant", tenant]));
    let (ops, acme, other) = (server.client(&installation.token(&["ops"])), as_tenant("acme"), as_tenant("other"));
    let (own, start) = ("/api/v1/verify/tenants/acme/launches", (now() + 5 * DAY).floor(HOUR));
    let state = async || acme.json(own).await["items"][0]["state"].clone();

    let mut announcement = entry("Sale", start, 40);
    announcement["launch"]["tenant"] = "other".into();
    let (status, announced) = send(&acme, Method::POST, own, announcement).await;
    assert_eq!(
        (status, &announced["state"], &announced["users"]),
        (StatusCode::CREATED, &json!("announced"), &json!(400))
    );
    assert_eq!(other.json("/api/v1/verify/tenants/other/launches").await["items"], json!([]));
    assert!(!other.text("/portal/verify/launches").await.contains("Sale"));

    let path = format!("{LAUNCHES}/{}", announced["id"]);
    let mut adjusted = entry("Sale", start, 40);
    adjusted["launch"]["neighbour_requests_per_minute"] = 4321.into();
    let (_, listed) = send(&ops, Method::PUT, &path, adjusted).await;
    assert_eq!((&listed["state"], &listed["deploy_by"]), (&json!("deploy_needed"), &json!(start - DAY)));
    assert_eq!(state().await, "deploy_needed");
    for seen in [acme.text(own).await, acme.text("/portal/verify/launches").await] {
        assert!(seen.contains("Sale") && !seen.contains("4321") && !seen.contains("neighbour"));
    }

    let (max, brief) =
        (ops.json(&path).await["plan"]["required"][0]["max"].clone(), ops.json(&format!("{path}/brief")).await);
    assert!(brief["policy_diff"].as_str().unwrap().contains(&format!("\n-max = 30\n+max = {max}\n")), "{brief}");
    let raised = headroom(&["policy", "show", "verify"], "").success().replace("max = 30\n", &format!("max = {max}\n"));
    installation
        .run(
            &[
                "policy",
                "apply",
                &installation.write("raised.toml", raised),
                "--effective",
                &(start - HOUR).to_string(),
            ],
            "",
        )
        .success();
    assert_eq!(state().await, "fits");
    send(&ops, Method::PUT, &format!("{path}/review"), json!({"deployed": true})).await;
    assert_eq!(state().await, "deployed");
    assert_eq!(send(&ops, Method::PUT, &path, entry("Sale", start, 80)).await.1["state"], "deploy_needed");

    assert_eq!(send(&ops, Method::DELETE, &path, json!(null)).await.0, StatusCode::NO_CONTENT);
    assert_eq!(ops.status(&path).await, StatusCode::NOT_FOUND);
    let actions =
        installation.sql("SELECT action FROM audit WHERE action LIKE 'launch%' AND tenant = 'acme' ORDER BY id").await;
    assert_eq!(actions, ["added", "changed", "deployed", "changed", "removed"].map(|what| format!("launch_{what}")));
}

#[tokio::test]
async fn bad_launches_are_refused_with_the_reason() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let acme = server.client(&installation.token(&["tenant", "--api", "verify", "--tenant", "acme"]));
    let (ops, tomorrow) = (server.client(&installation.token(&["ops"])), now() + DAY);
    let refusal = async |client, path, body| {
        let (status, problem) = send(client, Method::POST, path, body).await;
        assert_eq!(status, StatusCode::BAD_REQUEST, "{problem}");
        problem["detail"].as_str().unwrap().to_owned()
    };
    let own = "/api/v1/verify/tenants/acme/launches";
    assert!(refusal(&ops, "/api/v1/verify/plan", json!({"minute": 3})).await.contains("unknown field `minute`"));
    assert!(
        refusal(&ops, "/api/v1/verify/plan", json!({"minutes": 9000, "users_per_minute": 9000}))
            .await
            .contains("1000000 users")
    );
    assert!(refusal(&acme, own, entry("Late", now() - HOUR, 5)).await.contains("in the future"));
    assert!(refusal(&acme, own, entry("a\0b", tomorrow, 5)).await.contains("name"));
    for _ in 0..10 {
        assert_eq!(send(&acme, Method::POST, own, entry("Again", tomorrow, 5)).await.0, StatusCode::CREATED);
    }
    assert!(refusal(&acme, own, entry("Again", tomorrow, 5)).await.contains("await review"));
    assert!(ops.text("/apis/verify/planner?servers=1.5").await.contains("“Backend servers” cannot take that value"));
}

#[tokio::test]
async fn habits_are_measured_from_the_last_week() {
    let installation = Installation::with(&["verify"]);
    let (mut events, start) = (Vec::new(), now().floor(HOUR) - DAY);
    // Each minute: 12 users, of whom 3 take liveness and 6 are on two carrier addresses, with a neighbour on each.
    for (minute, user) in (0..20).flat_map(|minute| (0..14).map(move |user| (minute, user))) {
        let ip = if user < 6 { format!("198.51.100.{}", user % 2) } else { format!("100.64.{minute}.{user}") };
        let (tenant, ip) = if user < 12 { ("acme", ip) } else { ("other", format!("198.51.100.{}", user % 2)) };
        events.extend(journey(
            tenant,
            &format!("vf_{minute}_{user}"),
            &ip,
            start + minute * MINUTE,
            user % 4 == 0,
            200,
        ));
    }
    events.extend(journey("acme", "vf_old", "198.51.100.1", start - 8 * DAY, true, 200));
    installation.import("verify", ndjson(&events));
    let server = Server::start(&installation);
    let ops = server.client(&installation.token(&["ops"]));

    let expected = json!({
        "sampled_minutes": 20, "sampled_users": 240, "mix": {"liveness": 0.25, "standard": 0.75}, "shared_fraction": 0.5,
        // Of the 15 pairs that six users make, 6 are on one address.
        "shared_ips": 3, "baseline_users_per_minute": 12.0, "neighbour_requests_per_minute": 4.0, "keys": 1,
    });
    assert_eq!(ops.json("/api/v1/verify/tenants/acme/habits").await, expected);
    assert_eq!(ops.json("/api/v1/verify/tenants/nobody/habits").await, Value::Null);
    let page = ops.text("/apis/verify/planner?tenant=acme&history=7d").await;
    assert!(
        page.contains("A mix of 75% standard and 25% liveness.")
            && page.contains("Other tenants make 4 requests a minute")
    );
}

#[tokio::test]
async fn a_past_launch_stands_against_what_happened_and_quiet_hours_come_from_traffic() {
    let installation = Installation::with(&["verify"]);
    let (mut events, start) = (Vec::new(), now().floor(DAY) - DAY);
    for (minute, user) in (0..10).flat_map(|minute| (0..40).map(move |user| (minute, user))) {
        let (at, ip) = (start + minute * MINUTE + user * MINUTE / 60, format!("100.64.{minute}.{user}"));
        events.extend(journey(
            "acme",
            &format!("vf_{minute}_{user}"),
            &ip,
            at,
            false,
            if user < 30 { 200 } else { 429 },
        ));
    }
    // The hour from 02:00 has no traffic, and the one from 04:00 is not whole.
    for (user, hour) in [1, 1, 3, 4].into_iter().enumerate() {
        events.extend(journey("other", &format!("vf_late_{user}"), "100.65.0.1", start + hour * HOUR, false, 200));
    }
    installation.import("verify", ndjson(&events));
    let server = Server::start(&installation);
    let ops = server.client(&installation.token(&["ops"]));

    let id = send(&ops, Method::POST, LAUNCHES, entry("Sale", start, 40)).await.1["id"].clone();
    let actual = ops.json(&format!("{LAUNCHES}/{id}")).await["actual"].clone();
    let submit = actual["limits"].as_array().unwrap().iter().find(|limit| limit["limit"] == "tenant-submit").unwrap();
    assert_eq!((&submit["refused"], &submit["peak"], &actual["lost_journeys"]), (&json!(100), &json!(40), &json!(100)));
    assert!((90..105).contains(&submit["forecast_refused"].as_i64().unwrap()), "{submit}");
    assert!(
        ops.text(&format!("/apis/verify/launches/{id}")).await.contains("100 requests were refused during this launch")
    );

    let brief = ops.json(&format!("{LAUNCHES}/{id}/brief")).await;
    let hours = brief["quiet_hours"].as_array().unwrap().iter().map(|hour| json!([hour["start"], hour["requests"]]));
    assert_eq!(
        Vec::from_iter(hours),
        [(2, 0), (3, 4), (1, 8)].map(|(hour, requests)| json!([start - DAY + hour * HOUR, requests]))
    );
}
