use headroom_engine::{Cap, Ceiling, Counts, Per, Policy, SECOND};
use serde::Serialize;

/// A policy as callers of the API need to know it.
#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct PolicySheet {
    api: String,
    /// Whether the limits are the same for every tenant, with no way to raise one.
    fixed: bool,
    /// In the order that they are checked.
    limits: Vec<LimitSheet>,
    caps: Vec<Cap>,
    ceilings: Vec<Ceiling>,
    assumptions: Vec<String>,
}

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
struct LimitSheet {
    name: String,
    per: Per,
    routes: Vec<String>,
    max: i64,
    window_secs: i64,
    before_auth: bool,
    counts: Counts,
}

impl PolicySheet {
    pub fn of(policy: &Policy) -> Self {
        let limits = policy.limits.iter().map(|limit| LimitSheet {
            name: limit.name.clone(),
            per: limit.per,
            routes: policy.routes_of(limit).map(ToString::to_string).collect(),
            max: limit.max,
            window_secs: limit.window / SECOND,
            before_auth: limit.before_auth,
            counts: limit.counts,
        });
        Self {
            api: policy.api.clone(),
            fixed: policy.fixed,
            limits: limits.collect(),
            caps: policy.caps.clone(),
            ceilings: policy.flows.iter().map(|flow| policy.ceiling(flow)).collect(),
            assumptions: policy.assumptions.clone(),
        }
    }
}
