//! What one minute hands on to later ones: the counters that two minutes of requests cannot rebuild.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use headroom_limits::counter::Counter;
use headroom_model::policy::Limit;
use headroom_model::route::LimitId;
use headroom_model::subject::Subject;
use headroom_model::time::{Micros, Minute, SECOND, Time};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::around::Around;
use crate::summary::drift;
use crate::summary::usage::{Meter, Running};
use crate::verdict::{Evidence, FeedHistory, Judgement};

/// The most counter entries carried for one limit. A subject takes about three, or three for each
/// step of a sliding log.
const MOST_ENTRIES: usize = 30_000;
/// The parts that a sliding log's window is carried in: the first that lets all its subjects fit.
const STEPS: [usize; 3] = [1_000, 100, 20];

/// The state of a policy's counters, and of its feed, at the end of a minute.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Carry {
    /// By digest of each limit's rule.
    ledgers: BTreeMap<u64, Ledger>,
    pub(crate) history: FeedHistory,
}

/// One limit's counters.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    /// A digest of the limit's `max` values.
    allowances: u64,
    pub blind_spots: BlindSpots,
    /// By digest of the subject.
    standings: BTreeMap<u64, Standing>,
}

/// The latest times up to which a limit's counters may have been spent unseen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BlindSpots {
    /// Nothing shows that they were, so it only explains refusals that nothing else does.
    pub possible: Micros,
    /// The log shows that they were, so no counter that reaches back to it is known to have room.
    pub known: Option<Micros>,
}

/// One subject's counter.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub evidence: Evidence,
    pub usage: Running,
    /// Counts only the requests that passed, for drift.
    pub allowed: Counter,
}

impl Carry {
    pub const NONE: &Self = &Self { ledgers: BTreeMap::new(), history: FeedHistory::NONE };

    /// The latest minute whose carry the analysis of `minute` can start from, since it replays the one between.
    pub const fn source_for(minute: Minute) -> Minute {
        minute.plus(-2)
    }

    /// A tenant's or key's count at a time after the last request, and when its window ends if it has an end.
    pub fn count(&self, limit: &Limit, name: &str, now: Time) -> (i64, Option<Time>) {
        let standing = self.ledger(limit).and_then(|ledger| ledger.standing(Subject::Name(name)));
        let counter = standing.map_or_else(|| Counter::new(limit), |standing| standing.usage.counter.clone());
        (counter.count(limit, now), counter.window_end(limit, now))
    }

    pub(crate) fn ledger(&self, limit: &Limit) -> Option<&Ledger> {
        self.ledgers.get(&rule(limit))
    }

    pub(crate) fn after(judgement: &Judgement) -> Self {
        let limits = judgement.around.policy.limits.iter().enumerate().filter(|(_, limit)| limit.is_carried());
        let ledgers = limits.map(|(id, limit)| (rule(limit), Ledger::after(judgement, id, limit)));
        Self { ledgers: ledgers.collect(), history: FeedHistory::after(&judgement.around) }
    }
}

impl Ledger {
    pub fn standing(&self, subject: Subject) -> Option<&Standing> {
        self.standings.get(&subject.digest())
    }

    fn after(judgement: &Judgement, id: LimitId, limit: &Limit) -> Self {
        let Around { minute, carry, current, .. } = judgement.around;
        let end = minute.period().to;
        let mut standings = carry.ledger(limit).map(|ledger| ledger.standings.clone()).unwrap_or_default();
        for (counter, evidence) in judgement.evidence().filter(|(counter, _)| counter.id == id) {
            let standing = Standing {
                evidence: evidence.clone(),
                usage: Meter::running_at_end(judgement, counter),
                allowed: drift::allowed(judgement, counter).0,
            };
            standings.insert(counter.subject.digest(), standing);
        }

        let mut blind_spots = BlindSpots::of(&judgement.around, limit, judgement.clock.is_wary);
        if judgement.is_declared_partial {
            blind_spots.known = Some(end.micros());
        }
        let is_cut = compact(&mut standings, limit, current.last().map_or(end, |last| last.ts));
        if is_cut || judgement.is_partial() {
            blind_spots.possible = end.micros();
        }
        Self { allowances: allowances(limit), blind_spots: blind_spots.settled(limit, end), standings }
    }
}

impl BlindSpots {
    /// A log has no past, and a deploy that changes a `max` may or may not empty the counters.
    pub fn of(around: &Around, limit: &Limit, is_wary: bool) -> Self {
        match around.carry.ledger(limit) {
            Some(ledger) if ledger.allowances == allowances(limit) => ledger.blind_spots,
            Some(ledger) => Self { possible: around.minute.start().micros(), ..ledger.blind_spots },
            None => {
                let start = around.first_request().micros();
                Self { possible: start, known: is_wary.then_some(start) }
            }
        }
    }

    /// Whether requests that the log does not show may still count at `time`.
    pub fn may_affect(self, limit: &Limit, time: Time) -> bool {
        limit.counts_from(time).micros() < self.possible
    }

    /// Those that no longer matter are dropped, so that they do not set two carries apart for ever.
    fn settled(self, limit: &Limit, now: Time) -> Self {
        let matters = |time: &Micros| *time + 2 * limit.memory() > now.micros();
        Self { possible: Some(self.possible).filter(matters).unwrap_or(0), known: self.known.filter(matters) }
    }
}

impl Standing {
    fn settle(&mut self, limit: &Limit, now: Time, steps: usize) -> usize {
        self.evidence.settle(limit, now, steps)
            + self.usage.settle(limit, now, steps)
            + self.allowed.settle(limit, now, steps)
    }
}

/// Makes the standings fit in a carry, and gives whether that took forgetting the emptiest.
fn compact(standings: &mut BTreeMap<u64, Standing>, limit: &Limit, now: Time) -> bool {
    let mut sizes = Vec::new();
    for steps in STEPS {
        sizes.clear();
        standings.retain(|&subject, standing| {
            // Later requests may be taken to have come a little before their time.
            let entries = standing.settle(limit, now - SECOND, steps);
            sizes.push((Reverse(standing.evidence.counter.count(limit, now)), subject, entries));
            entries > 0
        });
        if sizes.iter().map(|(_, _, entries)| entries).sum::<usize>() <= MOST_ENTRIES {
            return false;
        }
    }
    let mut total = 0;
    for (_, subject, entries) in sizes.into_iter().sorted_unstable() {
        total += entries;
        if total > MOST_ENTRIES {
            standings.remove(&subject);
        }
    }
    true
}

/// CounterLogs outlive a change of policy if their limit still counts the same requests in the same way.
fn rule(limit: &Limit) -> u64 {
    let Limit { name, per, routes, algorithm, window, before_auth, counts, ipv6_prefix, .. } = limit;
    let routes = routes.iter().sorted().join(",");
    xxh3_64(format!("{name} {per} {routes} {algorithm} {window} {before_auth} {counts} {ipv6_prefix}").as_bytes())
}

fn allowances(limit: &Limit) -> u64 {
    let all = limit.with_overrides().map(|limit| format!("{} {}", limit.max, limit.capacity));
    xxh3_64({ all }.join(" ").as_bytes())
}
