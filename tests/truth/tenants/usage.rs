//! Usage is shown for the caller that was asked about, against the same limits on every page and in every period.

use headroom_model::time::{MINUTE, SECOND, Time};
use headroom_store::now;
use serde_json::{Value, json};

use super::{PERIOD, Shop, ShopLog, assert_omits, assert_says, column};

/// The rows of one of the portal's usage exports, as objects of text.
async fn exported_usage(shop: &Shop, query: &str) -> Value {
    let csv = shop.acme.text(&format!("/portal/shop/usage.csv?{query}")).await;
    let mut lines = csv.trim_start_matches('\u{feff}').lines().map(|line| line.split(','));
    let names = lines.next().unwrap();
    lines.map(|cells| names.clone().zip(cells).collect::<Value>()).collect()
}

#[tokio::test]
async fn one_keys_pages_hold_nothing_of_another_key() {
    let mut log = ShopLog::default();
    let (web, batch) = (json!({"tenant": "acme", "key": "acme-web"}), json!({"tenant": "acme", "key": "acme-batch"}));
    log.add("12:04:00", "GET /products", &web, &[(200, 10), (429, 2)]);
    log.add("12:04:10", "GET /products", &batch, &[(200, 10), (429, 37)]);
    log.add("12:04:20", "GET /checkouts/c1", &batch, &[(200, 20), (429, 4)]);
    log.add("12:10:00", "GET /products", &json!({"tenant": "acme"}), &[(200, 9)]);
    let shop = Shop::with(&log);

    let outlook = shop.own("outlook?key=acme-web").await;
    assert_eq!(column(&outlook["limits"], "limit"), json!(["per-key"]));
    assert_eq!(outlook["limits"][0]["peaks"].as_array().unwrap().len(), 1);
    assert_eq!(column(&outlook["hits"], "hits"), json!([2]));
    assert_eq!(column(&outlook["address_limits"], "refused"), json!([0]));
    assert_eq!(column(&shop.own("usage?key=acme-web").await["limits"], "requests"), json!([12]));
    assert_eq!(column(&shop.own("fixes?key=acme-web").await["advice"], "title"), json!(["Plain demand · 2"]));
    assert_eq!(column(&exported_usage(&shop, &format!("key=acme-web&{PERIOD}")).await, "key"), json!(["acme-web"]));

    let usage = shop.portal("?key=acme-web").await;
    assert_says(&usage, &["with 12 requests in a window that allows 10", "Your own limits refused 2 requests."]);
    assert_omits(&usage, &["acme-batch", "tracking"]);
    assert_says(&shop.portal("/hits?key=acme-web").await, &["2 of your requests were rate limited"]);
    let staffs = shop.page("tenant?tenant=acme&key=acme-web").await;
    assert_says(&staffs, &["This key was rate limited 2 times", "It peaked at 120%"]);
    assert_omits(&staffs, &["acme-batch", "tracking"]);

    // A key's count and its list agree, also for the refusals that spent nothing.
    assert_says(&shop.portal("/hits?key=acme-batch").await, &["41 of your requests were rate limited"]);
    assert_eq!(shop.acme.all("/api/v1/shop/hits?key=acme-batch").await.len(), 41);
}

#[tokio::test]
async fn a_limit_has_one_max_on_every_page_and_in_the_export() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /checkouts/c1", &json!({"tenant": "acme"}), &[(200, 17)]);
    log.add("12:04:00", "GET /exports", &json!({"tenant": "acme"}), &[(200, 3)]);
    let shop = Shop::with(&log);

    let exported = exported_usage(&shop, PERIOD).await;
    assert_eq!(column(&exported, "max"), json!(["300", "10", "15"]));
    assert_eq!(column(&exported, "refill"), json!(["", "", "60"]));
    let page = shop.portal("").await;
    assert_says(&page, &["used 17 of 300 requests", "lets only 20 through", "Peak window 17 of 300", "3 of 15"]);
    assert_omits(&page, &["of 20"]);
    assert_says(&shop.page("tenant?tenant=acme").await, &["Peak window 17 of 300"]);
}

#[tokio::test]
async fn the_ip_limit_is_shown_whatever_the_period_holds() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /checkouts/c1", &json!({"tenant": "acme"}), &[(200, 20), (429, 3)]);
    for number in 0..40 {
        log.add(
            "13:30:00",
            "GET /checkouts/c1",
            &json!({"tenant": "acme", "ip": format!("45.10.0.{number}")}),
            &[(200, 1)],
        );
    }
    let shop = Shop::with(&log);
    let during = async |from, to| shop.portal(&format!("?from=2027-01-01T{from}:00Z&to=2027-01-01T{to}:00Z")).await;

    let limit = "per-address 20 requests a minute for each IP address";
    for (from, to) in [("12:00", "12:30"), ("12:30", "13:00"), ("12:00", "14:00"), ("08:00", "09:00")] {
        assert_says(&during(from, to).await, &[limit]);
    }
    assert_says(&during("12:30", "13:00").await, &["No request of yours", "Capped at 20"]);
}

#[tokio::test]
async fn keys_have_usage_in_a_log_that_names_no_tenant() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /products", &json!({"key": "app-1"}), &[(200, 10), (429, 4)]);
    log.add("12:04:00", "GET /products", &json!({"key": "acme"}), &[(200, 3)]);
    let shop = Shop::with(&log);

    let ranked = shop.staff_json("tenants").await["items"].clone();
    let figures = ["tenant", "key", "peak", "max", "refused"].map(|field| column(&ranked, field));
    assert_eq!(json!(figures), json!([[null, null], ["app-1", "acme"], [14, 3], [10, 10], [4, 0]]));
    assert_eq!(column(&shop.staff_json("keys/app-1/usage").await["limits"], "requests"), json!([14]));
    assert_says(&shop.page("tenants").await, &["1 of 2 API keys that have no tenant", "app-1"]);
    assert_says(&shop.page("tenant?key=app-1").await, &["This key was rate limited 4 times", "Peak window 14 of 10"]);
    let found = shop.staff.submit("/search", &[("q", "app-1")]).await;
    assert_says(found.headers()["location"].to_str().unwrap(), &["/apis/shop/tenant?key=app-1"]);

    // A key does not become the tenant of the same name.
    assert_eq!(column(&shop.own("usage").await["limits"], "requests"), json!([0, 0, 0]));
}

#[tokio::test]
async fn a_keys_429s_are_its_tenants_where_only_allowed_requests_name_one() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /products", &json!({"tenant": "acme", "key": "acme-web"}), &[(200, 10)]);
    log.add("12:04:01", "GET /products", &json!({"key": "acme-web"}), &[(429, 4)]);
    let shop = Shop::with(&log);
    let usage = &shop.own("usage?key=acme-web").await["limits"][0];
    assert_eq!(json!([usage["peak"], usage["refused"]]), json!([14, 4]));
    assert_says(&shop.portal("/hits").await, &["Your own limits refused 4 requests."]);
}

#[tokio::test]
async fn a_keys_page_counts_the_429s_that_its_address_met() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "POST /checkouts", &json!({"key": "app-1"}), &[(200, 20), (429, 6)]);
    assert_says(&Shop::with(&log).page("tenant?key=app-1").await, &["This key was rate limited 6 times"]);
}

#[tokio::test]
async fn time_blocked_ends_with_the_period() {
    let daily = "[[limits]]\nname = 'daily'\nper = 'tenant'\nroutes = ['order']\nmax = 3\nwindow = '1d'";
    let mut log = ShopLog::default();
    log.add("13:30:00", "POST /orders", &json!({"tenant": "acme", "key": "acme-web"}), &[(200, 3), (429, 1)]);
    let usage =
        Shop::with_more_policy(daily, &log).own("usage?from=2027-01-01T13:15:00Z&to=2027-01-01T13:45:00Z").await;
    assert_eq!(column(&usage["limits"], "blocked_ms"), json!([0, 0, 0, 15 * 60 * 1_000]));
}

#[tokio::test]
async fn a_quota_that_was_spent_before_the_period_began_has_no_headroom() {
    let quota = "[[limits]]\nname = 'quota'\nper = 'key'\nroutes = ['browse']\nmax = 8\nwindow = '6h'\nalgorithm = 'fixed_from_first'";
    let request =
        |ts: Time, key: &str| json!({"ts": ts, "path": "/products", "status": 200, "tenant": key, "key": key});
    let spent = (0..8).map(|second| request(now() - 80 * MINUTE + second * SECOND, "acme"));
    let shop = Shop::with_more_policy(quota, &ShopLog(spent.chain([request(now(), "globex")]).collect()));

    let outlook = shop.acme.json("/api/v1/shop/tenants/acme/outlook").await;
    let quota = outlook["limits"].as_array().unwrap().iter().find(|each| each["limit"] == "quota").unwrap();
    assert_eq!([&quota["requests"], &quota["peak"], &quota["headroom"]], [0, 8, 0], "{quota}");
    assert_eq!(column(&quota["keys"], "peak"), json!([8]));
    assert_says(outlook["summary"].as_str().unwrap(), &["Your busiest window", "quota"]);
}
