//! What a launch comes to as it stands.

use std::cmp::Reverse;

use headroom_model::policy::Policy;
use headroom_model::subject::Per;
use headroom_model::time::{MINUTE, SECOND};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::run::{Outcome, Rehearsal};
use super::trial::{Estimate, Sample};
use super::{Budget, Launch, Mistake, TOLERATED_PCT, rounded};

/// The error of the mean depends on the users of all runs together, and is about 0.3 points at worst with these.
const USERS: f64 = 150_000.0;
/// Long flows and heavy other traffic settle for fewer.
const REQUESTS: f64 = 2_500_000.0;
const RUNS: std::ops::RangeInclusive<usize> = 4..=2_000;
/// Fewer runs have no 95th percentile of their own.
const RUNS_FOR_RANK: usize = 20;
const NORMAL_P95: f64 = 1.645;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Forecast {
    /// Whether at most 1% of users fail on average. If not, it needs a deploy or a remedy.
    pub fits: bool,
    pub runs: usize,
    pub failed_users_pct: Spread,
    /// How far its mean may be off from sampling alone, in points: two standard errors.
    pub margin_pct: f64,
    /// The part of that mean which a shared address's limit refused.
    #[serde(skip)]
    crowded_out_pct: f64,
    /// The limit that refuses the most users.
    pub binding_limit: Option<String>,
    pub first_break: Option<Break>,
    /// Where users give up, the most first.
    pub failures: Vec<Failure>,
    /// The length of each entry in the limits' series.
    pub bucket_minutes: i64,
    /// Those that anyone in the launch could fill.
    pub limits: Vec<LimitForecast>,
}

/// Over the runs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Spread {
    pub mean: f64,
    pub p95: f64,
}

/// The limit that most often is the first to refuse a user.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Break {
    pub limit: String,
    /// The median, of the runs in which it is first.
    pub after_seconds: i64,
    /// The runs in which any user is refused.
    pub runs_pct: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Failure {
    pub limit: String,
    pub route: String,
    pub users_pct: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LimitForecast {
    pub limit: String,
    pub scope: Per,
    /// The most that it takes at once: its `max`, or a bucket's `burst`.
    pub capacity: i64,
    /// In each bucket, the highest count on any one subject.
    pub peaks: Vec<Spread>,
    /// In each bucket, the tenant's mean refused requests, with its baseline's.
    pub refused: Vec<f64>,
}

impl Forecast {
    pub fn of(policy: &Policy, launch: &Launch) -> Result<Self, Mistake> {
        Self::within(&Budget::unlimited(), policy, launch)
    }

    pub fn within(budget: &Budget, policy: &Policy, launch: &Launch) -> Result<Self, Mistake> {
        let forecast = Self::of_checked(budget, policy, &launch.clone().checked(policy)?);
        launch.check_budget(budget).map(|()| forecast)
    }

    pub(super) fn of_checked(budget: &Budget, policy: &Policy, launch: &Launch) -> Self {
        let runs = (USERS / launch.users()).min(REQUESTS / launch.requests(policy)).ceil() as usize;
        let (runs, rehearsal) =
            (runs.clamp(*RUNS.start(), *RUNS.end()), Rehearsal::new(budget, policy, launch.clone()));
        let outcomes: Vec<_> = (0..runs).into_par_iter().map(|run| rehearsal.play(run)).collect();

        let failed = Spread::of(outcomes.iter().map(Outcome::failed_pct));
        let mut sample = Sample::empty(policy);
        outcomes.iter().for_each(|run| sample.add(run));
        let Estimate { margin_pct, crowded_out_pct, .. } = sample.estimate();
        let failures = failures(policy, &outcomes);
        let by_limit = failures
            .iter()
            .into_grouping_map_by(|failure| &failure.limit)
            .fold(0.0, |sum, _, failure| sum + failure.users_pct);
        let binding = by_limit.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(b.0)));
        Self {
            fits: failed.mean <= TOLERATED_PCT,
            runs,
            failed_users_pct: Spread { p95: failed.p95.min(100.0), ..failed },
            margin_pct,
            crowded_out_pct,
            binding_limit: binding.map(|(limit, _)| limit.clone()),
            first_break: first_break(policy, &outcomes),
            failures,
            bucket_minutes: rehearsal.bucket_width / MINUTE,
            limits: limits(&rehearsal, &outcomes),
        }
    }

    pub(super) const fn estimate(&self) -> Estimate {
        let Self { margin_pct, crowded_out_pct, .. } = *self;
        Estimate { pct: self.failed_users_pct.mean, margin_pct, crowded_out_pct, is_forecast: true }
    }

    /// The fullest limit's usual peak, as a share of what it takes.
    pub(super) fn pressure(&self) -> f64 {
        self.limits.iter().map(|limit| limit.peak() / limit.capacity as f64).fold(f64::EPSILON, f64::max)
    }
}

impl LimitForecast {
    /// The mean peak of the busiest bucket.
    pub fn peak(&self) -> f64 {
        self.peaks.iter().map(|peak| peak.mean).fold(0.0, f64::max)
    }
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values = values.collect_vec();
        let (count, mean) = (values.len(), mean(values.iter().copied()));
        let p95 = if count >= RUNS_FOR_RANK {
            *values.select_nth_unstable_by((95 * count).div_ceil(100) - 1, f64::total_cmp).1
        } else {
            let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1) as f64;
            mean + NORMAL_P95 * variance.sqrt()
        };
        Self { mean: rounded(mean), p95: rounded(p95) }
    }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len();
    values.sum::<f64>() / count as f64
}

fn failures(policy: &Policy, outcomes: &[Outcome]) -> Vec<Failure> {
    let places = policy.limits.iter().enumerate().cartesian_product(policy.routes.iter().enumerate());
    let failures = places.map(|((id, limit), (step, route))| {
        let shares = outcomes.iter().map(|run| run.failed[id][step] as f64 / run.users.max(1) as f64);
        Failure { limit: limit.name.clone(), route: route.name.clone(), users_pct: rounded(100.0 * mean(shares)) }
    });
    failures.filter(|failure| failure.users_pct > 0.0).sorted_by(|a, b| b.users_pct.total_cmp(&a.users_pct)).collect()
}

fn first_break(policy: &Policy, outcomes: &[Outcome]) -> Option<Break> {
    let refusals = outcomes.iter().filter_map(|run| run.first_refusal).sorted().collect_vec();
    let (_, first) =
        refusals.iter().counts_by(|(_, limit)| *limit).into_iter().map(|(limit, runs)| (Reverse(runs), limit)).min()?;
    let times = refusals.iter().filter(|(_, limit)| *limit == first).collect_vec();
    Some(Break {
        limit: policy.limits[first].name.clone(),
        after_seconds: times[times.len() / 2].0 / SECOND,
        runs_pct: rounded(100.0 * refusals.len() as f64 / outcomes.len() as f64),
    })
}

fn limits(Rehearsal { policy, launch, buckets, .. }: &Rehearsal, outcomes: &[Outcome]) -> Vec<LimitForecast> {
    let all = policy.limits.iter().enumerate().map(|(id, limit)| LimitForecast {
        limit: limit.name.clone(),
        scope: limit.per,
        capacity: limit.for_caller(launch.tenant.as_deref(), None).capacity,
        peaks: (0..*buckets)
            .map(|bucket| Spread::of(outcomes.iter().map(|run| run.peaks[id][bucket] as f64)))
            .collect(),
        refused: (0..*buckets)
            .map(|bucket| rounded(mean(outcomes.iter().map(|run| run.refused[id][bucket] as f64))))
            .collect(),
    });
    all.filter(|limit| limit.peak() > 0.0).collect()
}
