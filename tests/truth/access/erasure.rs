//! What is erased stays erased when its sender repeats it.

use headroom_model::time::SECOND;
use itertools::{Itertools, iproduct};
use serde_json::json;

use crate::harness::{Installation, Server, at, ndjson};

/// Eighty requests, of which every other one is acme's, from 203.0.113.7.
fn batch(has_ids: bool) -> String {
    let events = (0..80).map(|number| {
        let (tenant, ip) = if number % 2 == 0 { ("acme", "203.0.113.7") } else { ("globex", "203.0.113.8") };
        let (ts, id) = (at("12:04:00") + number * SECOND, has_ids.then(|| format!("req-{number}")));
        json!({"ts": ts, "id": id, "ip": ip, "tenant": tenant, "method": "POST", "path": "/v1/verify/init", "status": 200})
    });
    ndjson(&events.collect_vec())
}

#[tokio::test]
async fn a_batch_that_is_posted_or_imported_again_brings_back_no_name_and_counts_once() {
    let targets = [("--tenant", "acme"), ("--ip", "203.0.113.7")];
    for ((option, name), has_ids, is_posted) in iproduct!(targets, [true, false], [true, false]) {
        let installation = Installation::with(&["verify"]);
        let server = Server::start(&installation);
        let admin = server.client(&installation.token(&["admin"]));
        let deliver = async || {
            if is_posted {
                admin.ingest("verify", batch(has_ids)).await;
            } else {
                installation.import("verify", batch(has_ids));
            }
        };
        deliver().await;
        installation.run(&["erase", "--api", "verify", option, name, "--yes"], "").success();
        deliver().await;

        let case = format!("{name}, with ids: {has_ids}, posted: {is_posted}");
        assert_eq!(admin.settled("verify").await["events"], 80, "{case}");
        let exported = installation.run(&["export", "--api", "verify"], "").success();
        assert_eq!([name, "globex"].map(|text| exported.matches(text).count()), [0, 40], "{case}");
    }
}

#[tokio::test]
async fn an_export_that_overlaps_an_erased_one_adds_only_what_is_new() {
    for (option, name) in [("--tenant", "acme"), ("--ip", "203.0.113.7")] {
        let (installation, log) = (Installation::with(&["verify"]), batch(false));
        let lines = log.split_inclusive('\n').collect_vec();
        installation.import("verify", lines[..50].concat());
        installation.run(&["erase", "--api", "verify", option, name, "--yes"], "").success();
        installation.import("verify", lines[30..].concat());

        let exported = installation.run(&["export", "--api", "verify"], "").success();
        assert_eq!([exported.lines().count(), exported.matches(name).count()], [80, 15], "{name}");
    }
}
