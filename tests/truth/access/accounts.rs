//! What people keep, and what they lose, when their accounts change.

use regex::Regex;
use reqwest::{Response, StatusCode};
use serde_json::json;

use super::Site;
use crate::harness::{Client, cookie_of};

const PASSWORD: &str = "correct horse battery";
const LINKS: &str = "/api/v1/verify/tenants/acme/links";
const PORTAL_ACCESS: &str = "/apis/verify/tenant-access?tenant=acme";

impl Site {
    /// Gives the browser of a colleague who has taken up an invitation.
    async fn join(&self, email: &str, role: &str) -> Client {
        self.choose_password(&self.run(&["account", "add", email, "--role", role])).await
    }

    async fn choose_password(&self, invitation: &str) -> Client {
        let invited = self.server.browser(&self.server.open(invitation).await.unwrap());
        let chosen = invited.submit("/account", &[("action", "set_password"), ("password", PASSWORD)]).await;
        self.server.browser(&cookie_of(&chosen).unwrap())
    }

    async fn sign_in(&self, email: &str, password: &str) -> StatusCode {
        let fields = [("action", "password"), ("email", email), ("password", password)];
        self.server.anonymous().submit("/sign-in", &fields).await.status()
    }

    async fn works(&self, token: &str) -> bool {
        self.server.client(token).status("/api/v1/verify/status").await != StatusCode::UNAUTHORIZED
    }

    async fn id_of(&self, email: &str) -> String {
        self.installation.sql(&format!("SELECT id::text FROM accounts WHERE email = '{email}'")).await.remove(0)
    }
}

/// The token or link that a page shows once.
async fn revealed(page: Response) -> String {
    let page = page.text().await.unwrap();
    Regex::new(r#"id="secret">([^<]+)"#).unwrap().captures(&page).expect(&page)[1].replace("&amp;", "&")
}

async fn make_token(admin: &Client, role: &str) -> String {
    let label = format!("for-{role}");
    let fields = [("action", "create"), ("label", &label), ("role", role), ("api", ""), ("tenant", ""), ("source", "")];
    revealed(admin.submit("/admin/tokens", &fields).await).await
}

#[tokio::test]
async fn a_removed_admin_keeps_no_way_in_and_the_log_feed_goes_on() {
    let site = Site::start();
    let (stays, leaves) = (site.join("ana@example.com", "admin").await, site.join("rui@example.com", "admin").await);
    let own = make_token(&leaves, "admin").await;
    let made_with_a_token = make_token(&site.server.client(&own), "support").await;
    let (backend, feed) = (make_token(&leaves, "portal").await, make_token(&leaves, "ingest").await);
    let someone_elses = make_token(&stays, "ops").await;
    let invite = [("action", "add"), ("email", "back-door@example.com"), ("role", "admin")];
    let invitation = revealed(leaves.submit("/admin/accounts", &invite).await).await;

    let asked = stays.text("/admin/accounts").await;
    assert!(asked.contains("It also revokes these, which they made: for-admin (Admin #"), "{asked}");
    let remove = [("action", "remove"), ("id", &site.id_of("rui@example.com").await)];
    let told = stays.submit("/admin/accounts", &remove).await.text().await.unwrap();
    assert!(told.contains("now revoked: for-admin") && told.contains("should not have: for-ingest"), "{told}");

    for revoked in [own, made_with_a_token, backend] {
        assert!(!site.works(&revoked).await);
    }
    assert_eq!(site.server.open(&invitation).await, None);
    assert!(site.works(&feed).await && site.works(&someone_elses).await);
    assert_eq!(site.run(&["audit", "--json"]).matches(r#""action":"revoked""#).count(), 4);
}

#[tokio::test]
async fn a_demoted_admin_loses_staff_tokens_and_tenants_keep_their_links() {
    let site = Site::start();
    site.join("ana@example.com", "admin").await;
    let demoted = site.join("rui@example.com", "admin").await;
    let (own, backend) = (make_token(&demoted, "admin").await, make_token(&demoted, "portal").await);
    let by_page = [("action", "link"), ("label", ""), ("lifetime", "1d")];
    let by_page = revealed(demoted.submit(PORTAL_ACCESS, &by_page).await).await;
    let by_token = json!({"reusable": true, "expires_in": "1d"}).to_string();
    let by_token = site.server.client(&own).post(LINKS, by_token).await.1["url"].as_str().unwrap().to_owned();
    let tenant = site.server.browser(&site.server.open(&by_page).await.unwrap());

    let told = site.run(&["account", "set-role", "rui@example.com", "ops"]);
    assert!(told.contains("now revoked: for-admin") && told.contains("should not have: for-portal"), "{told}");
    assert!(!site.works(&own).await && site.works(&backend).await);
    assert_eq!(tenant.status("/portal/verify").await, StatusCode::OK);
    for link in [&by_page, &by_token] {
        assert!(site.server.open(link).await.is_some());
    }

    site.run(&["account", "remove", "rui@example.com"]);
    assert_eq!([site.server.open(&by_page).await, site.server.open(&by_token).await], [None, None]);
}

#[tokio::test]
async fn tokens_that_the_first_admin_made_before_having_an_account_are_theirs() {
    let site = Site::start();
    let first = site.server.browser(&site.server.open(&site.server.link).await.unwrap());
    let token = make_token(&first, "admin").await;
    first.submit("/account", &[("action", "create"), ("email", "rui@example.com"), ("password", PASSWORD)]).await;
    site.join("ana@example.com", "admin").await;
    site.run(&["account", "remove", "rui@example.com"]);
    assert!(!site.works(&token).await);
}

#[tokio::test]
async fn an_invitation_does_not_stand_in_for_the_last_admin() {
    let site = Site::start();
    site.join("ana@example.com", "admin").await;
    let invitation = site.run(&["account", "add", "rui@example.com", "--role", "admin"]);
    for change in [&["account", "remove", "ana@example.com"][..], &["account", "set-role", "ana@example.com", "ops"]] {
        let refused = site.installation.run(change, "");
        assert!(refused.code == Some(1) && refused.stderr.contains("only admin who can sign in"), "{refused:?}");
    }
    site.choose_password(&invitation).await;
    site.run(&["account", "remove", "ana@example.com"]);
}

#[tokio::test]
async fn a_reset_ends_a_lock_out() {
    let site = Site::start();
    site.join("ana@example.com", "ops").await;
    // So many lock the account, and then the address too.
    for _ in 0..50 {
        site.sign_in("ana@example.com", "not the password").await;
    }
    assert_eq!(site.sign_in("ana@example.com", PASSWORD).await, StatusCode::TOO_MANY_REQUESTS);
    site.choose_password(&site.run(&["account", "reset", "ana@example.com"])).await;
    assert_eq!(site.sign_in("ana@example.com", PASSWORD).await, StatusCode::SEE_OTHER);
}
