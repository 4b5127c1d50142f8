//! What-ifs on a real limiter's log. `nginx.log.gz` is nginx 1.22 under `tests/peers/nginx.conf`, pressed by eight callers.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::harness::{Installation, project_file};

const REFUSALS: i64 = 3_249;
const LOG_FORMAT: &str =
    r#"$remote_addr [$msec] "$request" $status $request_time $limit_req_status "$http_x_tenant_id""#;

/// The recording, with each of its times in milliseconds changed by `restamp`.
fn imported(mut restamp: impl FnMut(i64) -> i64) -> Installation {
    let log = std::io::read_to_string(flate2::read::GzDecoder::new(&include_bytes!("nginx.log.gz")[..])).unwrap();
    // nginx stamps a line as the request ends, which in this recording is when it began or a millisecond later.
    let log = Regex::new(r"\[(\d+)\.(\d+)\](.*) \d\.\d+ ").unwrap().replace_all(&log, |found: &Captures| {
        let stamp = restamp(format!("{}{}", &found[1], &found[2]).parse().unwrap());
        format!("[{}.{:03}]{} 0.000 ", stamp / 1_000, stamp % 1_000, &found[3])
    });
    let installation = Installation::with(&[project_file("tests/peers/nginx.toml").to_str().unwrap()]);
    installation.run(&["import", "--api", "orders", "--format", LOG_FORMAT, "-"], log.as_bytes()).success();
    installation
}

fn what_if(installation: &Installation, settings: &[&str]) -> Value {
    let settings = settings.iter().flat_map(|setting| ["--set", setting]);
    let arguments = Vec::from_iter(["what-if", "--json", "--api", "orders"].into_iter().chain(settings));
    serde_json::from_str::<Value>(&installation.run(&arguments, "").success()).unwrap()["report"].take()
}

#[test]
fn a_real_token_bucket_log_replays_as_it_was_logged() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let logs = [
        ("as recorded", imported(|stamp| stamp)),
        ("stamped up to 20 ms late", imported(|stamp| stamp + rng.random_range(0..=20))),
        ("in whole seconds", imported(|stamp| stamp / 1_000 * 1_000)),
    ];
    for (clock, installation) in logs {
        let same = what_if(&installation, &[]);
        assert_eq!(
            json!([same["before"], same["after"], same["unreproduced"]]),
            json!([REFUSALS, REFUSALS, 0]),
            "{clock}"
        );
        assert_eq!(same["is_spaced_evenly"], clock == "in whole seconds");

        let unlimited = what_if(&installation, &["ip.max=100000", "tenant.max=100000"]);
        assert_eq!(json!([unlimited["after"], unlimited["appeared"]]), json!([0, 0]), "{clock}");

        // Each of the six addresses and six tenants has ten more tokens, and no more than that.
        let deeper = what_if(&installation, &["ip.burst=31", "tenant.burst=41"]);
        let spared = REFUSALS - deeper["after"].as_i64().unwrap();
        assert!((30..=60).contains(&spared), "{clock}: {deeper}");
    }
}

#[test]
fn a_policy_that_the_limiter_did_not_have_is_not_passed_off_as_reproduced() {
    let installation = imported(|stamp| stamp);
    let stale =
        std::fs::read_to_string(project_file("tests/peers/nginx.toml")).unwrap().replace("max = 10", "max = 13");
    installation
        .run(&["policy", "apply", &installation.write("stale.toml", stale), "--effective", "2020-01-01T00:00:00Z"], "")
        .success();
    assert!(what_if(&installation, &[])["unreproduced"].as_i64().unwrap() > 50);
}
