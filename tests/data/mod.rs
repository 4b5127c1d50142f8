//! Retention, erasure, export, reanalysis and backups.

mod backup;
mod erasure;
mod export;
mod retention;

use std::collections::BTreeMap;

use bytes::Bytes;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Row;

use crate::harness::{Installation, LONG_LIMITS, Log, at, headroom, phone};

/// Every table that the schema has, whatever has been added to it, with its rows as text and in order.
async fn tables(installation: &Installation) -> BTreeMap<String, Vec<String>> {
    let mut tables = BTreeMap::new();
    for table in installation.sql("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'").await {
        let rows = installation.sql(&format!("SELECT each::text FROM {table} each ORDER BY 1")).await;
        tables.insert(table, rows);
    }
    tables
}

fn parquet_rows(file: Vec<u8>) -> Vec<Row> {
    let reader = SerializedFileReader::new(Bytes::from(file)).unwrap();
    reader.get_row_iter(None).unwrap().map(Result::unwrap).collect()
}

/// A statement that adds an alert of 1 January 2027. No server is to read it.
fn ended_alert(api: &str, subject: &str) -> String {
    format!(
        "INSERT INTO alerts (api, rule, subject, since, last_seen, until, evidence, ended_at)
         SELECT '{api}', 'drift', '{subject}', at, at, at, '{{}}', at FROM CAST('2027-01-01T12:00Z' AS timestamptz) at RETURNING api"
    )
}

fn apply(installation: &Installation, policy: &str) {
    installation.run(&["policy", "apply", &installation.write("policy.toml", policy)], "").success();
}

fn preset(name: &str) -> String {
    headroom(&["policy", "show", name], "").success()
}

/// Two tenants press on every limit of [`LONG_LIMITS`]. Then one of them is let past a limit, and sends too much.
fn long_limits_log() -> String {
    let mut log = Log::under(LONG_LIMITS.parse().unwrap());
    for (run, tenant) in ["acme", "initech"].into_iter().cycle().take(12).enumerate() {
        let caller = phone("203.0.113.1").of(tenant).with_key(&format!("{tenant}-batch"));
        let (method, path) = [("GET", "/orders"), ("POST", "/orders"), ("GET", "/search")][run % 3];
        log.burst(at(&format!("12:{run:02}:00")), 70, 200, |_| caller.call(method, path));
    }
    let caller = phone("203.0.113.2").of("acme");
    log.send(at("12:20:00"), &caller.call("POST", "/upload").failing(413, "too_large"));
    let before = log.events.len();
    log.burst(at("15:00:00"), 50, 1_000, |_| caller.call("GET", "/search"));
    log.events[before..].iter_mut().for_each(|event| event["status"] = 200.into());
    log.text()
}
