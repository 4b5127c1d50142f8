//! Finds a minute's busiest addresses, and who is behind each.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use ipnet::IpNet;
use serde::Serialize;

use crate::subject::network;
use crate::usage::Meter;
use crate::verdict::Judgement;
use crate::{Grain, Role, Time};

/// Rows must not follow a flood from a million addresses.
const BUSIEST: usize = 1_000;
const MAX_TENANTS: usize = 50;

/// The traffic of one address, or of one IPv6 prefix where the policy groups them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "addresses"))]
pub struct AddressUse {
    pub start: Time,
    /// On any route, limited or not.
    pub requests: i64,
    /// The highest count in one window of the policy's first IP limit.
    pub peak: i64,
    /// Requests refused by any IP limit.
    pub refused: i64,
    /// The most journeys with `step` requests in one minute.
    pub users: i64,
    pub asn: Option<i64>,
    #[serde(skip)]
    pub grain: Grain,
    #[serde(skip)]
    pub api: String,
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub network: IpNet,
    /// Tenants with a 2xx from this address.
    pub tenants: Vec<String>,
}

#[derive(Default)]
struct Tally<'a> {
    meter: Meter,
    requests: i64,
    refused: i64,
    asn: Option<u32>,
    last_user: Option<&'a str>,
}

pub(crate) fn busiest(judgement: &Judgement) -> Vec<AddressUse> {
    let (policy, minute) = (judgement.around.policy, judgement.around.minute);
    let address_limit = policy.address_limit().map(|id| (id, &policy.limits[id]));
    let ipv6_prefix = address_limit.map_or(128, |(_, limit)| limit.ipv6_prefix);
    let mut tallies = HashMap::<IpNet, Tally>::default();
    let (mut users, mut tenants) = (HashSet::default(), HashSet::default());

    for judged in judgement.during(Meter::period(judgement)) {
        let request = judged.request;
        let Some(network) = request.ip.map(|ip| network(ip, ipv6_prefix)) else { continue };
        let tally = tallies.entry(network).or_default();
        if let Some((id, limit)) = address_limit.filter(|(id, _)| request.limits().contains(id)) {
            let gate = judged.gate(id, limit);
            if gate.was_reached() {
                tally.meter.record(limit, judged, gate, minute);
            }
        }
        if request.ts < minute.start() {
            continue;
        }
        let refuser = judged.verdict.as_ref().and_then(|verdict| verdict.refuser());
        tally.requests += 1;
        tally.refused += i64::from(refuser.is_some_and(|refuser| policy.limits[refuser.limit].per == crate::Per::Ip));
        tally.asn = tally.asn.max(request.asn);
        // Most addresses have one user at a time, who need not be looked up again at each step.
        if request.role() == Some(Role::Step) && tally.last_user != request.journey() {
            tally.last_user = request.journey();
            users.extend(request.journey().map(|journey| (network, journey)));
        }
        tenants.extend(request.tenant.filter(|_| request.is_success()).map(|tenant| (network, tenant)));
    }

    let mut tallies = Vec::from_iter(tallies.into_iter().filter(|(_, tally)| tally.requests > 0));
    tallies.sort_unstable_by_key(|(network, tally)| (Reverse((tally.refused, tally.requests)), *network));
    let rows = tallies.into_iter().take(BUSIEST).map(|(network, tally)| {
        let row = AddressUse {
            start: minute.start(),
            requests: tally.requests,
            peak: tally.meter.peak,
            refused: tally.refused,
            users: 0,
            asn: tally.asn.map(i64::from),
            grain: Grain::Minute,
            api: policy.api.clone(),
            network,
            tenants: Vec::new(),
        };
        (network, row)
    });
    let mut rows = HashMap::from_iter(rows);
    for (network, _) in users {
        rows.entry(network).and_modify(|row| row.users += 1);
    }
    for (network, tenant) in tenants {
        rows.entry(network).and_modify(|row| row.tenants.push(tenant.into()));
    }
    let mut rows = Vec::from_iter(rows.into_values());
    rows.sort_unstable_by_key(|row| row.network);
    for row in &mut rows {
        row.tenants.sort_unstable();
        row.tenants.truncate(MAX_TENANTS);
    }
    rows
}
