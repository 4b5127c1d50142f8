//! What a replay under a changed policy found.

use serde::{Deserialize, Serialize};

use crate::cause::Cause;
use crate::time::Time;

/// For the whole and for a tenant, `after` is `before - vanished + appeared`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Shift {
    /// The 429s in the log.
    pub before: i64,
    pub after: i64,
    pub vanished: i64,
    pub appeared: i64,
    /// Still refused, but by another limit.
    pub moved: i64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TenantShift {
    /// Null for hits that are tied to no tenant.
    pub tenant: Option<String>,
    #[serde(flatten)]
    pub shift: Shift,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LimitShift {
    /// Null for 429s whose limit is not known.
    pub limit: Option<String>,
    /// `moved` are those that left it. Those that came to it are in `after` alone.
    #[serde(flatten)]
    pub shift: Shift,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Move {
    pub from: Option<String>,
    pub to: Option<String>,
    pub hits: i64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = WhatIfReport))]
pub struct Report {
    pub events: i64,
    #[serde(flatten)]
    pub total: Shift,
    /// Requests that the real policy's replay answers otherwise than the log did. Unless the change
    /// alters that replay's answer, they are left as logged.
    pub unreproduced: i64,
    /// Vanished hits that would go on to a limit whose subject the log does not name.
    pub unchecked: i64,
    /// Whether the log has only whole seconds, so that a bucket or a sliding window met each second's requests evenly spaced.
    #[serde(default)]
    pub is_spaced_evenly: bool,
    pub limits: Vec<LimitShift>,
    pub moves: Vec<Move>,
    /// Those with hits before or after, the most changed first.
    pub tenants: Vec<TenantShift>,
}

impl Shift {
    pub const fn changed(&self) -> i64 {
        self.vanished + self.appeared + self.moved
    }
}

/// What the analysis found of one 429.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredHit {
    pub ts: Time,
    pub fingerprint: i64,
    pub limit: Option<String>,
    /// Charged or affected.
    pub tenant: Option<String>,
    pub cause: Option<Cause>,
}
