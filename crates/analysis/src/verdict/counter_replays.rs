//! The counters with state of one replay.

use foldhash::HashMap;
use headroom_model::time::Time;

use super::clock::Clock;
use super::counter_logs::{CounterId, CounterLogs, Refusal};
use super::counter_replay::CounterReplay;
use super::replay::Fullness;
use super::{Gate, Verdict};
use crate::state::{BlindSpots, Evidence};

pub(super) struct CounterReplays<'a> {
    counters: &'a CounterLogs<'a>,
    clock: Clock,
    is_complete: bool,
    /// By limit. Empty if none needs state.
    blind_spots: Vec<BlindSpots>,
    /// Those that a 429 has met.
    met: HashMap<CounterId, CounterReplay<'a>>,
    at_minutes_end: HashMap<CounterId, Evidence>,
}

impl<'a> CounterReplays<'a> {
    pub fn new(counters: &'a CounterLogs<'a>, clock: Clock, is_complete: bool) -> Self {
        let around = &counters.around;
        let limits = if around.policy.needs_state() { &around.policy.limits[..] } else { &[] };
        let blind_spots = limits.iter().map(|limit| around.blind_spots(limit, clock.is_wary)).collect();
        Self { counters, clock, is_complete, blind_spots, met: HashMap::default(), at_minutes_end: HashMap::default() }
    }

    pub fn get(&self, gate: CounterId) -> Option<&CounterReplay<'a>> {
        self.met.get(&gate)
    }

    pub fn fill(&self, gate: CounterId, ts: Time) -> Fullness {
        self.met[&gate].fill(ts, self.is_complete)
    }

    /// Brings the counters that these 429s met up to their instant.
    pub fn prepare(&mut self, instant: &[Refusal]) {
        for Refusal { request, gates, .. } in instant.iter().filter(|_| !self.blind_spots.is_empty()) {
            for &gate in gates.iter().filter(|&&gate| self.counters.counters[gate].needs_state) {
                let open = || open(self.counters, self.clock, &self.blind_spots, gate);
                self.met.entry(gate).or_insert_with(open).follow_passes(request.ts + 1);
            }
        }
    }

    pub fn allow_for_unseen(&mut self, refusal: &Refusal, verdict: &Verdict) {
        for gate in &refusal.gates {
            let is_candidate = verdict.candidates.iter().any(|one| one.limit == self.counters.counters[*gate].id);
            if let Some(counter_replay) = self.met.get_mut(gate).filter(|_| is_candidate) {
                counter_replay.allow_for_unseen(refusal.request.ts);
            }
        }
    }

    /// Counts the 429s as their verdicts say, and gives the verdicts their reset times.
    pub fn follow(&mut self, instant: &[Refusal], verdicts: &mut [Verdict]) {
        for (Refusal { request, gates, .. }, verdict) in instant.iter().zip(verdicts) {
            for gate in gates {
                let Some(counter_replay) = self.met.get_mut(gate) else { continue };
                let counter = &self.counters.counters[*gate];
                if verdict.is_upstream() {
                    counter_replay.follow_upstream_refusal(request.ts);
                } else if let Some(last) = verdict.candidates.last() {
                    let outcome = if verdict.lacks_evidence { Gate::Unknown } else { verdict.gate(counter.id) };
                    counter_replay.follow_refusal(request.ts, outcome, counter.id < last.limit, self.is_complete);
                }
                if let Some(candidate) = verdict.candidates.iter_mut().find(|one| one.limit == counter.id) {
                    candidate
                        .reset(counter.limit, counter_replay.reset(request.ts).filter(|_| !verdict.lacks_evidence));
                }
            }
        }
    }

    /// Notes where each counter stands, and gives how many of the minute's passes did not fit.
    pub fn close_minute(&mut self) -> usize {
        let end = self.counters.around.minute.period().to;
        self.met.values_mut().for_each(|counter_replay| counter_replay.follow_passes(end));
        self.at_minutes_end =
            self.met.iter().map(|(&gate, counter_replay)| (gate, counter_replay.evidence.clone())).collect();
        self.met.values().map(|counter_replay| counter_replay.misfits).sum()
    }

    /// For each limit, how many of the minute's passes its counters had no room for.
    pub fn overruns_by_limit(&self) -> Vec<usize> {
        let mut overruns = vec![0; self.counters.around.policy.limits.len()];
        for (&gate, counter_replay) in &self.met {
            overruns[self.counters.counters[gate].id] += counter_replay.misfits;
        }
        overruns
    }

    /// Where every counter with state stood at the end of the minute.
    pub fn into_evidence(mut self) -> Vec<(CounterId, Evidence)> {
        let with_state = self.counters.iter().enumerate().filter(|(_, counter)| counter.needs_state);
        Vec::from_iter(with_state.map(|(gate, _)| {
            let never_refused = || {
                let mut counter_replay = open(self.counters, self.clock, &self.blind_spots, gate);
                counter_replay.follow_passes(self.counters.around.minute.period().to);
                counter_replay.evidence
            };
            (gate, self.at_minutes_end.remove(&gate).unwrap_or_else(never_refused))
        }))
    }
}

fn open<'a>(
    counters: &'a CounterLogs<'a>,
    clock: Clock,
    blind_spots: &[BlindSpots],
    gate: CounterId,
) -> CounterReplay<'a> {
    let counter = &counters.counters[gate];
    CounterReplay::new(counter, clock, counters.around.minute, blind_spots[counter.id])
}
