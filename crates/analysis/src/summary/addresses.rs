//! Totals the traffic of each of a minute's addresses, and says who is behind it.

use std::num::NonZeroU32;

use foldhash::HashMap;
use headroom_model::findings::{AddressEntry, AddressPart, AddressUse, Visitor};
use headroom_model::policy::Policy;
use headroom_model::request::Request;
use headroom_model::route::Role;
use headroom_model::subject::{Per, Subject, network};
use headroom_model::time::Grain;
use ipnet::IpNet;
use itertools::Itertools;

use super::names::Names;
use super::owners::Owners;
use super::servers::{Clients, Machines};
use super::usage::Meter;
use crate::verdict::{Judged, Judgement};

pub(crate) struct Addresses {
    pub parts: Vec<AddressPart>,
    /// Those that an IP limit refused, and the servers that met any hit. Pages of hits join these.
    pub with_hits: Vec<AddressUse>,
    /// The highest peak of an address that was not refused.
    pub highest_unrefused_peak: i64,
}

/// One address's minute, as far as it has been read.
#[derive(Default)]
struct Tally<'a> {
    requests: i64,
    refused: i64,
    asn: Option<NonZeroU32>,
    may_have_hit: bool,
    /// Of the policy's first IP limit.
    meter: Meter,
    /// The journeys with `step` requests.
    users: Names<'a>,
    /// Those with a 2xx.
    tenants: Names<'a>,
    machines: Machines<'a>,
}

/// An address that may have met a hit.
struct WithHit<'a> {
    entry: AddressEntry<&'a str>,
    /// Whether it is known to be no server.
    has_devices: bool,
}

pub(crate) fn measure(judgement: &Judgement) -> Addresses {
    let (policy, minute) = (judgement.around.policy, judgement.around.minute);
    let (address_limit, ipv6_prefix) = (policy.address_limit(), policy.ipv6_prefix());
    let mut clients = Clients::new(policy);
    let mut positions = HashMap::default();
    let mut tallies = Vec::<(IpNet, Tally)>::new();
    for judged in judgement.during(Meter::period(judgement)) {
        let Some(network) = judged.request.ip.map(|ip| network(ip, ipv6_prefix)) else { continue };
        let position = *positions.entry(Subject::Network(network)).or_insert_with(|| {
            tallies.push((network, Tally::default()));
            tallies.len() - 1
        });
        let (_, tally) = &mut tallies[position];
        if let Some(id) = address_limit.filter(|id| judged.request.limits().contains(id)) {
            tally.meter.record(judgement, id, judged);
        }
        if judged.request.ts >= minute.start() {
            tally.add(judgement, judged, &mut clients);
        }
    }

    let seen = tallies.iter().enumerate().filter(|(_, (_, tally))| tally.requests > 0);
    let in_order = seen.map(|(position, &(network, _))| (network, position)).sorted_unstable();
    let mut with_hits = Vec::new();
    let entries = Vec::from_iter(in_order.map(|(network, position)| {
        let (_, tally) = &mut tallies[position];
        let entry = tally.entry(network);
        with_hits.extend(
            tally.may_have_hit.then(|| WithHit { entry: entry.clone(), has_devices: tally.machines.has_devices }),
        );
        entry
    }));
    let unrefused = entries.iter().filter(|entry| entry.refused == 0);
    Addresses {
        highest_unrefused_peak: unrefused.map(|entry| entry.peak).max().unwrap_or(0),
        with_hits: rows(judgement, &with_hits, &mut clients),
        parts: AddressPart::of_minute(&policy.api, minute.start(), entries),
    }
}

impl<'a> Tally<'a> {
    fn add(&mut self, judgement: &Judgement<'a>, judged: &Judged<'a>, clients: &mut Clients<'a>) {
        let request = judged.request;
        let refuser = judged.verdict.as_ref().and_then(|verdict| verdict.refuser());
        if refuser.is_some_and(|refuser| judgement.around.policy.limits[refuser.limit].per == Per::Ip) {
            self.refused += request.weight();
        }
        self.requests += request.weight();
        self.asn = self.asn.max(request.asn);
        self.may_have_hit |= may_be_hit(judgement, request);
        self.users.add(request.journey.filter(|_| request.role() == Some(Role::Step)));
        self.tenants.add(request.tenant.filter(|_| request.is_success()));
        self.machines.record(request, clients);
    }

    fn entry(&mut self, network: IpNet) -> AddressEntry<&'a str> {
        let served = self.machines.tenants_served();
        let visitor = |&tenant| Visitor { tenant, is_server: served.binary_search(&tenant).is_ok() };
        AddressEntry {
            network,
            requests: self.requests,
            peak: self.meter.peak,
            refused: self.refused,
            users: self.users.distinct().len() as i64,
            asn: self.asn.map(u32::from),
            visitors: self.tenants.distinct().iter().map(visitor).collect(),
        }
    }
}

fn may_be_hit(judgement: &Judgement, request: &Request) -> bool {
    let may_be_idempotency_error = || {
        judgement.around.policy.idempotency.as_ref().is_some_and(|rules| {
            rules.answers().any(|(_, answer)| answer.status == request.status)
                || rules.reported_kind(&request.event()).is_some()
        })
    };
    request.is_rate_limited() || (request.status >= 400 && may_be_idempotency_error())
}

fn rows<'a>(judgement: &Judgement<'a>, with_hits: &[WithHit<'a>], clients: &mut Clients<'a>) -> Vec<AddressUse> {
    let around = judgement.around;
    let refused = with_hits.iter().map(|address| &address.entry).filter(|entry| entry.refused > 0);
    let refused = requests_from(around.policy, refused, around.current.iter());
    let owners = Owners::of(refused.values().flatten().copied(), judgement);
    // An address that is refused throughout a minute showed whose server it is in the one before.
    let locked_out = with_hits.iter().filter(|address| address.entry.visitors.is_empty() && !address.has_devices);
    let locked_out = locked_out.map(|address| &address.entry);
    let locked_out = requests_from(around.policy, locked_out, around.previous.iter().chain(around.current));

    let rows = with_hits.iter().map(|WithHit { entry, .. }| {
        let mut row = AddressUse::new(&around.policy.api, Grain::Minute, around.minute.start(), entry);
        if let Some(requests) = locked_out.get(&Subject::Network(entry.network)) {
            let mut machines = Machines::default();
            requests.iter().for_each(|request| machines.record(request, clients));
            row.servers_of = machines.tenants_served().iter().copied().map(String::from).collect();
        }
        if let Some(requests) = refused.get(&Subject::Network(entry.network)) {
            row.shares = owners.shares(requests);
        }
        row
    });
    rows.filter(|row| row.refused > 0 || !row.servers_of.is_empty()).collect()
}

/// Those of the requests that came from these addresses, by address.
fn requests_from<'e, 'a: 'e>(
    policy: &Policy,
    addresses: impl Iterator<Item = &'e AddressEntry<&'a str>>,
    requests: impl Iterator<Item = &'a Request<'a>>,
) -> HashMap<Subject<'a>, Vec<&'a Request<'a>>> {
    let mut by_address = HashMap::from_iter(addresses.map(|entry| (Subject::Network(entry.network), Vec::new())));
    if !by_address.is_empty() {
        let ipv6_prefix = policy.ipv6_prefix();
        for request in requests {
            if let Some(own) = by_address.get_mut(&Subject::of(request, Per::Ip, ipv6_prefix)) {
                own.push(request);
            }
        }
    }
    by_address
}
