//! What 429s did to a tenant, in figures that add up over any period.

use crate::cause::Cause;
use crate::subject::Per;
use crate::time::{Grain, Time};

/// A tenant's journeys whose last 429 was at one step.
///
/// A refused request that names no journey, as a refused start seldom does, counts as one journey of unknown outcome.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "harms"))]
pub struct InterruptedJourneys {
    pub start: Time,
    pub interrupted: i64,
    pub recovered: i64,
    pub lost: i64,
    pub grain: Grain,
    pub api: String,
    pub tenant: String,
    pub route: String,
}

/// A tenant's 429s of one cause, at one address or key.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "blockages"))]
pub struct RefusalSummary {
    pub start: Time,
    pub last_hit: Time,
    pub hits: i64,
    /// The tenant's journeys that no IP limit refused again.
    pub users: i64,
    /// The address's requests in the minute: the tenant's, and all. Only its first blockage has them.
    pub own_requests: i64,
    pub requests: i64,
    pub asn: Option<i64>,
    pub grain: Grain,
    pub scope: Per,
    pub cause: Option<Cause>,
    pub is_proxy: bool,
    pub api: String,
    pub tenant: String,
    pub limit: String,
    pub subject: String,
}
