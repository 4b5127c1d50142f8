//! Counts the requests that contradict the policy.

use headroom_model::cause::Basis;
use headroom_model::findings::Misfit;

use crate::verdict::{Judged, Judgement};

pub(crate) fn count(judgement: &Judgement) -> Vec<Misfit> {
    let (policy, minute) = (judgement.around.policy, judgement.around.minute);
    let unexplained = judgement.during(minute.period()).iter().filter(|judged| met_no_full_limit(judgement, judged));
    let unexplained = (None, unexplained.map(|judged| judged.request.weight()).sum());
    let overruns = policy.limits.iter().zip(&judgement.overruns);
    let overruns = overruns.map(|(limit, &requests)| (Some(limit.name.clone()), requests as i64));
    let counts = [unexplained].into_iter().chain(overruns).filter(|&(_, requests)| requests > 0);
    counts.map(|(limit, requests)| Misfit { api: policy.api.clone(), start: minute.start(), limit, requests }).collect()
}

/// Whether it is a 429 that nothing explains, or one that only a few requests which the log lacks would.
fn met_no_full_limit<'a>(judgement: &Judgement<'a>, judged: &Judged<'a>) -> bool {
    let Some(verdict) = &judged.verdict else { return false };
    match (verdict.basis, verdict.refuser()) {
        (Basis::Unexplained, _) => verdict.cause.is_none(),
        // Any other count may be short for a good reason, such as a window that began before the log.
        (Basis::Deduced, Some(refuser)) if judgement.is_complete && !judgement.clock.is_wary => {
            let counter = judgement.counters.get(refuser.limit, judged.request);
            counter.is_some_and(|counter| !counter.needs_state && !counter.is_pooled())
        }
        _ => false,
    }
}
