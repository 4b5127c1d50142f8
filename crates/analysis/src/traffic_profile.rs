//! Measures how a tenant's users behave, as a start for planning its launch.

use std::collections::BTreeSet;

use foldhash::HashMap;
use headroom_model::policy::Policy;
use headroom_model::request::Request;
use headroom_model::route::Role;
use headroom_model::subject::network;
use headroom_model::time::Minute;
use headroom_model::traffic_profile::TrafficProfile;
use ipnet::IpNet;
use itertools::Itertools;

/// One person may well try twice from home.
const SHARED_FROM_USERS: usize = 3;
/// Fewer meetings on one address say too little about how many addresses there are.
const ENOUGH_MEETINGS: usize = 20;

/// The users who began in one minute.
#[derive(Debug, Default)]
pub struct ProfileSample {
    own: Vec<Visit>,
    /// Of every tenant.
    users_by_address: HashMap<IpNet, usize>,
    keys: BTreeSet<String>,
}

#[derive(Debug)]
struct Visit {
    flow: Option<String>,
    address: Option<IpNet>,
    /// Others' requests from that address in the minute.
    neighbour_requests: usize,
}

impl ProfileSample {
    /// `requests` are those of the minute before, this one and the next.
    pub fn of(policy: &Policy, minute: Minute, requests @ [_, current, _]: [&[Request]; 3], tenant: &str) -> Self {
        let limited = current.iter().filter(|request| request.tenant == Some(tenant) && !request.limits().is_empty());
        let limited = limited.filter(|request| !request.failed_authentication());
        let keys = limited.clone().filter_map(|request| request.key).unique().map(String::from).collect();
        if !policy.flows.is_empty() {
            return Self { keys, ..Self::of_journeys(policy, minute, requests, tenant) };
        }
        let visit = |request: &Request| Visit {
            flow: request.route_name().map(String::from),
            address: None,
            neighbour_requests: 0,
        };
        Self { own: limited.map(visit).collect(), keys, ..Self::default() }
    }

    fn of_journeys(policy: &Policy, minute: Minute, [previous, current, next]: [&[Request]; 3], tenant: &str) -> Self {
        let address = |request: &Request| request.ip.map(|ip| network(ip, policy.ipv6_prefix()));
        let all = previous.iter().chain(current).chain(next);
        let journeys = all.filter_map(|request| Some((request.journey?, request))).into_group_map();
        let is_own = |requests: &[&Request]| {
            requests.iter().any(|request| request.is_success() && request.tenant == Some(tenant))
        };
        let own_journeys =
            BTreeSet::from_iter(journeys.iter().filter(|(_, requests)| is_own(requests)).map(|(journey, _)| *journey));
        let is_others = |request: &&Request| {
            request.tenant != Some(tenant) && request.journey.is_none_or(|journey| !own_journeys.contains(journey))
        };
        let others = current
            .iter()
            .filter(|request| !request.limits().is_empty())
            .filter(is_others)
            .filter_map(address)
            .counts();

        // A backend may make the other calls, but steps come from the user's device.
        let has_steps = policy.routes.iter().any(|route| route.role == Some(Role::Step));
        let mut sample = Self::default();
        for (journey, requests) in &journeys {
            let first_step = requests.iter().find(|request| !has_steps || request.role() == Some(Role::Step));
            let Some(first_step) = first_step.filter(|step| step.ts.minute() == minute) else { continue };
            let address = address(first_step);
            address.into_iter().for_each(|address| *sample.users_by_address.entry(address).or_default() += 1);
            if own_journeys.contains(journey) {
                let neighbour_requests = address.and_then(|address| others.get(&address)).copied().unwrap_or(0);
                sample.own.push(Visit { flow: flow_of(policy, requests), address, neighbour_requests });
            }
        }
        sample
    }
}

/// The shortest flow that holds the steps which succeeded. An unfinished journey may have been on its way
/// through a longer one, so it tells only if there is no other.
fn flow_of(policy: &Policy, requests: &[&Request]) -> Option<String> {
    let done = requests.iter().filter(|request| request.is_success() && request.role() != Some(Role::Status));
    let is_finished = done.clone().any(|request| request.role() == Some(Role::Finish));
    let done = done.filter_map(|request| request.route_name()).counts();
    let fitting = policy.flows.iter().filter(|flow| {
        let steps = |route: &str| flow.steps.iter().filter(|step| policy.routes[step.route].name == route).count();
        done.iter().all(|(route, &count)| count <= steps(route))
    });
    let flow = if is_finished { fitting.min_by_key(|flow| flow.steps.len()) } else { fitting.exactly_one().ok() };
    flow.map(|flow| flow.name.clone())
}

pub fn of_samples(samples: &[ProfileSample]) -> Option<TrafficProfile> {
    let visits = || samples.iter().flat_map(|sample| &sample.own);
    let (users, flows) = (visits().count(), visits().filter_map(|visit| visit.flow.as_ref()).counts());
    let crowds = samples
        .iter()
        .flat_map(|sample| &sample.users_by_address)
        .map(|(ip, users)| (ip, *users))
        .into_grouping_map()
        .sum();
    let is_shared = |visit: &&Visit| visit.address.is_some_and(|address| crowds[&address] >= SHARED_FROM_USERS);
    let shared = visits().filter(is_shared).collect_vec();

    // Carriers move their users to other addresses over the days, so meetings within a minute tell the most.
    let by_minute = samples.iter().map(|sample| meetings(sample.own.iter().filter(is_shared)));
    let (pairs, met) = Some(by_minute.fold((0, 0), |sum, (pairs, met)| (sum.0 + pairs, sum.1 + met)))
        .filter(|&(_, met)| met >= ENOUGH_MEETINGS)
        .unwrap_or_else(|| meetings(shared.iter().copied()));
    let shared_ips = (pairs + met / 2).checked_div(met).unwrap_or(shared.len());

    let ratio = |part: usize, whole: usize, steps: f64| (steps * part as f64 / whole.max(1) as f64).round() / steps;
    let known = flows.values().sum();
    (users > 0).then(|| TrafficProfile {
        sampled_minutes: samples.len(),
        sampled_users: users,
        mix: flows.iter().map(|(&flow, &count)| (flow.clone(), ratio(count, known, 1_000.0))).collect(),
        shared_fraction: ratio(shared.len(), users, 100.0),
        shared_ips: (shared_ips > 0).then_some(shared_ips as u32),
        baseline_users_per_minute: ratio(users, samples.len(), 10.0),
        neighbour_requests_per_minute: ratio(
            shared.iter().map(|visit| visit.neighbour_requests).sum(),
            shared.len(),
            10.0,
        ),
        keys: samples.iter().map(|sample| sample.keys.len()).fold(1, usize::max) as u32,
    })
}

/// The pairs that these users make, and how many of those are on one address.
fn meetings<'a>(visits: impl Iterator<Item = &'a Visit>) -> (usize, usize) {
    let pairs = |users: usize| users * users.saturating_sub(1) / 2;
    let counts = visits.counts_by(|visit| visit.address);
    (pairs(counts.values().sum()), counts.into_values().map(pairs).sum())
}
