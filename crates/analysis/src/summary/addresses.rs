//! Finds a minute's busiest addresses, and who is behind each.

use std::cmp::Reverse;
use std::num::NonZeroU32;

use foldhash::HashMap;
use headroom_model::findings::AddressUse;
use headroom_model::request::Request;
use headroom_model::route::Role;
use headroom_model::subject::{Per, Subject, network};
use headroom_model::time::Grain;
use ipnet::IpNet;
use itertools::Itertools;

use super::servers::Machines;
use crate::summary::owners::Owners;
use crate::summary::usage::Meter;
use crate::verdict::Judgement;

/// Rows must not follow a flood from a million addresses.
const MOST: usize = 1_000;
/// Past this rank, an address earns a row only by being refused or shared.
const BUSIEST: usize = 250;
/// The same for one end user's device. Most addresses are one, and nobody looks for them.
const BUSIEST_DEVICES: usize = 10;
const MAX_TENANTS: usize = 50;

/// All that is known of an address before it is found to be among the busiest. There may be a million.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Load {
    refused: i64,
    requests: i64,
}

#[derive(Default)]
struct Tally<'a> {
    meter: Meter,
    asn: Option<NonZeroU32>,
    users: Vec<&'a str>,
    tenants: Vec<&'a str>,
    machines: Machines<'a>,
    /// Kept only if the address was refused.
    requests: Vec<&'a Request<'a>>,
}

pub(crate) fn busiest(judgement: &Judgement) -> Vec<AddressUse> {
    let (policy, minute) = (judgement.around.policy, judgement.around.minute);
    let address_limit = policy.address_limit().map(|id| (id, &policy.limits[id]));
    let ipv6_prefix = policy.ipv6_prefix();

    let (mut positions, mut loads) = (HashMap::default(), Vec::<(IpNet, Load)>::new());
    let placed = Vec::from_iter(judgement.during(Meter::period(judgement)).iter().filter_map(|judged| {
        let (request, network) = (judged.request, network(judged.request.ip?, ipv6_prefix));
        let position = *positions.entry(Subject::Network(network)).or_insert_with(|| {
            loads.push((network, Load::default()));
            loads.len() - 1
        });
        if request.ts >= minute.start() {
            let (refuser, (_, load)) =
                (judged.verdict.as_ref().and_then(|verdict| verdict.refuser()), &mut loads[position]);
            load.requests += request.weight();
            load.refused += request.weight()
                * i64::from(refuser.is_some_and(|refuser| policy.limits[refuser.limit].per == Per::Ip));
        }
        Some((position, judged))
    }));
    drop(positions);

    let seen = loads.iter().enumerate().filter(|(_, (_, load))| load.requests > 0);
    let ranked = seen.k_smallest_by_key(MOST, |(_, (network, load))| (Reverse(*load), *network));
    let (mut ranks, mut ranked) = (
        vec![usize::MAX; loads.len()],
        Vec::from_iter(ranked.map(|(position, &(network, load))| (position, network, load, Tally::default()))),
    );
    ranked.iter().enumerate().for_each(|(rank, (position, ..))| ranks[*position] = rank);
    for (position, judged) in placed {
        let (request, Some((.., load, tally))) = (judged.request, ranked.get_mut(ranks[position])) else { continue };
        if let Some((id, _)) = address_limit.filter(|(id, _)| request.limits().contains(id)) {
            tally.meter.record(judgement, id, judged);
        }
        if request.ts >= minute.start() {
            tally.requests.extend((load.refused > 0).then_some(request));
            tally.asn = tally.asn.max(request.asn);
            tally.users.extend(request.journey.filter(|_| request.role() == Some(Role::Step)));
            tally.tenants.extend(request.tenant.filter(|_| request.is_success()));
            tally.machines.record(request);
        }
    }

    let owners = Owners::of(ranked.iter().flat_map(|(.., tally)| tally.requests.iter().copied()), judgement);

    let is_notable = |load: &Load, tally: &Tally| load.refused > 0 || !tally.users.iter().all_equal();
    let is_busy =
        |rank: usize, tally: &Tally| rank < if tally.machines.has_devices { BUSIEST_DEVICES } else { BUSIEST };
    let kept = ranked
        .into_iter()
        .enumerate()
        .filter(|(rank, (.., load, tally))| is_busy(*rank, tally) || is_notable(load, tally));
    Vec::from_iter(kept.map(|(_, (_, network, load, tally))| AddressUse {
        servers_of: tally.machines.servers_of(policy),
        shares: owners.shares(&tally.requests),
        start: minute.start(),
        requests: load.requests,
        peak: tally.meter.peak,
        refused: load.refused,
        users: distinct(tally.users).count() as i64,
        asn: tally.asn.map(|asn| asn.get().into()),
        grain: Grain::Minute,
        api: policy.api.clone(),
        network,
        tenants: distinct(tally.tenants).take(MAX_TENANTS).map(String::from).collect(),
    }))
}

/// Most addresses repeat one name, so neighbours are merged before anything is sorted.
fn distinct(mut names: Vec<&str>) -> impl Iterator<Item = &str> {
    names.dedup();
    names.sort_unstable();
    names.into_iter().dedup()
}
