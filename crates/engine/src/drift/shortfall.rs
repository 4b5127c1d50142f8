//! Short fixed windows that start to refuse well below their `max`.
//!
//! A feed that loses events looks much the same, but does not lose as many in every window.

use itertools::Itertools;

use super::Sighting;
use crate::verdict::{Counter, Judgement, count};
use crate::{Basis, NEAR_LIMIT_PCT, Period};

/// Fewer refusals in a window than this do not show that it stayed shut.
const ENOUGH_REFUSALS: usize = 3;

pub(super) fn find<'a>(judgement: &Judgement<'a>) -> Vec<Sighting<'a>> {
    let counters = judgement.counters.iter().filter(|counter| !counter.is_carried && !counter.is_pooled());
    let found = Vec::from_iter(counters.filter_map(|counter| Some((counter, cut_off(judgement, counter)?))));
    // Where one tenant has one address, either of their limits may be the one that changed.
    let explainers = found.iter().map(|(_, (_, refusal))| refusal).counts();
    let alone = found.iter().filter(|(_, (_, refusal))| explainers[refusal] == 1);
    Vec::from_iter(alone.map(|&(&Counter { limit, subject, .. }, (observed, _))| Sighting {
        limit,
        subject,
        max: limit.max,
        observed,
    }))
}

/// The number of passes after which each of several windows refused everything, and the position of the last refusal.
fn cut_off(judgement: &Judgement, counter: &Counter) -> Option<(i64, usize)> {
    let (limit, tolerance) = (counter.limit, judgement.clock.tolerance());
    let minute = judgement.around.minute.period();
    let ts = |position: usize| judgement.all[position].request.ts;
    let unexplained = counter.positions.iter().copied().filter(|&position| {
        let verdict = judgement.all[position].verdict.as_ref();
        verdict.is_some_and(|verdict| verdict.basis == Basis::Unexplained) && ts(position) < minute.to
    });
    let unexplained = Vec::from_iter(unexplained);
    let last = *unexplained.last().filter(|&&last| ts(last) >= minute.from)?;
    let windows = unexplained.chunk_by(|&a, &b| limit.window_at(ts(a)) == limit.window_at(ts(b)));
    let passes = windows.filter(|refusals| refusals.len() >= ENOUGH_REFUSALS).map(|refusals| {
        let window = limit.window_at(ts(refusals[0]));
        let afterwards = Period { from: ts(refusals[0]), ..window }.widened(-tolerance);
        (count(&counter.spent, afterwards) == 0).then(|| count(&counter.spent, window))
    });
    let (windows, observed) = passes.dedup_with_count().exactly_one().ok()?;
    let is_well_below = |observed: &i64| (1..limit.max * NEAR_LIMIT_PCT / 100).contains(observed);
    observed.filter(|_| windows > 1).filter(is_well_below).map(|observed| (observed, last))
}
