//! A reply is true of the API that sends it, and blames its reader only for the reader's own requests.

use serde_json::{Value, json};

use super::{Shop, ShopLog, assert_omits, assert_says};
use crate::harness::headroom;

const POLL: &str = "GET /checkouts/c1";
const START: &str = "POST /checkouts";
const POLLING_ADVICE: &str = "Check the status less often";
const BAD_KEY_ADVICE: &str = "Fix the API key";

/// The reply to one refused request, at an address whose limit `spent` has used up.
async fn reply(spent: &[(&str, Value, u16, usize)], request: &str, refused: Value) -> String {
    let mut log = ShopLog::default();
    for (second, (request, caller, status, count)) in spent.iter().enumerate() {
        log.add(&format!("12:04:0{second}"), request, caller, &[(*status, *count)]);
    }
    log.add("12:04:30", request, &refused, &[(429, 1)]);
    Shop::with(&log).reply_to_latest("en").await
}

#[tokio::test]
async fn a_customer_is_not_told_to_stop_a_neighbours_polling() {
    let neighbour = (POLL, json!({"tenant": "globex"}), 200, 20);
    let unnamed = reply(std::slice::from_ref(&neighbour), START, json!({})).await;
    assert_says(&unnamed, &["shared by everyone on the same network"]);
    assert_omits(&unnamed, &[POLLING_ADVICE, "status checks", "globex"]);

    let named = reply(&[neighbour], "GET /checkouts/c2", json!({"tenant": "acme"})).await;
    assert_says(&named, &["That address is shared", "came from others"]);
    assert_omits(&named, &[POLLING_ADVICE, "globex"]);
}

#[tokio::test]
async fn a_customer_is_not_told_to_fix_a_neighbours_key() {
    let spent = [(START, json!({"tenant": "acme"}), 200, 2), (START, json!({}), 401, 18)];
    let text = reply(&spent, START, json!({})).await;
    assert_says(&text, &["shared by everyone on the same network"]);
    assert_omits(&text, &[BAD_KEY_ADVICE, "401"]);
}

#[tokio::test]
async fn a_caller_is_blamed_outright_only_where_the_log_names_it() {
    let acme = json!({"tenant": "acme"});
    let named = reply(&[(POLL, acme.clone(), 200, 20)], POLL, acme).await;
    assert_says(&named, &[&format!("- {POLLING_ADVICE}"), "You sent 21 requests"]);
    assert_omits(&named, &["may not have been yours"]);

    let script = json!({"user_agent": "curl/8.5.0"});
    let unnamed = reply(&[(START, script.clone(), 401, 20)], START, script).await;
    assert_says(&unnamed, &["may not have been yours", &format!("If they were yours: {BAD_KEY_ADVICE}")]);
}

#[tokio::test]
async fn a_reply_holds_nothing_that_is_true_only_of_a_preset() {
    let (acme, web) = (json!({"tenant": "acme"}), json!({"tenant": "acme", "key": "acme-web"}));
    let users = ["c1", "c2", "c3", "c4"].map(|journey| format!("PUT /checkouts/{journey}/address"));
    let crowd = users.each_ref().map(|request| (request.as_str(), json!({}), 200, 5));
    let replies = [
        reply(&[(POLL, acme.clone(), 200, 20)], POLL, acme).await,
        reply(&[("GET /products", web.clone(), 200, 10)], "GET /products", web).await,
        reply(&crowd, &users[0], json!({})).await,
    ];
    for text in replies {
        assert_says(&text, &["What to change:"]);
        assert_omits(
            &text,
            &["widget", "campaign", "webhook", "2 to 3 seconds", "secret key", "Retry-After", "upload"],
        );
    }
}

#[tokio::test]
async fn a_policys_advice_takes_the_place_of_ours_in_the_languages_that_it_has() {
    let mut log = ShopLog::default();
    log.add("12:04:00", POLL, &json!({"tenant": "acme"}), &[(200, 20), (429, 1)]);
    let shop = Shop::with_more_policy("[advice.polling]\nen = ['Subscribe to checkout.paid.']", &log);

    for text in [shop.reply_to_latest("en").await, shop.portal("/hits").await] {
        assert_says(&text, &["Subscribe to checkout.paid."]);
        assert_omits(&text, &[POLLING_ADVICE]);
    }
    assert_says(&shop.reply_to_latest("es").await, &["Consulte el estado con menos frecuencia"]);

    let mistyped = shop.installation.write("mistyped.toml", "api = 'a'\nroutes = {}\n[advice.poling]\nen = []");
    assert_says(&headroom(&["policy", "show", &mistyped], "").stderr, &["line 3", "`poling`", "polling"]);
}

#[tokio::test]
async fn a_reply_names_the_status_that_the_limiter_answered() {
    let shop = Shop::with(&ShopLog::default());
    let source = shop.installation.write("edge.toml", "name = 'edge'\nformat = 'combined'\nrefused_status = 503");
    shop.installation.run(&["source", "apply", "--api", "shop", &source], "").success();
    let line = |second: u8| {
        let status = if second < 20 { 200 } else { 503 };
        format!("198.51.100.4 - - [01/Jan/2027:12:04:{second:02} +0000] \"{START} HTTP/1.1\" {status} 0 \"-\" \"-\"\n")
    };
    let log = String::from_iter((0..=20).map(line));
    shop.installation.run(&["import", "--api", "shop", "--format", "edge", "-"], log).success();

    let text = shop.reply_to_latest("en").await;
    assert_says(&text, &["The 503 came from our limit of 20 requests a minute"]);
    assert_omits(&text, &["429", "Retry-After"]);
}

#[tokio::test]
async fn a_reply_quotes_no_figure_that_the_log_contradicts() {
    let web = json!({"tenant": "acme", "key": "acme-web"});
    let nine_a_second = vec![("GET /products", web.clone(), 200, 9); 3];
    let higher = reply(&nine_a_second, "GET /products", web).await;
    assert_says(&higher, &["our limit for each API key (“per-key”)"]);
    assert_omits(&higher, &["10 requests", "allows 10"]);

    let acme = json!({"tenant": "acme"});
    let lower = reply(&[(START, acme.clone(), 200, 19)], START, acme).await;
    assert_says(&lower, &["most likely came from"]);
    assert_omits(&lower, &["You sent"]);
}

#[tokio::test]
async fn staff_are_not_told_that_a_tenant_did_its_neighbours_polling() {
    let mut log = ShopLog::default();
    log.add("12:04:00", POLL, &json!({"tenant": "globex"}), &[(200, 20)]);
    log.add("12:04:30", START, &json!({"tenant": "acme"}), &[(429, 1)]);
    let page = Shop::with(&log).page("tenant?tenant=acme").await;
    assert_says(&page, &["came from one address whose limit others used up"]);
    assert_omits(&page, &["Poll less often"]);
}

/// `first` spends most of an address's hourly limit. Minutes later, `second` takes the rest, and `acme` is refused.
fn shop_with_hourly_limit(first: &str, second: &str) -> Shop {
    let hourly = "[[limits]]\nname = 'hourly'\nper = 'ip'\nroutes = ['browse']\nmax = 42\nwindow = '1h'";
    let mut log = ShopLog::default();
    log.add("12:04:00", "GET /products", &json!({"tenant": first}), &[(200, 40)]);
    log.add("12:10:00", "GET /products", &json!({"tenant": second}), &[(200, 2)]);
    log.add("12:10:30", "GET /products", &json!({"tenant": "acme"}), &[(429, 1)]);
    Shop::with_more_policy(hourly, &log)
}

#[tokio::test]
async fn the_last_requests_of_a_long_window_do_not_decide_who_is_blamed() {
    for (first, second) in [("globex", "acme"), ("acme", "globex")] {
        let shop = shop_with_hourly_limit(first, second);
        let told =
            [shop.reply_to_latest("en").await, shop.portal("/networks").await, shop.own("fixes").await.to_string()];
        for text in told {
            assert_says(&text, &["may not have been yours", "If they were yours"]);
            assert_omits(&text, &["came from others"]);
        }
    }
}
