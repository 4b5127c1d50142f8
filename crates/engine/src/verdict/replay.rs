//! Takes each 429 through its counters, in order of time, and weighs the evidence.

use foldhash::HashMap;

use super::clock::Clock;
use super::counters::{CounterId, Counters, Refusal, count};
use super::trails::Trails;
use super::{Basis, Candidate, Verdict};
use crate::{Counts, Micros, Period, Time};

/// What the log shows of one counter when one 429 came to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fill {
    /// It would have taken this many more.
    Room(i64),
    /// The feed cannot show this counter.
    Unseen,
    /// It filled during the instant that the request is stamped with.
    Filling,
    Full,
}

impl Fill {
    /// Room for however many 429s came at once.
    pub const AMPLE: Self = Self::Room(i64::MAX);
}

pub(super) struct Replay<'a> {
    evidence: &'a Counters<'a>,
    pub clock: Clock,
    pub is_complete: bool,
    /// No window that began before this is known to have room.
    seen_from: Time,
    /// For each counter, when it was spent by 429s that a later limit refused.
    passed: Vec<Vec<Time>>,
    pub trails: Trails<'a>,
    pub verdicts: Vec<Verdict>,
    /// How often the minute's log contradicts its limits under this clock.
    pub misfits: usize,
}

impl<'a> Replay<'a> {
    pub fn run(evidence: &'a Counters<'a>, clock: Clock, is_complete: bool) -> Self {
        let mut this = Self {
            evidence,
            clock,
            is_complete,
            seen_from: if clock.is_wary { evidence.around.first_request() } else { Time::default() },
            passed: vec![Vec::new(); evidence.counters.len()],
            trails: Trails::new(evidence, clock, is_complete),
            verdicts: Vec::with_capacity(evidence.refusals.len()),
            misfits: 0,
        };
        let end = evidence.around.minute.period().to;
        let (own, next) = evidence.refusals.split_at(evidence.refusals.partition_point(|next| next.request.ts < end));
        this.judge_all(own);
        this.misfits += this.trails.close_minute();
        this.judge_all(next);
        this
    }

    fn judge_all(&mut self, refusals: &[Refusal]) {
        for instant in refusals.chunk_by(|a, b| a.request.ts == b.request.ts) {
            self.trails.prepare(instant);
            self.judge_instant(instant);
            let first = self.verdicts.len() - instant.len();
            self.trails.follow(instant, &mut self.verdicts[first..]);
        }
    }

    /// Judges 429s that share a timestamp, whose order is therefore unknown, all alike.
    fn judge_instant(&mut self, instant: &[Refusal]) {
        let contenders = self.contenders(instant);
        let first_look = Vec::from_iter(instant.iter().map(|refusal| self.judge(refusal, &contenders)));
        for (refusal, verdict) in instant.iter().zip(&first_look) {
            verdict.iter().for_each(|verdict| self.record_passes(refusal, verdict));
        }
        let (judged_before, mut lenient) = (self.verdicts.len(), Vec::new());
        for (position, (refusal, verdict)) in instant.iter().zip(first_look).enumerate() {
            // The passes just recorded may have filled the counter that refused the rest.
            let verdict = verdict.or_else(|| self.judge(refusal, &HashMap::default()));
            let is_unproved =
                verdict.as_ref().is_none_or(|verdict| !self.is_complete && verdict.basis == Basis::Ambiguous);
            if refusal.request.ts.minute() == self.evidence.around.minute {
                let is_overfull = |&gate: &CounterId| self.is_overfull(gate, refusal.request.ts);
                self.misfits += usize::from(is_unproved || refusal.gates.iter().any(is_overfull));
            }
            let verdict = verdict.unwrap_or_else(|| {
                lenient.push(position);
                self.judge_leniently(refusal)
            });
            self.verdicts.push(verdict);
        }
        for position in lenient {
            let verdict = self.verdicts[judged_before + position].clone();
            self.record_passes(&instant[position], &verdict);
            self.trails.allow_for_unseen(&instant[position], &verdict);
        }
    }

    /// How many of these 429s would have passed each counter on the way to a later, full one.
    fn contenders(&self, instant: &[Refusal]) -> HashMap<CounterId, i64> {
        let mut contenders = HashMap::default();
        for Refusal { request, gates, .. } in instant.iter().filter(|_| instant.len() > 1) {
            let has_room = |&gate: &CounterId| matches!(self.fill(gate, request.ts), Fill::Room(_));
            let Some(refuser) = gates.iter().position(|gate| !has_room(gate)) else { continue };
            for &gate in gates[..refuser].iter().filter(|&&gate| self.counts_attempts(gate)) {
                *contenders.entry(gate).or_default() += 1;
            }
        }
        contenders
    }

    /// The verdict that the log supports as it stands, if there is one.
    fn judge(&self, refusal: &Refusal, contenders: &HashMap<CounterId, i64>) -> Option<Verdict> {
        let Refusal { request, gates, .. } = refusal;
        let candidate = |limit| self.candidate(limit, request.ts, 0);
        if let Some(name) = refusal.reported {
            let candidates = self.evidence.around.policy.limit_id(name).map(candidate).into_iter().collect();
            return Some(Verdict { basis: Basis::Reported, candidates });
        }
        let (mut candidates, mut basis) = (Vec::new(), Basis::Deduced);
        let mut contested = Vec::new();
        for &gate in gates {
            let id = self.evidence.counters[gate].id;
            let fill = self.fill(gate, request.ts);
            if let Fill::Room(room) = fill {
                // More 429s came at once than it had room for, so some of them ended here.
                if contenders.get(&gate).is_some_and(|&wanting| wanting > room) {
                    contested.push(candidate(id));
                }
                continue;
            }
            candidates.append(&mut contested);
            candidates.push(candidate(id));
            if fill != Fill::Unseen {
                basis = Basis::Counted;
            }
            if fill == Fill::Full {
                break;
            }
        }
        verdict(basis, candidates)
    }

    /// For a 429 that found no counter full: allows first for jitter, then for a clock that is off
    /// in another way than the rest of the minute's, then for a few lost events, and last for requests
    /// from before the log began.
    fn judge_leniently(&self, refusal: &Refusal) -> Verdict {
        let (jitter, far) = (self.clock.jitter(), self.clock.tolerance());
        let (near, anywhere) = ([0, jitter, -jitter], [0, far / 2, -far / 2, far, -far]);
        let allowances = [(&near[..], Basis::Counted), (&anywhere, Basis::Counted), (&anywhere, Basis::Deduced)];
        let ts = refusal.request.ts;
        let found = allowances.into_iter().find_map(|(shifts, basis)| {
            let counters = refusal.gates.iter().map(|&gate| (gate, &self.evidence.counters[gate]));
            let candidates = counters.filter_map(|(gate, counter)| {
                if let Some(trail) = self.trails.get(gate) {
                    let fits = basis == Basis::Deduced && trail.is_nearly_full(ts);
                    return fits.then(|| self.candidate(counter.id, ts, 0));
                }
                let enough = if basis == Basis::Counted { counter.limit.max } else { counter.nearly_full() };
                let mut readings = shifts.iter().map(|&shift| self.candidate(counter.id, ts, shift));
                readings.find(|reading| self.spent_by(gate, reading.logged_window().widened(jitter), ts) >= enough)
            });
            verdict(basis, candidates.collect())
        });
        let unexplained = Verdict { basis: Basis::Unexplained, candidates: Vec::new() };
        found.or_else(|| self.judge_by_the_unseen(refusal)).unwrap_or(unexplained)
    }

    fn judge_by_the_unseen(&self, Refusal { request, gates, .. }: &Refusal) -> Option<Verdict> {
        let is_doubted = |&gate: &CounterId| Some(self.trails.get(gate)?.may_be_spent_unseen(request.ts));
        gates.iter().find(|gate| is_doubted(gate) == Some(true))?;
        let around = &self.evidence.around;
        let began_unseen =
            |gate| around.is_starting() && self.logged_window(gate, request.ts).from < around.first_request();
        let doubted = gates.iter().filter(|gate| is_doubted(gate).unwrap_or_else(|| began_unseen(**gate)));
        let candidates = doubted.map(|&gate| self.candidate(self.evidence.counters[gate].id, request.ts, 0));
        verdict(Basis::Deduced, candidates.collect())
    }

    fn record_passes(&mut self, refusal: &Refusal, verdict: &Verdict) {
        let Some(last) = verdict.candidates.last().filter(|_| verdict.basis != Basis::Reported) else { return };
        for &gate in &refusal.gates {
            let is_earlier = self.evidence.counters[gate].id < last.limit;
            if is_earlier
                && self.counts_attempts(gate)
                && let Fill::Room(room) = self.fill(gate, refusal.request.ts)
            {
                self.passed[gate]
                    .extend(std::iter::repeat_n(refusal.request.ts, refusal.request.weight().min(room) as usize));
            }
        }
    }

    fn fill(&self, gate: CounterId, ts: Time) -> Fill {
        let counter = &self.evidence.counters[gate];
        if counter.is_carried {
            return self.trails.fill(gate, ts);
        }
        let window = self.logged_window(gate, ts);
        let before = |end| count(&counter.spent, Period { to: end, ..window });
        // A request that passed an `attempts` limit holds one of its `max` places, so the others
        // can add up to `max` only if it did not pass, whatever order they were logged in.
        let spent = if self.counts_attempts(gate) { self.spent_by(gate, window, ts) } else { before(ts + 1) };
        match counter.limit.max - spent {
            room @ 1.. if self.is_complete && window.from >= self.seen_from => Fill::Room(room),
            1.. => Fill::Unseen,
            _ if counter.is_pooled() => Fill::Unseen,
            _ if self.keeps_admitting(gate, window, ts) => Fill::AMPLE,
            _ if self.counts_attempts(gate) || before(ts) >= counter.limit.max => Fill::Full,
            _ => Fill::Filling,
        }
    }

    /// Whether the limit let through well over `max`, some of it later on: the policy is stale.
    fn keeps_admitting(&self, gate: CounterId, window: Period, ts: Time) -> bool {
        let counter = &self.evidence.counters[gate];
        let later = Period { from: ts, to: window.to }.widened(-self.clock.tolerance());
        let well_over = counter.limit.max + counter.limit.max / 10;
        count(&counter.spent, window) > well_over && count(&counter.spent, later) > 0
    }

    fn is_overfull(&self, gate: CounterId, ts: Time) -> bool {
        let counter = &self.evidence.counters[gate];
        !counter.is_pooled()
            && !counter.is_carried
            && count(&counter.spent, self.logged_window(gate, ts)) > counter.limit.max
    }

    /// How many requests passed the counter in `window`, leaving out those clearly later than `ts`.
    fn spent_by(&self, gate: CounterId, window: Period, ts: Time) -> i64 {
        let so_far = Period { to: window.to.min(ts + self.clock.tolerance() + 1), ..window };
        count(&self.evidence.counters[gate].spent, so_far) + count(&self.passed[gate], so_far)
    }

    fn logged_window(&self, gate: CounterId, ts: Time) -> Period {
        self.candidate(self.evidence.counters[gate].id, ts, 0).logged_window()
    }

    fn candidate(&self, limit: usize, ts: Time, shift: Micros) -> Candidate {
        Candidate::new(self.evidence.around.policy, limit, ts, self.clock.offset + shift)
    }

    fn counts_attempts(&self, gate: CounterId) -> bool {
        self.evidence.counters[gate].limit.counts == Counts::Attempts
    }
}

fn verdict(basis_if_alone: Basis, candidates: Vec<Candidate>) -> Option<Verdict> {
    match candidates.len() {
        0 => None,
        1 => Some(Verdict { basis: basis_if_alone, candidates }),
        _ => Some(Verdict { basis: Basis::Ambiguous, candidates }),
    }
}
