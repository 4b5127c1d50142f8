use headroom_model::findings::{Drift, PoorFit};
use headroom_model::policy::{Algorithm, Cap, Ceiling, Counts, Limit};
use headroom_model::subject::Per;
use headroom_model::time::{SECOND, Time};
use headroom_store::error::Result;
use headroom_store::read::{Override, Reader};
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
    /// Where the API did not follow it in the last day of events. Null for a tenant.
    drift: Option<Vec<Drift>>,
    /// Set if that day had too many requests that it cannot account for. Null for a tenant.
    poor_fit: Option<PoorFit>,
}

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
struct LimitSheet {
    name: String,
    per: Per,
    routes: Vec<String>,
    algorithm: Algorithm,
    max: i64,
    window_secs: i64,
    /// Set for a token bucket.
    burst: Option<i64>,
    before_auth: bool,
    counts: Counts,
    /// A tenant is given only its own.
    overrides: Vec<OverrideSheet>,
}

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
struct OverrideSheet {
    /// Whether `name` is a tenant or a key.
    per: Per,
    name: String,
    max: i64,
    burst: Option<i64>,
}

impl PolicySheet {
    pub async fn at(reader: &Reader, time: Time) -> Result<Self> {
        let policy = reader.policy_at(time);
        let fit = match reader.clone().into_staff() {
            Ok(staff) => Some(staff.policy_fit_by(time).await?),
            Err(_) => None,
        };
        let overrides = reader.overrides(policy).await?;
        let burst = |limit: &Limit| limit.algorithm.is_bucket().then_some(limit.capacity);
        let limits = policy.limits.iter().map(|limit| LimitSheet {
            name: limit.name.clone(),
            per: limit.per,
            routes: policy.routes_of(limit).map(ToString::to_string).collect(),
            algorithm: limit.algorithm,
            max: limit.max,
            window_secs: limit.window / SECOND,
            burst: burst(limit),
            before_auth: limit.before_auth,
            counts: limit.counts,
            overrides: Vec::from_iter(overrides.iter().filter(|each| each.limit.name == limit.name).map(
                |&Override { per, name, limit }| OverrideSheet {
                    per,
                    name: name.into(),
                    max: limit.max,
                    burst: burst(limit),
                },
            )),
        });
        Ok(Self {
            api: policy.api.clone(),
            fixed: policy.fixed,
            limits: limits.collect(),
            caps: policy.caps.clone(),
            ceilings: policy.flows.iter().map(|flow| policy.ceiling(flow)).collect(),
            assumptions: policy.assumptions.clone(),
            poor_fit: fit.as_ref().and_then(|fit| fit.poor_fit.clone()),
            drift: fit.map(|fit| fit.drift),
        })
    }
}
