//! The calls that each kind of simulated user makes.
//!
//! A call meets only the limits that could refuse it or that it could fill for someone else, and one
//! that is left with none never goes through the limiter. That spares most of a launch's calls.

use std::ops::Range;

use headroom_model::policy::{Counts, Limit, Policy, Step};
use headroom_model::route::{LimitId, Role, Route};
use headroom_model::subject::Per;
use headroom_model::time::{MINUTE, Micros, SECOND};
use itertools::{Itertools, chain};

use super::{Launch, StartsFrom};

/// Other traffic starts before the launch does, and goes on after its last arrival.
const BACKGROUND_MINUTES: Range<i64> = -2..5;

#[derive(Debug)]
pub(super) struct Call {
    /// A position in the policy's routes.
    pub step: usize,
    pub route: Route,
    pub after: Micros,
    pub is_from_backend: bool,
}

/// One flow, as each kind of user goes through it.
#[derive(Debug)]
pub(super) struct Scripts {
    /// The share of users in this flow and those before it.
    pub up_to_share: f64,
    pub on_shared_address: Vec<Call>,
    pub on_own_address: Vec<Call>,
    /// Another tenant's user, who shares nothing but the address.
    pub neighbour: Vec<Call>,
}

impl Launch {
    pub(super) fn scripts(&self, policy: &Policy) -> Vec<Scripts> {
        let mut up_to_share = 0.0;
        Vec::from_iter(self.flows(policy).map(|(steps, share)| {
            up_to_share += share;
            let is_ip = |id: LimitId| policy.limits[id].per == Per::Ip;
            let alone_can_fill = |id: LimitId| {
                let calls = steps.iter().filter(|step| policy.routes[step.route].limits.contains(&id)).count();
                calls as i64 * i64::from(1 + self.retries) > policy.limits[id].capacity
            };
            Scripts {
                up_to_share,
                on_shared_address: self.calls(policy, &steps, |_, _| true),
                on_own_address: self
                    .calls(policy, &steps, |id, is_from_backend| is_from_backend || !is_ip(id) || alone_can_fill(id)),
                neighbour: Self::default().calls(policy, &steps, |id, _| is_ip(id)),
            }
        }))
    }

    /// The time that a run covers, from the launch's start.
    pub(super) fn span(&self) -> Range<Micros> {
        BACKGROUND_MINUTES.start * MINUTE..self.length() + BACKGROUND_MINUTES.end * MINUTE
    }

    /// Requests in a flow, over the mix.
    pub(super) fn mean_steps(&self, policy: &Policy) -> f64 {
        self.flows(policy).map(|(steps, share)| share * steps.len() as f64).sum()
    }

    /// A minute, on all the shared addresses.
    pub(super) fn neighbour_requests(&self) -> f64 {
        if self.shared_fraction > 0.0 { self.neighbour_requests_per_minute * f64::from(self.addresses()) } else { 0.0 }
    }

    fn flows(&self, policy: &Policy) -> impl Iterator<Item = (Vec<Step>, f64)> {
        let whole: f64 = self.mix.values().sum();
        let used = self.mix.iter().filter(|(_, share)| **share > 0.0);
        used.filter_map(move |(name, share)| Some((steps_of(policy, name)?, share / whole)))
    }

    fn calls(&self, policy: &Policy, steps: &[Step], matters: impl Fn(LimitId, bool) -> bool) -> Vec<Call> {
        let status = policy.routes.iter().position(|route| route.role == Some(Role::Status));
        let poll = status
            .zip(self.poll_seconds)
            .map(|(route, every)| Step { route, after: (every * SECOND as f64) as Micros });
        let is_from_backend = |step: &Step| {
            self.is_job()
                || (self.starts_from == StartsFrom::Backend && policy.routes[step.route].role == Some(Role::Start))
        };
        let steps = steps.iter().map(|step| (*step, is_from_backend(step)));
        let polls = poll.into_iter().cycle().take(self.polls()).map(|step| (step, true));
        chain!(steps, polls)
            .map(|(Step { route: step, after }, is_from_backend)| {
                let mut route = policy.routes[step].clone();
                route.limits.retain(|&id| is_spent(&policy.limits[id]) && matters(id, is_from_backend));
                Call { step, route, after, is_from_backend }
            })
            .collect_vec()
    }
}

/// A flow's steps, or the one step that a route's name stands for.
pub(super) fn steps_of(policy: &Policy, name: &str) -> Option<Vec<Step>> {
    let flow = policy.flows.iter().find(|flow| flow.name == name).map(|flow| flow.steps.clone());
    flow.or_else(|| {
        policy.routes.iter().position(|route| route.name == name).map(|route| vec![Step { route, after: 0 }])
    })
}

/// Simulated users all have valid keys.
pub(super) fn is_spent(limit: &Limit) -> bool {
    limit.counts != Counts::AuthFailures
}
