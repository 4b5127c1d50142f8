//! A backup brings everything back, and so does that of every earlier release.

use std::fs;

use itertools::Itertools;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::tables;
use crate::harness::{Installation, Output, Server, at, ndjson, project_file, simulated};

#[tokio::test]
async fn a_backup_of_a_running_private_postgres_is_restored_row_for_row() {
    let (original, copy) = (Installation::with(&["verify"]), Installation::with(&[]));
    let events = simulated("verify", at("12:00:00"), 4, 1);
    let (earlier, later) = events.split_at(events.len() / 2);
    original.import("verify", ndjson(earlier));
    let (token, file) = (original.token(&["admin"]), original.write("headroom.dump", "an earlier backup"));
    assert!(copy.run(&["backup", &file], "").stderr.contains("the database is empty"));
    assert_eq!(fs::read_to_string(&file).unwrap(), "an earlier backup");
    let server = Server::start(&original);
    original.run(&["backup", &file], "").success();
    drop(server);

    let dump = fs::read(&file).unwrap();
    // The last third may be only a spare table of contents, as it is from pg_dump 18.
    let cut_short = copy.run(&["restore", "-"], &dump[..dump.len() / 2]);
    assert!(cut_short.code == Some(1) && tables(&copy).await.is_empty(), "{cut_short:?}");
    copy.run(&["restore", &file], "").success();
    assert!(tables(&copy).await == tables(&original).await);
    assert!(copy.run(&["restore", &file], "").stderr.contains("has tables already"));

    let server = Server::start(&copy);
    let admin = server.client(&token);
    admin.ingest("verify", ndjson(later)).await;
    assert_eq!(admin.settled("verify").await["events"], events.len());
}

#[test]
fn a_private_postgres_that_is_stopped_is_started_for_a_backup() {
    let folders = [(); 2].map(|()| tempfile::tempdir_in("/tmp").unwrap());
    let run = |folder: usize, arguments: &[&str]| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_headroom"));
        command.env_remove("DATABASE_URL").env("HEADROOM_DATA_DIR", folders[folder].path()).current_dir(&folders[0]);
        Output::of(command.args(arguments), b"").success()
    };
    run(0, &["policy", "apply", "verify"]);
    run(0, &["backup", "headroom.dump"]);
    run(1, &["restore", "headroom.dump"]);
    assert!(run(1, &["retention", "list"]).contains("verify"));
    assert!(folders.iter().all(|folder| !folder.path().join("postgres/postmaster.pid").exists()));
}

/// Queues and working state, and the capped totals of addresses, all of which an upgrade derives afresh.
const MADE_AGAIN: [&str; 7] = ["marks", "unsummed", "pending_minutes", "carries", "checkpoints", "links", "addresses"];

/// `scripts/dump-fixture` writes each dump, and beside it what that release found in it.
#[tokio::test]
async fn the_dump_of_every_release_opens_whole() {
    let files = fs::read_dir(project_file("tests/releases")).unwrap().map(|entry| entry.unwrap().path());
    let dumps = files.filter(|path| path.extension().is_some_and(|extension| extension == "dump")).collect_vec();
    assert!(!dumps.is_empty());
    for dump in dumps {
        let then: Value = serde_json::from_slice(&fs::read(dump.with_extension("json")).unwrap()).unwrap();
        let installation = Installation::with(&[]);
        installation.run(&["restore", dump.to_str().unwrap()], "").success();
        for (table, rows) in then["rows"].as_object().unwrap() {
            if !MADE_AGAIN.contains(&table.as_str()) {
                let now = installation.sql(&format!("SELECT count(*)::text FROM {table}")).await;
                assert_eq!(now, [rows.to_string()], "{table} of {dump:?}");
            }
        }
        let kept = "SELECT concat_ws(' ', api, ts, fingerprint) FROM hits UNION ALL
                    SELECT concat_ws(' ', api, grain, start, tenant, limit_name, key, requests) FROM usage
                    WHERE grain = 'minute' ORDER BY 1";
        let before_analysis = installation.sql(kept).await;

        let server = Server::start(&installation);
        let admin = server.client(&installation.token(&["admin"]));
        for (api, digest) in then["exports"].as_object().unwrap() {
            let events = installation.run(&["export", "--api", api], "").success();
            assert_eq!(hex::encode(Sha256::digest(&events)), *digest, "{api} of {dump:?}");
            for page in ["", "/hits", "/episodes", "/tenants", "/addresses", "/policy", "/sources", "/launches"] {
                admin.text(&format!("/apis/{api}{page}")).await;
            }
            // A proof and a repeated event both read the stored checkpoints and links.
            let hits = admin.all(&format!("/api/v1/{api}/hits?page_size=1000")).await;
            admin.json(&format!("/api/v1/{api}/hits/{}", hits[0]["ref"].as_str().unwrap())).await;
            installation.import(api, events.lines().last().unwrap());
            let status = admin.settled(api).await;
            assert_eq!([&status["events"], &status["hits"]], [events.lines().count(), hits.len()], "{api} of {dump:?}");
        }
        assert_eq!(installation.sql(kept).await, before_analysis, "{dump:?}");
    }
}
