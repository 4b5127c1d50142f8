//! Totals the traffic of each of a minute's addresses, and says who is behind it.

use foldhash::HashMap;
use headroom_model::findings::{AddressEntry, AddressPart, AddressUse, Visitor};
use headroom_model::request::Request;
use headroom_model::route::Role;
use headroom_model::subject::{Per, Subject, network};
use headroom_model::time::Grain;
use ipnet::IpNet;

use super::owners::Owners;
use super::servers::Servers;
use super::usage::Meter;
use crate::verdict::{Judged, Judgement};

pub(crate) struct Addresses {
    pub parts: Vec<AddressPart>,
    /// Those that an IP limit refused, and the servers that met any hit. Pages of hits join these.
    pub with_hits: Vec<AddressUse>,
    /// The highest peak of an address that was not refused.
    pub highest_unrefused_peak: i64,
}

pub(crate) fn measure(judgement: &Judgement) -> Addresses {
    let (policy, minute) = (judgement.around.policy, judgement.around.minute);
    let by_address = ByAddress::new(judgement.during(Meter::period(judgement)), policy.ipv6_prefix());
    let mut servers = Servers::new(policy);
    let mut names = Vec::new();
    let mut entries = Vec::new();
    let mut with_hits = Vec::new();
    for (network, all) in by_address.in_order() {
        let current = &all[all.partition_point(|judged| judged.request.ts < minute.start())..];
        let requests = current.iter().map(|judged| judged.request);
        if current.is_empty() {
            continue;
        }
        let journeys = requests.clone().filter(|request| request.role() == Some(Role::Step));
        let users = distinct(&mut names, journeys.filter_map(|request| request.journey)).len();
        let successes = requests.clone().filter(|request| request.is_success());
        let tenants = distinct(&mut names, successes.filter_map(|request| request.tenant));
        let served = servers.tenants_served(requests.clone());
        let visitor = |&tenant| Visitor { tenant, is_server: served.binary_search(&tenant).is_ok() };
        let entry = AddressEntry {
            network,
            requests: requests.clone().map(Request::weight).sum(),
            peak: peak(judgement, all),
            refused: refused_by_address(judgement, current),
            users: users as i64,
            asn: requests.clone().filter_map(|request| request.asn).max().map(u32::from),
            visitors: tenants.iter().map(visitor).collect(),
        };
        if requests.clone().any(|request| may_be_hit(judgement, request)) {
            with_hits.push((entry.clone(), Vec::from_iter(requests)));
        }
        entries.push(entry);
    }
    let unrefused = entries.iter().filter(|entry| entry.refused == 0);
    Addresses {
        highest_unrefused_peak: unrefused.map(|entry| entry.peak).max().unwrap_or(0),
        with_hits: rows(judgement, with_hits, &mut servers),
        parts: AddressPart::of_minute(&policy.api, minute.start(), entries),
    }
}

/// Requests grouped by address, each group in order of time.
struct ByAddress<'j, 'a> {
    /// Each address, and where its group starts and ends.
    groups: Vec<(IpNet, usize, usize)>,
    requests: Vec<&'j Judged<'a>>,
}

impl<'j, 'a> ByAddress<'j, 'a> {
    /// It is a counting sort, since a minute may have a million addresses and a vector for each would be slow.
    fn new(all: &'j [Judged<'a>], ipv6_prefix: u8) -> Self {
        let mut numbers = HashMap::default();
        let mut sizes = Vec::<(IpNet, usize)>::new();
        let numbered = Vec::from_iter(all.iter().filter_map(|judged| {
            let network = network(judged.request.ip?, ipv6_prefix);
            let number = *numbers.entry(Subject::Network(network)).or_insert_with(|| {
                sizes.push((network, 0));
                sizes.len() - 1
            });
            sizes[number].1 += 1;
            Some((number, judged))
        }));
        let mut next_start = 0;
        let mut groups = Vec::from_iter(sizes.into_iter().map(|(network, size)| {
            let start = next_start;
            next_start += size;
            (network, start, start)
        }));
        let mut requests = Vec::from_iter(numbered.iter().map(|&(_, judged)| judged));
        for (number, judged) in numbered {
            let (_, _, end) = &mut groups[number];
            requests[*end] = judged;
            *end += 1;
        }
        groups.sort_unstable_by_key(|(network, ..)| *network);
        Self { groups, requests }
    }

    fn in_order(&self) -> impl Iterator<Item = (IpNet, &[&'j Judged<'a>])> {
        self.groups.iter().map(|&(network, start, end)| (network, &self.requests[start..end]))
    }
}

/// The names in order, each once. `buffer` saves an allocation for each address.
fn distinct<'b, 'a>(buffer: &'b mut Vec<&'a str>, names: impl Iterator<Item = &'a str>) -> &'b [&'a str] {
    buffer.clear();
    buffer.extend(names);
    // Most addresses repeat one name, so neighbours are merged before anything is sorted.
    buffer.dedup();
    buffer.sort_unstable();
    buffer.dedup();
    buffer
}

/// The highest count in one window of the policy's first IP limit.
fn peak<'a>(judgement: &Judgement<'a>, requests: &[&Judged<'a>]) -> i64 {
    let Some(id) = judgement.around.policy.address_limit() else { return 0 };
    let mut meter = Meter::default();
    for judged in requests.iter().filter(|judged| judged.request.limits().contains(&id)) {
        meter.record(judgement, id, judged);
    }
    meter.peak
}

fn refused_by_address(judgement: &Judgement, requests: &[&Judged]) -> i64 {
    let limits = &judgement.around.policy.limits;
    let refusals = requests.iter().filter_map(|judged| Some((judged.verdict.as_ref()?.refuser()?, judged.request)));
    refusals.filter(|(refuser, _)| limits[refuser.limit].per == Per::Ip).map(|(_, request)| request.weight()).sum()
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

fn rows<'a>(
    judgement: &Judgement<'a>,
    with_hits: Vec<(AddressEntry<&'a str>, Vec<&'a Request<'a>>)>,
    servers: &mut Servers<'a>,
) -> Vec<AddressUse> {
    let around = judgement.around;
    let refused = with_hits.iter().filter(|(entry, _)| entry.refused > 0);
    let owners = Owners::of(refused.flat_map(|(_, requests)| requests.iter().copied()), judgement);

    // An address that is refused throughout a minute showed whose server it is in the one before.
    let without_success = with_hits.iter().filter(|(entry, _)| entry.visitors.is_empty());
    let mut earlier = HashMap::from_iter(without_success.map(|(entry, _)| (entry.network, Vec::new())));
    let ipv6_prefix = around.policy.ipv6_prefix();
    for request in if earlier.is_empty() { &[] } else { around.previous } {
        if let Some(requests) = request.ip.and_then(|ip| earlier.get_mut(&network(ip, ipv6_prefix))) {
            requests.push(request);
        }
    }

    let rows = with_hits.into_iter().map(|(entry, requests)| {
        let mut row = AddressUse::new(&around.policy.api, Grain::Minute, around.minute.start(), &entry);
        if let Some(earlier) = earlier.get(&entry.network) {
            let served = servers.tenants_served(earlier.iter().chain(&requests).copied());
            row.servers_of = served.iter().copied().map(String::from).collect();
        }
        if entry.refused > 0 {
            row.shares = owners.shares(&requests);
        }
        row
    });
    rows.filter(|row| row.refused > 0 || !row.servers_of.is_empty()).collect()
}
