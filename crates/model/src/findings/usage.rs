//! A tenant's use of a limit.

use crate::time::{Grain, Time};

/// A window that goes above this share of its limit is near it.
pub const NEAR_LIMIT_PCT: i64 = 80;

/// One tenant's use of one limit, for one key if the limit counts by key.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "usage"))]
pub struct Usage {
    pub start: Time,
    /// Requests that reached the limit.
    pub requests: i64,
    /// Those of them that it refused.
    pub refused: i64,
    /// The most requests in one window, or the most tokens missing from a bucket.
    pub peak: i64,
    pub windows_near: i64,
    /// From each window's first refusal to its reset.
    pub blocked_ms: i64,
    /// How many addresses the requests came from, counted up to a few dozen.
    pub addresses: i64,
    pub grain: Grain,
    pub api: String,
    /// Null for a key whose tenant the log does not name.
    pub tenant: Option<String>,
    pub limit: String,
    pub key: Option<String>,
}
