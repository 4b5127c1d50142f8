//! Makes a log with the `Limiter`, and analyses it minute by minute.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use headroom_analysis::around::Around;
use headroom_analysis::dedupe::Traffic;
use headroom_analysis::draft::{Draft, Findings};
use headroom_analysis::fold::{Fold, Step};
use headroom_limits::limiter::{Limiter, Refused};
use headroom_model::event::Event;
use headroom_model::findings::Hit;
use headroom_model::policy::Policy;
use headroom_model::time::{MILLISECOND, Time};
use itertools::Itertools;

/// A time of day on 1 January 2027, such as `12:04:59.5`.
pub fn at(clock: &str) -> Time {
    format!("2027-01-01T{clock}Z").parse().unwrap()
}

/// Each of `limits` is the inside of an inline table, without its name and routes. They are named `a`, `b`, `c`.
pub fn policy(limits: &[&str]) -> Policy {
    let tables =
        limits.iter().zip('a'..).map(|(keys, name)| format!("{{ name = '{name}', routes = ['all'], {keys} }}"));
    let text = format!("api = 'test'\nroutes.all = '* /{{*rest}}'\nlimits = [{}]", { tables }.join(", "));
    text.parse().unwrap_or_else(|error| panic!("{error} in {text}"))
}

pub fn call(host: u8, tenant: &'static str, key: &'static str) -> Event<'static> {
    let ip = Some(IpAddr::from([203, 0, 113, host]));
    Event { ip, tenant: Some(tenant), key: Some(key), path: "/orders", status: 200, ..Event::default() }
}

/// One caller's requests, `gap_ms` apart.
pub fn run(from: Time, count: i64, gap_ms: i64) -> impl Iterator<Item = Event<'static>> {
    (0..count).map(move |n| Event { ts: from + n * gap_ms * MILLISECOND, ..call(1, "acme", "k1") })
}

#[derive(Debug, Clone)]
pub struct Line {
    pub event: Event<'static>,
    id: String,
    /// What really happened.
    pub refused: Option<Refused>,
}

#[derive(Debug, Clone)]
pub struct Log(pub Vec<Line>);

impl Line {
    /// How many calls were made before it.
    pub fn place(&self) -> usize {
        self.id.parse().unwrap()
    }
}

impl Log {
    pub fn of(policy: &Policy, calls: impl IntoIterator<Item = Event<'static>>) -> Self {
        let mut limiter = Limiter::default();
        Self(Vec::from_iter(calls.into_iter().sorted_by_key(|call| call.ts).enumerate().map(|(id, call)| {
            let refused = limiter.admit(policy, &policy.route(&call)).err();
            let status = if refused.is_some() { 429 } else { call.status };
            Line { event: Event { status, ..call }, id: id.to_string(), refused }
        })))
    }

    /// As a source that changes each event, or loses it, would have it.
    pub fn seen(&self, mut see: impl FnMut(Line) -> Option<Event<'static>>) -> Self {
        Self(Vec::from_iter(self.0.iter().filter_map(|line| Some(Line { event: see(line.clone())?, ..line.clone() }))))
    }

    pub fn findings(&self, policy: &Policy) -> Vec<Findings> {
        let events = self.0.iter().map(|line| Event { id: Some(&line.id), ..line.event }).collect_vec();
        let by_minute = events.iter().map(|event| policy.route(event)).into_group_map_by(|request| request.ts.minute());
        let arena = Default::default();
        let traffic =
            BTreeMap::from_iter(by_minute.into_iter().map(|(minute, all)| (minute, Traffic::new(policy, all, &arena))));
        let (mut fold, shared_policy) = (Fold::default(), Arc::new(policy.clone()));
        Vec::from_iter(traffic.keys().map(|&minute| {
            let [previous, current, next] =
                minute.with_neighbours().map(|read| traffic.get(&read).map_or(&[][..], Traffic::requests));
            let state = fold.state_for(minute);
            let draft =
                Draft::new(Around { policy, minute, previous, current, next, reports: current, damaged: &[], state });
            let step = Step { minute, policy: shared_policy.clone(), events: 0, needs_checkpoint: false };
            fold.push(step, draft.changes.clone());
            draft.finish(&BTreeMap::new())
        }))
    }

    /// Each hit, with the truth about it.
    pub fn hits<'a>(&self, found: &'a [Findings]) -> Vec<(&'a Hit, Refused)> {
        let truths = BTreeMap::from_iter(self.0.iter().filter_map(|line| Some((&line.id, line.refused?))));
        found.iter().flat_map(|found| &found.linked.hits).map(|hit| (hit, truths[hit.id.as_ref().unwrap()])).collect()
    }

    /// How many hits there are for each limit and basis, as `a counted ×3`.
    pub fn verdicts(&self, policy: &Policy) -> Vec<String> {
        let hits = self
            .findings(policy)
            .into_iter()
            .flat_map(|found| found.linked.hits)
            .map(|hit| (hit.limit.unwrap_or("-".into()), hit.basis));
        hits.sorted().dedup_with_count().map(|(count, (limit, basis))| format!("{limit} {basis} ×{count}")).collect()
    }
}
