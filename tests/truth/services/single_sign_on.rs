//! The claims and answers that are particular to Entra ID, Google, Keycloak and Zitadel.

use reqwest::Response;
use serde_json::{Value, json};

use crate::harness::{Installation, Peer, Server, cookie_of, free_address};

const BY_GROUP: (&str, &str) = ("HEADROOM_OIDC_ROLES", "admin=platform;support=helpdesk");
const SIGNED_IN: &str = "/account";
const NO_ROLE: &str = "/sign-in?failed=no_role";
const GROUPS_UNKNOWN: &str = "/sign-in?failed=groups_unknown";

struct SingleSignOn {
    server: Server,
    installation: Installation,
    _provider: Peer,
}

fn location(response: &Response) -> &str {
    response.headers()["location"].to_str().unwrap()
}

impl SingleSignOn {
    fn start(settings: &[(&str, &str)]) -> Self {
        let installation = Installation::with(&[]);
        let address = free_address();
        let provider = Peer::node("tests/peers/oidc-claims.js", &[address.rsplit(':').next().unwrap()]);
        let mut command = installation.command();
        command.arg("serve").env("no_proxy", "*").envs(settings.iter().copied());
        command.env("HEADROOM_OIDC_ISSUER", format!("http://{address}")).env("HEADROOM_OIDC_CLIENT_ID", "headroom");
        Self { server: Server::spawn(&mut command), installation, _provider: provider }
    }

    /// Gives the page on which the browser ends.
    async fn sign_in(&self, claims: Value) -> String {
        self.sign_in_with(&[("claims", &claims.to_string())]).await
    }

    /// `parameters` tell the provider what to do.
    async fn sign_in_with(&self, parameters: &[(&str, &str)]) -> String {
        let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        let mut response = self.server.anonymous().get("/sign-in/oidc?next=/account").await;
        for _ in 0..2 {
            let answer = http.get(location(&response)).query(parameters).send().await.unwrap();
            let callback = location(&answer).strip_prefix(&self.server.url).unwrap();
            response = self.server.browser(&cookie_of(&response).unwrap()).get(callback).await;
            if location(&response).starts_with('/') {
                return location(&response).into();
            }
        }
        panic!("the browser was sent to the provider a third time");
    }

    async fn accounts(&self) -> Vec<String> {
        self.installation.sql("SELECT subject || ' ' || role FROM accounts ORDER BY subject").await
    }
}

#[tokio::test]
async fn groups_that_entra_leaves_out_refuse_the_sign_in_but_keep_the_account() {
    let sso = SingleSignOn::start(&[BY_GROUP]);
    assert_eq!(sso.sign_in(json!({"sub": "ana", "groups": ["platform"]})).await, SIGNED_IN);

    for claims in [
        json!({"sub": "ana", "_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {"endpoint": "unused"}}}),
        json!({"sub": "ana", "hasgroups": true}),
        json!({"sub": "ana", "groups": [{"name": "platform"}]}),
    ] {
        assert_eq!(sso.sign_in(claims).await, GROUPS_UNKNOWN);
        assert_eq!(sso.accounts().await, ["ana admin"]);
    }
    assert!(sso.server.anonymous().text(GROUPS_UNKNOWN).await.contains("did not say which groups you are in"));

    assert_eq!(sso.sign_in(json!({"sub": "ana"})).await, NO_ROLE);
    assert_eq!(sso.accounts().await, [""; 0]);
}

#[tokio::test]
async fn without_groups_as_at_google_a_verified_address_has_its_own_role() {
    let sso = SingleSignOn::start(&[("HEADROOM_OIDC_PEOPLE", "admin=Ana@example.com; ops=bo@example.com")]);
    for (claims, page) in [
        (json!({"sub": "ana", "email": "ana@example.com", "email_verified": true}), SIGNED_IN),
        (json!({"sub": "bo", "email": "bo@example.com", "email_verified": true}), SIGNED_IN),
        (json!({"sub": "cy", "email": "cy@example.com", "email_verified": true}), NO_ROLE),
        (json!({"sub": "di", "email": "ana@example.com", "email_verified": false}), NO_ROLE),
        (json!({"sub": "ed", "email": "ana@example.com"}), NO_ROLE),
        (json!({"sub": "fay", "preferred_username": "ana@example.com", "email_verified": true}), NO_ROLE),
    ] {
        assert_eq!(sso.sign_in(claims.clone()).await, page, "{claims}");
    }
    assert_eq!(sso.accounts().await, ["ana admin", "bo ops"]);
}

#[tokio::test]
async fn a_persons_own_role_wins_over_their_groups() {
    let sso = SingleSignOn::start(&[BY_GROUP, ("HEADROOM_OIDC_PEOPLE", "ops=ana@example.com")]);
    let claims = json!({"sub": "ana", "email": "ana@example.com", "email_verified": true, "groups": ["platform"]});
    assert_eq!(sso.sign_in(claims).await, SIGNED_IN);
    assert_eq!(sso.accounts().await, ["ana ops"]);
}

#[tokio::test]
async fn a_groups_scope_that_keycloak_refuses_is_left_out() {
    let sso = SingleSignOn::start(&[BY_GROUP]);
    for (claims, page) in
        [(json!({"sub": "ana", "groups": ["helpdesk"]}), SIGNED_IN), (json!({"sub": "ana"}), GROUPS_UNKNOWN)]
    {
        assert_eq!(sso.sign_in_with(&[("claims", &claims.to_string()), ("refuse_groups", "")]).await, page);
        assert_eq!(sso.accounts().await, ["ana support"]);
    }
}

#[tokio::test]
async fn zitadels_other_audiences_are_accepted_only_in_a_token_issued_to_headroom() {
    const ROLES: &str = "urn:zitadel:iam:org:project:roles";
    const FAILED: &str = "/sign-in?failed=provider_failed";
    let sso = SingleSignOn::start(&[BY_GROUP, ("HEADROOM_OIDC_GROUPS_CLAIM", ROLES)]);
    let roles = json!({"platform": {"2018": "example.zitadel.cloud"}});
    for (sub, audiences, issued_to, page) in [
        ("ana", ["headroom", "project"], Some("headroom"), SIGNED_IN),
        ("bo", ["headroom", "wiki"], Some("wiki"), FAILED),
        ("cy", ["headroom", "wiki"], None, FAILED),
        ("di", ["project", "wiki"], Some("headroom"), FAILED),
    ] {
        assert_eq!(sso.sign_in(json!({"sub": sub, "aud": audiences, "azp": issued_to, ROLES: roles})).await, page);
    }
    assert_eq!(sso.accounts().await, ["ana admin"]);
}
