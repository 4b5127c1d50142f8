//! Totals over addresses are whole, and an end user's address is never shown whole.

use serde_json::{Value, json};

use super::{Shop, ShopLog, assert_omits, assert_says, column};

#[tokio::test]
async fn five_refusals_at_each_of_230_addresses_come_to_1150() {
    let mut log = ShopLog::default();
    for number in 0..230 {
        let caller = json!({"tenant": "acme", "ip": format!("45.10.{number}.7")});
        log.add(&format!("12:{:02}:00", number % 50), "POST /checkouts", &caller, &[(200, 20), (429, 5)]);
    }
    let shop = Shop::with(&log);

    assert_eq!(column(&shop.own("fixes").await["advice"], "title"), json!(["Plain demand · 1,150"]));
    assert_eq!(column(&shop.own("networks").await["items"], "refused"), json!(vec![5; 230]));
    assert_eq!(shop.portal("/networks.csv").await.matches("/24").count(), 230);
    let networks = shop.portal("/networks").await;
    assert_says(&networks, &["1,150 requests were refused at 230 addresses", "· 1,150", "most refusals, of 230."]);
    assert_says(&shop.portal("/hits").await, &["1,150 of your requests", "· 1,150"]);

    assert_says(&shop.page("addresses").await, &["230 addresses were refused", "These are the first 200"]);
    assert_says(&shop.page("address?ip=45.10.0.0/16").await, &["refused 1,150 requests", "the first 20 of 230"]);
    assert_eq!(shop.staff_json("addresses").await["total"], 230);
    let search = shop.staff.submit("/search", &[("q", "acme 2027-01-01 12:25 UTC")]).await;
    assert_says(&search.text().await.unwrap(), &["There are more episodes", "than the 20 listed here"]);
}

#[tokio::test]
async fn a_range_is_summed_beyond_the_addresses_and_tenants_that_it_lists() {
    let mut log = ShopLog::default();
    for number in 0..120 {
        let caller = json!({"tenant": format!("tenant-{number}"), "ip": format!("45.10.0.{number}")});
        log.add("12:04:00", "POST /checkouts", &caller, &[(200, 5)]);
    }
    for journey in ["c1", "c2", "c3"] {
        log.add("12:04:00", &format!("PUT /checkouts/{journey}/address"), &json!({"ip": "45.10.0.200"}), &[(200, 1)]);
    }
    let page = Shop::with(&log).page("address?ip=45.10.0.0/24").await;
    assert_says(&page, &["Up to 3 end users a minute, of 120 tenants"]);
}

#[tokio::test]
async fn only_an_address_that_the_log_shows_to_be_a_server_is_shown_whole() {
    // The user agent, how many journeys it polls, and whether that shows a server.
    let pollers = [
        (json!("okhttp/4.12.0"), 1, false),
        (json!("okhttp/4.12.0"), 20, false),
        (json!("Shop/3.1 CFNetwork/1496 Darwin/23.5.0"), 1, false),
        (json!("Dart/3.4 (dart:io)"), 1, false),
        (json!("acme-app/2"), 1, false),
        (Value::Null, 1, false),
        (json!("python-requests/2.32"), 1, true),
        (json!("acme-backend/2"), 20, true),
    ];
    let mut log = ShopLog::default();
    for (number, (user_agent, journeys, _)) in pollers.iter().enumerate() {
        let caller = json!({"tenant": "acme", "ip": format!("45.10.{number}.77"), "user_agent": user_agent});
        for poll in 0..21 {
            let (clock, journey) = (format!("12:04:{poll:02}"), format!("c{number}-{}", poll % journeys));
            log.add(&clock, &format!("GET /checkouts/{journey}"), &caller, &[(if poll < 20 { 200 } else { 429 }, 1)]);
        }
    }
    let shop = Shop::with(&log);

    for page in ["/hits", "/hits.csv", "/networks", "/networks.csv"] {
        let page = shop.portal(page).await;
        for (number, (.., is_server)) in pollers.iter().enumerate() {
            let (whole, network) = (format!("45.10.{number}.77"), format!("45.10.{number}.0/24"));
            let (shown, hidden) = if *is_server { (whole, network) } else { (network, whole) };
            assert_says(&page, &[&shown]);
            assert_omits(&page, &[&hidden]);
        }
    }
    assert_eq!(shop.acme.json("/api/v1/shop/hits?ip=45.10.0.77").await["items"], json!([]));
}
