//! Finds the way of reading a log that contradicts its limits least.

use headroom_model::cause::Basis;
use itertools::Itertools;

use super::clock::Clock;
use super::counter_logs::CounterLogs;
use super::replay::Replay;

const OPEN_VERDICTS_PER_MISFIT: usize = 8;

/// The best replay of all of `counters.refusals`.
pub(super) fn best<'a>(counters: &'a CounterLogs<'a>, clock: Clock) -> Replay<'a> {
    let is_complete = counters.around.is_complete() && !counters.has_sample;
    if !is_complete && let Some(replay) = all_locked_out(counters, clock) {
        return replay;
    }
    let run = |clock| Replay::run(counters, clock, is_complete);
    let as_logged = run(if is_complete { clock } else { clock.blurriest() });
    if as_logged.misfits == 0
        || counters.counters.iter().all(|counter| counter.spent.is_empty() && !counter.needs_state)
    {
        return as_logged;
    }
    let blurred = least_blurred(counters, as_logged);
    if blurred.misfits == 0 || counters.counters.iter().all(|counter| counter.needs_state) {
        return blurred;
    }
    let misfits = blurred.clock.alternatives().map(|clock| (clock, run(clock).misfits));
    let best = misfits.min_set_by_key(|&(_, misfits)| misfits);
    // Equally good offsets form a range, whose middle is the least likely to be off.
    match best.get(best.len() / 2) {
        Some(&(clock, misfits)) if misfits < blurred.misfits => run(clock),
        _ => blurred,
    }
}

/// Trusts the times of counters with state, and then their empty start, no less than the log demands.
fn least_blurred<'a>(counters: &'a CounterLogs<'a>, as_logged: Replay<'a>) -> Replay<'a> {
    if !as_logged.is_complete || !counters.around.policy.needs_state() {
        return as_logged;
    }
    let wary = as_logged.clock.wary();
    let (best, fewest_misfits) = best_blur(counters, as_logged);
    if fewest_misfits == 0 || !counters.around.is_starting() {
        return best;
    }
    match best_blur(counters, Replay::run(counters, wary, true)) {
        (wary, misfits) if misfits < fewest_misfits => wary,
        _ => best,
    }
}

/// The cheapest reading among this one and its blurs, and the fewest misfits that any of them has.
fn best_blur<'a>(counters: &'a CounterLogs<'a>, mut best: Replay<'a>) -> (Replay<'a>, usize) {
    let mut fewest_misfits = best.misfits;
    for clock in best.clock.blurrier() {
        if fewest_misfits == 0 {
            break;
        }
        let blurred = Replay::run(counters, clock, true);
        fewest_misfits = fewest_misfits.min(blurred.misfits);
        best = std::cmp::min_by_key(best, blurred, cost);
    }
    (best, fewest_misfits)
}

/// One request that was logged late must not cast doubt on every other, so a reading with a few
/// contradictions can beat one that leaves many more verdicts open.
fn cost(replay: &Replay) -> usize {
    let open = replay.verdicts.iter().filter(|verdict| verdict.basis == Basis::Ambiguous).count();
    OPEN_VERDICTS_PER_MISFIT * replay.misfits + open
}

/// A complete feed also shows nothing but 429s while its only callers wait out a long window.
fn all_locked_out<'a>(counters: &'a CounterLogs<'a>, clock: Clock) -> Option<Replay<'a>> {
    let has_history = counters.counters.iter().any(|counter| counter.before.is_some());
    let replay = (has_history && !counters.around.is_declared_partial()).then(|| Replay::run(counters, clock, true))?;
    let verdicts = counters.refusals.iter().zip(&replay.verdicts);
    let mut current = verdicts.filter(|(refusal, _)| refusal.request.ts.minute() == counters.around.minute);
    current.all(|(_, verdict)| verdict.basis == Basis::Counted).then_some(replay)
}
