use headroom_formats::chunks::Chunks;
use headroom_formats::source::Source;
use headroom_model::origin::{Coverage, Identity, Origin, SourceId};
use serde_json::{Value, json};

use crate::common::{collect, decode, field, fixture, preset, source};

#[test]
fn every_event_carries_its_sources_trust() {
    let origins =
        |source: &Source| collect(Chunks::of_file(fixture("native").0.as_bytes(), source), |event| event.origin).0;
    let trusted = source("native", "identity = 'authenticated'\ncoverage = 'refusals_only'");
    let origin =
        Origin { source: SourceId::of("test"), identity: Identity::Authenticated, coverage: Coverage::RefusalsOnly };
    assert_eq!(origins(&trusted), [origin; 2]);
    assert_eq!(origins(&Source::native()), [Origin::default(); 2]);
}

#[test]
fn a_presets_text_is_a_start_for_ones_own() {
    for name in Source::preset_names() {
        let (log, events) = fixture(name);
        let own: Source = preset(name).text.replacen(&format!("name = \"{name}\""), "name = 'own'", 1).parse().unwrap();
        assert_eq!((own.name.as_str(), preset(name).name.as_str()), ("own", name));
        assert_eq!(decode(&own, log), (events, vec![]), "{name}");
    }
}

#[test]
fn a_mapping_reaches_nested_fields_and_takes_the_first_alternative_with_a_value() {
    let source = source(
        "json",
        r#"time_marks = "end"
           [fields]
           ts = "at"
           path = "http.url"
           status = "http.status"
           tenant = ["user.org", "headers.x-org", "user.name"]
           limit = { from = "zone", rename = { perip = "ip" } }
           duration_ms = { from = "took", unit = "us" }"#,
    );
    let line = json!({
        "at": 1_801_397_100, "took": 2_000_000, "http.url": "/a", "HTTP": {"status": 429},
        "user": {"org": "-", "name": "ana"}, "headers": {"X_Org": ["acme", "other"]}, "zone": "perip", "key": "unmapped",
    });
    let event = json!({"ts": "2027-01-31T12:04:58Z", "path": "/a", "status": 429, "tenant": "acme", "limit": "ip", "duration_ms": 2_000});
    assert_eq!(decode(&source, line.to_string()), (vec![event], vec![]));
}

#[test]
fn an_address_is_taken_from_the_stated_hop() {
    for list in [json!("198.51.100.1, 203.0.113.7:80,192.0.2.10"), json!(["198.51.100.1", "203.0.113.7, 192.0.2.10"])] {
        let line = json!({"ts": 1_801_397_099, "path": "/", "status": 200, "X-Forwarded-For": list}).to_string();
        let ip = |hop| {
            field(&source("native", &format!("fields.ip = {{ from = 'x-forwarded-for', hop = {hop} }}")), &line, "ip")
        };
        let expected = [json!("198.51.100.1"), json!("192.0.2.10"), json!("203.0.113.7"), Value::Null];
        assert_eq!([1, -1, -2, -4].map(ip), expected.map(Ok));
    }
}

#[test]
fn a_mistake_names_its_line() {
    for (format, more, message) in [
        ("kong", "\ncoverge = 'sampled'", "line 4: unknown field `coverge`"),
        ("kong", "coverage = 'some'", "line 3: unknown variant `some`"),
        ("kong", "[fields]\ntenat = 'a'", "line 4: unknown variant `tenat`"),
        ("kong", "[fields]\nip = [\n'a',\n{ from = 'b', hops = 1 }]", "line 6: unknown field `hops`"),
        ("kong", "fields.ip = 'request.headers.x-forwarded-for'", "line 3: callers can forge"),
        (
            "kong",
            "fields.key = { from = 'request.headers.apikey', secret = false }",
            "line 3: `request.headers.apikey` holds a secret",
        ),
        ("kong", "fields.asn = { from = 'a', unit = 's' }", "line 3: only `duration_ms`"),
        ("kong", "ignore.filtered = [{ field = 'a', equals = 1 }]", "line 3: unknown field `equals`"),
        ("kong", "time_zone = 'BRT'", "line 3: `BRT` is not a time zone"),
        ("kong", "time_format = 'dd/mm/yyyy'", "line 3: `dd/mm/yyyy` is not a format"),
        ("kong", "refused_status = 200", "line 3: a refusal has a status from 400"),
        ("kong", "heading = 'a'", "line 3: only CSV"),
        ("haproxy", "", "line 2: `haproxy` is not `json`, `line` or a preset (native, "),
        ("json", "fields = { ts = 'a', path = 'b' }", "line 2: nothing gives `status`"),
        ("nginx", "log_format = '$request $status'", "line 2: nothing gives `ts`"),
        ("nginx", "log_format = 'main'", "line 3: a `log_format` needs variables"),
        ("combined", "fields.tenant = 'http_x_org'", "line 3: `log_format` has no `$http_x_org`"),
        ("csv", "heading = 'ts,path'", "line 3: no heading row names a column for `status`"),
    ] {
        let error = format!("name = 'a'\nformat = '{format}'\n{more}").parse::<Source>().unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    assert!("name = 'a b'\nformat = 'kong'".parse::<Source>().unwrap_err().message.contains("not a name"));
}
