//! Whose requests are those that name no tenant, and whose requests an address made.

use std::cmp::Reverse;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use headroom_model::findings::{Hit, Share};
use headroom_model::request::Request;
use headroom_model::subject::Per;
use itertools::Itertools;

use crate::verdict::Judgement;

/// The tenants of some requests: the one that each names, or else the one that a 2xx on its journey does.
pub(crate) struct Owners<'a>(HashMap<&'a str, Option<&'a str>>);

impl<'a> Owners<'a> {
    pub fn of<'r>(requests: impl Iterator<Item = &'r Request<'a>>, judgement: &Judgement<'a>) -> Self
    where
        'a: 'r,
    {
        let unnamed = requests.filter(|request| request.tenant.is_none());
        let mut by_journey = HashMap::from_iter(unnamed.filter_map(|request| Some((request.journey?, None))));
        if !by_journey.is_empty() {
            let ties = judgement.all.iter().map(|judged| judged.request).filter(|request| request.is_success());
            for (journey, tenant) in ties.filter_map(|request| request.journey.zip(request.tenant)) {
                by_journey.get_mut(journey).into_iter().for_each(|owner| *owner = Some(tenant));
            }
        }
        Self(by_journey)
    }

    pub fn tenant(&self, request: &Request<'a>) -> Option<&'a str> {
        request.tenant.or_else(|| *self.0.get(request.journey?)?)
    }

    /// The largest first.
    pub fn shares(&self, requests: &[&Request<'a>]) -> Vec<Share> {
        let by_tenant = requests.iter().filter_map(|request| Some((self.tenant(request)?, request.weight())));
        let counts = by_tenant.into_grouping_map_with_hasher(RandomState::default()).sum();
        let largest = counts.into_iter().sorted_unstable_by_key(|&(tenant, count)| (Reverse(count), tenant));
        largest.map(|(tenant, requests)| Share { tenant: tenant.into(), requests }).collect()
    }
}

/// The tenants of the API keys that some requests around a minute carry without one. Many logs name the tenant
/// only on the requests that were let through.
pub(crate) struct KeyOwners<'a>(HashMap<&'a str, &'a str>);

impl<'a> KeyOwners<'a> {
    /// A key belongs to a tenant if that tenant, and no other, had a 2xx with it.
    pub fn of(judgement: &Judgement<'a>) -> Self {
        let requests = judgement.all.iter().map(|judged| judged.request);
        let sought = &judgement.counters.keys_without_tenant;
        if sought.is_empty() {
            return Self(HashMap::default());
        }
        let successes = requests.filter(|request| request.is_success());
        let uses = successes.filter_map(|request| request.key.zip(request.tenant));
        let tenants_by_key = uses.filter(|(key, _)| sought.contains(key)).unique().into_group_map();
        let owners = tenants_by_key.into_iter().filter(|(_, tenants)| tenants.len() == 1);
        Self(owners.map(|(key, tenants)| (key, tenants[0])).collect())
    }

    pub fn tenant(&self, request: &Request<'a>) -> Option<&'a str> {
        request.tenant.or_else(|| self.0.get(request.key?).copied())
    }

    /// Gives a 429 that names only a key to that key's tenant.
    pub fn name_tenant(&self, hit: &mut Hit) {
        let Some(&owner) = hit.key.as_deref().and_then(|key| self.0.get(key)) else { return };
        hit.claimed_tenant = Some(owner.into());
        if hit.scope == Some(Per::Key) {
            hit.tenant = Some(owner.into());
        }
    }
}
