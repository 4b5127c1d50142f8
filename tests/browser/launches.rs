//! From a tenant's announcement, through the planner, to the deploy brief.

use super::chromium::Tab;
use crate::harness::{Installation, Server, at, ndjson, simulated};

const NAME: &str = "Payday <b>push</b>";

/// Replaces what the field holds, by typing.
async fn fill(tab: &Tab, name: &str, value: &str) {
    let field = format!("[name='{name}']");
    tab.run::<String>(&format!("document.querySelector(\"{field}\").value = ''")).await;
    tab.paste(&field, value).await;
}

#[tokio::test]
async fn an_announcement_becomes_a_brief() {
    let installation = Installation::with(&["verify"]);
    // In these minutes the tenant's users crowd a carrier's addresses.
    installation.import("verify", ndjson(&simulated("verify", at("10:02:00"), 9, 1)));
    let server = Server::start(&installation);
    let link = |grant: &[&str]| {
        installation
            .run(&[&["link", "--listen", &server.url["http://".len()..], "--role"], grant].concat(), "")
            .success()
            .trim()
            .to_owned()
    };
    let portal = link(&["tenant", "--api", "verify", "--tenant", "banco-andino"]);

    let tab = Tab::open(&portal).await;
    tab.follow(".sections a[href*='launches']").await;
    for (name, value) in [("name", NAME), ("users_per_minute", "25"), ("mix.standard", "0"), ("mix.liveness", "0")] {
        fill(&tab, name, value).await;
    }
    tab.follow("form.launch-fields button").await;
    tab.sees("needs at least one share above zero").await;
    assert!(tab.take_complaints().iter().all(|complaint| complaint.contains("400")));
    fill(&tab, "mix.liveness", "100").await;
    tab.follow("form.launch-fields button").await;
    tab.sees("is announced and awaits review").await;
    tab.check_page().await;
    let own_launches = tab.url().await;

    tab.go(&link(&["ops"])).await;
    tab.go(&format!("{}/apis/verify/launches", server.url)).await;
    tab.sees("One announcement awaits review").await;
    tab.check_page().await;
    tab.follow(".row-link").await;
    tab.sees("of 750 users would fail").await;
    tab.check_page().await;

    // A slider changes the answer without a new page.
    tab.follow("a.button[href*='planner']").await;
    tab.follow("[name=history]").await;
    tab.sees("Filled in from a sample").await;
    tab.run::<bool>("window.isSamePage = true").await;
    tab.click(".number-field:has([name=minutes]) [type=range]").await;
    tab.until("/for 2 h/.test(document.querySelector('.answer').innerText) && /minutes=12\\d/.test(location.search)")
        .await;
    tab.until("window.isSamePage && !document.querySelector('.is-waiting') && !document.getAnimations().length").await;
    tab.check_page().await;
    tab.follow("#plan form button").await;
    tab.sees("Deploy needed by").await;

    tab.follow("a[href*='brief']").await;
    for text in [
        NAME,
        "raise ip from 100 to",
        "-max = 100",
        "reaches every tenant",
        "weakens the flood shield",
        "for 2 h",
        "Quietest hours",
    ] {
        tab.sees(text).await;
    }
    tab.check_page().await;
    tab.go(&own_launches).await;
    tab.sees("does not fit the limits. They cannot be raised for one account").await;
    tab.close().await;
}

#[tokio::test]
async fn the_planner_is_a_plain_form_without_script() {
    let installation = Installation::with(&["messaging"]);
    let server = Server::start(&installation);
    let tab = Tab::open(&server.link).await;
    tab.disable_script().await;
    tab.go(&format!("{}/apis/messaging/planner", server.url)).await;
    tab.sees("Needs a deploy").await;
    fill(&tab, "keys", "2").await;
    tab.follow(".verdict button").await;
    tab.sees("Fits: no failure is expected among 5,000 items").await;
    tab.close().await;
}
