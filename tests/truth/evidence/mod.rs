//! A verdict, cause or factor stands only if nothing in the log contradicts it.

mod causes;
mod conflicts;
mod pages;
mod unknown_limiters;
mod verdicts;

use std::collections::BTreeMap;
use std::io::Write;

use headroom_model::time::{MILLISECOND, Time};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::{Output, headroom, json_lines, ndjson, project_file};

fn puzzle_file(puzzle: &str, name: &str) -> String {
    project_file(&format!("tests/puzzles/{puzzle}/{name}")).display().to_string()
}

fn explain_puzzle(puzzle: &str, options: &[&str]) -> Output {
    let (policy, log) = (puzzle_file(puzzle, "policy.toml"), puzzle_file(puzzle, "log.gz"));
    headroom(&[&["explain", "--policy", &policy, &log], options].concat(), "")
}

fn puzzle_hits(puzzle: &str, options: &[&str]) -> Vec<Value> {
    json_lines(&explain_puzzle(puzzle, &[options, &["--json"]].concat()).success())
}

/// A policy with one route. Each of `limits` is the inside of an inline table, without its routes.
fn policy(limits: &[&str]) -> String {
    let tables = limits.iter().map(|keys| format!("{{ routes = ['all'], {keys} }}")).join(", ");
    format!("api = 'shop'\nroutes.all = '* /{{*rest}}'\nlimits = [{tables}]\n")
}

fn explain(policy: &str, events: &[Value], options: &[&str]) -> Output {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(policy.as_bytes()).unwrap();
    headroom(&[&["explain", "--policy", file.path().to_str().unwrap(), "-"], options].concat(), ndjson(events))
}

fn hits(policy: &str, events: &[Value]) -> Vec<Value> {
    json_lines(&explain(policy, events, &["--json"]).success())
}

/// One caller's request to a URL of its own, with any `other` fields.
fn request(ts: Time, status: u16, other: Value) -> Value {
    let path = format!("/items/{}", ts.micros() / MILLISECOND);
    let mut event =
        json!({"ts": ts, "status": status, "method": "GET", "path": path, "ip": "203.0.113.1", "key": "key_a"});
    event.as_object_mut().unwrap().extend(other.as_object().unwrap().clone());
    event
}

/// How many hits have each combination of these fields, which are joined by spaces.
fn tally(hits: &[Value], fields: &[&str]) -> BTreeMap<String, usize> {
    let text = |value: &Value| value.to_string().replace('"', "");
    hits.iter().map(|hit| fields.iter().map(|&field| text(&hit[field])).join(" ")).counts().into_iter().collect()
}

/// The combinations of these fields that some hit has.
fn kinds(hits: &[Value], fields: &[&str]) -> Vec<String> {
    tally(hits, fields).into_keys().collect()
}
