//! Forecasts a launch by sending simulated users through the `Limiter`, over many seeded runs.
//!
//! A [`Forecast`] plays the launch as it is. The rest of a [`Plan`] searches over variations of it,
//! each judged by a cheaper trial.

mod budget;
mod check;
mod crowds;
mod forecast;
mod launch;
mod remedies;
mod required;
mod run;
mod scripts;
mod search;
mod trial;

use headroom_model::policy::{Ceiling, Policy};
use headroom_model::time::MINUTE;
use itertools::{Itertools, chain};
use rayon::prelude::*;
use serde::Serialize;

use trial::{Estimate, STEADYING, Trial, estimate, may_collapse};

pub use budget::Budget;
pub use check::{FileError, Flaw, MAX_MINUTES, MAX_NEIGHBOUR_REQUESTS, MAX_REQUESTS, MAX_USERS, Mistake};
pub use forecast::{Break, Failure, Forecast, LimitForecast, Spread};
pub use launch::{Arrivals, Launch, Overlap, StartsFrom};
pub use remedies::{Change, Remedy};
pub use required::Required;

/// A launch fits if at most this percentage of its users fail, on average.
pub const TOLERATED_PCT: f64 = 1.0;

const ADDRESS_COUNTS: [u32; 6] = [1, 2, 5, 10, 25, 100];
/// One user in 100 minutes.
const LONGEST_GAP: i64 = 100 * MINUTE;
/// The safe rate is sought up to this, or to the launch's own if that is higher.
const HIGHEST_RATE: f64 = 5_000.0;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Plan {
    /// The assumptions, with every default filled in.
    pub launch: Launch,
    #[serde(flatten)]
    pub forecast: Forecast,
    /// The highest mean rate at which it fits. Zero if the other traffic leaves no room.
    pub safe_users_per_minute: f64,
    /// Whether the search stopped there with room to spare.
    pub may_take_more: bool,
    /// The limits to raise. Empty if it fits.
    pub required: Vec<Required>,
    /// What helps without a deploy, best first. Empty if it fits.
    pub remedies: Vec<Remedy>,
    /// The result had the shared users more or fewer addresses.
    pub by_shared_ips: Vec<AddressCase>,
    pub ceilings: Vec<Ceiling>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AddressCase {
    pub shared_ips: u32,
    pub failed_users_pct: f64,
    /// How far that may be off from sampling alone, in points.
    pub margin_pct: f64,
    pub fits: bool,
}

impl Plan {
    pub fn of(policy: &Policy, launch: &Launch) -> Result<Self, Mistake> {
        Self::within(&Budget::unlimited(), policy, launch)
    }

    pub fn within(budget: &Budget, policy: &Policy, launch: &Launch) -> Result<Self, Mistake> {
        let launch = launch.clone().checked(policy)?;
        let forecast = Forecast::of_checked(budget, policy, &launch);
        let rate_and_remedies = || {
            let (rate, may_take_more) = safe_rate(budget, policy, &launch, &forecast);
            let remedies =
                if forecast.fits { Vec::new() } else { remedies::ranked(budget, policy, &launch, &forecast, rate) };
            (rate, may_take_more, remedies)
        };
        let required = || if forecast.fits { Vec::new() } else { required::find(budget, policy, &launch) };
        let ((safe_users_per_minute, may_take_more, remedies), (required, by_shared_ips)) =
            rayon::join(rate_and_remedies, || {
                rayon::join(required, || address_cases(budget, policy, &launch, &forecast))
            });
        launch.check_budget(budget)?;
        let ceilings = policy.flows.iter().map(|flow| policy.ceiling(flow)).collect();
        Ok(Self { launch, forecast, safe_users_per_minute, may_take_more, required, remedies, by_shared_ips, ceilings })
    }

    /// The policy to deploy.
    pub fn raised(&self, policy: &Policy) -> Option<Policy> {
        let maxes = self.required.iter().filter_map(|required| Some((policy.limit_id(&required.limit)?, required.max)));
        policy.with_maxes(self.launch.tenant.as_deref(), maxes).ok().filter(|_| !self.required.is_empty())
    }
}

/// With whether it is only the highest rate tried.
fn safe_rate(budget: &Budget, policy: &Policy, launch: &Launch, forecast: &Forecast) -> (f64, bool) {
    let (gap_at, rate_at) = (|rate: f64| (MINUTE as f64 / rate) as i64, |gap: i64| MINUTE as f64 / gap as f64);
    let (rate, highest) = (launch.rate(), launch.rate().max(HIGHEST_RATE));
    let gaps = if forecast.fits { gap_at(highest)..=gap_at(rate) } else { gap_at(rate)..=LONGEST_GAP };
    // A little under what gets through now, or under what would fill the fullest limit.
    let guess = 0.7
        * rate
        * if forecast.fits { 1.0 / forecast.pressure() } else { 1.0 - forecast.failed_users_pct.mean / 100.0 };
    let is_safe = |gap| Trial::new(budget, policy, &launch.at_rate(rate_at(gap))).judge().is_safe();
    let steady = |gap| {
        let slower = |rate: f64, stride| {
            if may_collapse(budget, policy, &launch.at_rate(rate)) { Ok(rate / stride) } else { Err(rate) }
        };
        round_down(STEADYING.into_iter().try_fold(rate_at(gap), slower).unwrap_or_else(|rate| rate))
    };
    match search::least(gap_at(guess), gaps, 1.3, is_safe) {
        Some(gap) if forecast.fits && gap == gap_at(highest) => (highest, true),
        Some(gap) if forecast.fits => (steady(gap).max(rate), false),
        Some(gap) => (steady(gap), false),
        None => (if forecast.fits { rate } else { 0.0 }, false),
    }
}

fn round_down(rate: f64) -> f64 {
    let scale = match rate {
        ..1.0 => 100.0,
        ..100.0 => 10.0,
        _ => 1.0,
    };
    (rate * scale).floor() / scale
}

fn address_cases(budget: &Budget, policy: &Policy, launch: &Launch, forecast: &Forecast) -> Vec<AddressCase> {
    if launch.shared_fraction == 0.0 {
        return Vec::new();
    }
    let own = launch.addresses();
    let counts = chain!(ADDRESS_COUNTS, [own, own * 4].into_iter().filter(|&count| count == own || count > 100));
    let case = |shared_ips| {
        let varied = Launch { shared_ips: Some(shared_ips), ..launch.clone() }.checked(policy).ok()?;
        let sampled = if shared_ips == own { forecast.estimate() } else { estimate(budget, policy, &varied) };
        let failed_users_pct = beside(forecast.estimate(), sampled);
        Some(AddressCase {
            shared_ips,
            failed_users_pct,
            margin_pct: sampled.margin_pct,
            fits: failed_users_pct <= TOLERATED_PCT,
        })
    };
    counts.sorted().dedup().collect_vec().into_par_iter().filter_map(case).collect()
}

/// The failures with another number of addresses. Where addresses refuse few users in both, the failures that they do
/// not cause are the same, so those are taken from the forecast. Sampled again, their noise would pass for an effect.
fn beside(forecast: Estimate, varied: Estimate) -> f64 {
    let crowded_out_pct = forecast.crowded_out_pct.max(varied.crowded_out_pct);
    if crowded_out_pct > TOLERATED_PCT || (varied.is_forecast && crowded_out_pct > 0.0) {
        return varied.pct;
    }
    rounded((forecast.pct - forecast.crowded_out_pct).max(0.0) + varied.crowded_out_pct)
}

/// To two decimals, which is already finer than the runs can tell.
fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
