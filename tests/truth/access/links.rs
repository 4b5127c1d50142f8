//! Looking at a link does not spend it, and asking for one in vain changes nothing.

use regex::Regex;
use reqwest::{Method, StatusCode};
use serde_json::json;

use super::Site;
use crate::browser::chromium::Tab;
use crate::harness::{cookie_of, path_of};

const LINKS: &str = "/api/v1/verify/tenants/acme/links";

#[tokio::test]
async fn a_preview_spends_no_link_and_gets_no_session() {
    let site = Site::start();
    site.run(&["account", "add", "rui@example.com", "--role", "ops"]);
    let links = [
        site.server.link.clone(),
        site.run(&["account", "add", "ana@example.com", "--role", "support"]),
        site.run(&["account", "reset", "rui@example.com"]),
        site.run(&["link", "--role", "tenant", "--api", "verify", "--tenant", "acme"]),
        site.admin.post(LINKS, "").await.1["url"].as_str().unwrap().to_owned(),
    ];
    let before = site.installation.dump().await;
    for link in &links {
        let preview = site.server.anonymous().get(&path_of(link)).await;
        assert_eq!((preview.status(), cookie_of(&preview)), (StatusCode::OK, None), "{link}");
        assert_eq!(preview.headers()["referrer-policy"], "strict-origin");
        let page = preview.text().await.unwrap();
        assert_eq!(page.matches("<button").count(), 1);
        assert!(!page.contains("example.com"), "a preview names no one: {page}");
    }
    assert!(site.installation.dump().await == before);

    for link in &links {
        assert!(site.server.open(link).await.is_some(), "{link}");
        assert_eq!(site.server.open(link).await, None);
        assert_eq!(site.server.anonymous().status(&path_of(link)).await, StatusCode::SEE_OTHER);
    }
}

#[tokio::test]
async fn an_invitation_waits_for_its_button_even_where_script_runs() {
    let site = Site::start();
    let invitation = site.run(&["account", "add", "ana@example.com", "--role", "support"]);
    let tab = Tab::open(&format!("{}/sign-in", site.server.url)).await;
    tab.run::<String>(&format!("location.href = {}", json!(path_of(&invitation)))).await;
    tab.sees("Choose your password").await;
    tab.check_page().await;
    assert!(!site.run(&["audit", "--json"]).contains("signed_in"));
    tab.follow("main form button").await;
    tab.sees("You are ana@example.com").await;
    tab.close().await;
}

#[tokio::test]
async fn a_link_opened_in_another_sites_frame_gives_a_cookie_that_works_there() {
    let site = Site::start();
    let link = site.admin.post(LINKS, "").await.1["url"].as_str().unwrap().to_owned();
    let in_frame = async |method, path: &str, from| {
        let request = site.server.anonymous().request(method, path);
        request.header("sec-fetch-dest", "iframe").header("sec-fetch-site", from).send().await.unwrap()
    };
    let page = in_frame(Method::GET, &path_of(&link), "cross-site").await.text().await.unwrap();
    let action = Regex::new(r#"action="([^"]+)""#).unwrap().captures(&page).unwrap()[1].replace("&amp;", "&");
    let entered = in_frame(Method::POST, &action, "same-origin").await;
    let cookie = entered.headers()["set-cookie"].to_str().unwrap();
    assert!(cookie.contains("SameSite=None") && cookie.contains("Partitioned"), "{cookie}");
}

#[tokio::test]
async fn a_refused_request_for_a_link_renames_no_one() {
    let site = Site::start();
    let backend = site.server.client(&site.installation.token(&["portal", "--api", "verify"]));
    assert_eq!(backend.post(LINKS, json!({"name": "Acme Ltda"}).to_string()).await.0, StatusCode::CREATED);
    let audit = site.run(&["audit", "--json"]);
    for request in [
        json!({"name": "Other", "reusable": true}),
        json!({"name": "Other", "expires_in": "11m"}),
        json!({"name": "Other", "label": "two\nlines"}),
        json!({"name": "two\nlines"}),
    ] {
        assert_eq!(backend.post(LINKS, request.to_string()).await.0, StatusCode::BAD_REQUEST, "{request}");
    }
    assert_eq!(site.installation.sql("SELECT name FROM tenant_names").await, ["Acme Ltda"]);
    assert_eq!(site.run(&["audit", "--json"]), audit);
}
