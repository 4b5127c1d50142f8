//! Launches whose answers follow from the rules.

use std::assert_matches;

use headroom_model::policy::{Algorithm, Policy};
use headroom_simulate::planner::{Change, Forecast, Plan};
use strum::VariantArray;

use crate::{forecast, plan, verify};

const MOBILE: &str =
    "minutes = 30; users_per_minute = 18; mix = { standard = 0.5, liveness = 0.5 }; shared_fraction = 0.8";

/// One limit of 60 a minute for each tenant, on one route.
fn orders(keys: &str) -> Policy {
    let limit = "name = 'orders'; per = 'tenant'; routes = ['all']; max = 60; window = '60s'";
    format!("api = 'orders'; [routes]; all = '* /{{*rest}}'; [[limits]]; {limit}; {keys}")
        .replace(';', "\n")
        .parse()
        .unwrap()
}

fn ranking(plan: &Plan) -> Vec<(Change, bool)> {
    plan.remedies.iter().map(|remedy| (remedy.change, remedy.fits)).collect()
}

#[test]
fn a_quiet_launch_fits_and_needs_nothing() {
    let plan = plan(&verify(), "minutes = 10; users_per_minute = 5");
    assert!(plan.forecast.fits && plan.required.is_empty() && plan.remedies.is_empty());
    assert_eq!((plan.forecast.binding_limit, plan.forecast.first_break), (None, None));
    assert!((19.0..25.0).contains(&plan.safe_users_per_minute), "{}", plan.safe_users_per_minute);
    let ceilings =
        plan.ceilings.iter().map(|ceiling| (ceiling.users_per_ip.unwrap(), ceiling.users_per_tenant.unwrap()));
    assert_eq!(Vec::from_iter(ceilings), [(25, 30), (20, 30), (3, 30)]);
}

#[test]
fn submit_binds_before_init() {
    let forecast = forecast(&verify(), "minutes = 30; users_per_minute = 45");
    assert_eq!(forecast.binding_limit.as_deref(), Some("tenant-submit"));
    assert_eq!(forecast.failures[0].route, "submit");
    assert!((31.0..34.0).contains(&forecast.failed_users_pct.mean));
    assert!(forecast.failed_users_pct.p95 > forecast.failed_users_pct.mean + 1.0);
    // The 31st user arrives after 41 s, and submits 7.6 s later.
    assert!((45..53).contains(&forecast.first_break.unwrap().after_seconds));
    let submit = forecast.limits.iter().find(|limit| limit.limit == "tenant-submit").unwrap();
    assert!((44.0..46.0).contains(&submit.peaks[10].mean) && (14.0..16.0).contains(&submit.refused[10]));
}

#[test]
fn one_polling_server_runs_into_the_ip_limit_and_webhooks_cure_it() {
    let polling = "minutes = 30; users_per_minute = 20; poll_seconds = 0.5; result_seconds = 3";
    let plan = plan(&verify(), polling);
    assert_eq!((&*plan.forecast.failures[0].limit, &*plan.forecast.failures[0].route), ("ip", "status"));
    assert_eq!(ranking(&plan)[0], (Change::Webhooks, true));
    assert!(forecast(&verify(), &format!("{polling}; servers = 3")).fits);
}

#[test]
fn shared_addresses_are_shown_across_a_range_and_less_liveness_helps() {
    let plan = plan(&verify(), MOBILE);
    assert_eq!(plan.forecast.binding_limit.as_deref(), Some("ip"));
    let cases = &plan.by_shared_ips;
    assert_eq!(Vec::from_iter(cases.iter().map(|case| case.shared_ips)), [1, 2, 5, 10, 25, 100]);
    assert!(cases.is_sorted_by(|fewer, more| fewer.failed_users_pct + 0.1 >= more.failed_users_pct));
    assert!(!cases[2].fits && cases[4].fits);
    assert_eq!(ranking(&plan), [(Change::LighterFlows, true), (Change::Spread, true), (Change::RetryOnce, false)]);
    for remedy in plan.remedies {
        assert_eq!(Forecast::of(&verify(), &remedy.launch).unwrap().fits, remedy.fits);
    }
}

#[test]
fn neighbours_fill_an_address_and_none_of_the_tenants_limits() {
    let keys = "minutes = 30; users_per_minute = 10; shared_fraction = 1; shared_ips = 3";
    assert!(forecast(&verify(), keys).fits);
    let crowded = forecast(&verify(), &format!("{keys}; neighbour_requests_per_minute = 200"));
    assert!(crowded.failed_users_pct.mean > 40.0 && crowded.failures.iter().all(|failure| failure.limit == "ip"));
}

#[test]
fn no_rate_is_safe_beside_a_baseline_that_fills_the_limit() {
    let plan = plan(&orders(""), "minutes = 30; users_per_minute = 5; baseline_users_per_minute = 64");
    assert_eq!((plan.forecast.fits, plan.safe_users_per_minute), (false, 0.0));
    assert!(plan.remedies.iter().all(|remedy| remedy.change != Change::Spread));
}

#[test]
fn a_bulk_job_needs_more_keys_or_a_slower_pace() {
    let plan =
        plan(&Policy::preset("messaging").unwrap(), "job_size = 6000; job_per_second = 25; mix = { messages = 1 }");
    assert!((59.0..61.0).contains(&plan.forecast.failed_users_pct.mean));
    assert_eq!(ranking(&plan)[..2], [(Change::MoreKeys, true), (Change::Spread, true)]);
    assert_eq!(plan.remedies[0].launch.keys, 3);
    assert!((8.5..10.0).contains(&plan.remedies[1].launch.job_per_second.unwrap()));
    assert_matches!(&plan.required[..], [only] if only.limit == "messages" && (25..=28).contains(&only.max));
}

#[test]
fn every_algorithm_gets_values_that_fit() {
    let algorithms =
        Algorithm::VARIANTS.iter().map(|algorithm| format!("algorithm = '{algorithm}'; counts = 'allowed'"));
    for keys in algorithms.chain(["algorithm = 'token_bucket'; burst = 5".into()]) {
        let policy = orders(&keys);
        let plan = plan(&policy, "minutes = 60; users_per_minute = 120");
        assert!(
            (48.0..53.0).contains(&plan.forecast.failed_users_pct.mean),
            "{keys}: {:?}",
            plan.forecast.failed_users_pct
        );
        assert!((115..300).contains(&plan.required[0].max), "{keys}: {:?}", plan.required);
        assert!(Forecast::of(&plan.raised(&policy).unwrap(), &plan.launch).unwrap().fits, "{keys}");
    }
}

#[test]
fn a_tenants_override_is_what_counts_and_what_is_raised() {
    let policy = orders("overrides = [{ tenant = 'acme', max = 150 }]");
    assert!(forecast(&policy, "minutes = 10; users_per_minute = 100; tenant = 'acme'").fits);
    assert!(!forecast(&policy, "minutes = 10; users_per_minute = 100; tenant = 'other'").fits);
    let plan = plan(&policy, "minutes = 10; users_per_minute = 200; tenant = 'acme'");
    assert_eq!(plan.raised(&policy).unwrap().text, policy.text.replace("150", &plan.required[0].max.to_string()));
}

#[test]
fn a_days_quota_is_not_escaped_by_playing_part_of_the_launch() {
    let policy = orders("").text.replace("max = 60", "max = 20000").replace("60s", "1d").parse().unwrap();
    let plan = plan(&policy, "minutes = 600; users_per_minute = 50");
    assert!((29_700..31_500).contains(&plan.required[0].max), "{:?}", plan.required);
    assert!((31.0..33.7).contains(&plan.safe_users_per_minute), "{}", plan.safe_users_per_minute);
}

#[test]
fn the_seed_alone_decides_the_result() {
    let with_seed = |seed| forecast(&orders(""), &format!("minutes = 5; users_per_minute = 70; seed = {seed}"));
    assert_eq!(with_seed(1), with_seed(1));
    assert_ne!(with_seed(1), with_seed(2));
}
