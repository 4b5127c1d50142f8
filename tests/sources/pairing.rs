//! Two sources that saw one request make one event.

use headroom_model::time::{MILLISECOND, SECOND, Time};
use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::Site;
use crate::arrival::derived_rows;
use crate::harness::{at, case, json_lines, ndjson};

const EDGE: &str = "name = 'edge'\nformat = 'native'";
const ORIGIN: &str = "name = 'origin'\nformat = 'native'\nidentity = 'authenticated'";

fn site() -> Site {
    let site = Site::start();
    site.apply(EDGE);
    site.apply(ORIGIN);
    site
}

#[tokio::test]
async fn halves_of_each_request_give_what_the_whole_log_does_in_any_order() {
    let whole = json_lines(&case("verify.origin"));
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    // The edge has the address and a bare ray id. The origin has the rest, and the limiter's clock.
    let at_edge = Vec::from_iter(whole.iter().map(|event| {
        let ts = event["ts"].as_str().unwrap().parse::<Time>().unwrap() + rng.random_range(-4_000..4_000) * MILLISECOND;
        let ray = &event["id"].as_str().unwrap()[..16];
        json!({"ts": ts.floor(SECOND), "id": ray, "ip": event["ip"], "method": event["method"], "path": event["path"], "status": event["status"]})
    }));
    let mut at_origin = whole.clone();
    at_origin.iter_mut().for_each(|event| event["ip"] = Value::Null);

    let mut outcomes = Vec::new();
    for is_shuffled in [false, true] {
        let site = site();
        let (edge, origin) = (site.sender("edge"), site.sender("origin"));
        let mut posts = Vec::from_iter(
            at_edge
                .chunks(1_500)
                .map(|batch| (&edge, batch))
                .chain(at_origin.chunks(1_700).map(|batch| (&origin, batch))),
        );
        if is_shuffled {
            posts.extend_from_within(5..15);
            posts.shuffle(&mut rng);
        }
        for (sender, batch) in posts {
            sender.ingest("verify", ndjson(batch)).await;
            if is_shuffled && rng.random_bool(0.4) {
                site.admin.settled("verify").await;
            }
        }
        assert_eq!(site.admin.settled("verify").await["events"], whole.len());
        assert_eq!(site.health("edge").await["events"], whole.len());
        let hits = site.admin.all("/api/v1/verify/hits?page_size=1000").await;
        for expected in json_lines(&case("verify.expected")) {
            let hit = hits.iter().find(|hit| hit["id"] == expected["id"]).unwrap();
            assert_eq!((&hit["limit"], hit["ip"].is_string()), (&expected["limit"], true), "{hit}");
        }
        outcomes.push(derived_rows(&site.installation, "verify").await);
    }
    assert_eq!(outcomes[0].iter().zip_longest(&outcomes[1]).find(|pair| pair.left() != pair.right()), None);
}

#[tokio::test]
async fn reports_pair_one_to_one_by_id_and_route_within_five_seconds() {
    let site = site();
    let (edge, origin) = (site.sender("edge"), site.sender("origin"));
    let report = |clock, id: &str, route, status: u16| json!({"ts": at(clock), "id": id, "method": "POST", "path": format!("/v1/verify/{route}"), "status": status});
    let init = |clock, id| report(clock, id, "init", 200);
    let mut before = 0;
    for (what, from_edge, from_origin, requests) in [
        ("across a minute", vec![init("10:01:00.1", "a")], vec![init("10:00:59.9", "a")], 1),
        ("across an hour", vec![init("10:59:58.5", "b")], vec![init("11:00:03.1", "b")], 1),
        ("too far apart", vec![init("11:10:10.1", "c")], vec![init("11:10:15.2", "c")], 2),
        ("another route", vec![init("11:20:10.1", "d")], vec![report("11:20:10.2", "d", "submit", 200)], 2),
        ("a refusal and its retry", vec![init("11:30:11.1", "e")], vec![report("11:30:10.1", "e", "init", 429)], 2),
        (
            "one id thrice",
            ["11:40:59.1", "11:40:59.8", "11:41:00.5"].map(|clock| init(clock, "f")).into(),
            ["11:40:59.2", "11:41:00.1"].map(|clock| init(clock, "f")).into(),
            3,
        ),
    ] {
        edge.ingest("verify", ndjson(&from_edge)).await;
        site.admin.settled("verify").await;
        origin.ingest("verify", ndjson(&from_origin)).await;
        let events = site.admin.settled("verify").await["events"].as_i64().unwrap();
        assert_eq!(events - std::mem::replace(&mut before, events), requests, "{what}");
    }
}

#[tokio::test]
async fn one_sources_claim_does_not_pass_for_the_others_proof() {
    let site = site();
    let refusal = |id, tenant: Option<&str>| json!({"ts": at("12:04:10.5"), "id": id, "method": "POST", "path": "/v1/verify/init", "status": 429, "tenant": tenant});
    site.sender("edge").ingest("verify", ndjson(&[refusal("a", Some("claimed")), refusal("b", Some("claimed"))])).await;
    site.sender("origin").ingest("verify", ndjson(&[refusal("a", None), refusal("b", Some("proven"))])).await;
    site.admin.settled("verify").await;
    assert_eq!(site.installation.sql("SELECT coalesce(tenant, '-') FROM hits ORDER BY id").await, ["-", "proven"]);
}
