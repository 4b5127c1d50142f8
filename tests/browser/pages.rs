//! Every page, and what the islands add to them.

use headroom_simulate::call::{Call, Caller};
use headroom_store::now;
use serde_json::json;

use super::chromium::Tab;
use crate::harness::{Installation, Log, Server, at, case, phone};

pub const MARKUP: &str = "<img src=x onerror=console.error(1)>\"'</title></script>&amp;";

#[tokio::test]
async fn an_empty_installation_shows_how_to_send_an_event_and_then_shows_it() {
    let installation = Installation::with(&[]);
    let server = Server::start(&installation);
    let tab = Tab::open(&server.link).await;
    tab.sees("No API is registered yet").await;
    tab.check_page().await;
    let commands: Vec<String> = tab.run("[...document.querySelectorAll('pre')].map(step => step.innerText)").await;
    let shell = |commands: &[String]| installation.shell(&commands.join("\n"));

    shell(&commands[..1]);
    tab.go(&format!("{}/apis/verify", server.url)).await;
    tab.sees("no event has arrived yet").await;
    assert!(shell(&commands[1..3]).contains("\"accepted\":1"));
    tab.sees("The one request in the last hour was not refused").await;

    let refusal = json!({"ts": now(), "method": "PUT", "path": "/v1/verify/upload/vf_1/selfie", "status": 429});
    server.client(&installation.token(&["ingest"])).ingest("verify", refusal.to_string()).await;
    tab.sees("1 of 2 requests").await;
    tab.close().await;
}

#[tokio::test]
async fn the_demo_shows_live_traffic_for_both_presets_only_after_signing_in() {
    let installation = Installation::with(&[]);
    let server = Server::spawn(installation.command().args(["demo", "--hours", "1"]));
    let tab = Tab::open(&format!("{}/apis/verify", server.url)).await;
    assert!(tab.url().await.contains("/sign-in") && !tab.text().await.contains("banco-andino"));
    tab.go(&server.link).await;
    for card in [0, 1] {
        let summary = format!("document.querySelectorAll('.cards .summary')[{card}].innerText");
        let before: String = tab.run(&summary).await;
        tab.until(&format!("{summary} != {}", json!(before))).await;
    }
    tab.close().await;
}

#[tokio::test]
async fn an_old_log_opens_on_its_own_period_and_its_chart_zooms() {
    let installation = Installation::with(&["verify"]);
    installation.import("verify", case("verify.edge"));
    let server = Server::start(&installation);
    let tab = Tab::open(&server.link).await;
    tab.follow(".cards .row-link").await;
    tab.sees("532 of 16,751 requests").await;
    tab.sees("1 Jan 2027 00:00 – 00:08 UTC").await;
    tab.sees("Live").await;

    tab.press("/").await;
    tab.until("document.activeElement.name == 'q' && document.activeElement.value == ''").await;

    tab.hover(".slot:nth-child(2)").await;
    tab.sees("ip: 152").await;
    tab.drag(".slot:nth-child(3)", ".slot:nth-child(2)").await;
    tab.sees("1 Jan 2027 00:01 – 00:03 UTC").await;
    tab.follow(".tile").await;
    tab.sees("scope: ip").await;
    tab.close().await;
}

#[tokio::test]
async fn the_hits_list_filters_and_pages_without_script() {
    let installation = Installation::with(&["verify"]);
    installation.import("verify", case("verify.edge"));
    let server = Server::start(&installation);
    let tab = Tab::open(&server.link).await;
    tab.disable_script().await;
    tab.go(&format!("{}/apis/verify/hits?tz=America/Sao_Paulo", server.url)).await;
    tab.paste(".filters [name=tenant]", "tenant-0000").await;
    tab.follow(".filters button").await;
    tab.sees("the newest 50 hits").await;
    tab.follow(".pager a").await;
    let tenants: Vec<String> =
        tab.run("[...document.querySelectorAll('td.name a')].map(tenant => tenant.innerText)").await;
    assert!(
        tenants.len() > 20 && tenants.len() < 50 && tenants.iter().all(|tenant| tenant == "tenant-0000"),
        "{tenants:?}"
    );
    tab.sees("31 Dec 2026 21:00 – 21:08 America/Sao_Paulo").await;
    tab.close().await;
}

/// Traffic whose every text is markup, with a hit of each sort.
fn hostile_logs() -> [(&'static str, Log); 2] {
    let caller = Caller { user_agent: MARKUP, ..phone("203.0.113.7").of(MARKUP).with_key(MARKUP) };
    let journey = |n: i64| format!("<b>{}", n % 2);
    let mut verify = Log::of("verify");
    verify.burst(at("12:04:00"), 62, 100, |n| Call {
        journey: Some(journey(n)),
        ..caller.call("POST", "/v1/verify/init")
    });
    verify.burst(at("12:04:10"), 45, 100, |n| {
        caller.call("PUT", format!("/v1/verify/upload/{}/<img src=x>", journey(n)))
    });
    // Before the feed has shown an allowed request, a lone 429 is ambiguous. Afterwards it is unexplained.
    for clock in ["12:00:00", "12:08:00"] {
        let refusal = json!({"ts": at(clock), "id": MARKUP, "method": "POST", "path": "/v1/verify/init", "status": 429, "tenant": MARKUP});
        verify.events.push(refusal);
    }
    let mut messaging = Log::of("messaging");
    messaging.burst(at("12:04:00"), 22, 10, |n| {
        caller.call("POST", "/v1/<img src=x>").idempotent("<img/src=x>", &n.to_string())
    });
    [("verify", verify), ("messaging", messaging)]
}

#[tokio::test]
async fn every_page_is_accessible_fits_a_phone_and_shows_markup_as_text() {
    let installation = Installation::with(&["verify", "messaging"]);
    hostile_logs().iter().for_each(|(api, log)| installation.import(api, log.text()));
    let server = Server::start(&installation);
    let tab = Tab::open(&server.link).await;
    let encoded = |name| serde_urlencoded::to_string([(name, MARKUP)]).unwrap();
    let (tenant, search) = (encoded("tenant"), encoded("q"));
    let pages = [
        ("/".into(), None),
        ("/sign-in?failed".into(), None),
        (format!("/search?{search}&at=2027-01-01T12:00"), None),
        ("/apis/verify".into(), None),
        ("/apis/verify/episodes".into(), None),
        ("/apis/verify/episodes".into(), Some(".row-link")),
        (format!("/apis/verify/hits?{tenant}"), None),
        ("/apis/verify/hits?limit=ip".into(), Some(".row-link")),
        ("/apis/verify/hits?basis=ambiguous".into(), Some(".row-link")),
        ("/apis/verify/hits?basis=unexplained".into(), Some(".row-link")),
        ("/apis/messaging/hits?group=idempotency".into(), Some(".row-link")),
        ("/apis/verify/journey?journey=%3Cb%3E0".into(), None),
        ("/apis/messaging/idempotency-key?idempotency_key=%3Cimg/src=x%3E".into(), None),
        ("/apis/verify/tenants".into(), None),
        (format!("/apis/verify/tenant?{tenant}"), None),
        (format!("/apis/messaging/tenant?{tenant}"), None),
        (format!("/apis/messaging/tenant?{}", encoded("key")), None),
        ("/apis/verify/addresses".into(), None),
        ("/apis/verify/addresses".into(), Some(".row-link")),
        ("/apis/verify/policy".into(), None),
        ("/apis/messaging/policy".into(), None),
    ];
    let mut pages_with_markup = 0;
    for (path, then) in pages {
        tab.go(&format!("{}{path}", server.url)).await;
        if let Some(link) = then {
            tab.follow(link).await;
        }
        tab.run::<bool>("document.querySelectorAll('details.fold').forEach(fold => fold.open = true); true").await;
        pages_with_markup += usize::from(tab.text().await.contains(MARKUP));
        tab.check_page().await;
    }
    assert!(pages_with_markup >= 14, "only {pages_with_markup} pages showed the tenant's name");
    tab.close().await;
}
