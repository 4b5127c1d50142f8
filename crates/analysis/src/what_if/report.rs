//! Sums up what a change of policy does to hits.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use headroom_model::what_if::{LimitShift, Move, Report, Shift, TenantShift};

/// What became of a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fate<'a> {
    Allowed,
    /// By this limit, if it is known which.
    Refused(Option<&'a str>),
}

#[derive(Debug, Default)]
pub(super) struct ReportBuilder {
    pub report: Report,
    limits: BTreeMap<Option<String>, Shift>,
    moves: BTreeMap<[Option<String>; 2], i64>,
    tenants: BTreeMap<Option<String>, Shift>,
}

impl ReportBuilder {
    pub fn add(&mut self, tenant: Option<&str>, before: Fate, after: Fate, requests: i64) {
        let owned = |name: Option<&str>| name.map(String::from);
        count(&mut self.report.total, before, after, requests);
        count(self.tenants.entry(owned(tenant)).or_default(), before, after, requests);
        if let Fate::Refused(limit) = if before == Fate::Allowed { after } else { before } {
            count(self.limits.entry(owned(limit)).or_default(), before, after, requests);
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

fn count(shift: &mut Shift, before: Fate, after: Fate, requests: i64) {
    let (was_hit, is_hit) = (before != Fate::Allowed, after != Fate::Allowed);
    shift.before += requests * i64::from(was_hit);
    shift.after += requests * i64::from(is_hit);
    shift.vanished += requests * i64::from(was_hit && !is_hit);
    shift.appeared += requests * i64::from(!was_hit && is_hit);
    shift.moved += requests * i64::from(was_hit && is_hit && before != after);
}
