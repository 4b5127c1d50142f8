//! Whose requests an address made.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;
use serde::Serialize;

use crate::Request;
use crate::verdict::Judgement;

const MOST_SHARES: usize = 200;

/// One tenant's part of an address's requests.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "share"))]
pub struct Share {
    pub tenant: String,
    pub requests: i64,
}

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
        let counts = requests
            .iter()
            .filter_map(|request| Some((self.tenant(request)?, request.weight())))
            .into_grouping_map()
            .sum();
        let largest = counts.into_iter().k_smallest_by_key(MOST_SHARES, |&(tenant, count)| (Reverse(count), tenant));
        largest.map(|(tenant, requests)| Share { tenant: tenant.into(), requests }).collect()
    }
}
