//! Takes each 429 through its counters, in order of time, and weighs the evidence.

use foldhash::HashMap;
use headroom_model::cause::{Basis, Cause};
use headroom_model::policy::Counts;
use headroom_model::time::{Micros, Period, Time};

use super::clock::Clock;
use super::counter_logs::{CounterId, CounterLogs, Refusal, count};
use super::counter_replays::CounterReplays;
use super::{Candidate, Verdict};

/// What the log shows of one counter when one 429 came to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fullness {
    /// It would have taken this many more.
    Room(i64),
    /// The feed cannot show this counter.
    Unseen,
    /// It filled during the instant that the request is stamped with.
    Filling,
    Full,
}

impl Fullness {
    /// Room for however many 429s came at once.
    pub const AMPLE: Self = Self::Room(i64::MAX);
}

pub(super) struct Replay<'a> {
    evidence: &'a CounterLogs<'a>,
    pub clock: Clock,
    pub is_complete: bool,
    /// No window that began before this is known to have room.
    seen_from: Time,
    /// Whether a 429 from upstream has met a full counter, which shows that the policy's limiter is the service's.
    is_limiter_upstream: bool,
    /// For each counter, when it was spent by 429s that a later limit, or the service, refused.
    passed: Vec<Vec<Time>>,
    pub counter_replays: CounterReplays<'a>,
    pub verdicts: Vec<Verdict>,
    /// How often the minute's log contradicts its limits under this clock.
    pub misfits: usize,
}

impl<'a> Replay<'a> {
    pub fn run(evidence: &'a CounterLogs<'a>, clock: Clock, is_complete: bool) -> Self {
        let mut this = Self {
            evidence,
            clock,
            is_complete,
            seen_from: if clock.is_wary { evidence.around.first_request() } else { Time::default() },
            is_limiter_upstream: false,
            passed: vec![Vec::new(); evidence.counters.len()],
            counter_replays: CounterReplays::new(evidence, clock, is_complete),
            verdicts: Vec::with_capacity(evidence.refusals.len()),
            misfits: 0,
        };
        let end = evidence.around.minute.period().to;
        let (own, next) = evidence.refusals.split_at(evidence.refusals.partition_point(|next| next.request.ts < end));
        this.judge_all(own);
        this.misfits += this.counter_replays.close_minute();
        this.judge_all(next);
        this
    }

    fn judge_all(&mut self, refusals: &[Refusal]) {
        for instant in refusals.chunk_by(|a, b| a.request.ts == b.request.ts) {
            self.counter_replays.prepare(instant);
            self.judge_instant(instant);
            let first = self.verdicts.len() - instant.len();
            self.counter_replays.follow(instant, &mut self.verdicts[first..]);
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
            let is_counted = verdict.as_ref().is_some_and(|verdict| verdict.basis == Basis::Counted);
            self.is_limiter_upstream |= refusal.is_from_upstream && is_counted;
            let is_unproved =
                verdict.as_ref().is_none_or(|verdict| !self.is_complete && verdict.basis == Basis::Ambiguous);
            if refusal.request.ts.minute() == self.evidence.around.minute {
                let is_overfull = |&gate: &CounterId| self.is_overfull(gate, refusal.request.ts);
                self.misfits += usize::from(is_unproved || refusal.gates.iter().any(is_overfull));
            }
            let verdict = verdict.unwrap_or_else(|| {
                lenient.push(position);
                self.held_to_evidence(refusal, self.judge_leniently(refusal))
            });
            self.verdicts.push(verdict);
        }
        for position in lenient {
            let verdict = self.verdicts[judged_before + position].clone();
            self.record_passes(&instant[position], &verdict);
            self.counter_replays.allow_for_unseen(&instant[position], &verdict);
        }
    }

    /// How many of these 429s would have passed each counter on the way to a later, full one.
    fn contenders(&self, instant: &[Refusal]) -> HashMap<CounterId, i64> {
        let mut contenders = HashMap::default();
        for Refusal { request, gates, .. } in instant.iter().filter(|_| instant.len() > 1) {
            let has_room = |&gate: &CounterId| matches!(self.fill(gate, request.ts), Fullness::Room(_));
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
            return Some(Verdict { basis: Basis::Reported, candidates, lacks_evidence: false, cause: None });
        }
        let met_full_counter = || gates.iter().any(|&gate| self.fill(gate, request.ts) == Fullness::Full);
        if refusal.is_from_upstream && !self.is_limiter_upstream && !met_full_counter() {
            return Some(Verdict::caused_by(Cause::Upstream));
        }
        let (mut candidates, mut basis) = (Vec::new(), Basis::Deduced);
        let mut contested = Vec::new();
        for &gate in gates {
            let id = self.evidence.counters[gate].id;
            let fill = self.fill(gate, request.ts);
            if let Fullness::Room(room) = fill {
                // More 429s came at once than it had room for, so some of them ended here.
                if contenders.get(&gate).is_some_and(|&wanting| wanting > room) {
                    contested.push(candidate(id));
                }
                continue;
            }
            candidates.append(&mut contested);
            candidates.push(candidate(id));
            if fill != Fullness::Unseen {
                basis = Basis::Counted;
            }
            if fill == Fullness::Full {
                break;
            }
        }
        // With no counter proved full, a limit is the only possible one only if the others' room is beyond doubt.
        if basis == Basis::Deduced && !candidates.is_empty() {
            let is_in_doubt = |gate| {
                self.counter_replays
                    .get(gate)
                    .is_some_and(|counter_replay| counter_replay.is_full_if_unaligned(request.ts))
            };
            let doubted = gates.iter().filter(|&&gate| is_in_doubt(gate));
            candidates.extend(doubted.map(|&gate| candidate(self.evidence.counters[gate].id)));
            candidates.sort_by_key(|candidate| candidate.limit);
            candidates.dedup_by_key(|candidate| candidate.limit);
        }
        Verdict::among(candidates, basis).map(|verdict| self.held_to_evidence(refusal, verdict))
    }

    /// Names no limit if a complete feed shows the request far below every candidate. Those stay candidates,
    /// because requests from before the log began may have filled them.
    fn held_to_evidence(&self, refusal: &Refusal, verdict: Verdict) -> Verdict {
        let is_candidate = |&&gate: &&CounterId| {
            verdict.candidates.iter().any(|candidate| candidate.limit == self.evidence.counters[gate].id)
        };
        let mut candidates = refusal.gates.iter().filter(is_candidate);
        if candidates.any(|&gate| !self.is_far_below(gate, refusal.request.ts)) {
            verdict
        } else if refusal.is_from_upstream {
            Verdict::caused_by(Cause::Upstream)
        } else if verdict.candidates.is_empty() {
            Verdict::UNEXPLAINED
        } else {
            Verdict { basis: Basis::Ambiguous, lacks_evidence: true, ..verdict }
        }
    }

    /// Whether a complete feed shows the counter at under half of its limit.
    fn is_far_below(&self, gate: CounterId, ts: Time) -> bool {
        let limit = self.evidence.counters[gate].limit;
        let latest_window = Period::starting(ts - limit.window, limit.window).widened(self.clock.tolerance());
        let is_under_half = match self.counter_replays.get(gate) {
            Some(counter_replay) => counter_replay.is_under_half(ts),
            None => 2 * self.spent_by(gate, latest_window, ts) < limit.max,
        };
        self.is_complete && is_under_half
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
                if let Some(counter_replay) = self.counter_replays.get(gate) {
                    let fits = basis == Basis::Deduced && counter_replay.is_nearly_full(ts);
                    return fits.then(|| self.candidate(counter.id, ts, 0));
                }
                let enough = if basis == Basis::Counted { counter.limit.max } else { counter.limit.nearly_full() };
                let mut readings = shifts.iter().map(|&shift| self.candidate(counter.id, ts, shift));
                readings.find(|reading| self.spent_by(gate, reading.logged_window().widened(jitter), ts) >= enough)
            });
            Verdict::among(candidates.collect(), basis)
        });
        found.or_else(|| self.judge_by_the_unseen(refusal)).unwrap_or(Verdict::UNEXPLAINED)
    }

    fn judge_by_the_unseen(&self, Refusal { request, gates, .. }: &Refusal) -> Option<Verdict> {
        let is_doubted = |&gate: &CounterId| Some(self.counter_replays.get(gate)?.may_be_spent_unseen(request.ts));
        gates.iter().find(|gate| is_doubted(gate) == Some(true))?;
        let around = &self.evidence.around;
        let began_unseen =
            |gate| around.is_starting() && self.logged_window(gate, request.ts).from < around.first_request();
        let doubted = gates.iter().filter(|gate| is_doubted(gate).unwrap_or_else(|| began_unseen(**gate)));
        let candidates = doubted.map(|&gate| self.candidate(self.evidence.counters[gate].id, request.ts, 0));
        Verdict::among(candidates.collect(), Basis::Deduced)
    }

    fn record_passes(&mut self, refusal: &Refusal, verdict: &Verdict) {
        let last_candidate = verdict.candidates.last().filter(|_| verdict.basis != Basis::Reported);
        for &gate in &refusal.gates {
            let counter = &self.evidence.counters[gate];
            let may_have_spent_it = match counter.limit.counts {
                Counts::Attempts => verdict.is_upstream() || last_candidate.is_some_and(|last| counter.id < last.limit),
                Counts::Allowed => verdict.is_upstream(),
                Counts::AuthFailures => false,
            };
            if may_have_spent_it && let Fullness::Room(room) = self.fill(gate, refusal.request.ts) {
                self.passed[gate]
                    .extend(std::iter::repeat_n(refusal.request.ts, refusal.request.weight().min(room) as usize));
            }
        }
    }

    fn fill(&self, gate: CounterId, ts: Time) -> Fullness {
        let counter = &self.evidence.counters[gate];
        if counter.needs_state {
            return self.counter_replays.fill(gate, ts);
        }
        let window = self.logged_window(gate, ts);
        let before = |end| {
            let so_far = Period { to: end, ..window };
            count(&counter.spent, so_far) + count(&self.passed[gate], so_far)
        };
        // A request that passed an `attempts` limit holds one of its `max` places, so the others
        // can add up to `max` only if it did not pass, whatever order they were logged in.
        let spent = if self.counts_attempts(gate) { self.spent_by(gate, window, ts) } else { before(ts + 1) };
        match counter.limit.max - spent {
            room @ 1.. if self.is_complete && window.from >= self.seen_from => Fullness::Room(room),
            1.. => Fullness::Unseen,
            _ if counter.is_pooled() => Fullness::Unseen,
            _ if self.keeps_admitting(gate, window, ts) => Fullness::AMPLE,
            _ if self.counts_attempts(gate) || before(ts) >= counter.limit.max => Fullness::Full,
            _ => Fullness::Filling,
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
            && !counter.needs_state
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
