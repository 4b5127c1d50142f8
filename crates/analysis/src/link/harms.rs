//! Sums what one minute's 429s did to each tenant.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use headroom_model::cause::{Cause, Factor};
use headroom_model::findings::{AddressUse, Hit, InterruptedJourneys, JourneyOutcome, RefusalSummary};
use headroom_model::subject::Per;
use headroom_model::time::{Grain, Minute};

use crate::link::journey_refusals::{By, Repeats};

pub(crate) fn interrupted_journeys(minute: Minute, hits: &[Hit], repeats: &Repeats) -> Vec<InterruptedJourneys> {
    let mut harms = BTreeMap::new();
    let named = repeats.last_among(hits, By::AnyLimit).map(|hit| (hit, 1));
    let unnamed = hits.iter().filter(|hit| hit.journey_outcome.is_some() && hit.journey.is_none());
    for (hit, journeys) in named.chain(unnamed.map(|hit| (hit, hit.weight))) {
        let (Some(tenant), Some(route)) = (hit.party(), &hit.route) else { continue };
        let harm = harms.entry((tenant, route)).or_insert_with(|| InterruptedJourneys {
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

/// `addresses` are by subject.
pub(crate) fn refusal_summaries(
    minute: Minute,
    hits: &[Hit],
    repeats: &Repeats,
    addresses: &HashMap<String, &AddressUse>,
) -> Vec<RefusalSummary> {
    let (mut blockages, mut measured) = (BTreeMap::new(), HashSet::default());
    let shares = addresses.iter().flat_map(|(subject, address)| {
        address.shares.iter().map(|share| ((subject.as_str(), share.tenant.as_str()), share.requests))
    });
    let shares = HashMap::from_iter(shares);
    for hit in hits {
        let Some(whose @ (tenant, subject, limit, scope, cause)) = whose(hit) else { continue };
        let blockage = blockages.entry(whose).or_insert_with(|| {
            let address = addresses.get(subject).filter(|_| scope == Per::Ip && measured.insert((tenant, subject)));
            let share = address.and_then(|_| shares.get(&(subject, tenant)));
            RefusalSummary {
                start: minute.start(),
                last_hit: hit.ts,
                hits: 0,
                users: 0,
                own_requests: share.copied().unwrap_or(0),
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

/// The tenant, subject and limit, with its scope and the cause.
type Whose<'h> = (&'h str, &'h str, &'h str, Per, Option<Cause>);

/// A request that someone else made on a tenant's journey is not that tenant's to see.
fn whose(hit: &Hit) -> Option<Whose<'_>> {
    let tenant = hit.party().filter(|party| hit.claimed_tenant.as_ref().is_none_or(|claimed| claimed == party))?;
    let scope = hit.scope.filter(|&scope| scope != Per::Tenant)?;
    Some((tenant, hit.subject.as_deref()?, hit.limit.as_deref()?, scope, hit.cause))
}
