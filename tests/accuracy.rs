//! Verdicts, causes and links, scored against traffic whose truth is known.

use std::collections::HashMap;
use std::sync::Arc;

use headroom_model::cause::{Cause, Factor, Kind};
use headroom_model::findings::Episode;
use headroom_model::policy::Policy;
use headroom_model::time::{MILLISECOND, SECOND, Time};
use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::harness::{at, case, case_path, findings, headroom, json_lines, ndjson, simulated};

const PRESETS: [&str; 2] = ["verify", "messaging"];
const FULL_FEEDS: [&str; 4] = ["origin", "edge", "coarse", "skewed"];

/// Each expected hit of a case, and what `explain` made of it.
fn explained(preset: &str, feed: &str) -> Vec<(Value, Value)> {
    let hits = json_lines(
        &headroom(&["explain", "--policy", preset, "--json", &case_path(&format!("{preset}.{feed}"))], "").success(),
    );
    let mut hits: HashMap<_, _> = hits.into_iter().map(|hit| (hit["id"].clone(), hit)).collect();
    let expected = json_lines(&case(&format!("{preset}.expected"))).into_iter();
    let expected = expected.filter(|hit| feed != "refusals" || hit["kind"] == "rate_limited");
    let pairs = expected.map(|expected| (hits.remove(&expected["id"]).expect("a hit is missing"), expected)).collect();
    assert!(hits.is_empty(), "{preset}.{feed} has hits that are none: {hits:?}");
    pairs
}

/// The percentages of 429s whose `field` is right, and of those where it is set but wrong.
fn score(pairs: &[(Value, Value)], field: &str) -> (f64, f64) {
    let pairs = pairs.iter().filter(|(_, expected)| !expected["limit"].is_null()).collect_vec();
    assert!(pairs.len() > 100);
    let right = pairs.iter().filter(|(hit, expected)| hit[field] == expected[field]).count();
    let open = pairs.iter().filter(|(hit, _)| hit[field].is_null()).count();
    let pct = |count: usize| 100.0 * count as f64 / pairs.len() as f64;
    (pct(right), pct(pairs.len() - right - open))
}

#[track_caller]
fn assert_limits(pairs: &[(Value, Value)], feed: &str, what: &str) {
    let (least_right, most_wrong) = match feed {
        "origin" | "edge" => (99.9, 0.1),
        "refusals" => (0.0, 0.0),
        _ => (98.0, 1.0),
    };
    let (right, wrong) = score(pairs, "limit");
    assert!(right >= least_right && wrong <= most_wrong, "{what} {feed}: {right:.2}% right, {wrong:.2}% wrong");
}

#[test]
fn the_cases_get_the_right_limits_causes_and_links() {
    for (preset, feed) in PRESETS.into_iter().cartesian_product(FULL_FEEDS) {
        let pairs = explained(preset, feed);
        assert_limits(&pairs, feed, preset);
        assert!(score(&pairs, "cause").0 >= 95.0, "{preset}.{feed}");
        for (hit, expected) in &pairs {
            if expected["tied_by_journey"] == true || !hit["affected_tenant"].is_null() {
                assert_eq!(hit["affected_tenant"], expected["affected_tenant"], "{preset}.{feed}: {hit}");
            }
            for field in ["kind", "original_id", "differs"] {
                assert_eq!(hit[field], expected[field], "{preset}.{feed}: {hit}");
            }
        }
    }
}

#[test]
fn refusals_alone_get_no_wrong_verdict_and_keep_the_truth_among_the_candidates() {
    for preset in PRESETS {
        let pairs = explained(preset, "refusals");
        assert_limits(&pairs, "refusals", preset);
        for (hit, expected) in pairs.iter().filter(|(hit, _)| hit["limit"].is_null()) {
            assert!(hit["candidates"].as_array().unwrap().contains(&expected["limit"]), "{hit}");
            assert!(hit["tenant"].is_null(), "{hit}");
        }
    }
}

#[tokio::test]
async fn the_cases_give_the_true_usage() {
    for feed in ["origin", "edge"] {
        let found = findings(Arc::new(Policy::preset("verify").unwrap()), &case(&format!("verify.{feed}"))).await;
        let by_limit =
            found.iter().flat_map(|found| found.usage()).into_group_map_by(|usage| (usage.tenant, usage.limit));
        let usage = by_limit.into_iter().map(|((tenant, limit), minutes)| {
            let (requests, refused): (i64, i64) = (
                minutes.iter().map(|usage| usage.measures.requests).sum(),
                minutes.iter().map(|usage| usage.measures.refused).sum(),
            );
            let peak = minutes.iter().map(|usage| usage.measures.peak).max();
            json!({"tenant": tenant, "limit": limit, "requests": requests, "refused": refused, "peak": peak})
                .to_string()
        });
        assert_eq!(usage.sorted().collect_vec(), case("verify.usage").lines().sorted().collect_vec(), "{feed}");
    }
}

/// Our own simulator has what the cases lack: clocks that are early, or off by the full 250 ms.
#[tokio::test]
async fn other_traffic_is_judged_as_well_under_any_clock() {
    let clocks =
        [("edge", 0..=0), ("coarse", 0..=0), ("late", 210..=250), ("early", -250..=-210), ("jittery", -20..=20)];
    for (preset, start) in [("verify", "10:14:00"), ("messaging", "10:18:00")] {
        let events = simulated(preset, at(start), 10, 7);
        for (feed, error_ms) in clocks.clone() {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
            let mut logged = events.clone();
            for event in &mut logged {
                let ts = event["ts"].as_str().unwrap().parse::<Time>().unwrap()
                    + rng.random_range(error_ms.clone()) * MILLISECOND;
                event["ts"] = json!(if feed == "coarse" { ts.floor(SECOND) } else { ts });
            }
            let found = findings(Arc::new(Policy::preset(preset).unwrap()), &ndjson(&logged)).await;
            let truths: HashMap<_, _> = events.iter().map(|event| (event["id"].as_str(), &event["truth"])).collect();
            let hits = found.iter().flat_map(|found| &found.linked.hits).filter(|hit| hit.kind == Kind::RateLimited);
            assert_limits(
                &hits.map(|hit| (json!(hit), json!({"limit": truths[&hit.id.as_deref()]}))).collect_vec(),
                feed,
                preset,
            );
        }
    }
}

#[tokio::test]
async fn an_hour_of_the_demo_holds_every_cause_factor_and_kind_that_the_presets_can_have() {
    let (mut episodes, mut kinds) = (Vec::<Episode>::new(), Vec::new());
    for preset in PRESETS {
        for found in
            findings(Arc::new(Policy::preset(preset).unwrap()), &ndjson(&simulated(preset, at("10:00:00"), 60, 3)))
                .await
        {
            episodes.extend(found.linked.episodes);
            kinds.extend(found.linked.hits.iter().map(|hit| hit.kind));
        }
    }
    // These two lie outside any limit, and so belong to no episode.
    let causes = episodes.iter().filter_map(|episode| episode.cause).chain([Cause::Upstream, Cause::LimiterOutage]);
    assert_eq!(causes.sorted().dedup().collect_vec(), Cause::VARIANTS);
    // The simulated callers send no preflights.
    let factors = episodes.into_iter().flat_map(|episode| episode.factors).chain([Factor::Preflights]);
    assert_eq!(factors.sorted().dedup().collect_vec(), Factor::VARIANTS);
    assert_eq!(kinds.into_iter().sorted().dedup().collect_vec(), Kind::VARIANTS);
}
