//! A tenant sees every 429 that the log gives to it, with or without a verdict.

use serde_json::{Value, json};

use super::{PERIOD, Shop, ShopLog, assert_omits, assert_says, column};
use crate::harness::ndjson;

/// Checks that `acme` and the staff see so many 429s of no known cause, and no others, wherever they look.
async fn assert_unknown_everywhere(shop: &Shop, count: usize) {
    let hits = shop.acme.all(&format!("/api/v1/shop/hits?{PERIOD}")).await;
    assert_eq!(hits.len(), count);
    assert_eq!(shop.portal("/hits.csv").await.matches("rate_limited").count(), count);
    assert_eq!(column(&shop.own("fixes").await["advice"], "title"), json!([format!("Cause not known · {count}")]));

    let unknown = format!("For {count} refused requests, the cause is not known.");
    for page in ["", "/hits", "/networks"] {
        let page = shop.portal(page).await;
        assert_says(&page, &[&unknown]);
        assert_omits(&page, &["We know of no request", "Your own limits refused"]);
    }
    for hit in &hits {
        let page = shop.portal(&format!("/hit?hit={}", hit["ref"].as_str().unwrap())).await;
        assert_says(&page, &["The cause is not known."]);
    }
    let look_up = shop.acme.get(&format!("/portal/shop/look-up?id={}", hits[0]["id"].as_str().unwrap())).await;
    assert!(look_up.status().is_redirection());

    assert_eq!(shop.staff.all("/api/v1/shop/hits?tenant=acme").await.len(), count);
    assert_says(&shop.page("tenant?tenant=acme").await, &[&format!("Other 429s: {count}"), "is not known"]);
    let ranked = &shop.staff_json("tenants?q=acme").await["items"][0];
    assert_eq!(json!([ranked["refused"], ranked["other_429s"]]), json!([0, count]));
}

fn acme() -> Value {
    json!({"tenant": "acme", "key": "acme-web"})
}

#[tokio::test]
async fn unexplained_429s_reach_the_tenant_and_spend_nothing() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /checkouts/c1", &acme(), &[(200, 2), (429, 5), (200, 1)]);
    let shop = Shop::with(&log);
    assert_eq!(shop.staff_json("hits").await["items"][0]["basis"], "unexplained");
    assert_unknown_everywhere(&shop, 5).await;
    assert_eq!(shop.own("usage").await["limits"][0]["requests"], 3);
}

#[tokio::test]
async fn ambiguous_429s_reach_the_tenant() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /checkouts/c1", &acme(), &[(429, 5)]);
    let shop = Shop::with(&log);
    assert_eq!(shop.staff_json("hits").await["items"][0]["basis"], "ambiguous");
    assert_unknown_everywhere(&shop, 5).await;
}

#[tokio::test]
async fn a_limit_that_the_policy_lacks_is_named_to_the_tenant() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /products", &acme(), &[(200, 2)]);
    log.add("12:04:01", "GET /products", &json!({"tenant": "acme", "limit": "daily-quota"}), &[(429, 5)]);
    let shop = Shop::with(&log);
    assert_unknown_everywhere(&shop, 5).await;
    assert_says(&shop.portal("/hits").await, &["daily-quota"]);
}

#[tokio::test]
async fn an_authenticated_source_gives_the_tenant_its_unexplained_429s() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /products", &acme(), &[(200, 2), (429, 5), (200, 1)]);
    let shop = Shop::with(&ShopLog::default());
    let source = "name = 'origin'\nformat = 'native'\nidentity = 'authenticated'";
    let source = shop.installation.write("origin.toml", source);
    shop.installation.run(&["source", "apply", "--api", "shop", &source], "").success();
    shop.installation.run(&["import", "--api", "shop", "--format", "origin", "-"], ndjson(&log.0)).success();
    assert_unknown_everywhere(&shop, 5).await;
}

#[tokio::test]
async fn an_unexplained_429_that_names_nobody_is_found_by_its_journey_or_its_key() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "POST /checkouts", &json!({"tenant": "acme", "journey": "c1"}), &[(200, 1)]);
    log.add("12:04:01", "PUT /checkouts/c1/address", &json!({}), &[(200, 1), (429, 2), (200, 1)]);
    log.add("12:04:02", "GET /products", &acme(), &[(200, 1)]);
    log.add("12:04:03", "GET /products", &json!({"key": "acme-web"}), &[(429, 3)]);
    log.add("12:04:04", "GET /products", &acme(), &[(200, 1)]);
    assert_unknown_everywhere(&Shop::with(&log), 5).await;
}

#[tokio::test]
async fn a_claim_shows_the_tenant_nothing_that_a_stranger_chose() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /checkouts/c1", &json!({"tenant": "globex"}), &[(200, 2)]);
    log.add("12:04:01", "GET /checkouts/c1", &json!({"tenant": "acme", "key": "not-acmes"}), &[(429, 1)]);
    log.add("12:04:02", "GET /checkouts/c1", &json!({"tenant": "globex"}), &[(200, 2)]);
    let shop = Shop::with(&log);
    let hit = &shop.acme.json("/api/v1/shop/hits").await["items"][0];
    assert_eq!(json!([hit["route"], hit["path"], hit["journey"], hit["key"]]), json!(["track", null, null, null]));
}

#[tokio::test]
async fn a_tenants_counts_leave_out_what_its_list_does() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /checkouts/c1", &acme(), &[(200, 20), (429, 2)]);
    log.add("12:04:01", "GET /checkouts/c1", &json!({"tenant": "globex"}), &[(429, 3)]);
    let shop = Shop::with(&log);
    assert_eq!(shop.acme.all("/api/v1/shop/hits?page_size=10").await.len(), 2);
    assert_says(&shop.portal("/hits").await, &["2 of your requests were rate limited"]);
}

#[tokio::test]
async fn a_429_from_upstream_is_not_laid_on_the_tenants_limits() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /products", &json!({"tenant": "acme", "upstream_status": 200}), &[(200, 2)]);
    log.add("12:04:01", "GET /products", &json!({"tenant": "acme", "upstream_status": 429}), &[(429, 3)]);
    assert_blameless(&Shop::with(&log), "upstream", "A service of ours refused it", "behind our gateway").await;
}

#[tokio::test]
async fn an_outage_of_the_limiter_is_not_laid_on_the_tenants_limits() {
    let mut log = ShopLog::default();
    let tenants = (1..30).map(|number| format!("tenant-{number}")).chain(["acme".into()]);
    for (number, tenant) in tenants.enumerate() {
        let caller = json!({"tenant": tenant, "key": format!("{tenant}-web"), "ip": format!("192.0.2.{number}")});
        log.add(&format!("12:03:{number:02}"), "GET /products", &caller, &[(200, 1)]);
        for second in [10, 20, 30] {
            log.add(&format!("12:04:{second}.{number:02}"), "GET /products", &caller, &[(429, 1)]);
        }
        log.add(&format!("12:04:40.{number:02}"), "GET /products", &caller, &[(200, 1)]);
    }
    assert_blameless(
        &Shop::with(&log),
        "limiter_outage",
        "Nearly every caller was refused",
        "not because of your own limits",
    )
    .await;
}

/// `acme` must have three 429s.
async fn assert_blameless(shop: &Shop, cause: &str, title: &str, reason: &str) {
    let hits = shop.acme.json("/api/v1/shop/hits").await["items"].clone();
    assert_eq!(column(&hits, "cause"), json!([cause, cause, cause]));
    assert_eq!(column(&shop.own("fixes").await["advice"], "title"), json!([format!("{title} · 3")]));
    for page in ["", "/hits", &format!("/hit?hit={}", hits[0]["ref"].as_str().unwrap())] {
        let page = shop.portal(page).await;
        assert_says(&page, &[reason]);
        assert_omits(&page, &["Your own limits refused", "not known"]);
    }
    assert_says(&shop.page("tenant?tenant=acme").await, &["Other 429s: 3"]);
    assert_says(&shop.reply_to_latest("en").await, &[reason]);
}

#[tokio::test]
async fn a_bucket_that_may_have_been_spent_before_the_log_is_not_said_to_have_refused() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /exports", &acme(), &[(200, 2), (429, 30)]);
    let shop = Shop::with(&log);
    assert_eq!(shop.staff_json("hits").await["items"][0]["candidates"], json!(["exports"]));
    assert_unknown_everywhere(&shop, 30).await;
}
