//! Sums up what a change of policy does to hits.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Anyone can claim to be a tenant, so their number needs a bound.
const MOST_TENANTS: usize = 10_000;

/// What became of a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fate<'a> {
    Allowed,
    /// By this limit, if it is known which.
    Refused(Option<&'a str>),
}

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

#[derive(Debug, Default)]
pub(super) struct Ledger {
    pub report: Report,
    limits: BTreeMap<Option<String>, Shift>,
    moves: BTreeMap<[Option<String>; 2], i64>,
    tenants: BTreeMap<Option<String>, Shift>,
}

impl Shift {
    pub const fn changed(&self) -> i64 {
        self.vanished + self.appeared + self.moved
    }

    fn add(&mut self, before: Fate, after: Fate, requests: i64) {
        let (was_hit, is_hit) = (before != Fate::Allowed, after != Fate::Allowed);
        self.before += requests * i64::from(was_hit);
        self.after += requests * i64::from(is_hit);
        self.vanished += requests * i64::from(was_hit && !is_hit);
        self.appeared += requests * i64::from(!was_hit && is_hit);
        self.moved += requests * i64::from(was_hit && is_hit && before != after);
    }
}

impl Ledger {
    pub fn add(&mut self, tenant: Option<&str>, before: Fate, after: Fate, requests: i64) {
        let owned = |name: Option<&str>| name.map(String::from);
        self.report.total.add(before, after, requests);
        let tenant = owned(tenant);
        let has_room = self.tenants.len() < MOST_TENANTS || self.tenants.contains_key(&tenant);
        self.tenants.entry(tenant.filter(|_| has_room)).or_default().add(before, after, requests);
        if let Fate::Refused(limit) = if before == Fate::Allowed { after } else { before } {
            self.limits.entry(owned(limit)).or_default().add(before, after, requests);
        }
        if let (Fate::Refused(from), Fate::Refused(to)) = (before, after)
            && from != to
        {
            self.limits.entry(owned(from)).or_default().after -= requests;
            self.limits.entry(owned(to)).or_default().after += requests;
            *self.moves.entry([owned(from), owned(to)]).or_default() += requests;
        }
    }

    pub fn close(self) -> Report {
        let mut report = Report {
            limits: self.limits.into_iter().map(|(limit, shift)| LimitShift { limit, shift }).collect(),
            moves: self.moves.into_iter().map(|([from, to], hits)| Move { from, to, hits }).collect(),
            tenants: self.tenants.into_iter().map(|(tenant, shift)| TenantShift { tenant, shift }).collect(),
            ..self.report
        };
        report.moves.sort_by_key(|each| Reverse(each.hits));
        report.tenants.sort_by_key(|each| Reverse((each.shift.changed(), each.shift.after)));
        report
    }
}
