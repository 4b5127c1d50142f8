//! Measures each tenant's requests against the limits that count by tenant or key.

use std::net::IpAddr;

use foldhash::HashMap;

use crate::policy::MANY_ADDRESSES;
use crate::verdict::{Judged, Judgement};
use crate::{Gate, Grain, Limit, LimitId, MILLISECOND, Micros, Minute, Per, Period, Time};

/// A window that goes above this share of its limit is near it.
pub const NEAR_LIMIT_PCT: i64 = 80;

/// One tenant's use of one limit, for one key if the limit counts by key.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "usage"))]
pub struct Usage {
    pub start: Time,
    /// Requests that reached the limit.
    pub requests: i64,
    /// Those of them that it refused.
    pub refused: i64,
    /// The most requests in one window.
    pub peak: i64,
    pub windows_near: i64,
    /// From each window's first refusal to its reset.
    pub blocked_ms: i64,
    /// How many addresses the requests came from, counted up to a few dozen.
    pub addresses: i64,
    pub grain: Grain,
    pub api: String,
    pub tenant: String,
    pub limit: String,
    pub key: Option<String>,
}

/// One subject's running count. A window that began in the minute before carries its count over,
/// and each threshold belongs to the minute that crossed it, so minutes add up exactly.
#[derive(Debug, Default)]
pub(crate) struct Meter {
    window_end: Time,
    in_window: i64,
    blocked_until: Time,
    pub requests: i64,
    pub refused: i64,
    pub peak: i64,
    windows_near: i64,
    blocked: Micros,
}

impl Meter {
    /// The requests that a meter must see to measure the minute.
    pub fn period(judgement: &Judgement) -> Period {
        let minute = judgement.around.minute.period();
        let starts = judgement.around.policy.limits.iter().map(|limit| limit.window_at(minute.from).from);
        Period { from: starts.min().unwrap_or(minute.from), ..minute }
    }

    /// Takes a request that reached the limit.
    pub fn record(&mut self, limit: &Limit, judged: &Judged, gate: Gate, minute: Minute) {
        let ts = judged.request.ts;
        if ts >= self.window_end {
            (self.window_end, self.in_window) = (limit.window_at(ts).to, 0);
        }
        let is_spent = limit.is_spent_by(judged.request);
        self.in_window += i64::from(is_spent);
        let refuser = judged.verdict.as_ref().and_then(|verdict| verdict.refuser());
        let reset = refuser.filter(|_| gate == Gate::Refused).map(|refuser| refuser.window.to);
        let blocked = reset.map_or(0, |reset| (reset - ts.max(self.blocked_until)).max(0));
        self.blocked_until = self.blocked_until.max(reset.unwrap_or_default());
        if ts >= minute.start() {
            self.requests += 1;
            self.refused += i64::from(gate == Gate::Refused);
            self.peak = self.peak.max(self.in_window);
            self.windows_near += i64::from(is_spent && self.in_window == limit.max * NEAR_LIMIT_PCT / 100 + 1);
            self.blocked += blocked;
        }
    }
}

pub(crate) fn measure(judgement: &Judgement) -> Vec<Usage> {
    let (policy, minute) = (judgement.around.policy, judgement.around.minute);
    let mut meters = HashMap::<(&str, LimitId, Option<&str>), (Meter, Vec<IpAddr>)>::default();
    for judged in judgement.during(Meter::period(judgement)) {
        let request = judged.request;
        let Some(tenant) = request.tenant.filter(|_| !request.failed_authentication()) else { continue };
        for &id in request.limits() {
            let limit = &policy.limits[id];
            let gate = judged.gate(id, limit);
            if limit.per != Per::Ip && gate.was_reached() {
                let key = request.key.filter(|_| limit.per == Per::Key);
                let (meter, addresses) = meters.entry((tenant, id, key)).or_default();
                meter.record(limit, judged, gate, minute);
                let is_new = |ip: &IpAddr| addresses.len() < MANY_ADDRESSES && !addresses.contains(ip);
                addresses.extend(request.ip.filter(is_new));
            }
        }
    }
    let mut meters = Vec::from_iter(meters.into_iter().filter(|(_, (meter, _))| meter.requests > 0));
    meters.sort_unstable_by_key(|(whose, _)| *whose);
    Vec::from_iter(meters.into_iter().map(|((tenant, id, key), (meter, addresses))| Usage {
        start: minute.start(),
        requests: meter.requests,
        refused: meter.refused,
        peak: meter.peak,
        windows_near: meter.windows_near,
        blocked_ms: meter.blocked / MILLISECOND,
        addresses: addresses.len() as i64,
        grain: Grain::Minute,
        api: policy.api.clone(),
        tenant: tenant.into(),
        limit: policy.limits[id].name.clone(),
        key: key.map(String::from),
    }))
}
