//! The smallest limit values under which a launch fits.
//!
//! One play without limits shows the counts that users meet, which gives a close guess. Trials raise it
//! until it fits, and then lower each value for as long as the work allowed lasts.

use std::collections::BTreeMap;

use headroom_engine::{Algorithm, Limit, LimitId, Policy};
use itertools::Itertools;
use serde::Serialize;

use super::trial::{Sample, Trial};
use super::{Launch, TOLERATED_PCT, search};

/// The most that a policy allows.
const HIGHEST_MAX: i64 = 1_000_000_000;
/// The part of the tolerance that the guess aims at, which leaves room for a trial's margin.
const AIM: f64 = 0.55;
const FIRST_STRIDE: f64 = 1.04;
const LONGEST_STRIDE: f64 = 4.0;
/// Simulated requests, after which the values stay as they are.
const WORK: usize = 1_500_000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Required {
    pub limit: String,
    pub max: i64,
    pub current_max: i64,
}

pub(super) fn find(policy: &Policy, launch: &Launch) -> Vec<Required> {
    let tenant = launch.tenant.as_deref();
    let current = policy.limits.iter().map(|limit| limit.for_caller(tenant, None).max).collect_vec();
    let raised = |maxes: &[i64]| {
        policy.with_maxes(tenant, maxes.iter().copied().enumerate()).expect("a higher max is as valid as a lower")
    };
    let judge = |maxes: &[i64]| Trial::new(&raised(maxes), launch).judge();

    let mut maxes = guess(raised(&current), launch);
    let (mut stride, mut work) = (FIRST_STRIDE, 0);
    loop {
        let sample = judge(&maxes);
        work += sample.requests;
        let to_raise = culprits(&sample).filter(|&id| maxes[id] < HIGHEST_MAX).collect_vec();
        if sample.is_safe() || to_raise.is_empty() {
            break;
        }
        to_raise.into_iter().for_each(|id| maxes[id] = ((maxes[id] as f64 * stride).ceil() as i64).min(HIGHEST_MAX));
        stride = (stride * stride).min(LONGEST_STRIDE);
    }

    for id in 0..maxes.len() {
        let enough = maxes[id];
        let is_enough = |max| {
            maxes[id] = max;
            let sample = (max < enough && work < WORK).then(|| judge(&maxes)).inspect(|sample| work += sample.requests);
            sample.map_or(max == enough, |sample| sample.is_safe())
        };
        maxes[id] = search::least(enough, current[id]..=enough, FIRST_STRIDE, is_enough).unwrap_or(enough);
    }
    let all = itertools::izip!(&policy.limits, maxes, current);
    all.filter(|(_, max, current_max)| max > current_max)
        .map(|(limit, max, current_max)| Required { limit: limit.name.clone(), max, current_max })
        .collect()
}

/// Values that would refuse few enough users, if refusing some did not change what the others met.
fn guess(mut policy: Policy, launch: &Launch) -> Vec<i64> {
    let mut current = Vec::new();
    for limit in &mut policy.limits {
        let own = limit.for_caller(launch.tenant.as_deref(), None).clone();
        current.push(own.max);
        // A bucket's level depends on its `max`, and a window's does not.
        let algorithm = if own.algorithm == Algorithm::TokenBucket { Algorithm::Fixed } else { own.algorithm };
        *limit = Limit { algorithm, capacity: HIGHEST_MAX, overrides: BTreeMap::new(), ..own };
    }
    let mut levels = Trial::new(&policy, launch).levels();
    let mut refusing = |share: f64| {
        Vec::from_iter(levels.iter_mut().zip(&current).map(|(levels, &current)| {
            let refused = (share * levels.len() as f64) as usize;
            if levels.is_empty() { current } else { current.max(*levels.select_nth_unstable_by(refused, |a, b| b.cmp(a)).1) }
        }))
    };
    let share = AIM * TOLERATED_PCT / 100.0;
    let short_limits = refusing(share).iter().zip(&current).filter(|(max, current)| max > current).count();
    refusing(share / short_limits.max(1) as f64)
}

/// The limits that refused a fair part of the users who failed.
fn culprits(sample: &Sample) -> impl Iterator<Item = LimitId> {
    let most = sample.failed_by_limit.iter().copied().max().unwrap_or(0);
    sample.failed_by_limit.iter().positions(move |&failed| 3 * failed > most)
}
