//! Limits that let through more than any error of the log's clock can account for.

use foldhash::HashMap;
use headroom_limits::counter::{Counter, Spend, Stamp};
use headroom_model::findings::{Usage, UsagePart};
use headroom_model::policy::{Algorithm, Limit};
use headroom_model::route::LimitId;
use headroom_model::subject::{Per, Subject};
use headroom_model::time::{Period, SECOND, Time};
use itertools::Itertools;

use super::{ENOUGH_TOKENS, Sighting};
use crate::state::{Evidence, Overrun};
use crate::summary::addresses::Addresses;
use crate::verdict::{CounterLog, Gate, Judgement, count};

/// So many requests may race past a limit together.
const RACERS: i64 = 3;

pub(super) fn find<'a>(judgement: &Judgement<'a>, usage: &[UsagePart], addresses: &Addresses) -> Vec<Sighting<'a>> {
    let limits = judgement.around.policy.limits.iter().enumerate();
    let suspects = limits.filter(|&(id, limit)| !limit.needs_state() && is_suspect(judgement, id, usage, addresses));
    let short = suspects.flat_map(|(id, _)| {
        passes_by_subject(judgement, id).into_iter().filter_map(move |(subject, (limit, passes))| {
            let observed = in_short_windows(judgement, limit, &passes)?;
            let counter = judgement.counters.of(id, subject);
            Some(Sighting {
                limit,
                subject,
                observed,
                was_reached: counter.is_some_and(|counter| was_reached(judgement, counter)),
            })
        })
    });
    let named = judgement.evidence().filter(|(counter, _)| !counter.is_pooled());
    let with_state = named.filter_map(|(counter @ &CounterLog { limit, subject, .. }, evidence)| {
        let (observed, was_reached) = match limit.algorithm {
            algorithm if algorithm.is_bucket() => from_bucket(judgement, counter)?,
            _ => (in_windows_with_state(judgement, counter, evidence)?, was_reached(judgement, counter)),
        };
        Some(Sighting { limit, subject, observed, was_reached })
    });
    short.chain(with_state).collect()
}

/// When the counter met the 429s that it may have sent, up to the end of the minute.
fn refusals<'j>(judgement: &'j Judgement, counter: &'j CounterLog) -> impl Iterator<Item = Time> + 'j {
    let met = counter.positions.iter().map(|&position| &judgement.all[position]);
    let unpassed =
        met.filter(|judged| !matches!(judged.gate(counter.id, counter.limit), Gate::Passed | Gate::NeverReached));
    unpassed.map(|judged| judged.request.ts).take_while(|ts| ts.minute() <= judgement.around.minute)
}

fn was_reached(judgement: &Judgement, counter: &CounterLog) -> bool {
    refusals(judgement, counter).any(|ts| ts.minute() == judgement.around.minute)
}

/// A counter with state's counter of passes at the end of the minute, and the most that they came to during it.
pub(crate) fn allowed(judgement: &Judgement, counter: &CounterLog) -> (Counter, i64) {
    let (limit, minute) = (counter.limit, judgement.around.minute.period());
    let mut passes = counter.allowed_before();
    let mut observed = 0;
    for &ts in counter.spent.iter().take_while(|&&ts| ts < minute.to) {
        // Where a window starts with a request, doubt about each start would add up without end.
        let is_exact = limit.algorithm == Algorithm::FixedFromFirst;
        let stamp = if is_exact { Stamp::exact(ts) } else { judgement.clock.blurriest().stamp(limit, ts) };
        passes.spend(limit, stamp, Spend::Reached);
        let level = passes.level(limit, stamp);
        if ts >= minute.from && level.least > tolerated(limit.max) {
            observed = observed.max(if limit.algorithm == Algorithm::Fixed { level.most } else { level.least });
        }
    }
    (passes, observed)
}

fn tolerated(max: i64) -> i64 {
    max + RACERS.max(max / 10)
}

/// Spares most minutes a further pass over their requests: a subject that was refused has a counter
/// already, and one that was not shows in its peak.
fn is_suspect(judgement: &Judgement, id: LimitId, usage: &[UsagePart], addresses: &Addresses) -> bool {
    let policy = judgement.around.policy;
    let limit = &policy.limits[id];
    let is_high = |peak| peak > tolerated(limit.strictest().max);
    let is_high_and_unrefused = |Usage { limit: name, measures, .. }: Usage| {
        measures.refused == 0 && is_high(measures.peak) && name == limit.name
    };
    let shows_in_peak = match limit.per {
        Per::Ip if policy.address_limit() != Some(id) => true,
        Per::Ip => is_high(addresses.highest_unrefused_peak),
        Per::Key if usage.is_empty() => true,
        _ => usage
            .iter()
            .filter(|part| is_high(part.highest_peak))
            .flat_map(UsagePart::entries)
            .any(is_high_and_unrefused),
    };
    let mut refused = judgement.counters.iter().filter(|counter| counter.id == id && !counter.is_pooled());
    shows_in_peak || refused.any(|counter| in_short_windows(judgement, counter.limit, &counter.spent).is_some())
}

fn passes_by_subject<'a>(judgement: &Judgement<'a>, id: LimitId) -> HashMap<Subject<'a>, (&'a Limit, Vec<Time>)> {
    let limit = &judgement.around.policy.limits[id];
    let mut passes = HashMap::<_, (_, Vec<_>)>::default();
    for request in judgement.around.requests().filter(|request| request.limits().contains(&id)) {
        let subject = limit.subject(request);
        if subject != Subject::Unknown && limit.is_passed_and_spent_by(request) {
            passes.entry(subject).or_insert((limit.applied_to(request), Vec::new())).1.push(request.ts);
        }
    }
    passes
}

/// The fullest of the minute's windows, if some window is too full under every offset of the clock.
fn in_short_windows(judgement: &Judgement, limit: &Limit, passes: &[Time]) -> Option<i64> {
    let (clock, minute) = (judgement.clock, judgement.around.minute.period().rounded_out(limit.window));
    let fullest = |offset, margin: i64| {
        let starts = (0..minute.length() / limit.window).map(|step| minute.from + step * limit.window + offset);
        starts.map(|start| count(passes, Period::starting(start, limit.window).widened(-margin))).max().unwrap_or(0)
    };
    let observed = Some(fullest(0, 0)).filter(|&observed| observed > tolerated(limit.max))?;
    let is_beyond_doubt = match clock.jitter() {
        // A whole second can hold the ends of two windows.
        0 => observed > tolerated(2 * limit.max) || fullest(0, SECOND) > tolerated(limit.max),
        jitter => clock.alternatives().all(|clock| fullest(clock.offset, jitter) > tolerated(limit.max)),
    };
    is_beyond_doubt.then_some(observed)
}

fn in_windows_with_state(judgement: &Judgement, counter: &CounterLog, evidence: &Evidence) -> Option<i64> {
    let limit = counter.limit;
    let Overrun { first, last } = evidence.overrun?;
    let (_, observed) = allowed(judgement, counter);
    // One overrun may only show that a window was misplaced, and then it held parts of two.
    let may_be_misplaced = limit.algorithm == Algorithm::FixedFromFirst
        && last - first < limit.window / 2
        && observed <= tolerated(2 * limit.max);
    (observed > 0 && !may_be_misplaced).then_some(observed)
}

/// What an overdrawn bucket allowed in a window, and whether that is its refill.
fn from_bucket(judgement: &Judgement, counter: &CounterLog) -> Option<(i64, bool)> {
    let (limit, minute) = (counter.limit, judgement.around.minute.period());
    let passes = &counter.spent[..counter.spent.partition_point(|&ts| ts < minute.to)];
    let mut first = 0;
    let is_overdrawn = passes.iter().enumerate().any(|(last, &ts)| {
        if limit.pace_over(ts - passes[first]) >= (last - first) as i64 {
            first = last;
        }
        let most = limit.capacity + limit.pace_over(ts - passes[first] + judgement.clock.tolerance());
        ts >= minute.from && (last - first + 1) as i64 > tolerated(most)
    });
    if !is_overdrawn {
        return None;
    }
    // It was empty at two refusals, so what passed between them is what it was refilled with.
    let between = refusals(judgement, counter).minmax().into_option().map(|(from, to)| Period { from, to });
    let rate = between
        .filter(|&between| count(passes, between) >= ENOUGH_TOKENS as i64)
        .map(|between| (count(passes, between) as f64 * limit.window as f64 / between.length() as f64).round() as i64);
    let busiest = || passes.iter().map(|&from| count(passes, Period::starting(from, limit.window))).max();
    let refill = rate.filter(|&rate| rate > limit.max + limit.max / 10).map(|rate| (rate, true));
    refill.or_else(|| Some((busiest().filter(|&busiest| busiest > limit.max)?, false)))
}
