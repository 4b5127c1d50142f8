//! The replay against the limiter, on random stacks of limits.

use std::ops::Range;

use headroom_model::event::Event;
use headroom_model::findings::{Drift, PoorFit};
use headroom_model::origin::{Coverage, Origin};
use headroom_model::subject::Per;
use headroom_model::time::{DAY, MILLISECOND, SECOND, Time};
use itertools::Itertools;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::log::{Line, Log, at, call, policy, run};
use crate::scenario::Scenario;

const SEEDS: Range<u64> = 0..60;

/// The percentages of all scenarios' 429s that get the right limit and that get a wrong one. No
/// scenario may be taken for drift, and at most one for a poor fit.
fn score(name: &str, see: impl Fn(Line, &mut Xoshiro256PlusPlus) -> Option<Event<'static>>) -> (f64, f64) {
    let (mut right, mut wrong, mut all, mut poor_fits) = (0, 0, 0, 0);
    for seed in SEEDS {
        let Scenario { policy, log, mut rng } = Scenario::new(seed);
        let log = log.seen(|line| see(line, &mut rng));
        let found = log.findings(&policy);
        assert_eq!(Drift::join(found.iter().flat_map(|found| found.drift.clone()).collect()), [], "seed {seed}");
        let poor_fit = PoorFit::of(found.iter().flat_map(|found| &found.misfits), log.hits(&found).len() as i64);
        poor_fits += i32::from(poor_fit.is_some());
        for (hit, truth) in log.hits(&found) {
            let is_right = hit.limit.as_ref().map(|limit| *limit == policy.limits[truth.limit].name);
            right += i32::from(is_right == Some(true));
            wrong += i32::from(is_right == Some(false));
            all += 1;
        }
    }
    assert!(poor_fits <= 1, "{poor_fits} true policies are said not to fit");
    let pct = |count| 100.0 * f64::from(count) / f64::from(all);
    println!("{name}: {:.2}% right and {:.2}% wrong, of {all}", pct(right), pct(wrong));
    (pct(right), pct(wrong))
}

fn restamped(line: Line, stamp: impl FnOnce(Time) -> Time) -> Option<Event<'static>> {
    Some(Event { ts: stamp(line.event.ts), ..line.event })
}

#[test]
fn milliseconds_on_the_limiters_clock_give_the_right_limit() {
    let (right, wrong) = score("milliseconds", |line, _| restamped(line, |ts| ts.floor(MILLISECOND)));
    assert!(right >= 99.0 && wrong <= 0.05);
}

#[test]
fn another_clock_leaves_more_verdicts_open_and_few_wrong() {
    let late = |line, rng: &mut Xoshiro256PlusPlus| restamped(line, |ts| ts + rng.random_range(120..160) * MILLISECOND);
    let (right, wrong) = score("120 to 160 ms late", late);
    assert!(right >= 90.0 && wrong <= 0.5);
}

#[test]
fn whole_seconds_leave_more_verdicts_open_and_few_wrong() {
    let (right, wrong) = score("whole seconds", |line, _| restamped(line, |ts| ts.floor(SECOND)));
    assert!(right >= 75.0 && wrong <= 0.5);
}

#[test]
fn a_log_that_starts_while_counters_are_spent_gets_few_wrong() {
    let (right, wrong) = score("started late", |line, _| (line.place() >= 300).then_some(line.event));
    assert!(right >= 60.0 && wrong <= 1.0);
}

#[test]
fn refusals_alone_get_no_wrong_verdict() {
    assert_eq!(score("refusals only", |line, _| line.refused.map(|_| line.event)).1, 0.0);
}

#[test]
fn a_declared_sample_gets_no_wrong_verdict() {
    let origin = Origin { coverage: Coverage::Sampled, ..Default::default() };
    assert_eq!(score("a tenth", |line, rng| rng.random_bool(0.1).then_some(Event { origin, ..line.event })).1, 0.0);
}

#[test]
fn exact_times_give_no_wrong_limit_or_reset_and_the_true_usage() {
    for seed in SEEDS {
        let Scenario { policy, log, .. } = Scenario::new(seed);
        let found = log.findings(&policy);
        let hits = log.hits(&found);
        for (hit, truth) in hits.iter().filter(|(hit, _)| hit.limit.is_some()) {
            assert_eq!(hit.limit.as_ref(), Some(&policy.limits[truth.limit].name), "seed {seed} at {}", hit.ts);
            let error = hit.reset_at.map_or(0, |reset| (reset - truth.reset_at).abs());
            assert!(error <= 3 * SECOND, "seed {seed} at {}: the reset is {error} µs off", hit.ts);
        }
        if hits.iter().any(|(hit, _)| hit.limit.is_none()) {
            continue;
        }
        let usage = found.iter().flat_map(|found| found.usage()).collect_vec();
        for (id, limit) in policy.limits.iter().enumerate().filter(|(_, limit)| limit.per != Per::Ip) {
            let ends = log.0.iter().map(|line| line.refused.map_or(usize::MAX, |refused| refused.limit));
            let truth = [ends.clone().filter(|&end| end >= id).count(), ends.filter(|&end| end == id).count()];
            let rows = usage.iter().filter(|usage| usage.limit == limit.name);
            let sums = rows.fold([0, 0], |[requests, refused], row| {
                [requests + row.measures.requests, refused + row.measures.refused]
            });
            assert_eq!(sums, truth.map(|count| count as i64), "seed {seed}, limit {}", limit.name);
        }
    }
}

#[test]
fn a_days_window_is_counted_across_its_quiet_hours() {
    for (algorithm, reset) in [("fixed", "00:00:00"), ("fixed_from_first", "03:00:00.5"), ("sliding_log", "03:00:00.5")]
    {
        let limit = format!("per = 'tenant', algorithm = '{algorithm}', max = 20, window = '1d', counts = 'allowed'");
        let policy = policy(&["per = 'ip', max = 100, window = '60s'", &limit]);
        let log = Log::of(&policy, run(at("03:00:00.5"), 21, 3_600_000));
        let found = log.findings(&policy);
        assert_eq!(log.verdicts(&policy), ["b counted ×1"], "{algorithm}");
        assert_eq!(found[20].linked.hits[0].reset_at, Some(at(reset) + DAY), "{algorithm}");
        assert_eq!(
            found.iter().map(|found| found.usage().next().unwrap().measures.peak).collect_vec(),
            (1..=20).chain([20]).collect_vec()
        );
        assert_eq!(
            found.iter().map(|found| found.usage().next().unwrap().measures.windows_near).sum::<i64>(),
            1,
            "{algorithm}"
        );
    }
}

#[test]
fn a_key_has_its_own_override_or_else_its_tenants() {
    let overrides = "overrides = [{ key = 'k1', max = 6 }, { tenant = 'acme', max = 4 }]";
    let policy = policy(&[
        "per = 'ip', max = 100, window = '60s'",
        &format!("per = 'key', max = 2, window = '60s', {overrides}"),
    ]);
    let callers = [call(1, "acme", "k1"), call(2, "acme", "k2"), call(3, "globex", "k3")];
    let calls =
        run(at("12:00:00"), 10, 1_000).cartesian_product(callers).map(|(Event { ts, .. }, call)| Event { ts, ..call });
    let log = Log::of(&policy, calls);
    assert_eq!(log.verdicts(&policy), ["b counted ×18"]);
    let episodes = log.findings(&policy).remove(0).linked.episodes.into_iter();
    assert_eq!(episodes.map(|episode| (episode.hits, episode.figures.max)).collect_vec(), [(4, 6), (6, 4), (8, 2)]);
}

/// Their 30,000 requests are too many to carry one by one.
#[test]
fn a_busy_sliding_log_keeps_every_tenants_count() {
    let policy = policy(&["per = 'tenant', algorithm = 'sliding_log', max = 1000, window = '1h'"]);
    let tenants = (0..100).map(|n| &*format!("t{n}").leak()).collect_vec();
    let calls = run(at("12:00:00"), 300, 2_000).cartesian_product(tenants);
    let found = Log::of(&policy, calls.map(|(call, tenant)| Event { tenant: Some(tenant), ..call })).findings(&policy);
    assert_eq!(found.last().unwrap().usage().map(|usage| usage.measures.peak).collect_vec(), [300; 100]);
}
