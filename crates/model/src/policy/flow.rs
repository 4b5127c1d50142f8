//! The requests that one end user makes, and how many such users the limits leave room for.

use serde::Serialize;

use crate::policy::Policy;
use crate::policy::limit::{Counts, Limit};
use crate::subject::Per;
use crate::time::{MINUTE, Micros};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Flow {
    pub name: String,
    pub steps: Vec<Step>,
    /// The users a minute on one address that the API's own documentation promises.
    pub quoted_users_per_ip: Option<i64>,
    /// The API's option that turns this flow on.
    pub option: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Step {
    /// A position in the policy's routes.
    pub route: usize,
    /// The typical time since the step before.
    pub after: Micros,
}

/// The most users a minute who can finish a flow, by plain arithmetic.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Ceiling {
    pub flow: String,
    pub requests: i64,
    pub users_per_ip: Option<i64>,
    pub users_per_tenant: Option<i64>,
}

impl Policy {
    /// Of the limits that count by `per`, the one with room for the fewest users a minute, and how many.
    pub fn tightest(&self, flow: &Flow, per: Per) -> Option<(&Limit, i64)> {
        let limits = self.limits.iter().enumerate();
        limits
            .filter(|(_, limit)| limit.per == per && limit.counts != Counts::AuthFailures)
            .filter_map(|(id, limit)| {
                let meets = |step: &&Step| self.routes[step.route].limits.contains(&id);
                let requests = flow.steps.iter().filter(meets).count() as i64;
                Some((limit, limit.pace_over(MINUTE).checked_div(requests)?))
            })
            .min_by_key(|(_, users)| *users)
    }

    pub fn ceiling(&self, flow: &Flow) -> Ceiling {
        let users_per = |per| self.tightest(flow, per).map(|(_, users)| users);
        Ceiling {
            flow: flow.name.clone(),
            requests: flow.steps.len() as i64,
            users_per_ip: users_per(Per::Ip),
            users_per_tenant: users_per(Per::Tenant),
        }
    }
}
