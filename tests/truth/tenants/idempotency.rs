//! Two tenants may use one idempotency key, and neither's calls are ever shown for the other's.

use reqwest::StatusCode;
use serde_json::json;

use super::{Shop, ShopLog, assert_omits, assert_says, column, words};

const TICKET: &str = r#"We get {"error":"idempotency_conflict"} with Idempotency-Key: order-1"#;

/// Each tenant uses `order-1` through one API key, and meets it again through another. `initech` has no conflict.
fn shop() -> Shop {
    let mut log = ShopLog::default();
    for (minute, tenant) in [("04", "acme"), ("05", "globex"), ("06", "initech")] {
        let call = |job: &str| {
            let (id, key) = (format!("{tenant}-call-{job}"), format!("{tenant}-{job}"));
            json!({"id": id, "tenant": tenant, "key": key, "idempotency_key": "order-1", "body_hash": job})
        };
        log.add(&format!("12:{minute}:00"), "POST /orders", &call("web"), &[(200, 1)]);
        if tenant != "initech" {
            log.add(&format!("12:{minute}:30"), "POST /orders", &call("batch"), &[(409, 1)]);
        }
    }
    Shop::with(&log)
}

#[tokio::test]
async fn a_409_ticket_leads_to_the_calls_of_the_tenant_that_it_names() {
    let shop = shop();
    for (signature, own, other) in
        [("acme", "acme", "globex"), ("globex", "globex", "acme"), ("the key acme-batch", "acme", "globex")]
    {
        let found = shop.staff.submit("/search", &[("q", &format!("{TICKET}\nThanks, {signature}"))]).await;
        let timeline = shop.staff.text(found.headers()["location"].to_str().unwrap()).await;
        assert_says(&words(&timeline), &[&format!("Idempotency key of {own}"), "sent 2 times: 1 ran"]);
        assert_omits(&timeline, &[other, "initech"]);
    }
}

#[tokio::test]
async fn a_409_ticket_that_does_not_say_whose_it_is_gets_a_choice() {
    let shop = shop();
    for ticket in [TICKET.to_owned(), format!("{TICKET}\nThanks, initech")] {
        let found = shop.staff.submit("/search", &[("q", &ticket)]).await;
        assert_eq!(found.status(), StatusCode::OK);
        let page = words(&found.text().await.unwrap());
        assert_says(&page, &["does not say which caller", "order-1 · acme", "order-1 · globex"]);
    }
}

#[tokio::test]
async fn the_uses_of_several_tenants_are_never_merged() {
    let shop = shop();
    let page = shop.page("idempotency-key?idempotency_key=order-1").await;
    assert_says(&page, &["Several callers used this key", "acme", "globex", "initech"]);
    assert_omits(&page, &["was sent"]);

    assert_eq!(shop.staff.status("/api/v1/shop/idempotency-keys/order-1").await, StatusCode::BAD_REQUEST);
    let uses = shop.staff.json("/api/v1/shop/idempotency-keys/order-1?tenant=acme").await["uses"].clone();
    assert_eq!(column(&uses, "id"), json!(["acme-call-web", "acme-call-batch"]));
}
