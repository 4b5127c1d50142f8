//! An admin's first day, and support letting a tenant in.

use reqwest::StatusCode;

use super::chromium::Tab;
use super::pages::MARKUP;
use crate::harness::{Installation, Server, case};

pub async fn fill_in(tab: &Tab, action: &str, fields: &[(&str, &str)]) {
    let form = format!("form:has([name=action][value={action}])");
    for (name, value) in fields {
        let field = serde_json::json!(format!("{form} [name={name}]"));
        tab.run::<String>(&format!("document.querySelector({field}).value = {}", serde_json::json!(value))).await;
    }
    tab.follow(&format!("{form} button")).await;
}

pub async fn revealed(tab: &Tab) -> String {
    tab.check_page().await;
    tab.run("document.getElementById('secret').innerText").await
}

#[tokio::test]
async fn an_admin_makes_an_account_a_token_and_a_colleague() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let tab = Tab::open(&server.link).await;
    assert_eq!(tab.url().await, format!("{}/", server.url), "the secret leaves the address bar");
    tab.follow(".alert a").await;
    tab.check_page().await;
    fill_in(&tab, "create", &[("email", "admin@example.com"), ("password", "correct horse battery")]).await;
    tab.follow("form[action='/sign-out'] button").await;
    tab.check_page().await;
    fill_in(&tab, "password", &[("email", "admin@example.com"), ("password", "correct horse battery")]).await;

    tab.follow("a[href='/admin/accounts']").await;
    fill_in(&tab, "add", &[("email", "help@example.com"), ("role", "support")]).await;
    let colleague = server.browser(&server.open(&revealed(&tab).await).await.unwrap());
    assert!(colleague.text("/account").await.contains("help@example.com"));

    tab.follow("a[href='/admin/tokens']").await;
    fill_in(&tab, "create", &[("label", MARKUP), ("role", "ops")]).await;
    let token = revealed(&tab).await;
    server.client(&token).json("/api/v1/verify/status").await;
    tab.follow("a[href='/admin/tokens']").await;
    assert!(!tab.text().await.contains(&token), "a token is shown once");
    tab.click(".confirm summary").await;
    tab.follow(".confirm button").await;
    assert_eq!(server.client(&token).status("/api/v1/verify/status").await, StatusCode::UNAUTHORIZED);

    tab.follow("a[href='/admin/names']").await;
    tab.choose_file("[type=file]", &installation.write("names.csv", "\u{feff}Tenant;Name\r\nacme;Açaí Ltda\r\n")).await;
    tab.follow("main form button").await;
    tab.check_page().await;
    assert_eq!(installation.sql("SELECT tenant || ' ' || name FROM tenant_names").await, ["acme Açaí Ltda"]);

    tab.follow("a[href='/admin/embedding']").await;
    fill_in(&tab, "allow", &[("origin", "https://App.Example.com/")]).await;
    tab.check_page().await;
    assert_eq!(installation.run(&["embed", "list"], "").success(), "https://app.example.com\n");

    tab.follow("a[href='/admin/audit']").await;
    tab.check_page().await;
    for entry in ["Policy applied", "Signed out", "Account added", "Token or link revoked", "Embedding allowed", MARKUP]
    {
        tab.sees(entry).await;
    }
    tab.close().await;
}

#[tokio::test]
async fn support_names_a_tenant_gives_it_a_link_and_views_as_it() {
    let installation = Installation::with(&["verify"]);
    installation.import("verify", case("verify.edge"));
    let server = Server::start(&installation);
    let link = installation.run(&["link", "--role", "support", "--listen", &server.url["http://".len()..]], "");
    let tab = Tab::open(link.success().trim()).await;
    tab.go(&format!("{}/apis/verify/tenant?tenant=tenant-0013", server.url)).await;
    tab.follow(".titled .button").await;
    fill_in(&tab, "name", &[("name", MARKUP)]).await;
    fill_in(&tab, "link", &[("label", "ticket 4711")]).await;
    let tenant = server.browser(&server.open(&revealed(&tab).await).await.unwrap());
    tenant.text("/portal/verify").await;

    fill_in(&tab, "view_as", &[]).await;
    tab.until("!!document.querySelector('.view-as')").await;
    tab.sees(MARKUP).await;
    tab.check_page().await;
    // A poll that crossed the sign-out would log its 401.
    tab.click(".live").await;
    tab.sees("Paused").await;
    tab.follow(".view-as button").await;
    tab.follow(".titled .button").await;
    tab.sees("ticket 4711").await;
    tab.click(".confirm summary").await;
    tab.follow(".confirm button").await;
    assert_eq!(tenant.status("/portal/verify").await, StatusCode::UNAUTHORIZED);
    tab.close().await;
}
