//! What an idempotency conflict collided with, when the first call did not end well.

use headroom_model::time::{MINUTE, Micros, SECOND};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{hits, kinds, policy, puzzle_hits, request};
use crate::harness::at;

/// As the IETF's draft on `Idempotency-Key` has it.
const RULES: &str = "[idempotency]
routes = ['all']
methods = ['POST']
per = 'key'
kept = '24h'
max_key_length = 255
conflict = { status = 422, error = 'conflict' }
in_progress = { status = 409, error = 'in_progress' }
";

/// The hits among calls under one key, each given by its status and body, `gap` apart.
fn conflicts(more_rules: &str, gap: Micros, calls: &[(u16, &str)]) -> Vec<Value> {
    let events = calls.iter().zip(0..).map(|(&(status, body), n)| {
        let fields =
            json!({"id": format!("r{n}"), "method": "POST", "path": "/pay", "idempotency_key": "a", "body_hash": body});
        request(at("12:00:00.5") + n * gap, status, fields)
    });
    let limit = policy(&["name = 'ip', per = 'ip', max = 100, window = '60s'"]);
    hits(&format!("{limit}{RULES}{more_rules}"), &events.collect_vec())
}

#[test]
fn a_call_that_timed_out_is_an_original_and_its_ending_is_given() {
    let originals = kinds(&puzzle_hits("timeout-then-conflict", &[]), &["original_id", "original_status", "differs"]);
    assert_eq!(originals, ["r000066 200 [body]", "r000138 504 [body]", "r000202 499 [body]"]);
}

#[test]
fn an_error_is_an_original_unless_the_policy_says_that_errors_free_the_key() {
    let originals = |more_rules, gap, calls| kinds(&conflicts(more_rules, gap, calls), &["original_id"]);
    let freeing = "keeps_errors = false";
    for gap in [5 * SECOND, 30 * MINUTE] {
        assert_eq!(originals("", gap, &[(402, "x"), (422, "y")]), ["r0"]);
        assert_eq!(originals(freeing, gap, &[(504, "x"), (422, "y")]), ["r0"]);
        // A success under the key shows that the error was not kept.
        assert_eq!(originals("", gap, &[(500, "x"), (200, "x"), (422, "y")]), ["r1"]);

        assert_eq!(originals(freeing, gap, &[(402, "x"), (422, "y")]), [""; 0]);
        assert_eq!(originals("", gap, &[(402, "x"), (422, "x")]), [""; 0]);
    }
}

#[test]
fn a_call_that_had_ended_is_not_said_to_be_in_progress() {
    let policy = policy(&["name = 'ip', per = 'ip', max = 100, window = '60s'"]) + RULES;
    let kinds_after = |duration_ms: u32| {
        let call = json!({"method": "POST", "path": "/pay", "idempotency_key": "a", "body_hash": "x", "duration_ms": duration_ms});
        let calls = [request(at("12:00:00.5"), 201, call.clone()), request(at("12:00:20.5"), 409, call)];
        kinds(&hits(&policy, &calls), &["kind"])
    };
    assert_eq!(kinds_after(30_000), ["idempotency_in_progress"]);
    assert_eq!(kinds_after(50), [""; 0]);
}
