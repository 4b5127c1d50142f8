//! What one minute changes in the state.

use foldhash::HashMap;
use headroom_model::policy::Limit;
use headroom_model::route::LimitId;

use crate::state::{CLOCK_MARGIN, CommonState, Layer, LimitState, RuleId, SubjectState};
use crate::summary::drift;
use crate::summary::usage::Meter;
use crate::verdict::{Judgement, history};

pub(crate) fn of(judgement: &Judgement) -> Layer {
    let limits = judgement.around.policy.limits.iter().enumerate().filter(|(_, limit)| limit.needs_state());
    let states = limits.map(|(id, limit)| {
        let state = LimitState { common: common(judgement, limit), subjects: subjects(judgement, id, limit) };
        (RuleId::of(limit), state)
    });
    Layer { limits: states.collect(), history: history::after(&judgement.around) }
}

fn common(judgement: &Judgement, limit: &Limit) -> CommonState {
    let end = judgement.around.minute.period().to;
    let mut blind_spots = judgement.around.blind_spots(limit, judgement.clock.is_wary);
    if judgement.is_declared_partial {
        blind_spots.known = Some(end.micros());
    }
    if judgement.is_partial() {
        blind_spots.possible = end.micros();
    }
    CommonState { maxes_hash: CommonState::maxes_hash_of(limit), blind_spots: blind_spots.settled(limit, end) }
}

/// The state, at the end of the minute, of each subject that made a request in it.
fn subjects(judgement: &Judgement, id: LimitId, limit: &Limit) -> HashMap<u64, SubjectState> {
    let Some(last_request) = judgement.around.current.last() else { return HashMap::default() };
    let active = judgement.evidence().filter(|(log, _)| log.id == id && log.is_active);
    let states = active.map(|(log, evidence)| {
        let mut state = SubjectState {
            evidence: evidence.clone(),
            usage: Meter::running_at_end(judgement, log),
            allowed: drift::allowed(judgement, log).0,
        };
        state.settle(limit, last_request.ts - CLOCK_MARGIN);
        (log.subject.digest(), state)
    });
    states.collect()
}
