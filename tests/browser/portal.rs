//! The portal as a tenant's developer meets it: in three languages, in a frame, and live.

use std::collections::BTreeSet;

use axum::response::Html;
use headroom_model::time::MINUTE;
use headroom_store::now;
use serde_json::json;

use super::chromium::Tab;
use crate::harness::{Installation, Server, at, eventually, ndjson, simulated};

async fn link(installation: &Installation, server: &Server, api: &str, tenant: &str) -> String {
    let backend = server.client(&installation.token(&["portal", "--api", api]));
    let request = json!({"expires_in": "10m"}).to_string();
    backend.post(&format!("/api/v1/{api}/tenants/{tenant}/links"), request).await.1["url"].as_str().unwrap().into()
}

/// Visits every kind of page for three tenants, and gives the lines of text that it saw.
async fn tour(installation: &Installation, server: &Server, language: &str) -> BTreeSet<String> {
    let (tab, mut lines) = (Tab::open("about:blank").await, BTreeSet::new());
    tab.set_locale(language, "America/Sao_Paulo").await;
    let mut look = async || {
        tab.until("document.readyState == 'complete' && document.body.innerText.includes('America/Sao_Paulo')").await;
        assert!(language.starts_with(&tab.run::<String>("document.documentElement.lang").await));
        tab.check_page().await;
        lines.extend(tab.text().await.lines().flat_map(|line| line.split('\t')).map(String::from));
    };
    let section = |position: usize| format!(".sections a:nth-child({position})");
    for (api, tenant, sections) in
        [("verify", "banco-andino", &[3, 4, 5][..]), ("verify", "rio-loans", &[]), ("messaging", "duna-energy", &[4])]
    {
        tab.go(&link(installation, server, api, tenant).await).await;
        look().await;
        assert!(!tab.url().await.contains("secret"));
        for selector in [section(2), "td .row-link".into()].into_iter().chain(sections.iter().copied().map(section)) {
            tab.follow(&selector).await;
            look().await;
        }
    }
    tab.paste("[name=q]", "ffffffffffffffff-GRU").await;
    tab.follow("[role=search] button").await;
    look().await;
    tab.close().await;
    lines
}

#[tokio::test]
async fn every_page_speaks_the_browsers_language_and_time_zone() {
    let installation = Installation::with(&["verify", "messaging"]);
    for api in ["verify", "messaging"] {
        installation.import(api, ndjson(&simulated(api, at("10:02:00"), 17, 5)));
    }
    let server = Server::start(&installation);
    let [english, portuguese, spanish] =
        futures::future::join_all(["en-US", "pt-BR", "es-MX"].map(|language| tour(&installation, &server, language)))
            .await
            .try_into()
            .unwrap();

    let says = |lines: &BTreeSet<String>, part: &str| lines.iter().any(|line| line.contains(part));
    for part in [
        "07:02",
        "polling server is capped at 100 a minute, not 600",
        "203.0.113.0/24",
        "203.0.113.41",
        "proves nothing",
        "cannot be raised",
    ] {
        assert!(says(&english, part), "no {part:?} in {english:#?}");
    }
    assert!(says(&portuguese, "não podem ser aumentados") && says(&spanish, "no se pueden aumentar"));
    // Names, routes and figures are the same in every language, but two plain words in a row are English.
    let prose = regex::Regex::new(r"(^| )[A-Za-z][a-z]+ [a-z]{2,}( |$)").unwrap();
    for translated in [portuguese, spanish] {
        let untranslated = Vec::from_iter(translated.intersection(&english).filter(|line| prose.is_match(line)));
        assert_eq!(untranslated, Vec::<&String>::new());
    }
}

#[tokio::test]
async fn the_current_window_counts_up_and_counts_down() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let sender = server.client(&installation.token(&["ingest"]));
    // The test may run into the next minutes, so each gets the same requests.
    let send = async |ids: std::ops::Range<i64>| {
        let init = |(minute, id): (i64, i64)| {
            let ts = now().floor(MINUTE) + minute * MINUTE;
            json!({"ts": ts, "id": id, "ip": "198.51.100.4", "method": "POST", "path": "/v1/verify/init", "status": 200, "tenant": "acme"})
        };
        sender.ingest("verify", ndjson(&Vec::from_iter(itertools::iproduct!(0..4, ids).map(init)))).await;
    };
    send(0..7).await;
    let tab = Tab::open(&link(&installation, &server, "verify", "acme").await).await;
    let shows = |count: i64| format!("document.querySelector('.stat strong')?.innerText == '{count}'");
    tab.until(&shows(7)).await;
    send(7..12).await;
    tab.until(&shows(12)).await;

    let countdown = "document.querySelector('[data-reset-ms]').innerText";
    let before: String = tab.run(countdown).await;
    assert!(before.as_str() <= "1:00", "{before}");
    tab.until(&format!("{countdown} != '{before}'")).await;
    tab.close().await;
}

#[tokio::test]
async fn only_a_listed_site_can_embed_the_portal() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    // `localhost` is another site than `127.0.0.1`.
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://localhost:{}", listener.local_addr().unwrap().port());
    let page = Html("<!doctype html><link rel=icon href=data:,><iframe width=800 height=600></iframe>");
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(page)).into_future());

    let tab = Tab::open(&origin).await;
    let embed = async |tenant| {
        let url = link(&installation, &server, "verify", tenant).await;
        tab.run::<String>(&format!("document.querySelector('iframe').src = {}", json!(url))).await;
    };
    embed("globex").await;
    let is_blocked =
        async || tab.take_complaints().iter().any(|complaint| complaint.contains("frame-ancestors")).then_some(());
    eventually("the frame to be blocked", is_blocked).await;

    installation.run(&["embed", "allow", &origin], "").success();
    embed("acme").await;
    // A session's use is recorded once its cookie comes back, and only a page that is shown polls.
    let forget_use = "UPDATE credentials SET last_used_at = NULL WHERE kind = 'session' AND tenant = 'acme' AND last_used_at IS NOT NULL RETURNING tenant";
    for request in ["the page", "its first poll", "its second poll"] {
        eventually(request, async || installation.sql(forget_use).await.pop()).await;
    }
    let staffs = server.client(&installation.token(&["support"])).get("/").await;
    assert!(staffs.headers()["content-security-policy"].to_str().unwrap().ends_with("frame-ancestors 'none'"));
    tab.close().await;
}
