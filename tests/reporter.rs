//! The example Worker and its reporter in Cloudflare's runtime, through to the tenant's page.

use std::process::Command;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::{Installation, Output, Server, project_file};

/// What the Worker answered to each request, once all of them are reported.
fn drive_example(server: &Server, token: &str) -> Vec<Value> {
    let mut node = Command::new("node");
    node.arg(project_file("reporter/tests/drive.js"));
    node.env("HEADROOM_URL", &server.url).env("HEADROOM_INGEST_TOKEN", token);
    serde_json::from_str(&Output::of(&mut node, b"").success()).unwrap()
}

#[tokio::test]
async fn a_workers_refusals_reach_the_tenants_that_they_hurt() {
    let installation = Installation::with(&["verify"]);
    let server = Server::start(&installation);
    let support = server.client(&installation.token(&["support"]));
    let answers = drive_example(&server, &installation.token(&["ingest", "--api", "verify"]));
    assert_eq!(support.settled("verify").await["events"], answers.len());

    let refusals = answers.iter().filter(|answer| answer["status"] == 429).collect_vec();
    let hits = support.all("/api/v1/verify/hits?page_size=100").await;
    assert_eq!(hits.len(), refusals.len());
    for refusal in &refusals {
        let hit = hits.iter().find(|hit| hit["id"] == refusal["id"]).unwrap();
        for field in ["limit", "ip", "route", "journey"] {
            assert_eq!(hit[field], refusal[field], "{field} of {hit}");
        }
        let expected = match refusal["limit"].as_str().unwrap() {
            "ip" => json!(["reported", "shared_ip", null, refusal["tenant"]]),
            _ => json!(["reported", "volume", refusal["tenant"], null]),
        };
        assert_eq!(json!([hit["basis"], hit["cause"], hit["tenant"], hit["affected_tenant"]]), expected, "{hit}");
    }

    // A submit that `ip` refused never reached the tenant's counter.
    for (tenant, refused) in [("acme", 0), ("globex", 0), ("initech", 1)] {
        let is_spent =
            |answer: &&Value| answer["tenant"] == tenant && answer["route"] == "submit" && answer["limit"] != "ip";
        let usage = support.json(&format!("/api/v1/verify/tenants/{tenant}/usage")).await;
        let submit =
            usage["limits"].as_array().unwrap().iter().find(|limit| limit["limit"] == "tenant-submit").unwrap();
        assert_eq!(submit["requests"], answers.iter().filter(is_spent).count(), "{tenant}");
        assert_eq!(submit["refused"], refused, "{tenant}");
    }

    for tenant in ["acme", "globex"] {
        let hits = refusals.iter().filter(|refusal| refusal["tenant"] == tenant).count();
        let diagnosis = format!("429s ({hits} in all) came from one address shared with other users");
        let page = support.text(&format!("/apis/verify/tenant?tenant={tenant}")).await;
        assert!(page.contains(&diagnosis) && page.contains(&format!("IP hits: {hits}")), "{page}");
    }
    let page = support.text("/apis/verify/tenant?tenant=initech").await;
    assert!(
        page.contains("one 429 came from plain demand past “tenant-submit”") && page.contains("IP hits: 0"),
        "{page}"
    );
}
