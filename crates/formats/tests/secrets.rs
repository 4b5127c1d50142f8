//! No secret reaches an event, a message or a sample.

use headroom_formats::key_table::KeyTable;
use headroom_formats::source::Source;
use headroom_model::secrets::fingerprint;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::common::{SECRET, field, fixture, preset, read, source};

const FINGERPRINT: &str = "fp_2a5fd92abfdf007a";

/// A Kong line with the secret wherever callers put one.
fn line() -> String {
    let headers = json!({
        "Authorization": [format!("bearer {SECRET}")], "X-API-Key": SECRET, "apikey": SECRET, "x-auth-token": SECRET,
        "key": SECRET, "x-caller": SECRET, "cookie": format!("s={SECRET}"), "referer": format!("https://a/b?t={SECRET}"),
        "proxy-authorization": "Basic czNjcjN0S0VZcTdacDRMbTlYdzJSdDZZdjo=",
    });
    let uri = format!("/a?page=2&access_token={SECRET}&who={}", SECRET.replace('s', "%73"));
    let request = json!({"uri": uri, "headers": headers, "querystring": {"access_token": SECRET, "key": SECRET}});
    json!({"started_at": 1_801_397_099, "request": request, "response": {"status": 200}}).to_string()
}

fn mapped(name: &str, from: &str) -> Value {
    field(&source("kong", &format!("fields.{name} = {from}")), line(), name).unwrap()
}

#[test]
fn a_key_has_one_fingerprint_wherever_it_was_sent() {
    for from in [
        "'request.headers.authorization'",
        "'request.headers.proxy-authorization'",
        "'request.headers.x-api-key'",
        "'request.headers.x-caller'",
        "'request.querystring.key'",
        "{ from = 'request.uri', query = 'who' }",
        "{ from = 'request.headers.authorization', word = 2 }",
    ] {
        assert_eq!(mapped("key", from), FINGERPRINT, "{from}");
    }
    assert_eq!(mapped("tenant", "{ from = 'request.headers.x-caller', secret = true }"), FINGERPRINT);
    assert_eq!(fingerprint(FINGERPRINT), FINGERPRINT);
}

#[test]
fn a_careless_mapping_keeps_no_secret() {
    let headers = ["authorization", "x_api_key", "apikey", "x-auth-token", "key", "cookie", "referer"];
    let others =
        ["'request.uri'", "'request.querystring.access_token'", "{ from = 'request.uri', query = 'access_token' }"];
    for from in headers.map(|name| format!("'request.headers.{name}'")).into_iter().chain(others.map(String::from)) {
        for name in ["id", "path", "method", "tenant", "key", "journey", "error", "idempotency_key", "user_agent"] {
            let kept = mapped(name, &from);
            assert!(!kept.as_str().unwrap().to_lowercase().contains(&SECRET.to_lowercase()), "{name} = {from}");
        }
    }
}

#[test]
fn a_native_key_is_kept_unless_it_is_plainly_a_secret() {
    let key = |key: &str| {
        field(
            &preset("native"),
            json!({"ts": 1_801_397_099, "path": "/", "status": 200, "key": key}).to_string(),
            "key",
        )
    };
    assert_eq!(key("key_00000000000000000000001"), Ok(json!("key_00000000000000000000001")));
    assert_eq!(key(&format!("Bearer {SECRET}")), Ok(json!(FINGERPRINT)));
    assert_eq!(key(&format!("sk_live_{SECRET}")), Ok(json!(fingerprint(&format!("sk_live_{SECRET}")))));
}

fn kept(name: &str, value: &str) -> Value {
    let line = json!({"ts": 1_801_397_099, "path": "/", "status": 200, name: value});
    field(&preset("native"), line.to_string(), name).unwrap()
}

#[test]
fn a_key_is_known_for_a_secret_by_its_shape_whatever_its_prefix() {
    for secret in [
        "rk_live_9Qz7Lm2Xw4Rt6Yv8Kp",
        "9Qz7Lm2Xw4Rt6Yv8",
        "shop-3ax6xnjp29jd6fds4gc373sg",
        "0f9e8d7c6b5a49382716a5b4c3d2e1f0",
        "bot-2731904856-1093847562019-qzlmxwrtyvkphdnbgcsfjuae",
        "q7Zp+4Lm9/Xw2Rt6Yv0aB3c==",
        "A1B2-C3D4-Z5Y6-X7W8-V9U0",
        "live_6f1c2a9e-4b7d-4e21-9c3a-5d8e7f6a1b2c",
    ] {
        assert_eq!(kept("key", secret), fingerprint(secret), "{secret}");
    }
    for id in [
        "key_8f2c",
        "key_0f9e8d7c6b5a4938",
        "acme-production-backend-2027-01",
        "billingReconciliationWorkerV2",
        "ACME_NIGHTLY_EXPORT_2027",
        "ana.souza@example.com",
        "6f1c2a9e-4b7d-4e21-9c3a-5d8e7f6a1b2c",
        "1801397099250000001",
        FINGERPRINT,
    ] {
        assert_eq!(kept("key", id), id);
    }
    // People look a tenant up by its id, however random that is.
    assert_eq!(kept("tenant", "org_9Qz7Lm2Xw4Rt6Yv8Kp3Hd5"), "org_9Qz7Lm2Xw4Rt6Yv8Kp3Hd5");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3_000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_generated_key_is_never_kept(secret in "([a-z]{2,4}[_-]){0,2}([A-Za-z0-9]{24,40}|[a-z0-9]{24,40}|[a-f0-9]{32}|[A-Za-z0-9_-]{40})") {
        prop_assert_eq!(kept("key", &secret), json!(fingerprint(&secret)));
    }
}

#[test]
fn no_fixture_shows_its_secret_under_any_format() {
    for log in Source::preset_names().map(|name| fixture(name).0).chain([line()]) {
        assert!(log.contains(SECRET));
        for name in Source::preset_names() {
            let kept = format!("{:?}", read(&preset(name), &log));
            assert!(!kept.contains(&SECRET[..8]), "{name}: {kept}");
        }
    }
}

#[test]
fn a_sample_keeps_only_a_lines_outline() {
    let sample = |line: &str| {
        let (_, tally) = read(&preset("cloudflare"), line);
        tally.samples(tally.first_rejections()[0].1)[0].text.clone()
    };
    for (line, outline) in [
        (
            r#"203.0.113.7 - hunter2 [31/Jan/2027:09:04:59 -0300] "GET /v1/reset/Zx81k?pin=1,2345 HTTP/1.1" 429 5 "-" "curl/8""#,
            r#"203.0.113.7 - *** [31/Jan/2027:09:04:59 -0300] "GET /v1/reset/***?***,*** HTTP/1.1" 429 5 "-" "***""#,
        ),
        (
            r#"{"ClientIP":"203.0.113.7","status":429,"headers":{"X-Api-Key":["1801397099"],"x-who":"letmein"},"a1b2c3":true}"#,
            r#"{"ClientIP":"203.0.113.7","status":429,"headers":{"X-Api-Key":["***"],"x-who":"***"},"***":true}"#,
        ),
        ("Authorization: Bearer abc\0 1801397099", "*** *** *** 1801397099"),
    ] {
        assert_eq!(sample(line), outline);
    }
    assert!(sample(&"200 ".repeat(5_000)).len() < 700);
}

#[test]
fn a_key_table_gives_tenants_and_keeps_no_secret() {
    for csv in [
        format!("key,tenant\n{SECRET},globex\nkey_1,initech\n"),
        format!("{FINGERPRINT},globex\nkey_1,initech\nkey_1,initech"),
        format!(
            "\u{feff}Our keys\r\n\r\nTenant;Plan;API Key\r\nglobex;pro; {SECRET}\r\n;;\r\n\"initech\";free;key_1\r\n"
        ),
    ] {
        let table = KeyTable::from_csv(csv.as_bytes()).unwrap();
        assert!(!format!("{table:?}").contains(SECRET));
        assert_eq!(KeyTable::from_iter(table.iter()), table);
        let tenant = |name, line: usize| {
            read(&preset(name).with_key_table(table.clone()), fixture(name).0).0[line]["tenant"].clone()
        };
        assert_eq!(
            [tenant("cloudflare", 0), tenant("combined", 2), tenant("native", 0)],
            ["globex", "globex", "initech"]
        );
        assert_eq!([tenant("cloudflare", 1), tenant("kong", 0)], [Value::Null, json!("acme")]);
    }
}

#[test]
fn a_key_tables_mistakes_are_named_without_quoting_it() {
    for (csv, message) in [
        (format!("key,tenant\n{SECRET},a\n\n{SECRET},b"), "line 4: an earlier row gives this key to another tenant"),
        (format!("{SECRET},a\n{SECRET}"), "line 2: a column is missing"),
        (format!("{SECRET},"), "line 1: a row needs a key and a tenant"),
        (format!("acme,{SECRET}"), "line 1: the tenant looks like a key"),
        (format!("a,\"{SECRET}"), "line 1: a quote is not closed"),
        ("1.23457E+15,acme".into(), "line 1: a spreadsheet has rounded"),
    ] {
        let error = KeyTable::from_csv(csv.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(message) && !error.contains(SECRET), "{error}");
    }
}
