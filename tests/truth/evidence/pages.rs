//! The evidence as staff are shown it, from events that arrive late and out of order.

use headroom_model::time::MINUTE;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{kinds, policy, puzzle_file, request};
use crate::harness::{Client, Installation, Server, at, json_lines, ndjson};

const PUZZLES_DAY: &str = "from=2027-01-05T00:00:00Z&to=2027-01-06T00:00:00Z";
const MISFIT: &str = "The policy does not fit this log";

fn serve(policy: &str) -> (Installation, Server, Client) {
    let installation = Installation::with(&[policy]);
    let server = Server::start(&installation);
    let admin = server.client(&installation.token(&["admin"]));
    (installation, server, admin)
}

async fn page_of(admin: &Client, hit: &Value) -> String {
    admin.text(&format!("/apis/shop/hit?hit={}", hit["ref"].as_str().unwrap())).await
}

#[tokio::test]
async fn an_outage_is_recognised_when_the_minutes_before_it_arrive_last() {
    let (_installation, _server, admin) = serve(&puzzle_file("store-down-closed", "policy.toml"));
    let file = std::fs::File::open(puzzle_file("store-down-closed", "log.gz")).unwrap();
    let events = json_lines(&std::io::read_to_string(headroom_formats::compression::inflated(file).unwrap()).unwrap());
    let (refused, allowed): (Vec<_>, Vec<_>) = events.iter().partition(|event| event["status"] == 429);
    for batch in [refused, allowed] {
        admin.ingest("shop", ndjson(batch)).await;
        admin.settled("shop").await;
    }

    let hits = admin.all(&format!("/api/v1/shop/hits?{PUZZLES_DAY}&page_size=1000")).await;
    assert_eq!(kinds(&hits, &["limit", "cause"]), ["null limiter_outage"]);
    let page = page_of(&admin, &hits[hits.len() / 2]).await;
    assert!(page.contains("callers that were far from every limit had") && !page.contains(MISFIT), "{page}");
}

#[tokio::test]
async fn a_policy_that_does_not_fit_is_said_above_the_verdict() {
    let (installation, _server, admin) = serve(&puzzle_file("ban-period", "policy.toml"));
    installation.run(&["import", "--api", "shop", &puzzle_file("ban-period", "log.gz")], "").success();
    let hits = admin.all(&format!("/api/v1/shop/hits?{PUZZLES_DAY}&page_size=1000")).await;

    let mut pages = vec![page_of(&admin, hits.iter().find(|hit| hit["basis"] == "counted").unwrap()).await];
    for path in ["", "/hits", "/episodes"] {
        pages.push(admin.text(&format!("/apis/shop{path}?{PUZZLES_DAY}")).await);
    }
    for page in pages {
        assert!(page.find(MISFIT).unwrap() < page.find(r#"class="answer""#).unwrap(), "{page}");
    }
}

#[tokio::test]
async fn a_spent_quota_is_one_episode_in_whatever_order_its_hits_arrive() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("daily.toml");
    std::fs::write(&file, policy(&["name = 'daily', per = 'key', max = 20, window = '1d'"])).unwrap();
    let (_installation, _server, admin) = serve(file.to_str().unwrap());

    let call = |n: i64| request(at("01:00:30") + 7 * n * MINUTE, if n < 20 { 200 } else { 429 }, json!({}));
    for batch in [0..20, 90..100, 20..30, 55..60] {
        admin.ingest("shop", ndjson(&batch.map(call).collect_vec())).await;
        admin.settled("shop").await;
    }
    let episodes = admin.all("/api/v1/shop/episodes?from=2027-01-01T00:00:00Z&to=2027-01-02T00:00:00Z").await;
    assert_eq!(kinds(&episodes, &["hits"]), ["25"]);
}
