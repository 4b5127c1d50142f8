//! Launch files with mistakes.

use headroom_model::policy::Policy;
use headroom_simulate::planner::Launch;

use crate::{launch, verify};

fn error(policy: &Policy, keys: &str) -> String {
    Launch::from_toml(&keys.replace(';', "\n"), policy).unwrap_err().to_string()
}

#[test]
fn each_mistake_names_its_line() {
    for (keys, expected) in [
        ("user_per_minute = 3", "line 3: unknown field `user_per_minute`"),
        ("arrivals = 'burst'", "line 3: unknown variant `burst`"),
        ("servers = -1", "line 3: invalid value"),
        ("jitter = nan", "line 3: `jitter` must be from 0 to 1"),
        ("shared_fraction = 60", "line 3: `shared_fraction` must be from 0 to 1"),
        ("shared_fraction = 0.5; shared_ips = 0", "line 4: `shared_ips` must be from 1 to"),
        ("[mix]; standard = 0.5; selfie = 0.5", "line 5: `mix` names `selfie`"),
        ("mix = { standard = 0.5 }", "line 3: `mix` needs shares"),
        ("mix = { standard = 1.5, liveness = -0.5 }", "line 3: `mix` needs shares"),
        ("retry_seconds = 1", "line 3: `retry_seconds` has no effect"),
        ("spike_minutes = 1", "line 3: `spike_minutes` has no effect"),
        ("job_size = 5; job_per_second = 1", "line 1: `minutes` has no effect on a job"),
        ("baseline_users_per_minute = 1e6", "line 2: `users_per_minute` gives more than 30000000 requests"),
    ] {
        let error = error(&verify(), &format!("minutes = 30; users_per_minute = 24; {keys}"));
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn what_is_missing_or_too_large_is_refused() {
    let messaging = Policy::preset("messaging").unwrap();
    for (keys, expected) in [
        ("", "`minutes` is missing"),
        ("job_size = 5", "`job_per_second` is missing"),
        ("minutes = inf; users_per_minute = 1", "`minutes` must be from"),
        ("minutes = 1000; users_per_minute = 1001", "more than 1000000 users"),
        ("job_size = 1000000; job_per_second = 1", "over a week"),
        ("minutes = 1; users_per_minute = 1; poll_seconds = 1", "the `status` role"),
    ] {
        assert!(error(&messaging, keys).contains(expected), "{}", error(&messaging, keys));
    }
}

#[test]
fn a_launch_survives_being_written_out() {
    let read =
        launch(&verify(), "minutes = 5; users_per_minute = 9; tenant = 'a \"b\"'; retries = 1; retry_seconds = 2");
    assert_eq!(Launch::from_toml(&read.to_toml(), &verify()).unwrap(), read);
}
