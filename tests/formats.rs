//! `--format`: presets, source files and advice.

use serde_json::json;

use crate::harness::{headroom, json_lines};

const ACCESS_LINE: &str =
    r#"203.0.113.7 - - [31/Jan/2027:12:04:59 +0000] "POST /v1/verify/init HTTP/1.1" 503 162 "-" "-""#;

#[test]
fn a_source_file_is_read_with_the_key_table_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let source = folder.path().join("edge.toml");
    let inspect = || headroom(&["inspect", "--format", source.to_str().unwrap(), "-"], "1801397099.250 /a 503 sesame");
    let settings =
        "name = 'edge'\nformat = 'nginx'\nlog_format = '$msec $uri $status $http_x_api_key'\nkey_table = 'keys.csv'\n";

    write("edge.toml", &format!("{settings}refused = 503"));
    assert!(inspect().stderr.contains("edge.toml: line 5: unknown field `refused`"));
    write("edge.toml", &format!("{settings}refused_status = 503"));
    assert!(inspect().stderr.contains("keys.csv"));
    write("keys.csv", "key,tenant\nsesame,acme\n");
    let key = headroom_model::secrets::fingerprint("sesame");
    assert_eq!(
        json_lines(&inspect().success()),
        [json!({"ts": "2027-01-31T12:04:59.250Z", "path": "/a", "status": 429, "key": key, "tenant": "acme"})]
    );
}

#[test]
fn a_log_format_needs_no_file() {
    let log_format = r#"$remote_addr - - [$time_local] "$request" $status"#;
    let events = json_lines(&headroom(&["inspect", "--format", log_format, "-"], ACCESS_LINE).success());
    assert_eq!((events.len(), &events[0]["status"]), (1, &json!(503)));
}

#[test]
fn when_nothing_is_read_the_reason_is_given() {
    let prose = r#"{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"body":{"stringValue":"started"}}]}]}]}"#;
    for (format, log, message) in [
        ("native", ACCESS_LINE, "looks like `combined`: try `--format combined`"),
        ("kong", prose, "try `--format otlp`"),
        ("otlp", prose, "no record is an HTTP request"),
        ("csv", "time,path,status\n01/02/2027 12:00:00,/a,200", "its day or its month first; set `time_format`"),
        ("csv", "", "the input holds no records"),
    ] {
        let output = headroom(&["explain", "--policy", "verify", "--format", format, "-"], log);
        assert!(output.code == Some(1) && output.stderr.contains(message), "{output:?}");
    }
}
