//! What one minute's 429s did to each tenant, in figures that add up over any period.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::links::{By, Repeats};
use crate::{AddressUse, Cause, Factor, Grain, Hit, JourneyOutcome, Minute, Per, Time};

/// A tenant's journeys whose last 429 was at one step.
///
/// A refused request that names no journey, as a refused start seldom does, counts as one journey of unknown outcome.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "harms"))]
pub struct Harm {
    pub start: Time,
    pub interrupted: i64,
    pub recovered: i64,
    pub lost: i64,
    pub grain: Grain,
    pub api: String,
    pub tenant: String,
    pub route: String,
}

/// A tenant's 429s of one cause, at one address or key.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "blockages"))]
pub struct Blockage {
    pub start: Time,
    pub last_hit: Time,
    pub hits: i64,
    /// The tenant's journeys that no IP limit refused again.
    pub users: i64,
    /// The address's requests in the minute: the tenant's, and all. Only its first blockage has them.
    pub own_requests: i64,
    pub requests: i64,
    pub asn: Option<i64>,
    pub grain: Grain,
    pub scope: Per,
    pub cause: Option<Cause>,
    pub is_proxy: bool,
    pub api: String,
    pub tenant: String,
    pub limit: String,
    pub subject: String,
}

impl Harm {
    pub(crate) fn of(minute: Minute, hits: &[Hit], repeats: &Repeats) -> Vec<Self> {
        let mut harms = BTreeMap::new();
        let named = repeats.last_among(hits, By::AnyLimit).map(|hit| (hit, 1));
        let unnamed = hits.iter().filter(|hit| hit.journey_outcome.is_some() && hit.journey.is_none());
        for (hit, journeys) in named.chain(unnamed.map(|hit| (hit, hit.weight))) {
            let (Some(tenant), Some(route)) = (hit.party(), &hit.route) else { continue };
            let harm = harms.entry((tenant, route)).or_insert_with(|| Self {
                start: minute.start(),
                interrupted: 0,
                recovered: 0,
                lost: 0,
                grain: Grain::Minute,
                api: hit.api.clone(),
                tenant: tenant.into(),
                route: route.clone(),
            });
            harm.interrupted += journeys;
            harm.recovered += i64::from(hit.journey_outcome == Some(JourneyOutcome::Recovered));
            harm.lost += i64::from(hit.journey_outcome == Some(JourneyOutcome::Lost));
        }
        harms.into_values().collect()
    }
}

impl Blockage {
    /// `addresses` are by subject.
    pub(crate) fn of(
        minute: Minute,
        hits: &[Hit],
        repeats: &Repeats,
        addresses: &HashMap<String, &AddressUse>,
    ) -> Vec<Self> {
        let (mut blockages, mut measured) = (BTreeMap::new(), HashSet::default());
        for hit in hits {
            let Some(whose @ (tenant, subject, limit, scope, cause)) = whose(hit) else { continue };
            let blockage = blockages.entry(whose).or_insert_with(|| {
                let address = addresses.get(subject).filter(|_| scope == Per::Ip && measured.insert((tenant, subject)));
                let share = address.and_then(|address| address.shares.iter().find(|share| share.tenant == tenant));
                Self {
                    start: minute.start(),
                    last_hit: hit.ts,
                    hits: 0,
                    users: 0,
                    own_requests: share.map_or(0, |share| share.requests),
                    requests: address.map_or(0, |address| address.requests),
                    asn: address.and_then(|address| address.asn),
                    grain: Grain::Minute,
                    scope,
                    cause,
                    is_proxy: hit.factors.iter().flatten().any(|&factor| factor == Factor::ProxyAddress),
                    api: hit.api.clone(),
                    tenant: tenant.into(),
                    limit: limit.into(),
                    subject: subject.into(),
                }
            });
            (blockage.last_hit, blockage.hits) = (hit.ts, blockage.hits + hit.weight);
        }
        for user in repeats.last_among(hits, By::IpLimit).filter(|hit| hit.journey_tenant.is_some()) {
            if let Some(blockage) = whose(user).and_then(|whose| blockages.get_mut(&whose)) {
                blockage.users += 1;
            }
        }
        blockages.into_values().collect()
    }
}

/// The tenant, subject and limit, with its scope and the cause.
type Whose<'h> = (&'h str, &'h str, &'h str, Per, Option<Cause>);

/// A request that someone else made on a tenant's journey is not that tenant's to see.
fn whose(hit: &Hit) -> Option<Whose<'_>> {
    let tenant = hit.party().filter(|party| hit.claimed_tenant.as_ref().is_none_or(|claimed| claimed == party))?;
    let scope = hit.scope.filter(|&scope| scope != Per::Tenant)?;
    Some((tenant, hit.subject.as_deref()?, hit.limit.as_deref()?, scope, hit.cause))
}
