//! Counts of events and of hits.

use crate::cause::{Cause, Kind};
use crate::subject::Per;
use crate::time::{Grain, Time};

/// How much traffic there was.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "volume"))]
pub struct Volume {
    pub api: String,
    pub grain: Grain,
    pub start: Time,
    pub events: i64,
    pub hits: i64,
    /// Minutes that showed only 429s or a sample, whose usage is therefore a lower bound.
    pub partial_minutes: i64,
    pub last_event: Time,
}

/// How many hits were alike.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "hit_counts"))]
pub struct HitCount {
    pub api: String,
    pub grain: Grain,
    pub start: Time,
    /// See [`Hit::party`].
    pub tenant: Option<String>,
    /// The tenant that they name, if it was neither charged nor affected.
    pub claimed_tenant: Option<String>,
    pub kind: Kind,
    pub limit: Option<String>,
    pub scope: Option<Per>,
    pub cause: Option<Cause>,
    pub hits: i64,
    pub key: Option<String>,
}

/// A tenant's requests that are worth counting although they are not hits.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "tallies"))]
pub struct Tally {
    pub api: String,
    pub start: Time,
    pub tenant: String,
    pub duplicates_prevented: i64,
    /// Requests over a byte cap.
    pub too_large: i64,
}
