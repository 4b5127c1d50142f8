//! Gathers the evidence: for each counter that a 429 met, the requests seen to spend it.

use foldhash::{HashMap, HashSet};
use headroom_limits::counter::Counter;
use headroom_model::event::Event;
use headroom_model::origin::{Coverage, Identity};
use headroom_model::policy::{Counts, Limit};
use headroom_model::request::Request;
use headroom_model::route::LimitId;
use headroom_model::subject::Subject;
use headroom_model::time::{Micros, Period, SECOND, Time};

use super::clock::Clock;
use super::identity::Authentication;
use crate::around::Around;
use crate::state::{RuleId, SubjectState};

/// A position in [`CounterLogs::counters`].
pub(super) type CounterId = usize;

/// One limit's count for one subject, over all its windows.
#[derive(Debug)]
pub(crate) struct CounterLog<'a> {
    pub id: LimitId,
    /// As it is for this subject.
    pub limit: &'a Limit,
    pub subject: Subject<'a>,
    pub needs_state: bool,
    /// Where it stood before these requests, if it needs state and has any.
    pub before: Option<SubjectState>,
    /// Whether its subject made a request in the minute itself.
    pub is_active: bool,
    /// When it was spent by requests that certainly passed it, in order.
    pub spent: Vec<Time>,
    /// When a counter with state met 429s that may have spent it on their way to a later limit.
    pub contenders: Vec<Time>,
    /// Every request on its routes with its subject.
    pub positions: Vec<usize>,
}

/// A 429, and the counters that may have refused it.
#[derive(Debug)]
pub(super) struct Refusal<'a> {
    pub request: &'a Request<'a>,
    pub position: usize,
    /// The limit that its event names.
    pub reported: Option<&'a str>,
    /// Whether the gateway passed it on from the service behind it.
    pub is_from_upstream: bool,
    /// Its `Retry-After`.
    wait: Option<Micros>,
    pub gates: Vec<CounterId>,
}

/// The counters that a 429 met, and those whose state the minute changes.
#[derive(Debug)]
pub(crate) struct CounterLogs<'a> {
    pub(super) around: Around<'a>,
    pub(super) counters: Vec<CounterLog<'a>>,
    pub(super) refusals: Vec<Refusal<'a>>,
    /// Whether any request is known only from a sample, which means that others like it are missing.
    pub(super) has_sample: bool,
    /// The API keys of the requests that name no tenant.
    pub keys_without_tenant: HashSet<&'a str>,
    pub(super) authentication: Authentication<'a>,
    /// By limit.
    rules: Vec<RuleId>,
    /// For each subject, where its row starts in `ids`.
    rows: HashMap<Subject<'a>, usize>,
    /// A row has a place for every limit, so a request's limits that share a subject share a look-up.
    ids: Vec<Option<CounterId>>,
}

impl<'a> CounterLogs<'a> {
    pub(super) fn gather(around: Around<'a>, clock: Clock) -> Self {
        let (counters, refusals, has_sample, keys_without_tenant, authentication, rows, ids) = Default::default();
        let rules = around.policy.limits.iter().map(RuleId::of).collect();
        let mut this =
            Self { around, counters, refusals, has_sample, keys_without_tenant, authentication, rules, rows, ids };
        for (position, request) in around.requests().enumerate() {
            this.has_sample |= request.origin.coverage == Coverage::Sampled && !request.limits().is_empty();
            if let (Some(key), None) = (request.key, request.tenant) {
                this.keys_without_tenant.insert(key);
            }
            if request.is_rate_limited() {
                let gates = request.limits().iter().map(|&id| this.open(id, request)).collect();
                let Event { limit: reported, retry_after, upstream_status, .. } = request.event();
                let is_from_upstream = upstream_status == Some(Event::RATE_LIMITED);
                let wait = retry_after.map(|seconds| Micros::from(seconds) * SECOND);
                this.refusals.push(Refusal { request, position, reported, is_from_upstream, wait, gates });
            }
        }
        if this.refusals.iter().any(|refusal| refusal.request.origin.identity == Identity::Authenticated) {
            this.authentication = Authentication::of(around);
        }
        if around.policy.needs_state() {
            for request in around.current {
                for &id in request.limits().iter().filter(|&&id| around.policy.limits[id].needs_state()) {
                    let counter = this.open(id, request);
                    this.counters[counter].is_active = true;
                }
            }
        }
        if !this.refusals.is_empty() || around.policy.needs_state() {
            for (position, request) in around.requests().enumerate() {
                this.record(position, request);
            }
            this.rule_out_gates(clock);
        }
        this
    }

    pub fn iter(&self) -> impl Iterator<Item = &CounterLog<'a>> {
        self.counters.iter()
    }

    pub fn get(&self, id: LimitId, request: &Request<'a>) -> Option<&CounterLog<'a>> {
        self.of(id, self.around.policy.limits[id].subject(request))
    }

    pub fn of(&self, id: LimitId, subject: Subject<'a>) -> Option<&CounterLog<'a>> {
        Some(&self.counters[self.ids[self.rows.get(&subject)? + id]?])
    }

    fn open(&mut self, id: LimitId, request: &Request<'a>) -> CounterId {
        let limit = &self.around.policy.limits[id];
        let (subject, needs_state) = (limit.subject(request), limit.needs_state());
        let row = *self.rows.entry(subject).or_insert(self.ids.len());
        self.ids.resize(self.ids.len().max(row + self.around.policy.limits.len()), None);
        *self.ids[row + id].get_or_insert_with(|| {
            let stored =
                || self.around.state.subject(self.rules[id], limit, subject.digest(), self.around.period().from);
            self.counters.push(CounterLog {
                id,
                limit: if subject == Subject::Unknown { limit.strictest() } else { limit.applied_to(request) },
                subject,
                needs_state,
                before: needs_state.then(stored).flatten(),
                is_active: false,
                spent: Vec::new(),
                contenders: Vec::new(),
                positions: Vec::new(),
            });
            self.counters.len() - 1
        })
    }

    #[inline(always)]
    fn record(&mut self, position: usize, request: &Request<'a>) {
        let (mut looked_up, mut row) = (None, None);
        for &id in request.limits() {
            let limit = &self.around.policy.limits[id];
            if looked_up.replace((limit.per, limit.ipv6_prefix)) != Some((limit.per, limit.ipv6_prefix)) {
                row = self.rows.get(&limit.subject(request)).copied();
            }
            let Some(counter) = row.and_then(|row| self.ids[row + id]) else { continue };
            let counter = &mut self.counters[counter];
            counter.positions.push(position);
            if limit.is_passed_and_spent_by(request) {
                counter.spent.push(request.ts);
                // The 429 that opened a key's counter may have named no tenant, or the wrong one.
                if !limit.overrides.is_empty() && request.is_success() && !counter.is_pooled() {
                    counter.limit = limit.applied_to(request);
                }
            }
        }
    }

    /// Some 429s show, by naming their limit or their tenant or by their `Retry-After`, which gates did not
    /// refuse them. Settling those first frees the rest from any doubt about the order of close timestamps.
    fn rule_out_gates(&mut self, clock: Clock) {
        let (mut passes, counters) = (Vec::new(), &self.counters);
        let mut counts_down = vec![false; counters.len()];
        for &mut Refusal { request, reported, wait, ref mut gates, .. } in &mut self.refusals {
            let reported = reported.and_then(|name| self.around.policy.limit_id(name));
            let authenticated = self.authentication.ran_for(request).filter(|_| reported.is_none());
            let awaited = gates.iter().copied().rfind(|&gate| counters[gate].is_awaited(request.ts, wait, clock));
            gates.retain(|&gate| {
                let CounterLog { id, limit, needs_state, .. } = counters[gate];
                if authenticated == Some(false) && !limit.before_auth {
                    return false;
                }
                let was_passed = match (reported, awaited) {
                    (Some(refuser), _) => id < refuser,
                    _ if authenticated == Some(true) && limit.before_auth => true,
                    _ if needs_state => false,
                    (None, Some(later)) if id < counters[later].id && limit.window < counters[later].limit.window => {
                        let waits_longer = wait.is_some_and(|wait| wait > limit.window);
                        counts_down[later] |= waits_longer;
                        waits_longer
                    }
                    _ => false,
                };
                if was_passed && limit.is_spent_by(request) {
                    passes.push((gate, request.ts));
                }
                !was_passed
            });
        }
        // A counter that is seen to count down to its reset did not send a shorter wait.
        for Refusal { request, wait, gates, .. } in &mut self.refusals {
            gates.retain(|&gate| !(counts_down[gate] && counters[gate].outlasts_wait(request.ts, *wait, clock)));
        }
        for Refusal { request, gates, .. } in &self.refusals {
            for &gate in gates.iter().rev().skip(1) {
                let counter = &mut self.counters[gate];
                if counter.needs_state && counter.limit.counts == Counts::Attempts {
                    counter.contenders.push(request.ts);
                }
            }
        }
        for (gate, ts) in passes {
            self.counters[gate].spent.push(ts);
        }
        self.counters.iter_mut().for_each(|counter| counter.spent.sort());
    }
}

impl CounterLog<'_> {
    /// Whether it pools the requests whose subject is not in the log.
    pub const fn is_pooled(&self) -> bool {
        matches!(self.subject, Subject::Unknown)
    }

    /// A counter of the requests that had passed it before these.
    pub fn allowed_before(&self) -> Counter {
        self.before.as_ref().map_or_else(|| Counter::new(self.limit), |state| state.allowed.clone())
    }

    /// Whether this counter was about full at `ts`, and a wait from then counts down to its reset.
    fn is_awaited(&self, ts: Time, wait: Option<Micros>, clock: Clock) -> bool {
        let window = self.limit.window_at(ts);
        let so_far = Period { to: window.to.min(ts + clock.tolerance() + 1), ..window };
        let error = wait.map(|wait| ts + wait - window.to);
        !self.needs_state
            && error.is_some_and(|error| error.abs() <= SECOND + clock.tolerance())
            && count(&self.spent, so_far) >= self.limit.nearly_full()
    }

    /// Whether a wait from `ts` ends before this counter can have reset.
    fn outlasts_wait(&self, ts: Time, wait: Option<Micros>, clock: Clock) -> bool {
        let earliest_reset = self.limit.window_at(ts - clock.tolerance()).to;
        wait.is_some_and(|wait| ts + clock.tolerance() + wait < earliest_reset)
    }
}

pub(crate) fn count(times: &[Time], period: Period) -> i64 {
    period.slice(times, |&time| time).len() as i64
}
