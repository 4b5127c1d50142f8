//! Setting up alerts and following one, and trying a change to the limits.

use headroom_model::time::MINUTE;
use headroom_store::now;
use sqlx::{Connection, PgConnection};

use super::admin::{fill_in, revealed};
use super::chromium::Tab;
use super::pages::MARKUP;
use crate::alerts::{Watched, submits};
use crate::harness::{Installation, Server, case, eventually};

#[tokio::test]
async fn an_admin_adds_a_destination_tests_it_and_follows_an_alert() {
    let watched = Watched::start(&["verify"]);
    let tab = Tab::open(&watched.server.link).await;
    tab.go(&format!("{}/admin/alerts", watched.server.url)).await;
    fill_in(&tab, "add", &[("name", MARKUP), ("url", &format!("{}/hook", watched.receiver))]).await;
    watched.trust("hook", &revealed(&tab).await).await;
    fill_in(&tab, "test", &[]).await;
    tab.sees("The test was delivered").await;
    fill_in(&tab, "set_rule", &[("threshold", "50")]).await;
    tab.sees("above 50% of a limit").await;

    watched.admin.ingest("verify", submits(MARKUP, now().floor(MINUTE), 16)).await;
    let received =
        eventually("the alert", async || Some(watched.received("hook").await).filter(|all| all.len() == 2)).await;
    assert!(received.iter().all(|message| message["verified"] == true));
    tab.follow("a[href='/admin/alerts']").await;
    tab.sees("reached 53% of the limit").await;
    tab.check_page().await;

    tab.go(&format!("{}/apis/verify/alerts", watched.server.url)).await;
    tab.sees("One alert is open").await;
    tab.check_page().await;
    tab.follow(".episodes .row-link").await;
    assert_eq!(tab.run::<String>("document.querySelector('h1').innerText").await, MARKUP);
    tab.close().await;
}

#[tokio::test]
async fn ops_cancels_one_what_if_and_watches_another_finish() {
    let installation = Installation::with(&["verify"]);
    installation.import("verify", case("verify.edge"));
    let server = Server::start(&installation);
    let link = installation.run(&["link", "--role", "ops", "--listen", &server.url["http://".len()..]], "");
    let tab = Tab::open(link.success().trim()).await;
    tab.go(&format!("{}/apis/verify/what-ifs", server.url)).await;
    fill_in(&tab, "set", &[("'ip.max'", "0")]).await;
    tab.sees("Nothing was replayed: `max` must be from 1").await;
    assert_eq!(tab.take_complaints().len(), 1, "the 400");
    tab.check_page().await;

    // A replay reads the hits, so this holds it still.
    let mut holder = PgConnection::connect(&installation.database_url("headroom")).await.unwrap();
    sqlx::raw_sql("BEGIN; LOCK hits").execute(&mut holder).await.unwrap();
    tab.click(".fold summary").await;
    tab.follow(".policy-form button").await;
    tab.sees("It has replayed 0%").await;
    tab.check_page().await;
    fill_in(&tab, "cancel", &[]).await;
    tab.sees("It was cancelled").await;

    tab.follow(".sections a[href*='what-ifs']").await;
    fill_in(&tab, "set", &[("'ip.max'", "1000")]).await;
    tab.sees("ip.max: 100 → 1000").await;
    holder.close().await.unwrap();
    tab.sees("instead of 532").await;
    tab.sees("later steps are not in the history").await;
    tab.check_page().await;
    tab.close().await;
}
