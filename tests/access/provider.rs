//! OpenID Connect, in a browser, against the certified `oidc-provider`.

use crate::browser::chromium::Tab;
use crate::harness::{Installation, Peer, Server, cookie_of, free_address};

struct SingleSignOn {
    server: Server,
    installation: Installation,
    _provider: Peer,
}

impl SingleSignOn {
    fn start(client_secret: &str) -> Self {
        let (installation, address) = (Installation::with(&["verify"]), free_address());
        let port = address.rsplit(':').next().unwrap();
        let server = Server::spawn(installation.command().arg("serve").env("no_proxy", "*").envs([
            ("HEADROOM_OIDC_ISSUER", &format!("http://localhost:{port}")[..]),
            ("HEADROOM_OIDC_CLIENT_ID", "headroom"),
            ("HEADROOM_OIDC_CLIENT_SECRET", client_secret),
            ("HEADROOM_OIDC_ROLES", "admin=platform;support=helpdesk;ops=sre"),
        ]));
        let provider = Peer::node("tests/peers/oidc.js", &[port, &format!("{}/sign-in/oidc/callback", server.url)]);
        Self { server, installation, _provider: provider }
    }

    /// A new browser that asks for a page, and is sent through the provider.
    async fn sign_in(&self, login: &str) -> Tab {
        let tab = Tab::open(&format!("{}/apis/verify/policy", self.server.url)).await;
        tab.follow("a[href^='/sign-in/oidc']").await;
        tab.paste("[name=login]", login).await;
        tab.follow("button").await;
        tab
    }

    async fn accounts(&self) -> Vec<String> {
        self.installation.sql("SELECT email || ' ' || role FROM accounts").await
    }
}

#[tokio::test]
async fn the_role_follows_the_groups_at_each_sign_in() {
    let sso = SingleSignOn::start("a secret for tests");
    let first = sso.sign_in("user+web+helpdesk+platform").await;
    first.sees("tenant-submit").await;
    assert_eq!(first.url().await, format!("{}/apis/verify/policy", sso.server.url));
    assert_eq!(sso.accounts().await, ["user@example.com admin"]);

    sso.sign_in("user+sre").await.close().await;
    first.go(&format!("{}/account", sso.server.url)).await;
    first.sees("with the role Ops").await;

    let outsider = sso.sign_in("user+web").await;
    outsider.sees("You are in no group that has a role here").await;
    outsider.close().await;
    assert_eq!(sso.accounts().await, [""; 0]);
    first.go(&format!("{}/account", sso.server.url)).await;
    assert!(first.url().await.contains("/sign-in"));
    first.close().await;
}

#[tokio::test]
async fn an_answer_that_cannot_be_verified_signs_nobody_in() {
    let sso = SingleSignOn::start("another secret");
    let tab = sso.sign_in("user+platform").await;
    tab.sees("Single sign-on did not complete").await;
    tab.close().await;

    let pending = cookie_of(&sso.server.anonymous().get("/sign-in/oidc").await).unwrap();
    for browser in [sso.server.anonymous(), sso.server.browser(&pending)] {
        let response = browser.get("/sign-in/oidc/callback?code=x&state=someone-elses").await;
        assert_eq!(response.headers()["location"], "/sign-in?failed=provider_failed");
    }
    assert_eq!(sso.accounts().await, [""; 0]);
}
