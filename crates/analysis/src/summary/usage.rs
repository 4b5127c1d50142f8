//! Measures each caller's requests against the limits that count by tenant or key.

use std::net::IpAddr;

use foldhash::HashMap;
use headroom_limits::counter::{FixedWindow, Spend, Stamp};
use headroom_model::findings::{Measures, NEAR_LIMIT_PCT, Usage, UsagePart};
use headroom_model::policy::Limit;
use headroom_model::route::LimitId;
use headroom_model::subject::Per;
use headroom_model::time::{Grain, MILLISECOND, Micros, Period, Time};
use smallvec::SmallVec;

use crate::state::Running;
use crate::summary::owners::KeyOwners;
use crate::verdict::{CounterLog, Gate, Judged, Judgement};

/// One subject's running count. A window that began in the minute before carries its count over,
/// and each threshold belongs to the minute that crossed it, so minutes add up exactly.
#[derive(Debug, Default)]
pub(crate) struct Meter {
    /// For a limit that needs no state.
    window: FixedWindow,
    /// The count when the latest request came.
    in_window: i64,
    blocked_until: Time,
    /// For a limit that does.
    running: Option<Box<Running>>,
    pub requests: i64,
    pub refused: i64,
    pub peak: i64,
    windows_near: i64,
    blocked: Micros,
}

impl Running {
    /// As it stood before the requests around the minute. A pool of unnamed subjects has no past of its own.
    pub fn before(log: Option<&CounterLog>, limit: &Limit) -> Self {
        let state = log.filter(|log| !log.is_pooled()).and_then(|log| log.before.as_ref());
        state.map_or_else(|| Self::new(limit), |state| state.usage.clone())
    }

    /// Takes a request that reached the limit, and gives the count.
    pub fn record(&mut self, id: LimitId, limit: &Limit, judged: &Judged) -> i64 {
        let ts = judged.request.ts;
        if judged.spends(limit) {
            self.counter.spend(limit, Stamp::exact(ts), Spend::Reached);
        }
        if let Some(reset) = judged.reset(id) {
            self.counter.align(reset);
        }
        self.counter.count(limit, ts)
    }

    fn becomes_near(&mut self, limit: &Limit, ts: Time) -> bool {
        let is_anew = limit.algorithm.has_edges() || ts.micros() >= self.near_until;
        if is_anew && !limit.algorithm.has_edges() {
            self.near_until = ts.micros() + limit.window;
        }
        is_anew
    }
}

impl Meter {
    /// The requests that a meter must see to measure the minute.
    pub fn period(judgement: &Judgement) -> Period {
        let (around, minute) = (&judgement.around, judgement.around.minute.period());
        let start =
            |limit: &Limit| if limit.needs_state() { around.period() } else { limit.window_at(minute.from) }.from;
        Period { from: around.policy.limits.iter().map(start).min().unwrap_or(minute.from), ..minute }
    }

    /// Where a counter with state stands at the end of the minute.
    pub fn running_at_end(judgement: &Judgement, counter: &CounterLog) -> Running {
        let (mut meter, end) = (Self::default(), judgement.around.minute.period().to);
        let all = counter.positions.iter().map(|&position| &judgement.all[position]);
        for judged in all.take_while(|judged| judged.request.ts < end && !counter.is_pooled()) {
            meter.record(judgement, counter.id, judged);
        }
        match meter.running {
            Some(running) => Running { blocked_until: meter.blocked_until.micros(), ..*running },
            None => Running::before(Some(counter), counter.limit),
        }
    }

    /// Takes a request on one of the limit's routes.
    #[inline(always)]
    pub fn record<'a>(&mut self, judgement: &Judgement<'a>, id: LimitId, judged: &Judged<'a>) {
        let (request, ts) = (judged.request, judged.request.ts);
        let limit = judgement.around.policy.limits[id].applied_to(request);
        let gate = judged.gate(id, limit);
        if !gate.was_reached() {
            return;
        }
        let is_near = if limit.needs_state() {
            self.count_with_state(judgement, id, limit, judged)
        } else {
            let was_below = self.window.count(ts) < near(limit);
            self.window.spend(limit, ts, if judged.spends(limit) { request.weight() } else { 0 });
            self.in_window = self.window.count(ts);
            was_below && self.in_window >= near(limit)
        };
        let blocked = judged.reset(id).map_or(0, |reset| {
            let from = ts.max(self.blocked_until);
            self.blocked_until = self.blocked_until.max(reset);
            (reset - from).max(0)
        });
        if ts >= judgement.around.minute.start() {
            self.requests += request.weight();
            self.refused += request.weight() * i64::from(gate == Gate::Refused);
            self.peak = self.peak.max(self.in_window);
            self.windows_near += i64::from(is_near);
            self.blocked += blocked;
        }
    }

    /// Gives whether the request brought the count near the limit.
    fn count_with_state<'a>(
        &mut self,
        judgement: &Judgement<'a>,
        id: LimitId,
        limit: &Limit,
        judged: &Judged<'a>,
    ) -> bool {
        let request = judged.request;
        let running = self.running.get_or_insert_with(|| {
            let running = Running::before(judgement.counters.get(id, request), limit);
            self.blocked_until = Time::from_micros(running.blocked_until);
            Box::new(running)
        });
        self.in_window = running.record(id, limit, judged);
        let is_high = self.in_window == near(limit) || (self.in_window > near(limit) && !limit.algorithm.has_edges());
        judged.spends(limit) && is_high && running.becomes_near(limit, request.ts)
    }
}

/// The least count that is near the limit.
const fn near(limit: &Limit) -> i64 {
    limit.capacity * NEAR_LIMIT_PCT / 100 + 1
}

pub(crate) fn measure(judgement: &Judgement) -> Vec<UsagePart> {
    let (policy, minute) = (judgement.around.policy, judgement.around.minute);
    let key_owners = KeyOwners::of(judgement);
    // A caller has a row of meters, one for every limit, so limits that count by its key share a look-up.
    let (mut rows, mut meters) = (HashMap::default(), Vec::<(Meter, SmallVec<[IpAddr; 1]>)>::new());
    for judged in judgement.during(Meter::period(judgement)) {
        let request = judged.request;
        if request.failed_authentication() {
            continue;
        }
        let (mut looked_up, mut row) = (Per::Ip, 0);
        for &id in request.limits() {
            let limit = &policy.limits[id];
            let caller = match limit.per {
                Per::Ip => continue,
                Per::Tenant => (request.tenant, None),
                Per::Key => (key_owners.tenant(request), request.key),
            };
            // A request from before the minute matters only to a count that goes on into it.
            let is_idle = || !judgement.counters.get(id, request).is_some_and(|log| log.is_active);
            let is_irrelevant = request.ts < minute.start() && limit.needs_state() && is_idle();
            if caller == (None, None) || is_irrelevant || !judged.gate(id, limit).was_reached() {
                continue;
            }
            if std::mem::replace(&mut looked_up, limit.per) != limit.per {
                row = *rows.entry(caller).or_insert_with(|| {
                    meters.resize_with(meters.len() + policy.limits.len(), Default::default);
                    meters.len() - policy.limits.len()
                });
            }
            let (meter, addresses) = &mut meters[row + id];
            meter.record(judgement, id, judged);
            if request.ts >= minute.start() && addresses.last() != request.ip.as_ref() {
                addresses.extend(request.ip);
            }
        }
    }
    let mut entries = Vec::new();
    for ((tenant, key), row) in rows {
        for (limit, (meter, addresses)) in policy.limits.iter().zip(&mut meters[row..]) {
            if meter.requests == 0 {
                continue;
            }
            addresses.sort_unstable();
            addresses.dedup();
            let measures = Measures {
                requests: meter.requests,
                refused: meter.refused,
                peak: meter.peak,
                windows_near: meter.windows_near,
                blocked_ms: meter.blocked / MILLISECOND,
                addresses: addresses.len() as i64,
            };
            entries.push(Usage { tenant, key, limit: &limit.name, measures });
        }
    }
    entries.sort_unstable_by_key(Usage::order);
    UsagePart::pack(&policy.api, Grain::Minute, minute.start(), &entries)
}
