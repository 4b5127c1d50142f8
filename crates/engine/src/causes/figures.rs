//! Counts what spent one window.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::usage::Running;
use crate::verdict::{Candidate, Judgement};
use crate::{Event, Gate, Micros, Period, Request, Role, SECOND, Time};

/// A journey that started more recently than this may simply not have reached its next step.
const TIME_TO_FIRST_STEP: Micros = 10 * SECOND;

/// What reached one limit for one subject in one window: the evidence for its cause and factors.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "figures"))]
pub struct Figures {
    /// The most that the limit takes at once.
    pub max: i64,
    /// What still counted from before the two minutes that the other figures cover, in a longer window.
    pub earlier: i64,
    pub requests: i64,
    /// Requests that passed this limit.
    pub admitted: i64,
    pub refused: i64,
    pub auth_failures: i64,
    pub status_reads: i64,
    /// Journeys with `step` requests.
    pub users: i64,
    /// Distinct pairs of address and user agent.
    pub callers: i64,
    /// The requests of the caller that made the most.
    pub busiest_caller: i64,
    /// Refused requests that were repeated before the reset.
    pub early_retries: i64,
    /// Repeats of a request that had failed with a 4xx which waiting cannot cure.
    pub futile_retries: i64,
    /// Journeys started, and those of them that went no further.
    pub starts: i64,
    pub unused_starts: i64,
    /// The most admitted in one window's length centred on an edge of this window.
    pub across_edge: i64,
}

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
        let earlier = (limit.is_carried() && window.from < around.period().from)
            .then(|| Running::before(self.judgement.counters.get(id, refused), limit).gauge.count(limit, refused.ts));
        let mut figures = Figures { max: limit.capacity, earlier: earlier.unwrap_or(0), ..Figures::default() };
        let mut users = HashSet::default();
        let mut callers = HashMap::<_, i64>::default();
        let mut failures = HashSet::default();

        for judged in self.judgement.reaching(id, refused, window) {
            let request = judged.request;
            let (gate, weight) = (judged.gate(id, limit), request.weight());
            figures.requests += weight;
            figures.admitted += weight * i64::from(gate == Gate::Passed);
            figures.refused += weight * i64::from(gate == Gate::Refused);
            figures.auth_failures += i64::from(request.failed_authentication());
            *callers.entry((request.ip, request.user_agent())).or_default() += weight;
            match (request.role(), request.journey) {
                (Some(Role::Status), _) => figures.status_reads += weight,
                (Some(Role::Step), Some(journey)) => drop(users.insert(journey)),
                (Some(Role::Start), Some(journey)) if request.is_success() && judged_starts.contains(request.ts) => {
                    figures.starts += 1;
                    figures.unused_starts += i64::from(!self.journeys_under_way().contains(journey));
                }
                _ => {}
            }
            let is_repeat = (400..500).contains(&request.status) && !failures.insert(repeatable(request));
            figures.early_retries += i64::from(is_repeat && gate == Gate::Refused);
            figures.futile_retries += i64::from(is_repeat && is_futile(request.status));
        }
        let admitted_around = |edge: Time| {
            let span = Period::starting(edge - limit.window / 2, limit.window);
            let reaching = self.judgement.reaching(id, refused, span);
            reaching
                .filter(|judged| judged.gate(id, limit) == Gate::Passed && limit.is_spent_by(judged.request))
                .count()
        };
        let edges = [window.from, window.to].into_iter().filter(|_| limit.algorithm.has_edges());
        Figures {
            users: users.len() as i64,
            callers: callers.len() as i64,
            busiest_caller: callers.into_values().max().unwrap_or(0),
            across_edge: edges.map(admitted_around).max().unwrap_or(0) as i64,
            ..figures
        }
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

/// What a request shares with its retry that fails in the same way.
fn repeatable<'a>(request: &Request<'a>) -> impl Eq + std::hash::Hash + use<'a> {
    let Event { ip, user_agent, tenant, method, path, idempotency_key, body_hash, status, .. } = request.event();
    ((ip, user_agent, tenant), (method, path, request.journey, idempotency_key, body_hash), status)
}

/// A timeout, a call still in progress and a rate limit pass with time; no other 4xx does.
const fn is_futile(status: u16) -> bool {
    !matches!(status, 408 | 409 | 425 | 429 | 499)
}
