//! A time is understood and shown back, or questioned. So is every other part of a query.

use itertools::Itertools;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use crate::browser::chromium::Tab;
use crate::harness::{Client, Installation, Log, Server, at, case, phone};

/// `acme` is refused at 13:30, 14:40 and 17:30 UTC on 1 January 2027, and `phoenix` at 19:00.
fn with_episodes() -> (Installation, Server) {
    let mut log = Log::of("verify");
    for (tenant, clock) in [("acme", "13:30:00"), ("acme", "14:40:00"), ("acme", "17:30:00"), ("phoenix", "19:00:00")] {
        log.burst(at(clock), 35, 100, |_| phone("203.0.113.7").of(tenant).call("POST", "/v1/verify/submit"));
    }
    let installation = Installation::with(&["verify"]);
    installation.import("verify", log.text());
    let server = Server::start(&installation);
    (installation, server)
}

async fn search(client: &Client, ticket: &str) -> Value {
    client.post("/api/v1/search", ticket.to_owned()).await.1
}

async fn search_page(client: &Client, ticket: &str) -> String {
    client.submit("/search", &[("q", ticket)]).await.text().await.unwrap()
}

/// The hour and minute, in UTC, of each episode found.
fn episodes(found: &Value) -> Vec<&str> {
    let episodes = found["apis"][0]["episodes"].as_array().unwrap();
    episodes.iter().map(|episode| &episode["first_hit"].as_str().unwrap()[11..16]).collect()
}

#[tokio::test]
async fn a_zone_is_understood_as_people_write_it_and_shown_back() {
    let (installation, server) = with_episodes();
    let support = server.client(&installation.token(&["support"]));
    for (time, zone, episode) in [
        ("14:30 São Paulo time", "America/Sao_Paulo", "17:30"),
        ("14:30 sao paulo", "America/Sao_Paulo", "17:30"),
        ("14:30, horário de Brasília", "America/Sao_Paulo", "17:30"),
        ("14:30 in America/Sao_Paulo", "America/Sao_Paulo", "17:30"),
        ("14:30 CET", "CET", "13:30"),
        ("a las 12:30, hora de Bogotá", "America/Bogota", "17:30"),
        ("14h30 (Londres)", "Europe/London", "14:40"),
    ] {
        let ticket = format!("acme {time}");
        let found = search(&support, &ticket).await;
        assert_eq!((&found["zone"], episodes(&found)), (&json!(zone), vec![episode]), "{ticket}");
        assert_eq!((&found["typed"], &found["questions"]), (&json!("acme"), &json!([])), "{ticket}");
        assert!(search_page(&support, &ticket).await.contains(&format!(":30 ({zone}).")), "{ticket}");
    }
    assert!(search_page(&support, "acme 14:30 UTC-3").await.contains("1 Jan 2027 14:30 (UTC-3)"));
    assert!(search_page(&support, "acme 14:30").await.contains("No time zone was found in the ticket"));
    assert_eq!(episodes(&search(&support, "19:00 phoenix").await), ["19:00"], "the tenant is not the city");
}

#[tokio::test]
async fn ranges_days_and_bare_hours_are_understood() {
    let (installation, server) = with_episodes();
    let support = server.client(&installation.token(&["support"]));
    for (time, shown, expected) in [
        ("14:30-14:45", "1 Jan 2027 14:30 – 14:45 (UTC)", &["14:40"][..]),
        ("10:00-12:00 BRT", "1 Jan 2027 10:00 – 12:00 (America/Sao_Paulo)", &["13:30", "14:40"]),
        ("1 Jan", "1 Jan 2027 00:00 – 23:59 (UTC)", &["13:30", "14:40", "17:30"]),
        ("31 Dec 14:30", "31 Dec 2026 14:30 (UTC)", &[]),
        ("01/01 15h", "1 Jan 2027 15:00 (UTC)", &["14:40"]),
    ] {
        let ticket = format!("acme {time}");
        assert_eq!(episodes(&search(&support, &ticket).await), expected, "{ticket}");
        assert!(search_page(&support, &ticket).await.contains(shown), "{ticket}");
    }
}

#[tokio::test]
async fn what_is_unknown_or_ambiguous_is_questioned() {
    let (installation, server) = with_episodes();
    let support = server.client(&installation.token(&["support"]));
    for (time, about, written, is_searched) in [
        ("11:30 CST", "ambiguous_zone", "CST", false),
        ("14:30 Narnia time", "unknown_zone", "Narnia time", false),
        ("14:30 America/Sao_Paolo", "unknown_zone", "America/Sao_Paolo", false),
        ("31/02", "no_such_time", "31/02", false),
        ("11/12/2026 14:30", "ambiguous_date", "11/12/2026", true),
        ("14:30 and 17:30", "other_times", "17:30", true),
    ] {
        let ticket = format!("acme {time}");
        let found = search(&support, &ticket).await;
        let question = &found["questions"][0];
        assert_eq!((&question["about"], &question["written"]), (&json!(about), &json!(written)), "{ticket}");
        assert_eq!(found["at"].is_string(), is_searched, "{ticket}");
        assert!(search_page(&support, &ticket).await.contains(written), "{ticket}");
    }

    let tab = Tab::open(&server.link).await;
    tab.paste("[name=q]", "acme 2027-01-01 11:30 CST").await;
    tab.follow("[role=search] button").await;
    tab.sees("“CST” is ambiguous").await;
    tab.check_page().await;
    tab.follow(".choices a[href*='Chicago']").await;
    tab.sees("There is one episode within half an hour of 1 Jan 2027 11:30 (America/Chicago)").await;
    tab.close().await;
}

#[tokio::test]
async fn changing_a_pages_zone_keeps_its_instants() {
    let (_installation, server) = with_episodes();
    let tab = Tab::open(&server.link).await;
    tab.go(&format!("{}/apis/verify/hits?from=2027-01-01T17:00&to=2027-01-01T18:00", server.url)).await;
    tab.click(".zone summary").await;
    tab.run::<String>("document.querySelector('.zone [name=tz]').value = 'são paulo'").await;
    tab.follow(".zone button").await;
    tab.sees("1 Jan 2027 14:00 – 15:00 America/Sao_Paulo").await;
    tab.check_page().await;

    // A period is typed in the page's zone.
    tab.click(".period summary").await;
    tab.run::<String>("document.querySelector('.period [name=from]').value = '2027-01-01T14:15'").await;
    tab.follow(".period button").await;
    tab.sees("1 Jan 2027 14:15 – 15:00 America/Sao_Paulo").await;
    tab.follow(".row-link").await;
    tab.sees("1 Jan 2027 14:30:03.400 America/Sao_Paulo").await;
    tab.close().await;
}

#[tokio::test]
async fn the_portal_says_that_it_does_not_know_a_zone() {
    const MESSAGE: &str = "The time zone that was asked for is unknown";
    let (installation, server) = with_episodes();
    let acme = server.client(&installation.token(&["tenant", "--api", "verify", "--tenant", "acme"]));
    for page in ["", "/hits", "/limits", "/launches"] {
        let unknown = acme.text(&format!("/portal/verify{page}?tz=Mars/Olympus")).await;
        assert!(unknown.contains(MESSAGE), "{page}");
        let known = acme.text(&format!("/portal/verify{page}?tz=bogota")).await;
        assert!(!known.contains(MESSAGE) && known.contains("America/Bogota ·"), "{page}");
    }
}

#[tokio::test]
async fn a_live_page_says_that_it_is_paused_while_text_is_selected() {
    let (_installation, server) = with_episodes();
    let tab = Tab::open(&server.link).await;
    tab.go(&format!("{}/apis/verify", server.url)).await;
    tab.until("document.querySelector('.live.is-live')?.innerText == 'Live'").await;
    tab.run::<bool>("getSelection().selectAllChildren(document.querySelector('.answer')); true").await;
    tab.until("document.querySelector('.live:not(.is-live)')?.innerText.startsWith('Paused') ?? false").await;
    tab.run::<bool>("getSelection().removeAllRanges(); true").await;
    tab.until("document.querySelector('.live.is-live')?.innerText == 'Live'").await;
    tab.close().await;
}

#[tokio::test]
async fn hits_are_filtered_by_route() {
    let installation = Installation::with(&["verify"]);
    installation.import("verify", case("verify.edge"));
    let server = Server::start(&installation);
    let support = server.client(&installation.token(&["support"]));
    let all = support.all("/api/v1/verify/hits?page_size=1000").await;
    let by_route = all.into_iter().into_group_map_by(|hit| hit["route"].as_str().unwrap().to_owned());
    assert!(by_route.len() > 2);
    for (route, hits) in by_route {
        assert_eq!(support.all(&format!("/api/v1/verify/hits?route={route}")).await, hits, "{route}");
    }
}

#[tokio::test]
async fn every_json_route_refuses_a_parameter_that_it_would_ignore() {
    let (installation, server) = with_episodes();
    let admin = server.client(&installation.token(&["admin"]));
    let assert_refused = async |method: Method, path: &str, name: &str| {
        let response = admin.request(method, path).send().await.unwrap();
        assert_eq!(response.status(), StatusCode::BAD_REQUEST, "{path}");
        let problem = response.json::<Value>().await.unwrap();
        assert!(problem["detail"].as_str().unwrap().starts_with(&format!("`{name}`")), "{path}: {problem}");
    };

    let document = admin.json("/api/v1/openapi.json").await;
    let routes = document["paths"].as_object().unwrap().iter().filter(|(route, _)| route.starts_with("/api/"));
    for (route, operations) in routes {
        let path = route.replace("{api}", "verify").replace(['{', '}'], "");
        for method in operations.as_object().unwrap().keys() {
            assert_refused(method.to_uppercase().parse().unwrap(), &format!("{path}?colour=red"), "colour").await;
        }
    }
    for (path, name) in [
        ("hits?source=native", "source"),
        ("hits?tenant=acme&tenant=phoenix", "tenant"),
        ("hits?last=1h&from=2027-01-01T00:00:00Z", "last"),
        ("hits.csv?page_size=1", "page_size"),
        ("episodes?basis=counted", "basis"),
        ("addresses?tenant=acme", "tenant"),
        ("alerts?tenant=acme", "tenant"),
        ("status?last=1h", "last"),
        ("tenants/acme/usage?limit=tenant-init", "limit"),
    ] {
        assert_refused(Method::GET, &format!("/api/v1/verify/{path}"), name).await;
    }

    let described = document["paths"]["/api/v1/{api}/addresses"]["get"]["parameters"].as_array().unwrap();
    let described = described.iter().map(|parameter| parameter["name"].as_str().unwrap()).sorted().collect_vec();
    assert_eq!(described, ["api", "from", "ip", "lang", "last", "to", "tz"]);

    // A page's address may hold more than its export takes.
    let page = admin.text("/apis/verify/episodes?tenant=acme&lang=es").await;
    let export = page.split('"').find(|part| part.contains("episodes.csv")).unwrap().replace("&amp;", "&");
    assert_eq!(admin.text(&export).await.lines().count(), 1 + 3);
}
