//! Says which limit really binds, which is often not the one with the tenant's name on it.

use headroom_model::cause::{Cause, Kind};
use headroom_model::policy::{Binding, Policy};
use headroom_model::route::Role;
use headroom_model::subject::Per;
use headroom_store::read::HitTotal;
use itertools::chain;

use super::{HitSplit, LimitOutlook};
use crate::text::Locale;

pub(super) fn sentences(
    policy: &Policy,
    tenant: &str,
    limits: &[LimitOutlook],
    hits: &[HitTotal],
    locale: Locale,
) -> Vec<String> {
    let used = limits.iter().filter(|outlook| outlook.is_in_use());
    let own = |key: Option<&str>| policy.for_caller(Some(tenant), key);
    chain!(
        shared_networks(policy, hits, locale),
        used.clone().filter_map(|outlook| capped(policy, outlook, locale)),
        used.filter_map(|outlook| sustained(&own(outlook.usage.peak_key.as_deref()), outlook, locale)),
        journeys(&own(None), locale),
    )
    .collect()
}

fn shared_networks(policy: &Policy, hits: &[HitTotal], locale: Locale) -> Option<String> {
    let most = hits.iter().find(|total| total.kind == Kind::RateLimited)?;
    if 2 * most.hits <= HitSplit::of(hits).all_429s() {
        return None;
    }
    let limit = policy.limit(most.limit.as_deref()?).filter(|_| most.cause == Some(Cause::SharedIp))?;
    Some(say!(locale, "binding-shared", limit = &limit.name, allowance = locale.allowance(limit)))
}

fn capped(policy: &Policy, outlook: &LimitOutlook, locale: Locale) -> Option<String> {
    let LimitOutlook { usage, capped_by, addresses, .. } = outlook;
    let Binding { limit: by, scope, max: cap } = capped_by.as_ref()?;
    let is_polling = policy.routes_of(policy.limit(&usage.limit)?).all(|route| route.role == Some(Role::Status));
    let id = match scope {
        Per::Ip if is_polling => "binding-polling",
        Per::Ip => "binding-addresses",
        _ => "binding-other",
    };
    let each = locale.each_window(usage.window_secs);
    Some(say!(
        locale,
        id,
        addresses = *addresses,
        cap = *cap,
        each = each,
        max = usage.max,
        limit = &usage.limit,
        by = by
    ))
}

fn sustained(policy: &Policy, LimitOutlook { usage, .. }: &LimitOutlook, locale: Locale) -> Option<String> {
    let limit = policy.limit(&usage.limit)?;
    let (by, pace) = policy.sustained_pace(limit)?;
    let (each, allowance) = (locale.each_window(usage.window_secs), locale.allowance(by));
    Some(say!(
        locale,
        "binding-sustained",
        pace = pace,
        each = each,
        max = limit.max,
        by = &by.name,
        allowance = allowance
    ))
}

fn journeys(policy: &Policy, locale: Locale) -> Option<String> {
    let ceilings = policy.flows.iter().filter_map(|flow| policy.tightest(flow, Per::Tenant));
    let (limit, users) = ceilings.max_by_key(|(_, users)| *users)?;
    Some(say!(locale, "binding-journeys", users = users, limit = &limit.name))
}
