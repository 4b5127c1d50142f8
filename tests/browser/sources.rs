//! From sample lines to a working sender, on the Sources pages.

use super::chromium::Tab;
use super::pages::MARKUP;
use crate::harness::{Installation, Server};

const SOURCE: &str = "name = 'edge'\nformat = 'csv'\ntime_zone = 'UTC'\n";

async fn try_as(tab: &Tab, source: &str) {
    tab.run::<String>(&format!("document.querySelector('select[name=source]').value = '{source}'")).await;
    tab.follow("form:has([name=lines]) button").await;
}

#[tokio::test]
async fn lines_are_tried_a_source_is_added_and_its_snippet_delivers() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let tab = Tab::open(&server.link).await;
    tab.go(&format!("{}/apis/verify/sources", server.url)).await;

    let markup = format!("\"</textarea>{}\"", MARKUP.replace('"', "\"\""));
    let lines = format!(
        "time,method,path,status,user agent\n2027-01-01 12:04:00,POST,/v1/verify/init,429,{markup}\nnonsense,GET,/,200,\n"
    );
    tab.paste("[name=lines]", &lines).await;
    try_as(&tab, "native").await;
    tab.sees("This looks like “csv”").await;
    try_as(&tab, "csv").await;
    tab.sees("Line 2: `ts` has no UTC offset").await;
    assert_eq!(tab.run::<String>("document.querySelector('[name=lines]').value").await, lines);

    tab.run::<String>(&format!("document.querySelector('[name=file]').value = {}", serde_json::json!(SOURCE))).await;
    tab.follow("#apply").await;
    tab.paste("[name=lines]", &lines).await;
    try_as(&tab, "edge").await;
    for part in ["One event, and one rejected line", MARKUP, "Missing: Milliseconds, IP address, Tenant, Request id"] {
        tab.sees(part).await;
    }
    tab.check_page().await;
    assert_eq!(installation.sql("SELECT count(*)::text FROM blocks").await, ["0"]);

    tab.follow(".row-link[href*='source=edge']").await;
    let steps: String =
        tab.run("[...document.querySelectorAll('.steps pre')].map(step => step.innerText).join('\\n')").await;
    assert!(
        installation.shell(&steps.replace("FILE", &installation.write("log.csv", lines))).contains("\"accepted\":1")
    );
    server.client(&installation.token(&["ops"])).settled("verify").await;
    tab.choose_file("[type=file]", &installation.write("keys.csv", "key,tenant\nsesame,acme")).await;
    tab.follow("form[enctype] button").await;
    tab.go(&format!("{}/apis/verify/source?source=edge", server.url)).await;
    for part in ["It reported one event", "one refusal that has no verdict", "One line was rejected", "Keys now: 1"] {
        tab.sees(part).await;
    }
    tab.check_page().await;
    tab.close().await;
}
