//! Counts the requests that contradict the policy, which says how far its verdicts can be trusted.

use itertools::Itertools;
use serde::Serialize;

use crate::verdict::{Judged, Judgement};
use crate::{Basis, Time};

/// Fewer contradictions than this come of jitter, or of a few lost events.
const FEWEST_CONTRADICTIONS: i64 = 5;
/// So do contradictions that are fewer than this percentage of the 429s.
const TOLERATED_PCT: i64 = 2;

/// The requests of one minute that the policy cannot account for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "misfits"))]
pub struct Misfit {
    pub api: String,
    pub start: Time,
    /// With a limit, these are requests that it allowed although it was full. Without, they are 429s that met no full limit.
    pub limit: Option<String>,
    pub requests: i64,
}

/// The ways in which a log contradicts its policy, when they are too many to be chance.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PoorFit {
    /// All the 429s of the period.
    pub refused: i64,
    /// Those that came when no limit was full.
    pub unexplained: i64,
    /// Requests that were allowed although a limit was full.
    pub allowed_when_full: i64,
    /// The limits that allowed them.
    pub limits: Vec<String>,
}

impl Misfit {
    pub(crate) fn of(judgement: &Judgement) -> Vec<Self> {
        let (policy, minute) = (judgement.around.policy, judgement.around.minute);
        let unexplained =
            judgement.during(minute.period()).iter().filter(|judged| met_no_full_limit(judgement, judged));
        let unexplained = (None, unexplained.map(|judged| judged.request.weight()).sum());
        let overruns = policy.limits.iter().zip(&judgement.overruns);
        let overruns = overruns.map(|(limit, &requests)| (Some(limit.name.clone()), requests as i64));
        let counts = [unexplained].into_iter().chain(overruns).filter(|&(_, requests)| requests > 0);
        counts
            .map(|(limit, requests)| Self { api: policy.api.clone(), start: minute.start(), limit, requests })
            .collect()
    }
}

/// Whether it is a 429 that nothing explains, or one that only a few requests which the log lacks would.
fn met_no_full_limit<'a>(judgement: &Judgement<'a>, judged: &Judged<'a>) -> bool {
    let Some(verdict) = &judged.verdict else { return false };
    match (verdict.basis, verdict.refuser()) {
        (Basis::Unexplained, _) => verdict.cause.is_none(),
        // Any other count may be short for a good reason, such as a window that began before the log.
        (Basis::Deduced, Some(refuser)) if judgement.is_complete && !judgement.clock.is_wary => {
            let counter = judgement.counters.get(refuser.limit, judged.request);
            counter.is_some_and(|counter| !counter.is_carried && !counter.is_pooled())
        }
        _ => false,
    }
}

impl PoorFit {
    /// Nothing, if the policy fits a period that had these misfits and so many 429s.
    pub fn of<'a>(misfits: impl IntoIterator<Item = &'a Misfit>, refused: i64) -> Option<Self> {
        let (overruns, unexplained): (Vec<_>, Vec<_>) = misfits.into_iter().partition(|misfit| misfit.limit.is_some());
        let sum = |misfits: &[&Misfit]| misfits.iter().map(|misfit| misfit.requests).sum();
        let fit = Self {
            refused,
            unexplained: sum(&unexplained),
            allowed_when_full: sum(&overruns),
            limits: overruns.iter().filter_map(|misfit| misfit.limit.clone()).sorted().dedup().collect(),
        };
        let contradictions = fit.unexplained + fit.allowed_when_full;
        (contradictions >= FEWEST_CONTRADICTIONS && 100 * contradictions >= TOLERATED_PCT * refused).then_some(fit)
    }
}
