//! Changes that need no deploy, each tried on its own.

use headroom_model::policy::Policy;
use headroom_model::subject::Per;
use headroom_model::time::MINUTE;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::check::MAX_KEYS;
use super::trial::{Estimate, Trial, estimate};
use super::{Arrivals, Budget, Forecast, Launch, MAX_MINUTES, TOLERATED_PCT, rounded, search};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Change {
    /// Webhooks in place of polling.
    Webhooks,
    /// One retry, after `Retry-After`.
    RetryOnce,
    MoreKeys,
    /// Fewer users in the flows that an option turns on, such as liveness.
    LighterFlows,
    /// The same users over more time, evenly.
    Spread,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Remedy {
    pub change: Change,
    pub failed_users_pct: f64,
    /// How far that may be off from sampling alone, in points.
    pub margin_pct: f64,
    pub fits: bool,
    /// The launch with this change made.
    pub launch: Launch,
}

/// Those that fit come first, the least disruptive at their head. The others follow by how much they help.
pub(super) fn ranked(
    budget: &Budget,
    policy: &Policy,
    launch: &Launch,
    forecast: &Forecast,
    safe_rate: f64,
) -> Vec<Remedy> {
    let tried = |change, launch: Launch| {
        let Estimate { pct: failed_users_pct, margin_pct, .. } =
            estimate(budget, policy, &launch.clone().checked(policy).ok()?);
        Some(Remedy { change, failed_users_pct, margin_pct, fits: failed_users_pct <= TOLERATED_PCT, launch })
    };
    let remedy = |&change: &Change| match change {
        Change::Webhooks => {
            launch.poll_seconds.and_then(|_| tried(change, Launch { poll_seconds: None, ..launch.clone() }))
        }
        Change::RetryOnce if launch.retries > 0 && launch.retry_seconds.is_none() => None,
        Change::RetryOnce => tried(change, Launch { retries: 1, retry_seconds: None, ..launch.clone() }),
        Change::MoreKeys => tried(change, with_more_keys(budget, policy, launch, forecast)?),
        Change::LighterFlows => {
            let keeping = |part| tried(change, lighter(policy, launch, part)?);
            keeping(0.0)
                .map(|none| if none.fits { keeping(0.5).filter(|half| half.fits).unwrap_or(none) } else { none })
        }
        Change::Spread => tried(change, spread(budget, policy, launch, safe_rate)?),
    };
    let mut remedies: Vec<_> = <Change as strum::VariantArray>::VARIANTS.par_iter().filter_map(remedy).collect();
    let cost = |remedy: &Remedy| if remedy.fits { 0.0 } else { remedy.failed_users_pct };
    remedies.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
    remedies
}

fn with_more_keys(budget: &Budget, policy: &Policy, launch: &Launch, forecast: &Forecast) -> Option<Launch> {
    let is_per_key = |name: &str| policy.limit(name).is_some_and(|limit| limit.per == Per::Key);
    forecast.failures.iter().find(|failure| is_per_key(&failure.limit))?;
    let with = |keys: i64| Launch { keys: keys as u32, ..launch.clone() };
    let guess = f64::from(launch.keys) * 100.0 / (100.0 - forecast.failed_users_pct.mean);
    let is_enough = |keys| Trial::new(budget, policy, &with(keys)).judge().is_safe();
    let more = i64::from(launch.keys) + 1..=MAX_KEYS.into();
    // If another limit stands in the way, no number is enough.
    Some(with(search::least(guess.ceil() as i64, more, 1.3, is_enough).unwrap_or(2 * i64::from(launch.keys))))
}

/// The users who no longer take an optional flow take the commonest other one.
fn lighter(policy: &Policy, launch: &Launch, kept: f64) -> Option<Launch> {
    let (optional, plain): (Vec<_>, Vec<_>) = policy.flows.iter().partition(|flow| flow.option.is_some());
    let share = |name: &str| launch.mix.get(name).copied().unwrap_or(0.0);
    let instead = plain.into_iter().rev().max_by(|a, b| share(&a.name).total_cmp(&share(&b.name)))?;
    let mut mix = launch.mix.clone();
    for flow in optional.into_iter().filter(|flow| share(&flow.name) > 0.0).collect_vec() {
        let left = rounded(share(&flow.name) * kept);
        mix.insert(flow.name.clone(), left);
        let plain = mix.entry(instead.name.clone()).or_default();
        *plain = rounded(*plain + share(&flow.name) - left).min(1.0);
    }
    (mix != launch.mix).then(|| Launch { mix, ..launch.clone() })
}

fn spread(budget: &Budget, policy: &Policy, launch: &Launch, safe_rate: f64) -> Option<Launch> {
    if launch.is_job() {
        let pace = (safe_rate / 60.0 * 100.0).floor() / 100.0;
        return Some(Launch { job_per_second: Some(pace), ..launch.clone() });
    }
    let over = |minutes: i64| Launch {
        minutes: Some(minutes as f64),
        users_per_minute: Some(rounded(launch.users() / minutes as f64)),
        arrivals: Arrivals::Steady,
        spike_minutes: None,
        ..launch.clone()
    };
    let is_enough = |minutes| Trial::new(budget, policy, &over(minutes)).judge().is_safe();
    let longer = (launch.length() / MINUTE).max(1)..=MAX_MINUTES as i64;
    search::least((launch.users() / safe_rate).ceil() as i64, longer, 1.06, is_enough).map(over)
}
