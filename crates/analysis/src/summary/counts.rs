//! Counts a minute's hits, and its other notable requests.

use foldhash::fast::RandomState;
use headroom_model::findings::{Hit, HitCount, Tally};
use headroom_model::request::Request;
use headroom_model::time::{Grain, Minute};
use itertools::Itertools;

pub(crate) fn hit_counts(minute: Minute, hits: &[Hit]) -> Vec<HitCount> {
    let by_traits = hits.iter().map(|hit| {
        let charged_or_affected = hit.tenant.as_deref().or(hit.affected_tenant.as_deref());
        let claimed = hit.claimed_tenant.as_deref().filter(|&claimed| Some(claimed) != charged_or_affected);
        let caller = (hit.api.as_str(), hit.party(), claimed, hit.key.as_deref());
        let refusal = (hit.kind, hit.limit.as_deref(), hit.scope, hit.cause);
        ((caller, refusal), hit.weight)
    });
    let sums = by_traits.into_grouping_map_with_hasher(RandomState::default()).sum().into_iter().sorted();
    Vec::from_iter(sums.map(|(((api, tenant, claimed, key), (kind, limit, scope, cause)), hits)| HitCount {
        api: api.into(),
        grain: Grain::Minute,
        start: minute.start(),
        tenant: tenant.map(String::from),
        claimed_tenant: claimed.map(String::from),
        kind,
        limit: limit.map(String::from),
        scope,
        cause,
        hits,
        key: key.map(String::from),
    }))
}

pub(crate) fn tallies(api: &str, minute: Minute, requests: &[Request]) -> Vec<Tally> {
    let notable = requests.iter().filter(|request| request.is_replay || request.is_too_large());
    let by_tenant = notable.filter_map(|request| Some((request.tenant?, request))).into_group_map();
    let by_tenant = by_tenant.into_iter().sorted_by_key(|(tenant, _)| *tenant);
    Vec::from_iter(by_tenant.map(|(tenant, requests)| Tally {
        api: api.into(),
        start: minute.start(),
        tenant: tenant.into(),
        duplicates_prevented: requests.iter().filter(|request| request.is_replay).count() as i64,
        too_large: requests.iter().filter(|request| request.is_too_large()).count() as i64,
    }))
}
