//! Nothing is readable without a credential, and a tenant reads only what is its own.

use headroom_simulate::Call;
use reqwest::{Method, StatusCode};

use crate::harness::{Client, Installation, Log, Server, at, phone};

/// Two tenants behind one full address. `nosy` also asks for its neighbour's journey.
fn neighbours() -> Log {
    let (mut log, address) = (Log::of("verify"), phone("100.64.0.1"));
    for (tenant, clock) in [("nosy", "12:04:00"), ("victim", "12:04:01")] {
        log.send(
            at(clock),
            &Call {
                journey: Some(format!("vf_{tenant}")),
                ..address.clone().of(tenant).call("POST", "/v1/verify/init")
            },
        );
    }
    let upload =
        |n| address.call("PUT", format!("/v1/verify/upload/vf_{}/selfie", if n % 2 == 0 { "nosy" } else { "victim" }));
    assert_eq!(log.burst(at("12:04:02"), 102, 100, upload), 4);
    assert_eq!(log.send(at("12:04:30"), &address.of("nosy").call("GET", "/v1/verify/vf_victim")), 429);
    let probe =
        phone("198.51.100.4").of("nosy").call("GET", "/v1/verify/vf_victim").failing(404, "verification_not_found");
    assert_eq!(
        log.burst(at("12:05:00"), 601, 10, |n| Call {
            caller: phone(&format!("198.51.100.{}", n % 10)).of("nosy"),
            ..probe.clone()
        }),
        1
    );
    log
}

#[tokio::test]
async fn each_role_reaches_only_its_routes() {
    let installation = Installation::with(&["verify", "messaging"]);
    let server = Server::start(&installation);
    let client = |grant: &[&str]| server.client(&installation.token(grant));
    let (ingest, tenant) =
        (client(&["ingest", "--api", "verify"]), client(&["tenant", "--api", "verify", "--tenant", "acme"]));
    let (support, elsewhere) = (client(&["support"]), client(&["admin", "--api", "messaging"]));
    let document = support.json("/api/v1/openapi.json").await;
    let paths = document["paths"].as_object().unwrap();
    assert!(paths.len() > 20);

    for (route, operations) in paths {
        let method = if operations["get"].is_null() { Method::POST } else { Method::GET };
        let path = route.replace("{api}", "verify").replace("{tenant}", "acme").replace(['{', '}'], "");
        let status = async |client: &Client| client.request(method.clone(), &path).send().await.unwrap().status();
        let is_for_tenants =
            ["policy", "hits", "hits.csv", "usage", "usage.csv"].contains(&route.rsplit('/').next().unwrap());
        let is_ingest = route.starts_with("/ingest");
        assert_eq!(status(&server.anonymous()).await, StatusCode::UNAUTHORIZED, "{route}");
        assert_eq!(status(&server.client("hr_wrong")).await, StatusCode::UNAUTHORIZED, "{route}");
        assert_eq!(status(&ingest).await != StatusCode::FORBIDDEN, is_ingest, "{route}");
        assert_eq!(status(&tenant).await != StatusCode::FORBIDDEN, is_for_tenants, "{route}");
        assert_eq!(status(&support).await == StatusCode::FORBIDDEN, is_ingest, "{route}");
        if route.contains("{api}") {
            assert_eq!(status(&elsewhere).await, StatusCode::NOT_FOUND, "{route}");
        }
    }
    for page in ["/", "/search?q=acme", "/apis/verify", "/apis/verify/hits", "/apis/verify/tenant?tenant=acme"] {
        let response = server.anonymous().get(page).await;
        assert!(response.headers()["location"].to_str().unwrap().starts_with("/sign-in"), "{page}");
        assert_eq!(
            (ingest.get(page).await.status(), tenant.get(page).await.status()),
            (StatusCode::FORBIDDEN, StatusCode::FORBIDDEN)
        );
    }
    for open in ["/healthz", "/readyz", "/sign-in"] {
        server.anonymous().text(open).await;
    }
}

#[tokio::test]
async fn a_tenant_sees_nothing_of_its_neighbour() {
    let (installation, log) = (Installation::with(&["verify"]), neighbours());
    installation.import("verify", log.text());
    let server = Server::start(&installation);
    let probes_id = log.events[104]["id"].as_str().unwrap();
    for (own, other, hits) in [("nosy", "victim", 3), ("victim", "nosy", 2)] {
        let client = server.client(&installation.token(&["tenant", "--api", "verify", "--tenant", own]));
        assert_eq!(client.all("/api/v1/verify/hits?page_size=2").await.len(), hits, "{own}");
        for path in ["hits", "hits.csv", &format!("hits?journey=vf_{other}"), &format!("tenants/{own}/usage")] {
            let text = client.text(&format!("/api/v1/verify/{path}")).await;
            assert!(!text.contains(other) && !text.contains(probes_id), "{own} at {path}: {text}");
        }
        for path in
            [format!("tenants/{other}/usage"), format!("hits?tenant={other}"), format!("hits.csv?claimed={other}")]
        {
            assert_eq!(client.get(&format!("/api/v1/verify/{path}")).await.status(), StatusCode::NOT_FOUND, "{path}");
        }
    }
}

#[tokio::test]
async fn a_link_works_once_and_no_secret_is_stored() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let (browser, token) = (server.anonymous(), installation.token(&["support"]));
    let link = server.link.trim_start_matches(&server.url);
    let first = browser.get(link).await;
    let cookie = first.headers()["set-cookie"].to_str().unwrap();
    assert!(
        first.headers()["location"] == "/" && cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"),
        "{cookie}"
    );
    assert_eq!(browser.get(link).await.headers()["location"], "/sign-in?failed");

    let session = cookie.split(';').next().unwrap();
    let stored =
        installation.sql("SELECT credentials::text || encode(secret_hash, 'escape') FROM credentials").await.concat();
    assert!(!stored.contains(&token[3..]) && !stored.contains(session.split("hr_").nth(1).unwrap()));

    let with_cookie = |method, path| browser.request(method, path).header("cookie", session);
    let status = async || with_cookie(Method::GET, "/api/v1/verify/status").send().await.unwrap().status();
    assert_eq!(status().await, StatusCode::OK);
    let forged = with_cookie(Method::POST, "/sign-out").header("sec-fetch-site", "cross-site").send().await.unwrap();
    assert_eq!((forged.status(), status().await), (StatusCode::FORBIDDEN, StatusCode::OK));
    with_cookie(Method::POST, "/sign-out").send().await.unwrap();
    assert_eq!(status().await, StatusCode::UNAUTHORIZED);

    for (next, location) in
        [("/apis/verify?last=1d", "/apis/verify?last=1d"), ("//example.com", "/"), ("/\\example.com", "/")]
    {
        let response = browser
            .request(Method::POST, "/sign-in")
            .form(&[("secret", &token[..]), ("next", next)])
            .send()
            .await
            .unwrap();
        assert_eq!(response.headers()["location"], location);
    }
    installation.run(&["token", "revoke"], &token).success();
    assert_eq!(server.client(&token).get("/api/v1/verify/status").await.status(), StatusCode::UNAUTHORIZED);
    assert_eq!(installation.sql("SELECT count(*)::text FROM credentials").await, ["0"], "its sessions go with it");
}
