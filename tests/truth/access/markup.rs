//! People's text stays text inside the elements that HTML reads raw.

use reqwest::Method;
use serde_json::json;

use super::Site;
use crate::alerts::submits;
use crate::browser::chromium::Tab;
use crate::harness::at;

const MARKUP: &str = "</textarea></title><b>R&amp;D</b>";

#[tokio::test]
async fn a_field_gives_back_exactly_what_was_typed() {
    let site = Site::start();
    site.installation.import("verify", submits("acme", at("12:00:00"), 3));
    let (tab, typed) = (Tab::open(&site.server.link).await, format!("\n{MARKUP}"));
    for (page, name) in [("what-ifs", "policy"), ("sources", "lines"), ("sources", "file")] {
        tab.go(&format!("{}/apis/verify/{page}", site.server.url)).await;
        let field = format!("document.querySelector('textarea[name={name}]')");
        tab.run::<bool>(&format!("{field}.value = {}; {field}.form.submit(); window.isOld = true", json!(typed))).await;
        tab.until("!window.isOld && document.readyState == 'complete'").await;
        assert_eq!(tab.run::<String>(&format!("{field}.value")).await, typed, "{name}");
        assert_eq!(tab.run::<usize>("document.querySelectorAll('b').length").await, 0);
    }
    // The console notes each form that was turned down.
    assert!(tab.take_complaints().iter().all(|complaint| complaint.contains("status of 400")));
    tab.close().await;
}

#[tokio::test]
async fn a_name_cannot_end_a_pages_title() {
    let site = Site::start();
    site.installation.import("verify", submits("acme", at("12:00:00"), 3));
    let rename = site.admin.request(Method::PUT, "/api/v1/verify/tenants/acme/name").json(&json!({"name": MARKUP}));
    rename.send().await.unwrap().error_for_status().unwrap();
    let tenant = site.server.client(&site.installation.token(&["tenant", "--api", "verify", "--tenant", "acme"]));
    for page in [site.admin.text("/apis/verify/tenant?tenant=acme").await, tenant.text("/portal/verify").await] {
        let title = page.split_once("<title>").unwrap().1.split_once("</title>").unwrap().0;
        assert!(title.contains("&lt;/title&gt;&lt;b&gt;R&amp;amp;D"), "{title}");
        assert!(!page.contains("<b>"));
    }
}
