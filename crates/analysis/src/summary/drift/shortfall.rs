//! Limits that refuse well below their `max`.
//!
//! A feed that loses events looks much the same, but does not lose as many in every window. So it
//! takes two windows to show, and only those of a minute or less fit in an analysis.

use headroom_limits::counter::{Spend, Stamp};
use headroom_model::cause::Basis;
use headroom_model::findings::NEAR_LIMIT_PCT;
use headroom_model::policy::Algorithm;
use headroom_model::time::{Period, Time};
use itertools::Itertools;

use super::{ENOUGH_TOKENS, Sighting};
use crate::verdict::{CounterLog, Judged, Judgement, count};

/// Fewer refusals in a window than this do not show that it stayed shut.
const ENOUGH_REFUSALS: usize = 3;

pub(super) fn find<'a>(judgement: &Judgement<'a>) -> Vec<Sighting<'a>> {
    let counters = judgement.counters.iter().filter(|counter| judgement.is_complete && !counter.is_pooled());
    let found = Vec::from_iter(counters.filter_map(|counter| Some((counter, cut_off(judgement, counter)?))));
    // Where one tenant has one address, either of their limits may be the one that changed.
    let explainers = found.iter().map(|(_, (_, refusal))| refusal).counts();
    let alone = found.iter().filter(|(_, (_, refusal))| explainers[refusal] == 1);
    let well_below = alone.filter(|(counter, (observed, _))| *observed < counter.limit.max * NEAR_LIMIT_PCT / 100);
    Vec::from_iter(well_below.map(|&(&CounterLog { limit, subject, .. }, (observed, _))| Sighting {
        limit,
        subject,
        observed,
        was_reached: true,
    }))
}

/// How many requests a window took before it refused the rest, and the position of the last refusal.
fn cut_off(judgement: &Judgement, counter: &CounterLog) -> Option<(i64, usize)> {
    let (limit, minute) = (counter.limit, judgement.around.minute.period());
    let ts = |position: usize| judgement.all[position].request.ts;
    let positions = counter.positions.iter().copied();
    let early = Vec::from_iter(positions.filter(|&at| is_early(&judgement.all[at], counter) && ts(at) < minute.to));
    let last = *early.last().filter(|&&last| ts(last) >= minute.from)?;
    let refusals = Vec::from_iter(early.into_iter().map(ts));
    let meanwhile = Period { from: refusals[0], to: ts(last) }.slice(&counter.spent, |&time| time);
    let observed = match limit.algorithm {
        Algorithm::Fixed => in_clock_windows(judgement, counter, &refusals)?,
        algorithm if algorithm.is_bucket() => refill(counter, &refusals, meanwhile)?,
        _ => level_at(counter, &refusals).filter(|&level| level <= meanwhile.len() as i64)?,
    };
    (1..limit.max).contains(&observed).then_some((observed, last))
}

/// A counter with state takes a refusal as a sign of requests that it missed, and so goes on to explain the next.
fn is_early(judged: &Judged, counter: &CounterLog) -> bool {
    judged.verdict.as_ref().is_some_and(|verdict| match verdict.basis {
        Basis::Unexplained => true,
        Basis::Deduced => counter.needs_state && verdict.refuser().is_some_and(|refuser| refuser.limit == counter.id),
        _ => false,
    })
}

/// The number of passes after which each of several windows refused everything.
fn in_clock_windows(judgement: &Judgement, counter: &CounterLog, refusals: &[Time]) -> Option<i64> {
    let limit = Some(counter.limit).filter(|limit| !limit.needs_state())?;
    let windows = refusals.chunk_by(|&a, &b| limit.window_at(a) == limit.window_at(b));
    let passes = windows.filter(|refusals| refusals.len() >= ENOUGH_REFUSALS).map(|refusals| {
        let window = limit.window_at(refusals[0]);
        let afterwards = Period { from: refusals[0], ..window }.widened(-judgement.clock.tolerance());
        (count(&counter.spent, afterwards) == 0).then(|| count(&counter.spent, window))
    });
    let (windows, observed) = passes.dedup_with_count().exactly_one().ok()?;
    observed.filter(|_| windows > 1)
}

/// How many passes still counted at each of the refusals, if that is about the same.
fn level_at(counter: &CounterLog, refusals: &[Time]) -> Option<i64> {
    let (limit, mut allowed, mut passes) = (counter.limit, counter.allowed_before(), counter.spent.iter());
    let levels = refusals.iter().map(|&refusal| {
        for &pass in passes.take_while_ref(|&&pass| pass <= refusal) {
            allowed.spend(limit, Stamp::exact(pass), Spend::Reached);
        }
        allowed.count(limit, refusal)
    });
    let (lowest, highest) = levels.minmax().into_option()?;
    // The passes that were carried in have blurred times, so a few may have left the count early.
    (refusals.len() >= 2 * ENOUGH_REFUSALS && highest - lowest <= 1 + highest / 50).then_some(highest)
}

/// An empty bucket under pressure passes requests at the pace of its refill, and a lost one would double a gap.
fn refill(counter: &CounterLog, refusals: &[Time], passes: &[Time]) -> Option<i64> {
    let gaps = passes.iter().tuple_windows().map(|(&from, &to)| Period { from, to });
    let (shortest, longest) = gaps.clone().map(Period::length).minmax().into_option()?;
    let is_pressed = { gaps }.all(|gap| count(refusals, gap) > 0);
    let (tokens, length) = (passes.len() - 1, *passes.last()? - passes[0]);
    (is_pressed && tokens >= ENOUGH_TOKENS && 2 * longest < 3 * shortest)
        .then(|| (tokens as f64 * counter.limit.window as f64 / length as f64).round() as i64)
}
