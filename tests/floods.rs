//! A minute of very many 429s leaves few rows and exact counts. `scripts/floods` runs the full sizes.

use headroom_analysis::dedupe::flood::FLOOD_REFUSALS;
use headroom_model::time::MILLISECOND;
use headroom_simulate::call::Call;
use serde_json::json;

use crate::arrival::derived_rows;
use crate::harness::{Installation, Log, Server, at, ndjson, phone};

const FLOOD: i64 = FLOOD_REFUSALS as i64 + 10_100;

/// A flood of inits over 55 s, and after it another tenant that overruns its own limit by three.
fn flooded(from: impl Fn(i64) -> String) -> Log {
    let mut log = Log::of("verify");
    for n in 0..FLOOD {
        log.send(at("12:04:00") + n * MILLISECOND / 2, &phone(&from(n)).of("noisy").call("POST", "/v1/verify/init"));
    }
    let submit = |n| Call {
        journey: Some(format!("vf_{n}")),
        ..phone("198.51.100.4").of("quiet").call("POST", "/v1/verify/submit")
    };
    assert_eq!(log.burst(at("12:04:56"), 33, 100, submit), 3);
    log
}

#[tokio::test]
async fn one_address_is_counted_exactly_and_its_neighbours_keep_every_hit() {
    let (installation, log) = (Installation::with(&["verify"]), flooded(|_| "203.0.113.7".into()));
    installation.import("verify", log.text());
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    let status = admin.settled("verify").await;
    assert_eq!((&status["events"], &status["hits"]), (&json!(FLOOD + 33), &json!(FLOOD - 60 + 3)));

    let by_limit = "SELECT concat_ws(' ', limit_name, basis, sum(weight), count(*) < 3000) FROM hits GROUP BY limit_name, basis ORDER BY 1";
    let expected = [
        format!("ip counted {} t", FLOOD - 100),
        "tenant-init counted 40 t".into(),
        "tenant-submit counted 3 t".into(),
    ];
    assert_eq!(installation.sql(by_limit).await, expected);
    let address = admin.json("/api/v1/verify/addresses").await["items"][0].clone();
    assert_eq!(json!([address["requests"], address["peak"], address["refused"]]), json!([FLOOD, FLOOD, FLOOD - 100]));
    let episode = admin.json("/api/v1/verify/episodes?limit=ip").await["items"][0].clone();
    assert_eq!(json!([episode["hits"], episode["figures"]["requests"]]), json!([FLOOD - 100, FLOOD]));

    let last = admin.json("/api/v1/verify/hits?limit=ip&page_size=40").await;
    let stand_in = last["items"].as_array().unwrap().iter().find(|hit| hit["weight"] != 1).unwrap();
    let page = admin.text(&format!("/apis/verify/hit?hit={}", stand_in["ref"].as_str().unwrap())).await;
    assert!(page.contains("this one stands for") && page.contains("110,100 of 100"), "{page}");

    // A refusal that was folded leads to the hit that stands for it, which is in its second and under its limit.
    let folded = &log.events[100_500];
    let by_id = format!("/api/v1/verify/hits?id={}", folded["id"].as_str().unwrap().to_uppercase());
    let found = admin.json(&by_id).await["items"].clone();
    assert!(found.as_array().unwrap().len() == 1 && found[0]["weight"] != 1 && found[0]["limit"] == "ip", "{found}");
    assert_eq!(found[0]["ts"].as_str().unwrap()[..19], folded["ts"].as_str().unwrap()[..19]);
    for (tenant, hits) in [("noisy", 1), ("quiet", 0)] {
        let client = server.client(&installation.token(&["tenant", "--api", "verify", "--tenant", tenant]));
        assert_eq!(client.json(&by_id).await["items"].as_array().unwrap().len(), hits, "{tenant}");
    }
    assert_eq!(admin.json("/api/v1/verify/hits?id=never-sent").await["items"], json!([]));
    let searched = admin.submit("/search", &[("q", folded["id"].as_str().unwrap())]).await;
    let landing = searched.headers()["location"].to_str().unwrap();
    assert!(landing.contains(found[0]["ref"].as_str().unwrap()), "{landing}");

    // Repeats, and a second source's reports of the same requests, add nothing. Nor is the record thinned.
    let before = derived_rows(&installation, "verify").await;
    admin.ingest("verify", ndjson(log.events[..60_000].iter().rev())).await;
    admin.settled("verify").await;
    assert!(derived_rows(&installation, "verify").await == before);
    let edge = installation.write("edge.toml", "name = 'edge'\nformat = 'native'");
    let edges_log = ndjson(log.events.iter().rev());
    installation.run(&["import", "--api", "verify", "--format", &edge, "-"], edges_log).success();
    assert_eq!(admin.settled("verify").await["hits"], status["hits"]);
    let stored = installation.sql("SELECT sum(events)::text FROM blocks").await;
    assert_eq!(stored, [(2 * (FLOOD + 33) + 60_000).to_string()]);
}

#[tokio::test]
async fn a_new_address_for_each_request_is_counted_exactly_and_never_blamed() {
    let hits = flooded(|n| std::net::Ipv4Addr::from(0x6440_0000 + n as u32).to_string()).hits().await;
    assert!(hits.len() < 3_000);
    assert_eq!(hits.iter().map(|hit| hit.weight).sum::<i64>(), FLOOD - 60 + 3);
    for hit in hits.iter().filter(|hit| hit.route.as_deref() == Some("init")) {
        let possible = hit.limit.iter().chain(hit.candidates.iter().flatten());
        assert!(
            possible.clone().any(|limit| limit == "tenant-init") && (hit.weight > 1 || possible.count() == 1),
            "{hit:?}"
        );
    }
}
