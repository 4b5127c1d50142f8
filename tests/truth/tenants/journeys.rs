//! A journey is called lost, or untouched, only when the log shows that it was.

use serde_json::{Value, json};

use super::{Shop, ShopLog, assert_omits, assert_says};

fn outcomes(of: &Value) -> Value {
    ["interrupted", "recovered", "lost", "open", "unknown"].iter().map(|field| of[field].clone()).collect()
}

const EPISODE: &str = "episode?limit=per-address&subject=198.51.100.4&at=2027-01-01T12:04:01Z";

#[tokio::test]
async fn users_refused_at_the_start_are_counted_as_unknown() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "POST /checkouts", &json!({"tenant": "acme"}), &[(200, 20), (429, 7)]);
    log.add("13:30:00", "GET /products", &json!({"tenant": "acme"}), &[(200, 1)]);
    let shop = Shop::with(&log);

    let harm = &shop.staff_json("tenants/acme/diagnosis").await["harm"][0];
    assert_eq!((&harm["route"], outcomes(harm)), (&json!("checkout"), json!([7, 0, 0, 0, 7])));
    assert_eq!(outcomes(&shop.staff_json(EPISODE).await["shares"][0]), json!([7, 0, 0, 0, 7]));
    for page in ["tenant?tenant=acme", EPISODE] {
        assert_says(&shop.page(page).await, &["A 429 interrupted 7 attempts. For 7, the log cannot show"]);
    }
}

#[tokio::test]
async fn a_journey_is_open_until_the_log_covers_the_hour_after_its_429() {
    let mut log = ShopLog::default();
    log.add("12:03:00", "POST /checkouts", &json!({"tenant": "acme", "journey": "c1"}), &[(200, 1)]);
    log.add("12:04:00", "PUT /checkouts/c1/address", &json!({}), &[(200, 20), (429, 1)]);
    let shop = Shop::with(&log);

    let stages = [
        ("12:07:00", "open", "Still open", "is still open", json!([1, 0, 0, 1, 0])),
        ("13:04:59", "open", "Still open", "is still open", json!([1, 0, 0, 1, 0])),
        ("13:05:00", "lost", "Lost", "did not finish in the hour", json!([1, 0, 1, 0, 0])),
    ];
    for (clock, outcome, label, heading, counts) in stages {
        let mut later = ShopLog::default();
        later.add(clock, "GET /products", &json!({"tenant": "globex", "id": clock}), &[(200, 1)]);
        shop.import(&later);

        let own = &shop.acme.json("/api/v1/shop/hits").await["items"][0];
        let staffs = &shop.staff_json("hits").await["items"][0];
        assert_eq!([&own["journey_outcome"], &staffs["journey_outcome"]], [outcome; 2], "{clock}");
        let page = |hit: &Value| format!("hit?hit={}", hit["ref"].as_str().unwrap());
        assert_says(&shop.portal(&format!("/{}", page(own))).await, &[&format!("Outcome {label}")]);
        assert_says(&shop.page(&page(staffs)).await, &[&format!("Outcome {label}")]);
        assert_says(&shop.page("journey?journey=c1").await, &[heading]);
        assert_eq!(outcomes(&shop.staff_json("tenants/acme/diagnosis").await["harm"][0]), counts, "{clock}");
        assert_eq!(outcomes(&shop.staff_json(EPISODE).await["shares"][0]), counts, "{clock}");
    }
}

#[tokio::test]
async fn a_journey_is_headed_by_all_its_429s_whichever_its_timeline_shows() {
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /checkouts/polled", &json!({"tenant": "acme"}), &[(200, 20), (429, 3)]);
    log.add("12:10:00", "PUT /checkouts/long/address", &json!({}), &[(200, 20), (429, 400)]);
    for minute in 11..40 {
        log.add(&format!("12:{minute}:00"), "GET /checkouts/long", &json!({"tenant": "acme"}), &[(200, 15)]);
    }
    let shop = Shop::with(&log);

    let polled = shop.page("journey?journey=polled").await;
    assert_says(&polled, &["This journey was refused 3 times"]);
    assert_omits(&polled, &["No 429"]);
    let long = shop.page("journey?journey=long&at=2027-01-01T12:39:00Z").await;
    assert_says(&long, &["This journey was refused 400 times", "“address” step"]);
}
