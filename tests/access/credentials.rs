//! Links, tokens and cookies: how they start, and that they end at once on every replica.

use std::fs::{self, File};

use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use crate::harness::{Client, Installation, Server, cookie_of};

const LINKS: &str = "/api/v1/verify/tenants/acme/links";
const IN_PORTAL: &str = "/portal/verify/revision";
const FOR_STAFF: &str = "/api/v1/verify/status";

struct Replicas {
    servers: [Server; 2],
    installation: Installation,
}

impl Replicas {
    fn start() -> Self {
        let installation = Installation::with(&["verify"]);
        Self { servers: [Server::start(&installation), Server::start(&installation)], installation }
    }

    fn client(&self, grant: &[&str]) -> Client {
        self.servers[0].client(&self.installation.token(grant))
    }

    /// Whether a cookie or token works, which must be the same on both.
    async fn honour(&self, credential: &str, path: &str) -> bool {
        let mut statuses = Vec::new();
        for server in &self.servers {
            let client = if credential.contains('=') { server.browser(credential) } else { server.client(credential) };
            statuses.push(client.status(path).await.as_u16());
        }
        assert!(statuses == [200, 200] || statuses == [401, 401], "{statuses:?}");
        statuses[0] == 200
    }

    async fn open(&self, link: &Value) -> Option<String> {
        self.servers[1].open(link["url"].as_str().unwrap()).await
    }

    async fn let_pass(&self, interval: &str) {
        self.installation.sql(&format!("UPDATE credentials SET expires_at = expires_at - interval '{interval}'")).await;
    }
}

async fn link(client: &Client, request: Value) -> Value {
    let (status, link) = client.post(LINKS, request.to_string()).await;
    assert_eq!(status, StatusCode::CREATED, "{link}");
    link
}

#[tokio::test]
async fn a_backends_link_works_once_and_briefly() {
    let replicas = Replicas::start();
    let backend = replicas.client(&["portal", "--api", "verify"]);

    let used = link(&backend, json!({"name": "Acme Ltda"})).await;
    let url = used["url"].as_str().unwrap();
    let [first, second] = &replicas.servers;
    first.anonymous().request(Method::HEAD, url.trim_start_matches(&first.url)).send().await.unwrap();
    let racers = futures::future::join_all([first, second, first, second].map(|server| server.open(url))).await;
    let [cookie] = &Vec::from_iter(racers.into_iter().flatten())[..] else { panic!("one browser must get in") };
    assert!(second.browser(cookie).text("/portal/verify").await.contains("Acme Ltda"));
    assert!(!replicas.honour(cookie, FOR_STAFF).await);

    let late = link(&backend, json!(null)).await;
    replicas.let_pass("61 s").await;
    assert_eq!(replicas.open(&late).await, None);
    assert!(replicas.honour(cookie, IN_PORTAL).await);
    replicas.let_pass("12 h").await;
    assert!(!replicas.honour(cookie, IN_PORTAL).await);

    for greedy in [json!({"reusable": true}), json!({"expires_in": "11m"}), json!({"expires": "1m"})] {
        assert_eq!(backend.post(LINKS, greedy.to_string()).await.0, StatusCode::BAD_REQUEST, "{greedy}");
    }
}

#[tokio::test]
async fn supports_link_ends_its_sessions_when_it_expires_or_is_revoked() {
    let replicas = Replicas::start();
    let support = replicas.client(&["support"]);
    for is_revoked in [true, false] {
        let link = link(&support, json!({"reusable": true, "expires_in": "1h"})).await;
        let cookies = [replicas.open(&link).await.unwrap(), replicas.open(&link).await.unwrap()];
        assert!(replicas.honour(&cookies[0], IN_PORTAL).await);
        if is_revoked {
            let revoke = |path: String| support.request(Method::DELETE, &format!("{path}/{}", link["id"])).send();
            assert_eq!(revoke(LINKS.replace("acme", "globex")).await.unwrap().status(), StatusCode::NOT_FOUND);
            assert_eq!(revoke(LINKS.into()).await.unwrap().status(), StatusCode::NO_CONTENT);
        } else {
            replicas.let_pass("1 h").await;
        }
        assert!(!replicas.honour(&cookies[0], IN_PORTAL).await && !replicas.honour(&cookies[1], IN_PORTAL).await);
        assert_eq!(replicas.open(&link).await, None);
    }
}

#[tokio::test]
async fn revoking_a_token_ends_all_that_came_of_it() {
    let replicas = Replicas::start();
    let (server, token) = (&replicas.servers[0], replicas.installation.token(&["support", "--label", "helpdesk"]));
    let session =
        cookie_of(&server.anonymous().submit("/sign-in", &[("action", "token"), ("secret", &token)]).await).unwrap();
    let view_as =
        server.browser(&session).submit("/apis/verify/tenant-access?tenant=acme", &[("action", "view_as")]).await;
    let tenants = replicas.open(&link(&server.client(&token), json!(null)).await).await.unwrap();
    let all = [
        (token.clone(), FOR_STAFF),
        (session, FOR_STAFF),
        (cookie_of(&view_as).unwrap(), IN_PORTAL),
        (tenants, IN_PORTAL),
    ];
    for (credential, path) in &all {
        assert!(replicas.honour(credential, path).await, "{credential}");
    }
    let listed = replicas.installation.run(&["token", "list"], "").success();
    let row = listed.lines().find(|row| row.contains("token") && row.contains("helpdesk")).unwrap();
    assert!(row.trim_end().ends_with('Z'), "its last use is listed: {row}");

    replicas.installation.run(&["token", "revoke"], &token).success();
    for (credential, path) in &all {
        assert!(!replicas.honour(credential, path).await, "{credential}");
    }
    let audit = replicas.installation.run(&["audit", "--json", "--tenant", "acme"], "").success();
    let actions = Vec::from_iter(crate::harness::json_lines(&audit).iter().map(|entry| entry["action"].clone()));
    assert_eq!(actions, ["signed_in", "link_created", "viewed_as"]);
}

#[tokio::test]
async fn only_its_own_site_can_sign_a_browser_out_or_choose_where_it_lands() {
    let replicas = Replicas::start();
    let server = &replicas.servers[0];
    let cookie = server.open(&server.link).await.unwrap();
    let sign_out = || server.browser(&cookie).request(Method::POST, "/sign-out");
    for (header, value) in
        [("sec-fetch-site", "cross-site"), ("sec-fetch-site", "same-site"), ("origin", "https://example.com")]
    {
        assert_eq!(sign_out().header(header, value).send().await.unwrap().status(), StatusCode::FORBIDDEN, "{value}");
    }
    assert!(replicas.honour(&cookie, FOR_STAFF).await);
    sign_out().send().await.unwrap();
    assert!(!replicas.honour(&cookie, FOR_STAFF).await);

    let token = replicas.installation.token(&["ops"]);
    for (next, location) in
        [("/apis/verify?last=1d", "/apis/verify?last=1d"), ("//example.com", "/"), ("/\\example.com", "/")]
    {
        let path = format!("/sign-in?{}", serde_urlencoded::to_string([("next", next)]).unwrap());
        let response = server.anonymous().submit(&path, &[("action", "token"), ("secret", &token)]).await;
        assert_eq!(response.headers()["location"], location);
    }
}

#[tokio::test]
async fn behind_https_cookies_are_secure_and_no_secret_is_logged_stored_or_left_in_the_address() {
    const PASSWORD: &str = "correct horse battery";
    let installation = Installation::with(&["verify"]);
    let log = installation.write("log", "");
    let mut command = installation.command();
    command.env("HEADROOM_PUBLIC_URL", "https://headroom.example.com").env("HEADROOM_LOG", "trace");
    let server = Server::behind_a_proxy(command.arg("serve").stderr(File::create(&log).unwrap()));

    let backend = installation.token(&["portal", "--api", "verify"]);
    let for_tenant = link(&server.client(&backend), json!(null)).await["url"].as_str().unwrap().to_owned();
    let (mut secrets, mut cookies) = (vec![backend, PASSWORD.into()], Vec::new());
    for (link, landing) in [(&server.link, "/"), (&for_tenant, "/portal/verify?tenant=acme")] {
        let response = server.press_continue(link).await;
        let cookie = response.headers()["set-cookie"].to_str().unwrap();
        assert!(
            ["__", "; HttpOnly", "; SameSite=Lax", "; Secure"].iter().all(|part| cookie.contains(part)),
            "{cookie}"
        );
        assert_eq!(response.headers()["location"], landing);
        cookies.extend(cookie_of(&response));
        secrets.extend([link, cookies.last().unwrap()].map(|text| text.split_once("hr_").unwrap().1.to_owned()));
    }
    let account = [("action", "create"), ("email", "admin@example.com"), ("password", PASSWORD)];
    assert_eq!(server.browser(&cookies[0]).submit("/account", &account).await.status(), StatusCode::SEE_OTHER);
    // People type a password where the e-mail address goes.
    server.anonymous().submit("/sign-in", &[("action", "password"), ("email", PASSWORD), ("password", PASSWORD)]).await;

    let policy =
        server.anonymous().get("/sign-in").await.headers()["content-security-policy"].to_str().unwrap().to_owned();
    assert!(
        policy.starts_with("default-src 'none'")
            && policy.ends_with("frame-ancestors 'none'")
            && !policy.contains("'unsafe-")
    );
    drop(server);
    let (logged, stored) = (fs::read_to_string(log).unwrap(), installation.dump().await);
    assert!(logged.contains("TRACE") && stored.contains("$argon2id$"));
    for secret in &secrets {
        assert!(!logged.contains(secret) && !stored.contains(secret), "{secret}");
    }
}
