//! An API whose limit is not the policy's.

use headroom_model::event::Event;
use headroom_model::findings::Drift;
use headroom_model::policy::{Algorithm, Policy};
use headroom_model::time::MINUTE;
use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use strum::VariantArray;

use crate::log::{Log, at, policy, run};

fn allowing(algorithm: Algorithm, max: i64) -> Policy {
    policy(&[&format!("per = 'tenant', algorithm = '{algorithm}', max = {max}, window = '60s', counts = 'allowed'")])
}

fn drift(log: &Log, stated: &Policy) -> Vec<Drift> {
    Drift::join(log.findings(stated).into_iter().flat_map(|found| found.drift).collect())
}

/// Ten minutes at 200 requests a minute.
fn pressure() -> impl Iterator<Item = Event<'static>> {
    run(at("14:02:00.1"), 2_000, 300)
}

#[test]
fn a_raised_limit_is_reported_with_what_it_allows() {
    for &algorithm in Algorithm::VARIANTS {
        let log = Log::of(&allowing(algorithm, 120), pressure());
        let found = drift(&log, &allowing(algorithm, 60)).into_iter().exactly_one().unwrap();
        assert_eq!((found.max, found.subject.as_str()), (60, "acme"), "{algorithm}");
        assert!(found.since - at("14:02:00") <= MINUTE && found.last_seen == at("14:11:00"), "{found:?}");
        assert!((114..=126).contains(&found.observed), "{algorithm}: {found:?}");
        if algorithm.has_edges() {
            assert_eq!((found.observed, found.is_steady), (120, true), "{algorithm}");
        }
    }
}

#[test]
fn a_lowered_limit_is_reported_with_where_refusals_began() {
    for &algorithm in Algorithm::VARIANTS {
        let log = Log::of(&allowing(algorithm, 30), pressure());
        let found = drift(&log, &allowing(algorithm, 60));
        assert_eq!(found.iter().map(|drift| (drift.max, drift.observed)).collect_vec(), [(60, 30)], "{algorithm}");
    }
}

#[test]
fn an_override_is_no_drift_and_a_missing_one_is() {
    let limit = "per = 'tenant', max = 60, window = '60s'";
    let overridden = policy(&[&format!("{limit}, overrides = [{{ tenant = 'acme', max = 120 }}]")]);
    let log = Log::of(&overridden, pressure());
    assert_eq!(drift(&log, &overridden), []);
    assert_eq!(drift(&log, &policy(&[limit]))[0].observed, 120);
}

#[test]
fn a_feed_that_loses_events_is_no_lowered_limit() {
    for &algorithm in Algorithm::VARIANTS {
        let (stated, mut rng) = (allowing(algorithm, 60), Xoshiro256PlusPlus::seed_from_u64(1));
        let log = Log::of(&stated, pressure()).seen(|line| rng.random_bool(0.5).then_some(line.event));
        assert_eq!(drift(&log, &stated), [], "{algorithm}");
    }
}
