//! Carried limits, overrides, versions and drift, as staff and tenants meet them.

use headroom_model::time::{MINUTE, SECOND, Time};
use headroom_simulate::call::Caller;
use serde_json::{Value, json};

use crate::harness::{Client, Installation, LONG_LIMITS, Log, Server, at, headroom, phone};

fn job(host: u8, tenant: &str, key: &str) -> Caller {
    phone(&format!("203.0.113.{host}")).of(tenant).with_key(key)
}

/// Some of each tenant's calls, which end 80 seconds after `start`.
fn served(start: Time) -> (Installation, Server, Client) {
    let mut log = Log::under(LONG_LIMITS.parse().unwrap());
    log.burst(start, 40, 250, |_| job(1, "acme", "acme-batch").call("GET", "/orders"));
    log.burst(start + 10 * SECOND, 30, 250, |_| job(2, "acme", "acme-web").call("GET", "/orders"));
    log.burst(start + 20 * SECOND, 12, 250, |_| job(2, "acme", "acme-web").call("POST", "/orders"));
    log.burst(start + 30 * SECOND, 9, 250, |_| job(3, "acme", "acme-web").call("GET", "/search"));
    log.burst(start + 70 * SECOND, 40, 250, |_| job(4, "globex", "globex-batch").call("GET", "/orders"));
    let installation = Installation::with(&[]);
    installation.run(&["policy", "apply", &installation.write("policy.toml", LONG_LIMITS)], "").success();
    installation.import("orders", log.text());
    let server = Server::start(&installation);
    let acme = server.client(&installation.token(&["tenant", "--api", "orders", "--tenant", "acme"]));
    (installation, server, acme)
}

fn named<'a>(answer: &'a Value, limit: &str) -> &'a Value {
    answer["limits"].as_array().unwrap().iter().find(|each| each["limit"] == limit || each["name"] == limit).unwrap()
}

#[tokio::test]
async fn a_tenant_is_measured_against_its_overrides_and_sees_no_others() {
    let (installation, server, acme) = served(at("12:04:00.5"));
    let day = "from=2027-01-01T12:00:00Z&to=2027-01-01T13:00:00Z";
    let outlook = acme.json(&format!("/api/v1/orders/tenants/acme/outlook?{day}")).await;
    let reads = named(&outlook, "reads");
    let keys = reads["keys"].as_array().unwrap().iter().map(|key| json!([key["key"], key["max"], key["refused"]]));
    assert_eq!(Vec::from_iter(keys), [json!(["acme-batch", 37, 3]), json!(["acme-web", 20, 10])]);
    assert_eq!(json!([named(&outlook, "writes")["max"], named(&outlook, "writes")["headroom"]]), json!([33, 21]));
    let one_key = acme.json(&format!("/api/v1/orders/tenants/acme/outlook?{day}&key=acme-web")).await;
    assert_eq!(json!([named(&one_key, "reads")["max"], named(&one_key, "reads")["peak"]]), json!([20, 20]));

    let hits = acme.all(&format!("/api/v1/orders/hits?{day}")).await;
    let hit = hits.iter().find(|hit| hit["key"] == "acme-batch").unwrap();
    let case = acme.json(&format!("/api/v1/orders/tenants/acme/hits/{}", hit["ref"].as_str().unwrap())).await;
    assert!(case["verdict"].as_str().unwrap().contains("37 requests every 2 minutes"), "{case}");

    let limits = acme.text("/portal/orders/limits").await;
    assert!(limits.contains("33 requests every 5 minutes") && limits.contains("acme-batch"));
    let others = regex::Regex::new(r"(^|[\s>:,])7,?77[12]\b").unwrap();
    for path in [
        "/api/v1/orders/policy",
        "/api/v1/orders/tenants/acme/usage",
        "/api/v1/orders/tenants/acme/usage.csv",
        "/api/v1/orders/tenants/acme/outlook",
        "/portal/orders",
        "/portal/orders/hits",
        "/portal/orders/limits",
    ] {
        let (plain, prying) = (format!("{path}?{day}"), format!("{path}?{day}&key=globex-batch"));
        assert!(!acme.text(&plain).await.contains("globex"), "{plain}");
        for text in [acme.text(&plain).await, acme.get(&prying).await.text().await.unwrap()] {
            assert_eq!(others.find(&text).map(|found| found.as_str()), None, "{path}");
        }
    }
    let sheet = server.client(&installation.token(&["support"])).json("/api/v1/orders/policy").await;
    assert_eq!(
        named(&sheet, "writes")["overrides"][1],
        json!({"per": "tenant", "name": "globex", "max": 7772, "burst": null})
    );
}

#[tokio::test]
async fn the_current_count_is_each_algorithms_own() {
    let start = headroom_store::now().floor(SECOND) - 3 * MINUTE + 1_000;
    let (_installation, _server, acme) = served(start);
    let outlook = acme.json("/api/v1/orders/tenants/acme/outlook").await;
    let current =
        |limit| json!([named(&outlook, limit)["current"]["requests"], named(&outlook, limit)["current"]["resets_at"]]);
    assert_eq!(current("reads"), json!([0, null]), "they have aged out");
    assert_eq!(current("writes"), json!([12, start + 20 * SECOND + 5 * MINUTE]));
    assert_eq!(current("searches"), json!([9, null]), "a token takes six minutes");
}

#[tokio::test]
async fn drift_is_reported_until_a_backdated_version_covers_it() {
    let raised = headroom(&["policy", "show", "verify"], "").success().replace("max = 60\n", "max = 120\n");
    let init = |n: i64| phone(&format!("203.0.113.{}", n % 200)).of("acme").call("POST", "/v1/verify/init");
    let (mut before, mut after) = (Log::of("verify"), Log::under(raised.parse().unwrap()));
    before.burst(at("14:00:00.1"), 300, 400, init);
    after.burst(at("14:02:00.1"), 450, 400, init);
    let log = before.text() + &after.text();
    let sentence = "the policy says 60; 120 were allowed in each window since 1 Jan 2027 14:02";
    let summary = headroom(&["explain", "--policy", "verify", "-"], &log).success();
    assert!(summary.contains(sentence), "{summary}");

    let installation = Installation::with(&["verify"]);
    installation.import("verify", log);
    let server = Server::start(&installation);
    let ops = server.client(&installation.token(&["ops"]));
    let overview = "/apis/verify?from=2027-01-01T14:00:00Z&to=2027-01-01T14:10:00Z";
    let page = ops.text(overview).await;
    assert!(page.contains(sentence) && !page.contains("policy-change"), "{page}");
    assert_eq!(ops.json("/api/v1/verify/policy").await["drift"][0]["observed"], 120);
    let acme = server.client(&installation.token(&["tenant", "--api", "verify", "--tenant", "acme"]));
    assert_eq!(acme.json("/api/v1/verify/policy").await["drift"], Value::Null, "it may name another tenant");

    let file = installation.write("verify.toml", raised);
    installation.run(&["policy", "apply", &file, "--effective", "2027-01-01T14:02:00Z"], "").success();
    let page = ops.text(overview).await;
    assert!(!page.contains("the policy says") && page.contains("The policy changed on 1 Jan 2027 14:02"), "{page}");
    assert_eq!(installation.sql("SELECT DISTINCT basis::text FROM hits").await, ["counted"]);
}
