//! Counts what spent one window.

use std::cell::OnceCell;

use foldhash::HashSet;
use headroom_model::findings::Figures;
use headroom_model::policy::{Counts, Limit};
use headroom_model::request::Request;
use headroom_model::route::{LimitId, Role};
use headroom_model::subject::Per;
use headroom_model::time::{Micros, Period, SECOND};

use super::callers::{Callers, end_users};
use super::retries::{Attempt, Retries};
use crate::state::Running;
use crate::verdict::{Candidate, Gate, Judgement, count};

/// A journey that started more recently than this may simply not have reached its next step.
const TIME_TO_FIRST_STEP: Micros = 10 * SECOND;

/// Takes the figures of windows around one minute.
pub(crate) struct Census<'j, 'a> {
    judgement: &'j Judgement<'a>,
    journeys_under_way: OnceCell<HashSet<&'a str>>,
}

impl<'j, 'a> Census<'j, 'a> {
    pub fn new(judgement: &'j Judgement<'a>) -> Self {
        Self { judgement, journeys_under_way: OnceCell::new() }
    }

    /// The figures of the window in which `refuser` turned `refused` away.
    pub fn figures(&self, refused: &Request<'a>, refuser: Candidate) -> Figures {
        let (id, window) = (refuser.limit, refuser.logged_window());
        let limit = self.judgement.limit_met(id, refused);
        let around = &self.judgement.around;
        let judged_starts = Period { from: around.minute.start(), to: around.period().to - TIME_TO_FIRST_STEP };
        let earlier = (limit.needs_state() && window.from < around.period().from)
            .then(|| Running::before(self.judgement.counters.get(id, refused), limit).counter.count(limit, refused.ts));

        let attempts = Vec::from_iter(self.judgement.reaching(id, refused, window).map(|judged| Attempt {
            request: judged.request,
            was_refused: judged.gate(id, limit) == Gate::Refused,
            reset_at: judged.reset(id),
        }));
        let requests = Vec::from_iter(attempts.iter().map(|attempt| attempt.request));
        let admitted = Vec::from_iter(self.admitted(id, refused, window));
        let attributed = if limit.per == Per::Ip && !admitted.is_empty() { &admitted } else { &requests };
        let callers = if limit.per == Per::Ip { Callers::at_address(attributed) } else { Callers::of_key(attributed) };
        let retries = Retries::among(&attempts);

        let is_judged_start = |request: &Request| {
            request.role() == Some(Role::Start) && request.is_success() && judged_starts.contains(request.ts)
        };
        let starts = requests.iter().filter(|request| is_judged_start(request)).filter_map(|request| request.journey);
        let unused_starts = starts.clone().filter(|journey| !self.journeys_under_way().contains(journey));

        Figures {
            max: limit.capacity,
            earlier: earlier.unwrap_or(0),
            requests: total(&requests, |_| true),
            admitted: total(&admitted, |_| true),
            refused: attempts
                .iter()
                .filter(|attempt| attempt.was_refused)
                .map(|attempt| attempt.request.weight())
                .sum(),
            auth_failures: total(&requests, |request| self.has_bad_key(limit, request)),
            status_reads: total(&requests, |request| request.role() == Some(Role::Status)),
            users: end_users(&requests).len() as i64,
            callers: callers.count,
            busiest_caller: callers.busiest,
            early_retries: retries.early,
            futile_retries: retries.futile,
            starts: starts.count() as i64,
            unused_starts: unused_starts.count() as i64,
            across_edge: self.across_edge(id, refused, window),
            attributed: total(attributed, |_| true),
            preflights: total(&admitted, |request| request.is_preflight),
        }
    }

    /// The requests that passed the counter which `refused` met.
    fn admitted(&self, id: LimitId, refused: &Request<'a>, period: Period) -> impl Iterator<Item = &'a Request<'a>> {
        let limit = self.judgement.limit_met(id, refused);
        let reaching = self.judgement.reaching(id, refused, period);
        reaching.filter(move |judged| judged.gate(id, limit) == Gate::Passed).map(|judged| judged.request)
    }

    /// A step that only an address's limits count carries its journey's token, so its 401 says nothing of a key.
    fn has_bad_key(&self, limit: &Limit, request: &Request) -> bool {
        let limits = &self.judgement.around.policy.limits;
        let carries_key =
            || request.role() != Some(Role::Step) || request.limits().iter().any(|&id| limits[id].per != Per::Ip);
        request.failed_authentication() && (limit.counts == Counts::AuthFailures || carries_key())
    }

    fn across_edge(&self, id: LimitId, refused: &Request<'a>, window: Period) -> i64 {
        let limit = self.judgement.limit_met(id, refused);
        if !limit.algorithm.has_edges() {
            return 0;
        }
        let admitted = self.admitted(id, refused, window.widened(limit.window));
        let spent = Vec::from_iter(admitted.filter(|request| limit.is_spent_by(request)).map(|request| request.ts));
        let spent_in = |period| count(&spent, period);
        // More than one window's worth on a side is no burst across the edge: the limit is not what the policy says.
        let legal_edges = [window.from, window.to].into_iter().filter(|&edge| {
            let sides = [edge - limit.window, edge].map(|from| Period::starting(from, limit.window));
            sides.into_iter().all(|side| spent_in(side) <= limit.max + limit.max / 4)
        });
        legal_edges.map(|edge| spent_in(Period::starting(edge - limit.window / 2, limit.window))).max().unwrap_or(0)
    }

    fn journeys_under_way(&self) -> &HashSet<&'a str> {
        self.journeys_under_way.get_or_init(|| {
            let around = &self.judgement.around;
            let requests = self
                .judgement
                .during(Period { from: around.minute.start(), ..around.period() })
                .iter()
                .map(|judged| judged.request);
            let past_start = requests.filter(|request| matches!(request.role(), Some(Role::Step | Role::Finish)));
            past_start.filter_map(|request| request.journey).collect()
        })
    }
}

/// How many of the requests are `wanted`, counting those that a flood folded into them.
fn total(requests: &[&Request], is_wanted: impl Fn(&Request) -> bool) -> i64 {
    requests.iter().filter(|request| is_wanted(request)).map(|request| request.weight()).sum()
}
