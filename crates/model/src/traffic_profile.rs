//! How a tenant's users behave, as a start for planning its launch.

use std::collections::BTreeMap;

use serde::Serialize;

/// Its fields are those of a launch. Where a policy has no flows, each request counts as a user.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TrafficProfile {
    /// What the figures rest on: some of the minutes in which the tenant was active, and its users in them.
    pub sampled_minutes: usize,
    pub sampled_users: usize,
    pub mix: BTreeMap<String, f64>,
    pub shared_fraction: f64,
    /// As many evenly used addresses would bring its users together as often.
    pub shared_ips: Option<u32>,
    pub baseline_users_per_minute: f64,
    pub neighbour_requests_per_minute: f64,
    pub keys: u32,
}
