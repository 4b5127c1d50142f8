//! Tables as people export them and spreadsheets save them.

use headroom_formats::tally::Reason;
use serde_json::json;

use crate::common::{decode, field, fixture, preset, read, source};

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let (log, events) = fixture("csv");
    let delimited = |by: &str| log.replace(',', by).replace(&format!("linux{by}"), "linux,");
    for log in [
        delimited(";").replace("1250.5", "1250,5"),
        delimited(";").replace("1250.5", "1.250,5"),
        delimited(";").replace("1250.5", "1\u{a0}250,5"),
        log.replace("1250.5", "\"1,250.5\"").replace(",429,", ",4.29E+02,"),
        delimited("\t"),
        delimited("|"),
        delimited(", ").replace(", \"demo", ",\"demo"),
        format!("sep=;\n{}", delimited(";")),
        format!("\"Requests, January\",,\nExported by ops\n,,,\n{log},,,,,,,,,\n"),
        format!("\t{}", delimited("\t").replace('\n', "\n\t")),
        log.replace('\n', ",,\n"),
        log.replacen("Timestamp,Request ID", "\"TIME_STAMP\", requestId ", 1),
        log.replace(",429,", ",\"429\",").replace(",200,", ",200 OK,"),
        log.replace(",0012,", ",=\"0012\",").replace("João,,", "João,NULL,"),
        log.replace("Timestamp", "Date,Time").replace("31T", "31,"),
        log.replace("\n2027-01-31T12:05", &format!("\n{}\n2027-01-31T12:05", log.lines().next().unwrap())),
    ] {
        assert_eq!(decode(&preset("csv"), &log), (events.clone(), vec![]), "{log}");
    }
}

#[test]
fn a_cell_may_span_lines_and_chunks_but_an_open_quote_costs_only_its_row() {
    let (good, open) = ("1801397099,/a,200,\"x\"\n", "1801397099,/a,200,\"cut\n");
    let log =
        ["ts,path,status,note\n", "1801397099,/a,200,\"one\r\n\ntwo, \"\"3\"\"\"\n", open, good, open, good].concat();
    let (events, rejected) = decode(&preset("csv"), log);
    assert_eq!((events.len(), rejected), (3, vec![(5, Reason::OtherColumns), (7, Reason::OtherColumns)]));

    let long = format!("1801397099,/a,200,\"{}\"\n", format!("{}\n", "x".repeat(1_000)).repeat(40));
    let (_, tally) = read(&preset("csv"), format!("ts,path,status,note\n{}", long.repeat(110)));
    assert_eq!((tally.accepted, tally.rejected()), (110, 0));
}

fn time(settings: &str, cell: &str) -> Result<serde_json::Value, Reason> {
    field(&source("csv", settings), format!("time;path;status\n{cell};/a;200"), "ts")
}

#[test]
fn a_time_reads_the_same_in_every_clear_spelling() {
    let zone = "time_zone = 'america/sao_paulo'\n";
    for (settings, cell) in [
        ("", "2027-02-01 12:04:59.5 UTC"),
        ("", "2027-02-01 09:04:59.500-03"),
        ("", "2027-02-01 09:04:59,5 -0300"),
        ("", "1801483499,500"),
        (zone, "2027-02-01T12:04:59.5Z"),
        (zone, "2027/02/01 09:04:59.5"),
        (zone, "01.02.2027 09:04:59.5"),
        (zone, "Feb 1, 2027 9:04:59.5 AM"),
        (&format!("{zone}time_format = '%d/%m/%Y %H:%M:%S%.f'"), "01/02/2027 09:04:59.5"),
        (&format!("{zone}time_format = '%m/%d/%y %I:%M:%S%.f %p'"), "2/1/27 9:04:59.5 AM"),
    ] {
        assert_eq!(time(settings, cell), Ok(json!("2027-02-01T12:04:59.500Z")), "{cell}");
    }
}

#[test]
fn an_ambiguous_or_damaged_time_is_named() {
    let (zone, damage) = ("time_zone = 'Europe/Berlin'", Reason::SpreadsheetDamage("ts"));
    for (settings, cell, reason) in [
        ("", "2027-02-01 12:04:59", Reason::NoTimeZone),
        (zone, "01/02/2027 12:04:59", Reason::AmbiguousDate),
        (zone, "01/02/27 12:04:59", Reason::AmbiguousDate),
        (zone, "01-02-27 12:04:59", Reason::AmbiguousDate),
        (zone, "2027-10-31 02:30:00", Reason::ClockChange),
        (zone, "2027-03-28 02:30:00", Reason::ClockChange),
        (zone, "2/1/2027 12:04", damage),
        (zone, "2027-02-01", damage),
        (zone, "04:59.5", damage),
        (zone, "46419.5034", damage),
        (zone, "1.80148E+12", damage),
        (zone, "1,80148E+12", damage),
    ] {
        assert_eq!(time(settings, cell), Err(reason), "{cell}");
    }
}

#[test]
fn other_ambiguous_cells_and_headings_are_named() {
    for (log, message) in [
        ("ts,path,status\n1801397099,/a,b,200", "its cells do not line up"),
        ("ts,path,status\nts,status,path", "its cells do not line up"),
        ("ts,path,answer\n1801397099,/a,200", "no heading row names a column for `status`"),
        ("1801397099,/a,200", "no heading row names a column for `ts`"),
        ("ts,path,status\r1801397099,/a,200\r\n", "holds lines that end in CR alone"),
    ] {
        let reason = field(&preset("csv"), log, "ts").unwrap_err().to_string();
        assert!(reason.starts_with(message), "{log}: {reason}");
    }
}

#[test]
fn a_bad_optional_cell_is_named_and_its_row_counts_without_it() {
    let event = json!({"ts": "2027-01-31T12:04:59Z", "path": "/a", "status": 200});
    for (column, cell, message) in [
        ("id", "9.12346E+15", "`id` was rounded"),
        ("duration_ms", "\"1,250\"", "`duration_ms` is not a plain number"),
        ("duration_ms", "#N/A", "`duration_ms` is not a plain number"),
        ("tenant", "#REF!", "`tenant` is not text"),
    ] {
        let (events, tally) = read(&preset("csv"), format!("ts,path,status,{column}\n1801397099,/a,200,{cell}"));
        assert_eq!(events, std::slice::from_ref(&event), "{cell}");
        let (line, reason) = tally.first_unread_fields()[0];
        assert!(line == 2 && reason.to_string().starts_with(message), "{cell}: {reason}");
    }
}

#[test]
fn a_source_can_give_the_heading_that_rows_lack() {
    let source = source("csv", "heading = 'status;when;path'\nfields.ts = 'when'");
    assert_eq!(field(&source, "429;1801397099;/a", "status"), Ok(json!(429)));
}
