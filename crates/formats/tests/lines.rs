//! Native events and combined logs, in every spelling and layout.

use headroom_formats::tally::Reason;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::common::{decode, preset};

fn clean() -> Value {
    json!({"ts": "2027-01-01T12:04:59.250Z", "ip": "203.0.113.7", "method": "POST", "path": "/a", "status": 429, "tenant": "42"})
}

const ACCESS_LINE: &str =
    r#"203.0.113.7 - - [01/Jan/2027:09:04:59 -0300] "POST /a?key=secret HTTP/1.1" 429 162 "-" "demo/1.0""#;

#[test]
fn a_field_reads_the_same_in_every_spelling() {
    let spellings = [
        ("ts", json!("2027-01-01T09:04:59.25-03:00")),
        ("ts", json!("2027-01-01 12:04:59.250+0000")),
        ("ts", json!(1_798_805_099.25)),
        ("ts", json!("1798805099.250")),
        ("ts", json!(1_798_805_099_250_u64)),
        ("ts", json!(1_798_805_099_250_000_u64)),
        ("ts", json!(1_798_805_099_250_000_999_u64)),
        ("ts", json!("1798805099250000000")),
        ("ip", json!("203.0.113.7:50412")),
        ("ip", json!("[::ffff:203.0.113.7]:443")),
        ("method", json!("post")),
        ("path", json!("/a?api_key=secret#top")),
        ("path", json!("https://user:secret@api.example.com/a?b")),
        ("status", json!("429")),
        ("tenant", json!(42)),
        ("tenant", json!(" 42 ")),
        ("key", json!("-")),
        ("key", json!(null)),
        ("duration_ms", json!(-1)),
        ("replayed", json!("")),
        ("unknown", json!({"nested": [1, {"path": 2}]})),
    ];
    for (field, spelling) in spellings {
        let mut event = clean();
        event[field] = spelling;
        assert_eq!(decode(&preset("native"), event.to_string()), (vec![clean()], vec![]), "{event}");
    }
}

#[test]
fn a_file_reads_the_same_in_every_layout() {
    let tricky = json!({"ts": "2027-01-01T12:05:00Z", "path": "/\"}],[{\\", "status": 200});
    let (events, [a, b]) = (vec![clean(), tricky.clone()], [clean(), tricky]);
    let utf16 = format!("\u{feff}{a}\r\n{b}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let layouts = [
        format!("{a}\n{b}"),
        format!("\u{feff}\r\n{a}\r\n\r\n  \r\n{b}\r\n"),
        format!("{a},\n{b},\n"),
        format!("{a}{b}"),
        format!("{a:#}\n{b:#}\n"),
        format!("[{a},{b}]"),
        format!("[{a}]\n[{b}]\n"),
        format!("{:#}", json!(events)),
    ];
    for layout in layouts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(
            decode(&preset("native"), &layout),
            (events.clone(), vec![]),
            "{}",
            String::from_utf8_lossy(&layout)
        );
    }
}

#[test]
fn a_bad_first_line_or_element_costs_only_itself() {
    let good = clean();
    for (log, bad) in [
        (format!("[2027-01-01] starting\n{good}\n{good}"), 1),
        (format!("{{\"ts\":\n{good}\n{good}"), 1),
        (format!("[{good}, {{\"ts\": nope}}, {good}]"), 2),
        (format!("[{good}, 7, {good}]"), 2),
        (format!("[{good},{good},{{\"ts\":"), 3),
    ] {
        assert_eq!(decode(&preset("native"), &log), (vec![clean(), clean()], vec![(bad, Reason::NotJson)]), "{log}");
    }
}

#[test]
fn lines_and_elements_survive_the_seams_between_chunks() {
    let padded =
        json!({"ts": 1_798_805_099, "path": "/a", "status": 200, "padding": "\"]}".repeat(30_000)}).to_string();
    let many = vec![padded; 150];
    for log in [many.join("\n") + "\nbad", format!("[{},7]", many.join(","))] {
        let (events, skipped) = decode(&preset("native"), log);
        assert_eq!((events.len(), skipped), (150, vec![(151, Reason::NotJson)]));
    }
}

#[test]
fn a_combined_line_reads_the_same_from_every_server() {
    let expected = json!({
        "ts": "2027-01-01T12:04:59Z", "ip": "203.0.113.7", "method": "POST", "path": "/a", "status": 429, "user_agent": "demo/1.0",
    });
    for line in [
        ACCESS_LINE.into(),
        format!("{ACCESS_LINE} \"198.51.100.1\" 0.004"),
        format!("api.example.com:443 {ACCESS_LINE}"),
        ACCESS_LINE.replace("203.0.113.7", "203.0.113.7, 10.0.0.1"),
        ACCESS_LINE.replace("203.0.113.7", "::ffff:203.0.113.7"),
        ACCESS_LINE.replace(" 162 \"-\"", r#" - "http://a/\"] \"x\\""#),
    ] {
        assert_eq!(decode(&preset("combined"), &line), (vec![expected.clone()], vec![]), "{line}");
    }
}

#[test]
fn a_basic_user_is_the_tenant_unless_it_may_be_a_secret() {
    let tenant = |user: &str| {
        decode(&preset("combined"), ACCESS_LINE.replace("- -", &format!("- {user}"))).0[0]["tenant"].clone()
    };
    assert_eq!(tenant("acme"), "acme");
    assert!(tenant("sk_live_4eC39HqLyjWDarjtT1").as_str().unwrap().starts_with("fp_"));
}

#[test]
fn junk_in_a_combined_log_is_named() {
    let log = [
        ACCESS_LINE.replace("POST /a?key=secret HTTP/1.1", "\\x16\\x03"),
        ACCESS_LINE.replace("429", "009"),
        "{}".into(),
    ];
    let reasons = decode(&preset("combined"), log.join("\n")).1.into_iter().map(|(_, reason)| reason.to_string());
    assert_eq!(
        Vec::from_iter(reasons),
        ["`path` is missing", "`status` is not an HTTP status", "not laid out as the format's lines are"]
    );
}

#[test]
fn lines_joined_by_a_stray_carriage_return_are_not_read_as_one() {
    assert_eq!(
        decode(&preset("combined"), [ACCESS_LINE; 2].join("\r") + "\n"),
        (vec![], vec![(1, Reason::BareCarriageReturn)])
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2_000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damage_to_one_line_leaves_its_neighbours(
        is_native: bool,
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>().prop_filter("one line", |byte| *byte != b'\n')), 1..6),
    ) {
        let (format, good) = if is_native { ("native", clean().to_string()) } else { ("combined", ACCESS_LINE.into()) };
        let mut damaged = good.clone().into_bytes();
        edits.iter().for_each(|(place, byte)| *place.get_mut(&mut damaged) = *byte);
        let (events, skipped) = decode(&preset(format), [good.as_bytes(), &damaged, good.as_bytes()].join(&b'\n'));
        prop_assert_eq!(events.len() + skipped.len(), 3);
        let (intact, _) = decode(&preset(format), &good);
        prop_assert_eq!([events.first(), events.last()], [intact.first(); 2]);
    }
}
