//! Finds the times when the limiter refused nearly everyone, whatever they had sent.

use std::ops::Range;

use foldhash::HashSet;
use headroom_model::policy::{Algorithm, Limit};
use headroom_model::time::{MINUTE, Micros, Period, SECOND, Time};
use serde::Serialize;

use super::Judged;
use super::history::{caller, latest_allowed_callers};
use crate::around::Around;

/// One allowed request weighs as much as this many refused ones, so a run is at least nine tenths refusals.
const WEIGHT_OF_A_PASS: i64 = 9;
/// A run has ended once its score has fallen this far from its best.
const RECOVERY: i64 = 5 * WEIGHT_OF_A_PASS;
const FEWEST_CALLERS: usize = 5;
const SHORTEST: Micros = 10 * SECOND;
/// How far from the edge of a minute a run can seem to end, when that edge is what ended it.
const NEAR_AN_EDGE: Micros = 3 * SECOND;

/// The evidence for an outage, as far as it lies in the minutes around one 429.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Outage {
    pub period: Period,
    /// Callers that were refused although they were far from every limit.
    pub callers: usize,
    pub refused: i64,
    pub allowed: i64,
}

/// `all` are the requests of `around`, with their verdicts.
pub(super) fn find(around: &Around, all: &[Judged]) -> Vec<Outage> {
    let runs = runs_of_refusals(all);
    let widespread = Vec::from_iter(runs.into_iter().filter_map(|run| if_widespread(around, all, run)));
    // A counter that everyone shares refuses everyone too, but only until its window ends, and again in the next.
    let recurs = widespread.len() > 1;
    let may_be_shared_counter = |outage: &Outage| {
        let is_brief = outage.period.length() <= MINUTE;
        let fits_a_limit = around.policy.limits.iter().any(|limit| fits_shared_counter(limit, all, outage.period));
        fits_a_limit || (is_brief && (recurs || ends_with_its_minute(all, outage.period)))
    };
    widespread.iter().copied().filter(|outage| !may_be_shared_counter(outage)).collect()
}

/// The stretches of `all` in which nearly every request was refused for no reason that a counter shows.
fn runs_of_refusals(all: &[Judged]) -> Vec<Range<usize>> {
    /// A run up to the request at which its score was best.
    struct Run {
        positions: Range<usize>,
        best_score: i64,
        score: i64,
    }

    let mut ended = Vec::new();
    let mut current = None::<Run>;
    for (position, judged) in all.iter().enumerate() {
        if is_unfounded_refusal(judged) {
            let run = current.get_or_insert(Run { positions: position..position, best_score: 0, score: 0 });
            run.score += 1;
            if run.score > run.best_score {
                run.best_score = run.score;
                run.positions.end = position + 1;
            }
        } else if let Some(run) = &mut current
            && is_pass(judged)
        {
            run.score -= WEIGHT_OF_A_PASS;
            ended.extend(current.take_if(|run| run.score <= 0 || run.score < run.best_score - RECOVERY));
        }
    }
    ended.into_iter().chain(current).map(|run| run.positions).collect()
}

/// The run as an outage, if it lasted and met nearly every caller.
fn if_widespread(around: &Around, all: &[Judged], run: Range<usize>) -> Option<Outage> {
    let (before, during) = (&all[..run.start], &all[run]);
    let period = Period { from: during.first()?.request.ts, to: during.last()?.request.ts + 1 };
    if period.length() < SHORTEST {
        return None;
    }
    let refusals = during.iter().filter(|judged| is_unfounded_refusal(judged)).map(|judged| judged.request);
    let passes = during.iter().filter(|judged| is_pass(judged)).map(|judged| judged.request);
    let refused_callers = HashSet::from_iter(refusals.clone().map(caller));
    let allowed_callers = HashSet::from_iter(passes.clone().map(caller));
    let spared_callers = allowed_callers.difference(&refused_callers).count();

    // A feed that is cut down to its 429s loses its passes too, but also most of its callers.
    let callers_before = latest_allowed_callers(before.iter().map(|judged| judged.request));
    let usual_callers = callers_before.max(around.history().usual_callers);

    let callers = refused_callers.len();
    let is_widespread = callers >= FEWEST_CALLERS && callers >= 9 * spared_callers && 2 * callers >= usual_callers;
    is_widespread.then(|| Outage {
        period,
        callers,
        refused: refusals.map(|request| request.weight()).sum(),
        allowed: passes.count() as i64,
    })
}

/// Whether this limit would have refused during `period`, had it counted all callers as one.
fn fits_shared_counter(limit: &Limit, all: &[Judged], period: Period) -> bool {
    let (counted_from, most_passes, latest_reset) = match limit.algorithm {
        Algorithm::Fixed => {
            let window = limit.window_at(period.from);
            (window.from, limit.max + limit.max / 10, window.to + SECOND / 2)
        }
        // The window's start is not known, so this stretch may hold parts of two.
        _ => (period.from - limit.window, limit.max + limit.capacity, period.from + limit.window + SECOND),
    };
    let counted = Period { from: counted_from, to: period.from + 1 }.slice(all, |judged| judged.request.ts);
    let is_on_its_routes =
        |judged: &&Judged| judged.request.route.is_some_and(|route| limit.routes.contains(&route.name));
    let passes = counted.iter().filter(|judged| is_pass(judged)).filter(is_on_its_routes).count() as i64;
    period.to <= latest_reset && (limit.nearly_full()..=most_passes).contains(&passes)
}

/// Whether requests began to pass again just as a new minute did.
fn ends_with_its_minute(all: &[Judged], period: Period) -> bool {
    let afterwards = &all[all.partition_point(|judged| judged.request.ts < period.to)..];
    let is_after_an_edge = |resumed: Time| resumed.floor(MINUTE) > period.to - NEAR_AN_EDGE;
    afterwards.iter().find(|judged| is_pass(judged)).is_some_and(|resumed| is_after_an_edge(resumed.request.ts))
}

fn is_unfounded_refusal(judged: &Judged) -> bool {
    !judged.request.limits().is_empty() && judged.verdict.as_ref().is_some_and(|verdict| verdict.lacks_evidence)
}

fn is_pass(judged: &Judged) -> bool {
    let request = judged.request;
    !request.limits().is_empty() && !request.is_rate_limited() && !request.failed_authentication()
}
