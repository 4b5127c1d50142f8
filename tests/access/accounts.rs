//! Local accounts, through the forms and the commands.

use reqwest::{Method, Response, StatusCode};

use crate::harness::{Installation, Server, cookie_of, json_lines};

const PASSWORD: &str = "correct horse battery";

async fn sign_in(server: &Server, email: &str, password: &str, from: &str) -> Response {
    let fields = [("action", "password"), ("email", email), ("password", password)];
    server
        .anonymous()
        .request(Method::POST, "/sign-in")
        .header("x-forwarded-for", from)
        .form(&fields)
        .send()
        .await
        .unwrap()
}

/// Gives the cookie of the session that choosing the password opens.
async fn invite(installation: &Installation, server: &Server, email: &str, role: &str) -> String {
    let link = installation.run(&["account", "add", email, "--role", role], "").success();
    let invited = server.browser(&server.open(&link).await.unwrap());
    cookie_of(&invited.submit("/account", &[("action", "set_password"), ("password", PASSWORD)]).await).unwrap()
}

#[tokio::test]
async fn the_first_admins_link_is_printed_only_until_there_is_an_account() {
    let installation = Installation::with(&[]);
    let [first, second] = [Server::start(&installation), Server::start(&installation)];
    let browser = first.browser(&first.open(&first.link).await.unwrap());
    assert_eq!(first.open(&first.link).await, None);

    let create = async |password| {
        browser
            .submit("/account", &[("action", "create"), ("email", " Admin@Example.com"), ("password", password)])
            .await
    };
    let short = create("too short").await;
    assert_eq!(short.status(), StatusCode::BAD_REQUEST);
    let page = short.text().await.unwrap();
    assert!(page.contains("from 12 to 256") && page.contains("Admin@Example.com") && !page.contains("too short"));
    assert_eq!(create(PASSWORD).await.status(), StatusCode::SEE_OTHER);

    assert_eq!(second.open(&second.link).await, None, "a link left in a log dies with the first account");
    assert!(Server::start(&installation).link.ends_with("/sign-in"));
    let session = cookie_of(&sign_in(&second, "admin@example.com", PASSWORD, "192.0.2.1").await).unwrap();
    assert!(second.browser(&session).text("/admin/audit").await.contains("192.0.2.1"));
    assert!(installation.run(&["account", "remove", "admin@example.com"], "").stderr.contains("only admin"));
}

#[tokio::test]
async fn a_change_to_an_account_holds_at_once() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let run = |arguments: &[&str]| installation.run(arguments, "").success();
    let browser = server.browser(&invite(&installation, &server, "help@example.com", "support").await);
    let access = "/apis/verify/tenant-access?tenant=acme";
    let view_as = server.browser(&cookie_of(&browser.submit(access, &[("action", "view_as")]).await).unwrap());
    assert!(view_as.text("/portal/verify").await.contains("view-as"));

    run(&["account", "set-role", "help@example.com", "ops"]);
    assert_eq!((browser.status(access).await, browser.status("/").await), (StatusCode::FORBIDDEN, StatusCode::OK));
    assert_eq!(view_as.status("/portal/verify").await, StatusCode::UNAUTHORIZED);

    let link = run(&["account", "reset", "help@example.com"]);
    assert_eq!(browser.status("/").await, StatusCode::SEE_OTHER);
    assert_eq!(cookie_of(&sign_in(&server, "help@example.com", PASSWORD, "192.0.2.1").await), None);

    let browser = server.browser(&server.open(&link).await.unwrap());
    assert!(run(&["account", "list"]).contains("invitation"));
    run(&["account", "remove", "help@example.com"]);
    assert_eq!(browser.status("/account").await, StatusCode::SEE_OTHER);

    let audit = json_lines(&run(&["audit", "--json"]));
    let actions = Vec::from_iter(audit.iter().rev().map(|entry| entry["action"].as_str().unwrap()));
    let changes = Vec::from_iter(actions.into_iter().filter(|action| !["link_created", "signed_in"].contains(action)));
    assert_eq!(
        changes.join(" "),
        "policy_applied account_added password_set viewed_as role_changed account_reset sign_in_refused account_removed"
    );
}

#[tokio::test]
async fn guessing_is_throttled_by_account_and_by_address_across_replicas() {
    let installation = Installation::with(&[]);
    let servers = [Server::start(&installation), Server::start(&installation)];
    invite(&installation, &servers[0], "ops@example.com", "ops").await;
    let attempt = async |n: usize, email: &str, password, from: &str| {
        sign_in(&servers[n % 2], email, password, from).await.status()
    };

    for email in ["ops@example.com", "nobody@example.com"] {
        for n in 0..10 {
            assert_eq!(attempt(n, email, "a wrong guess", &format!("192.0.2.{n}")).await, StatusCode::BAD_REQUEST);
        }
        assert_eq!(attempt(0, email, PASSWORD, "192.0.2.99").await, StatusCode::TOO_MANY_REQUESTS, "{email}");
    }
    installation.sql("UPDATE attempts SET resets_at = resets_at - interval '15 min'").await;
    assert_eq!(attempt(0, "ops@example.com", PASSWORD, "192.0.2.99").await, StatusCode::SEE_OTHER);

    for n in 0..50 {
        let from = format!("2001:db8::{n:x}");
        assert_eq!(attempt(n, &format!("{n}@example.com"), PASSWORD, &from).await, StatusCode::BAD_REQUEST);
    }
    assert_eq!(attempt(0, "ops@example.com", PASSWORD, "2001:db8::ffff").await, StatusCode::TOO_MANY_REQUESTS);
    assert_eq!(attempt(0, "ops@example.com", PASSWORD, "192.0.2.99").await, StatusCode::SEE_OTHER);
}
