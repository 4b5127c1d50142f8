//! Tells apart those who spent one address's or one key's window.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use headroom_model::request::Request;
use headroom_model::route::Role;

#[derive(Debug, Clone, Copy)]
pub(super) struct Callers {
    pub count: i64,
    /// The requests of the one that made the most.
    pub busiest: i64,
}

impl Callers {
    /// Each pair of address and user agent is one.
    pub fn of_key(requests: &[&Request]) -> Self {
        Self::told_apart_by(requests, |request| Some((request.ip, request.user_agent())))
    }

    /// End users if the log shows several, and otherwise each tenant, key and user agent.
    pub fn at_address<'a>(requests: &[&Request<'a>]) -> Self {
        let users = end_users(requests);
        let starts = requests.iter().filter(|request| request.role() == Some(Role::Start)).count();
        if users.len() > 1 {
            Self::told_apart_by(requests, |request| request.journey.filter(|journey| users.contains(journey)))
        } else if 2 * starts > requests.len() {
            // One backend may start journeys for many tenants.
            Self::told_apart_by(requests, |request| Some(request.user_agent()))
        } else {
            Self::told_apart_by(requests, |request| Some((request.tenant, request.key, request.user_agent())))
        }
    }

    fn told_apart_by<'a, Name: Eq + Hash>(
        requests: &[&Request<'a>],
        name: impl Fn(&Request<'a>) -> Option<Name>,
    ) -> Self {
        let mut counts = HashMap::<Name, i64>::default();
        for request in requests {
            if let Some(name) = name(request) {
                *counts.entry(name).or_default() += request.weight();
            }
        }
        Self { count: counts.len() as i64, busiest: counts.into_values().max().unwrap_or(0) }
    }
}

/// The journeys with `step` requests, which only an end user's device makes.
pub(super) fn end_users<'a>(requests: &[&Request<'a>]) -> HashSet<&'a str> {
    let steps = requests.iter().filter(|request| request.role() == Some(Role::Step));
    steps.filter_map(|request| request.journey).collect()
}
