//! However often and in whatever pieces a log without ids is imported, each request counts once.

use std::ops::Range;

use headroom_model::time::MILLISECOND;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::serve;
use crate::arrival::derived_rows;
use crate::harness::{Installation, at, headroom};

const HEADING: &str = "time,ip,path,status,org\n";
const UTC: &str = "name = 'log'\nformat = 'csv'\ntime_zone = 'UTC'\n";

/// Three minutes of rows in whole seconds, a third of them 429s. Many are identical to their neighbours.
fn rows(seed: u64) -> Vec<String> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let row = |n: i64| {
        let time = (at("12:00:00") + n * 200 * MILLISECOND).to_string();
        let (caller, status) = (rng.random_range(1..3), [200, 200, 429][rng.random_range(0..3)]);
        format!("{},203.0.113.{caller},/v1/verify/vf_1,{status},acme\n", &time[..19])
    };
    (0..900).map(row).collect()
}

fn import(installation: &Installation, source: &str, rows: &[String]) -> String {
    let source = installation.write("source.toml", source);
    let log = [HEADING, &rows.concat()].concat();
    installation.run(&["import", "--api", "verify", "--format", &source, "-"], log).success()
}

/// As the pages and as an export count them.
async fn requests(installation: &Installation) -> usize {
    let exported = installation.run(&["export", "--api", "verify"], "").success().lines().count();
    let analysed = installation.sql("SELECT sum(events)::text FROM volume WHERE grain = 'minute'").await;
    assert_eq!(analysed, [exported.to_string()]);
    exported
}

#[tokio::test]
async fn a_corrected_source_replaces_what_the_mistaken_one_read() {
    let rows = rows(1);
    let corrected = "name = 'fixed'\nformat = 'csv'\ntime_zone = 'America/Sao_Paulo'\nfields.tenant = 'org'";
    let (mended, fresh) = (Installation::with(&["verify"]), Installation::with(&["verify"]));
    import(&mended, UTC, &rows[..700]);
    // The log has grown meanwhile, and the correction moves every event by three hours.
    assert!(import(&mended, corrected, &rows).contains("They replace 700 events"));
    import(&fresh, corrected, &rows);
    assert_eq!(requests(&mended).await, 900);
    assert!(derived_rows(&mended, "verify").await == derived_rows(&fresh, "verify").await);
}

#[tokio::test]
async fn a_source_that_reads_less_costs_no_event() {
    let (installation, mut rows) = (Installation::with(&["verify"]), rows(1));
    rows[0] = rows[0].replacen(',', "Z,", 1);
    import(&installation, UTC, &rows);
    // Without a zone, only the first row can be read.
    import(&installation, "name = 'log'\nformat = 'csv'", &rows);
    assert_eq!(requests(&installation).await, 900);
}

#[tokio::test]
async fn a_batch_that_is_posted_again_after_its_source_changed_counts_once() {
    let installation = Installation::with(&["verify"]);
    let (server, admin) = serve(&installation);
    for source in [UTC.into(), format!("{UTC}fields.tenant = 'org'")] {
        installation
            .run(&["source", "apply", "--api", "verify", &installation.write("log.toml", source)], "")
            .success();
        let sender = server.client(&installation.token(&["ingest", "--api", "verify", "--source", "log"]));
        sender.ingest("verify", [HEADING, &rows(1).concat()].concat()).await;
        assert_eq!(admin.settled("verify").await["events"], 900);
    }
}

#[tokio::test]
async fn overlapping_exports_count_each_request_once() {
    let (installation, rows) = (Installation::with(&["verify"]), rows(1));
    // Each cut is in the middle of a second. The third export lies within the others.
    for (part, total) in [(0..502, 502), (203..900, 900), (411..777, 900)] {
        import(&installation, UTC, &rows[part]);
        assert_eq!(requests(&installation).await, total);
    }
    let newest_first = Vec::from_iter(rows[100..800].iter().rev().cloned());
    import(&installation, UTC, &newest_first);
    assert_eq!(requests(&installation).await, 900);
}

#[tokio::test]
async fn a_file_that_fills_a_gap_in_what_was_posted_adds_only_the_gap() {
    let (installation, rows) = (Installation::with(&["verify"]), rows(1));
    installation.run(&["source", "apply", "--api", "verify", &installation.write("log.toml", UTC)], "").success();
    let (server, admin) = serve(&installation);
    let sender = server.client(&installation.token(&["ingest", "--api", "verify", "--source", "log"]));
    // The sender is away from the middle of the first minute to the middle of the third.
    for batch in rows[..152].chunks(40).chain(rows[751..].chunks(40)) {
        sender.ingest("verify", [HEADING, &batch.concat()].concat()).await;
    }
    admin.settled("verify").await;
    import(&installation, UTC, &rows);
    assert_eq!(admin.settled("verify").await["events"], 900);
}

#[test]
fn explain_counts_an_overlap_once_and_two_servers_equal_lines_each() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).display().to_string()
    };
    let source = write("source.toml", UTC);
    let hits = |one: &[String], other: &[String]| {
        let [one, other] =
            [("one", one), ("other", other)].map(|(name, rows)| write(name, &[HEADING, &rows.concat()].concat()));
        let hits = headroom(&["explain", "--policy", "verify", "--format", &source, "--json", &one, &other], "");
        hits.success().lines().count()
    };
    let refusals = |rows: &[String]| rows.iter().filter(|row| row.contains(",429,")).count();
    for seed in 0..10 {
        let (log, mut other_server) = (rows(seed), rows(seed + 100));
        let cuts: [Range<usize>; 2] = [0..520 + 7 * seed as usize, 130 + 11 * seed as usize..900];
        let [earlier, later] = cuts.map(|cut| &log[cut]);
        assert_eq!(hits(earlier, later), refusals(&log), "seed {seed}");

        other_server[0] = other_server[0].replace("vf_1", "vf_2");
        assert_eq!(hits(&log, &other_server), refusals(&log) + refusals(&other_server), "seed {seed}");
    }
}
