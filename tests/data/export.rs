//! Events come back out as they went in, and derived rows can be made again from them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use headroom_model::time::Time;
use itertools::Itertools;
use parquet::record::{Field, Row};
use serde_json::{Value, json};

use super::{apply, long_limits_log, parquet_rows};
use crate::arrival::derived_rows;
use crate::harness::{Installation, LONG_LIMITS, at, headroom, json_lines, ndjson, simulated};

fn as_event(row: &Row) -> Value {
    let value = |field: &Field| match field {
        Field::Null => None,
        Field::Bool(flag) => Some(json!(flag)),
        Field::Long(number) => Some(json!(number)),
        Field::Str(text) => Some(json!(text)),
        Field::TimestampMicros(micros) => Some(json!(Time::from_micros(*micros))),
        other => panic!("{other:?}"),
    };
    Value::Object(row.get_column_iter().filter_map(|(name, field)| Some((name.clone(), value(field)?))).collect())
}

#[tokio::test]
async fn an_export_has_each_event_once_and_in_order_in_either_format() {
    let installation = Installation::with(&["messaging"]);
    let log = ndjson(&simulated("messaging", at("12:00:00"), 3, 1));
    installation.import("messaging", &log);
    installation.import("messaging", log.lines().step_by(50).join("\n"));
    let export = |options: &[&str]| installation.run(&[&["export", "--api", "messaging"], options].concat(), "");
    let time = |event: &Value| event["ts"].as_str().unwrap().parse::<Time>().unwrap();

    let text = export(&[]).success();
    assert!(text.lines().sorted().eq(headroom(&["inspect", "-"], &log).success().lines().sorted()));
    let events = json_lines(&text);
    assert!(events.is_sorted_by_key(time) && events.iter().any(|event| event["replayed"] == true));

    let file = installation.write("events.parquet", "an earlier export");
    assert_eq!(installation.run(&["export", "--api", "nope", "--output", &file], "").code, Some(1));
    assert_eq!(fs::read_to_string(&file).unwrap(), "an earlier export");
    export(&["--output", &file]).success();
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o077, 0);
    assert!(parquet_rows(fs::read(&file).unwrap()).iter().map(as_event).eq(events.iter().cloned()));

    let (from, to) = (at("12:00:30"), at("12:02:10"));
    let part = export(&["--from", &from.to_string(), "--to", &to.to_string()]).success();
    assert!(json_lines(&part).iter().eq(events.iter().filter(|event| (from..to).contains(&time(event)))));
    export(&["--to", "2020-01-01T00:00:00Z", "--output", &file]).success();
    assert_eq!(parquet_rows(fs::read(&file).unwrap()), []);
}

/// Enough that the analysis thins it, and that the export takes it in slices.
#[test]
fn an_export_has_all_of_a_flood() {
    const EVENTS: i64 = 260_000;
    let installation = Installation::with(&["verify"]);
    let start = at("12:00:00");
    let line = |n: i64| {
        format!(r#"{{"ts":"{}","status":429,"ip":"203.0.113.7","id":"{n}","path":"/v1/verify/a"}}"#, start + n * 229)
    };
    let log = (0..EVENTS).map(line).join("\n") + "\n";
    installation.import("verify", &log);
    assert!(installation.run(&["export", "--api", "verify"], "").success() == log);
}

#[tokio::test]
async fn reanalysis_mends_derived_rows_that_were_lost_changed_or_made_up() {
    let installation = Installation::with(&[]);
    apply(&installation, LONG_LIMITS);
    installation.import("orders", long_limits_log());
    let sound = derived_rows(&installation, "orders").await;
    for damage in [
        "DELETE FROM volume WHERE grain = 'minute'",
        "UPDATE hit_parts SET party = 'wrong'",
        "UPDATE episodes SET limit_name = 'wrong'",
        "INSERT INTO checkpoints VALUES ('2027-01-01T12:05Z', 0, 'orders', '\\xff')",
        "INSERT INTO volume VALUES ('orders', 'day', '2020-01-01T00:00Z', 1, 1, 0, '2020-01-01T00:00Z')",
    ] {
        assert!(!installation.sql(&format!("{damage} RETURNING api")).await.is_empty());
    }
    let elsewhere = ["reanalyse", "--api", "orders", "--from", "2028-01-01T00:00:00Z"];
    assert_eq!(installation.run(&elsewhere, "").success(), "Days analysed again for orders: 0.\n");
    installation.run(&["reanalyse", "--api", "orders"], "").success();
    assert!(derived_rows(&installation, "orders").await == sound);
}
