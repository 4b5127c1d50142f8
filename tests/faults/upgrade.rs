//! An upgrade that is killed goes on at the next start, and loses nothing.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{hold, release, until_held};
use crate::harness::{Installation, Output, project_file};

/// `headroom restore` would go on to upgrade the database.
fn restore_without_upgrading(installation: &Installation, dump: &Path) {
    let create = ["--maintenance-db", &installation.database_url("postgres"), "headroom"];
    Output::of(Command::new("createdb").args(create), b"").success();
    let restore = ["--no-owner", "--no-privileges", "--dbname", &installation.database_url("headroom")];
    Output::of(Command::new("pg_restore").args(restore).arg(dump), b"").success();
}

#[tokio::test]
async fn kill_9_while_blocks_or_hits_are_converted() {
    let dump = project_file("tests/releases/0.1.0.dump");
    let then: Value = serde_json::from_slice(&std::fs::read(dump.with_extension("json")).unwrap()).unwrap();
    for write in ["UPDATE OF parquet ON blocks", "DELETE ON hits"] {
        let installation = Installation::with(&[]);
        restore_without_upgrading(&installation, &dump);
        let whole_hits = "SELECT concat_ws(' ', api, ts, fingerprint, id, limit_name) FROM hits ORDER BY 1";
        let hits_before = installation.sql(whole_hits).await;
        hold(&installation, write).await;
        let mut doomed = installation.command().args(["retention", "list"]).spawn().unwrap();
        until_held(&installation.database_url("headroom")).await;
        doomed.kill().unwrap();
        doomed.wait().unwrap();
        release(&installation).await;

        for (api, digest) in then["exports"].as_object().unwrap() {
            let events = installation.run(&["export", "--api", api], "").success();
            assert_eq!(hex::encode(Sha256::digest(&events)), *digest, "{api}, killed at {write}");
        }
        assert_eq!(installation.sql(whole_hits).await, hits_before, "{write}");
    }
}
