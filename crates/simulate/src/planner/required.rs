//! The smallest limit values under which a launch fits.
//!
//! One play without limits shows the counts that users meet, which gives a close guess. Trials raise it
//! until it fits, and then lower each value for as long as the work allowed lasts. Last, each limit
//! that can be left alone is put back.

use std::collections::BTreeMap;

use headroom_model::policy::{Algorithm, Limit, Policy};
use headroom_model::route::LimitId;
use headroom_model::subject::Per;
use itertools::{Itertools, izip};
use serde::Serialize;

use super::trial::{STEADYING, Sample, Trial, estimate, may_collapse};
use super::{Budget, Launch, TOLERATED_PCT, search};

/// The most that a policy allows.
const HIGHEST_MAX: i64 = 1_000_000_000;
/// The share of users that the guess lets fail, which leaves room for a trial's margin.
const AIM: f64 = 0.5 * TOLERATED_PCT / 100.0;
const SHARE_STRIDE: f64 = 4.0;
const FIRST_STRIDE: f64 = 1.04;
const LONGEST_STRIDE: f64 = 4.0;
/// How high other limits may go, as a percentage of their values, to leave one limit alone.
const MOST_MADE_UP_PCT: i64 = 150;
/// Simulated requests, after which the values stay as they are.
const WORK: usize = 3_000_000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Required {
    pub limit: String,
    pub max: i64,
    pub current_max: i64,
}

struct Search<'a> {
    budget: &'a Budget,
    policy: &'a Policy,
    launch: &'a Launch,
    current: Vec<i64>,
    /// Simulated requests.
    work: usize,
}

pub(super) fn find(budget: &Budget, policy: &Policy, launch: &Launch) -> Vec<Required> {
    let current = policy.limits.iter().map(|limit| limit.for_caller(launch.tenant.as_deref(), None).max).collect_vec();
    let mut search = Search { budget, policy, launch, current, work: 0 };
    let guess = search.guess();
    let enough = search.raise(guess);
    let lowest = search.lower(enough);
    let fewest = search.leave_alone(search.steady(lowest));
    let all = izip!(&policy.limits, fewest, search.current);
    all.filter(|(_, max, current_max)| max > current_max)
        .map(|(limit, max, current_max)| Required { limit: limit.name.clone(), max, current_max })
        .collect()
}

impl Search<'_> {
    /// Values that would refuse few enough users, if refusing some did not change what the others met.
    fn guess(&mut self) -> Vec<i64> {
        let Sample { mut levels, requests, .. } = Trial::new(self.budget, &self.unlimited(), self.launch).with_levels();
        self.work += requests;
        let current = self.current.clone();
        let mut refusing = |share: f64| {
            Vec::from_iter(levels.iter_mut().zip(&current).map(|(levels, &current)| {
                let refused = (share * levels.len() as f64) as usize;
                if levels.is_empty() {
                    current
                } else {
                    current.max(*levels.select_nth_unstable_by(refused, |a, b| b.cmp(a)).1)
                }
            }))
        };
        let short_limits = refusing(AIM).iter().zip(&current).filter(|(max, current)| max > current).count();
        let mut share = AIM / short_limits.max(1) as f64;
        // A user who tries again may be refused and still get through.
        while self.launch.retries > 0 && share * SHARE_STRIDE < 1.0 && self.affords(&refusing(share * SHARE_STRIDE)) {
            share *= SHARE_STRIDE;
        }
        refusing(share)
    }

    fn raise(&mut self, mut maxes: Vec<i64>) -> Vec<i64> {
        let mut stride = FIRST_STRIDE;
        loop {
            let sample = self.judge(&maxes);
            let short = culprits(&sample).filter(|&id| maxes[id] < HIGHEST_MAX).collect_vec();
            if sample.is_safe() || short.is_empty() {
                return maxes;
            }
            short.into_iter().for_each(|id| maxes[id] = higher(maxes[id], stride));
            stride = (stride * stride).min(LONGEST_STRIDE);
        }
    }

    fn lower(&mut self, mut maxes: Vec<i64>) -> Vec<i64> {
        for id in 0..maxes.len() {
            let (current, enough) = (self.current[id], maxes[id]);
            let is_enough = |max| {
                maxes[id] = max;
                max == enough || self.affords(&maxes)
            };
            maxes[id] = search::least(enough, current..=enough, FIRST_STRIDE, is_enough).unwrap_or(enough);
        }
        maxes
    }

    /// The values that were raised go higher still while the launch might collapse under them.
    fn steady(&self, mut maxes: Vec<i64>) -> Vec<i64> {
        for stride in STEADYING {
            if !may_collapse(self.budget, &self.policy_with(&maxes), self.launch) {
                break;
            }
            let raised = maxes.iter_mut().zip(&self.current).filter(|(max, current)| **max > **current);
            raised.for_each(|(max, _)| *max = higher(*max, stride));
        }
        maxes
    }

    /// Puts back each limit that the launch can do without raising, even if the others must go a little higher.
    /// IP limits go first and never make up for another, since raising one weakens the shield against floods.
    fn leave_alone(&self, mut maxes: Vec<i64>) -> Vec<i64> {
        let is_by_ip = |id: LimitId| self.policy.limits[id].per == Per::Ip;
        for spared in (0..maxes.len()).sorted_by_key(|&id| !is_by_ip(id)) {
            let raised = (0..maxes.len()).filter(|&id| maxes[id] > self.current[id]).collect_vec();
            if raised.len() < 2 || !raised.contains(&spared) {
                continue;
            }
            let making_up = raised.into_iter().filter(|&id| id != spared && !is_by_ip(id)).collect_vec();
            let with_others_at = |pct: i64| {
                let mut varied = maxes.clone();
                varied[spared] = self.current[spared];
                making_up.iter().for_each(|&id| varied[id] = higher(maxes[id], pct as f64 / 100.0));
                varied
            };
            let most = if making_up.is_empty() { 100 } else { MOST_MADE_UP_PCT };
            if self.surely_fits(&with_others_at(most)) {
                let is_enough = |pct| pct == most || self.surely_fits(&with_others_at(pct));
                maxes = with_others_at(search::least(100, 100..=most, FIRST_STRIDE, is_enough).unwrap_or(most));
            }
        }
        maxes
    }

    /// It plays as many users as a close call needs, so it passes values that a trial is too cautious for.
    fn surely_fits(&self, maxes: &[i64]) -> bool {
        let policy = self.policy_with(maxes);
        let failing = estimate(self.budget, &policy, self.launch);
        failing.pct + failing.margin_pct <= TOLERATED_PCT && !may_collapse(self.budget, &policy, self.launch)
    }

    /// Whether there is work left to try these values, and they fit.
    fn affords(&mut self, maxes: &[i64]) -> bool {
        self.work < WORK && self.judge(maxes).is_safe()
    }

    fn judge(&mut self, maxes: &[i64]) -> Sample {
        let sample = Trial::new(self.budget, &self.policy_with(maxes), self.launch).judge();
        self.work += sample.requests;
        sample
    }

    fn policy_with(&self, maxes: &[i64]) -> Policy {
        let raised = self.policy.with_maxes(self.launch.tenant.as_deref(), maxes.iter().copied().enumerate());
        raised.expect("a higher max is as valid as a lower")
    }

    fn unlimited(&self) -> Policy {
        let mut policy = self.policy_with(&self.current);
        for limit in &mut policy.limits {
            let own = limit.for_caller(self.launch.tenant.as_deref(), None).clone();
            // A bucket's level depends on its `max`, and a window's does not.
            let algorithm = if own.algorithm.is_bucket() { Algorithm::Fixed } else { own.algorithm };
            *limit = Limit { algorithm, capacity: HIGHEST_MAX, overrides: BTreeMap::new(), ..own };
        }
        policy
    }
}

fn higher(max: i64, stride: f64) -> i64 {
    ((max as f64 * stride).ceil() as i64).min(HIGHEST_MAX)
}

/// The limits that refused a fair part of the users who failed.
fn culprits(sample: &Sample) -> impl Iterator<Item = LimitId> {
    let most = sample.failed_by_limit.iter().copied().max().unwrap_or(0);
    sample.failed_by_limit.iter().positions(move |&failed| 3 * failed > most)
}
