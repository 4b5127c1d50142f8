//! Plays a launch once.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;
use std::net::Ipv4Addr;

use foldhash::quality::FixedState;
use headroom_limits::limiter::Limiter;
use headroom_model::event::Event;
use headroom_model::policy::Policy;
use headroom_model::request::Request;
use headroom_model::route::LimitId;
use headroom_model::subject::Per;
use headroom_model::time::{MINUTE, Micros, SECOND, Time};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::crowds::{Crowd, Party, Stream};
use super::scripts::Call;
use super::{Budget, Launch};

/// A midnight, so that the launch starts as every clock window does.
const START: Time = Time::PLAUSIBLE.from;
const MOST_BUCKETS: i64 = 90;
/// Servers, shared addresses and users' own are numbered apart.
const FIRST_SHARED_IP: u32 = 1 << 24;
const FIRST_OWN_IP: u32 = 2 << 24;
/// A run draws on the budget each time that it has played so many requests.
const REQUESTS_A_DRAW: i64 = 4_096;

/// A launch, ready to be played any number of times.
#[derive(Debug)]
pub(super) struct Rehearsal<'a> {
    pub policy: &'a Policy,
    pub launch: Launch,
    /// In whole minutes.
    pub bucket_width: Micros,
    pub buckets: usize,
    pub keeps_levels: bool,
    pub budget: &'a Budget,
    /// The launch's own is first.
    crowds: Vec<Crowd>,
    keys: Vec<String>,
}

/// What one run came to. Users are the launch's own, without the other traffic.
#[derive(Debug, Default)]
pub(super) struct Outcome {
    pub users: usize,
    /// That went through the limiter.
    pub requests: usize,
    /// Users who gave up, by limit and then route.
    pub failed: Vec<Vec<usize>>,
    pub failed_by_bucket: Vec<usize>,
    /// Those of them whom a shared address's limit refused.
    pub crowded_out: usize,
    pub first_refusal: Option<(Micros, LimitId)>,
    /// The highest count on any subject, by limit and then bucket.
    pub peaks: Vec<Vec<i64>>,
    /// The tenant's refused requests, its baseline's too, by limit and then bucket.
    pub refused: Vec<Vec<usize>>,
    /// The highest count that each user met, by limit. Kept only if asked for.
    pub levels: Vec<Vec<i64>>,
}

#[derive(Clone, Copy)]
struct User<'a> {
    due: Micros,
    /// The first is the one that is due.
    calls: &'a [Call],
    number: u32,
    ip: u32,
    crowd: &'a Crowd,
    /// It decides the user's gaps, so they stay the same whatever happens to other users. Two variations of a launch
    /// then differ only by what was varied.
    seed: u32,
    retries: u8,
}

struct Run<'a> {
    rehearsal: &'a Rehearsal<'a>,
    /// Requests played since the last draw on the budget.
    unpaid: i64,
    is_cut_short: bool,
    limiter: Limiter,
    waiting: BinaryHeap<User<'a>>,
    own_ips: u32,
    outcome: Outcome,
}

impl<'a> Rehearsal<'a> {
    pub fn new(budget: &'a Budget, policy: &'a Policy, launch: Launch) -> Self {
        // The last users are still busy in the minute after they arrive.
        let minutes = (launch.length() + MINUTE - 1) / MINUTE + 1;
        let width = (minutes + MOST_BUCKETS - 1) / MOST_BUCKETS;
        let keys = launch.overlaps.iter().map(|overlap| overlap.launch.keys).fold(launch.keys, u32::max);
        Self {
            budget,
            policy,
            bucket_width: width * MINUTE,
            buckets: ((minutes + width - 1) / width) as usize,
            keeps_levels: false,
            crowds: launch.crowds(policy),
            // No policy can override a key with such a name by accident.
            keys: (0..keys).map(|key| format!("\0{key}")).collect(),
            launch,
        }
    }

    /// The longest that any user's requests bear on a later one's.
    pub fn memory(&self) -> Micros {
        let of_script = |calls: &[Call]| {
            let limits = calls.iter().flat_map(|call| &call.route.limits);
            let windows =
                limits.map(|&id| self.policy.limits[id].for_caller(self.launch.tenant.as_deref(), None).memory());
            windows.chain([calls.iter().map(|call| call.after).sum()]).max().unwrap_or(0)
        };
        let retrying = (self.launch.retry_seconds.unwrap_or(0.0) * f64::from(self.launch.retries)) as Micros * SECOND;
        self.crowds[0]
            .scripts
            .iter()
            .map(|scripts| of_script(&scripts.on_shared_address))
            .fold(MINUTE.max(retrying), Micros::max)
    }

    pub fn play(&self, run: usize) -> Outcome {
        let mut seeds = Xoshiro256PlusPlus::seed_from_u64(u64::from(self.launch.seed) << 32 | run as u64);
        let stream = |crowd| Stream::new(crowd, self.launch.span(), Xoshiro256PlusPlus::from_rng(&mut seeds));
        let mut streams = Vec::from_iter(self.crowds.iter().map(stream));
        let limits = self.policy.limits.len();
        let outcome = Outcome {
            failed: vec![vec![0; self.policy.routes.len()]; limits],
            failed_by_bucket: vec![0; self.buckets],
            peaks: vec![vec![0; self.buckets]; limits],
            refused: vec![vec![0; self.buckets]; limits],
            levels: vec![Vec::new(); if self.keeps_levels { limits } else { 0 }],
            ..Outcome::default()
        };
        let mut run = Run {
            rehearsal: self,
            unpaid: 0,
            is_cut_short: self.budget.is_spent(),
            limiter: Limiter::default(),
            waiting: BinaryHeap::new(),
            own_ips: 0,
            outcome,
        };
        while !run.is_cut_short
            && let Some((now, stream)) =
                streams.iter_mut().filter_map(|stream| Some((stream.next?, stream))).min_by_key(|(now, _)| *now)
        {
            run.until(now);
            run.arrive(now, stream);
            stream.advance();
        }
        run.until(Micros::MAX);
        self.budget.spend(run.unpaid);
        run.outcome
    }
}

impl<'a> Run<'a> {
    fn arrive(&mut self, now: Micros, stream: &mut Stream<'a>) {
        let crowd @ Crowd { party, launch, scripts, .. } = stream.crowd;
        let ([flow, sharing, address], seed): ([f64; 3], u32) = stream.rng.random();
        let flow = scripts.iter().find(|scripts| flow < scripts.up_to_share).unwrap_or(&scripts[0]);
        let shared_ip = FIRST_SHARED_IP + (address * f64::from(launch.addresses())) as u32;
        let own_ip = FIRST_OWN_IP + self.own_ips;
        let (calls, ip) = match (party, sharing < launch.shared_fraction) {
            (Party::OtherTenant, true) => (&flow.neighbour[..], shared_ip),
            (Party::OtherTenant, false) => (&[][..], own_ip),
            (_, true) => (&flow.on_shared_address[..], shared_ip),
            (_, false) => (&flow.on_own_address[..], own_ip),
        };
        if *party == Party::Launch {
            self.outcome.users += 1;
            self.outcome.levels.iter_mut().for_each(|levels| levels.push(0));
        }
        let user = User { due: now, calls, number: stream.arrived, ip, crowd, seed, retries: 0 };
        self.waiting.extend(user.at_next_limit());
        stream.arrived += 1;
        self.own_ips += 1;
        // Even a user who meets no limit takes time to play.
        self.pay_for_request();
    }

    fn until(&mut self, end: Micros) {
        while let Some(&user) = self.waiting.peek().filter(|user| user.due <= end && !self.is_cut_short) {
            match self.call(user) {
                Some(next) => *self.waiting.peek_mut().expect("the user is still on top") = next,
                None => _ = self.waiting.pop(),
            }
            self.pay_for_request();
        }
    }

    fn pay_for_request(&mut self) {
        self.unpaid += 1;
        if self.unpaid == REQUESTS_A_DRAW {
            self.rehearsal.budget.spend(std::mem::take(&mut self.unpaid));
            self.is_cut_short = self.rehearsal.budget.is_spent();
        }
    }

    /// Gives the user back if it has more to do.
    fn call(&mut self, user: User<'a>) -> Option<User<'a>> {
        let Rehearsal { policy, keys, bucket_width, buckets, .. } = self.rehearsal;
        let Crowd { party, launch, .. } = user.crowd;
        let (call, outcome) = (&user.calls[0], &mut self.outcome);
        let event = Event {
            ts: START + user.due,
            status: 200,
            ip: Some(
                Ipv4Addr::from_bits(if call.is_from_backend { user.number % launch.servers } else { user.ip }).into(),
            ),
            // The limiter lets a request by if it names no tenant.
            tenant: Some(launch.tenant.as_deref().unwrap_or_default()),
            key: Some(&keys[(user.number % launch.keys) as usize]),
            ..Event::default()
        };
        let request = Request::on(&call.route, &event);
        let (is_counted, bucket) =
            (*party == Party::Launch, (user.due >= 0).then(|| ((user.due / bucket_width) as usize).min(buckets - 1)));
        outcome.requests += 1;
        let passed = self.limiter.pass(policy, &request, |limit, count| {
            let peak = bucket.map(|bucket| &mut outcome.peaks[limit][bucket]);
            let level =
                outcome.levels.get_mut(limit).filter(|_| is_counted).map(|levels| &mut levels[user.number as usize]);
            peak.into_iter().chain(level).for_each(|highest| *highest = count.max(*highest));
        });
        let Err(limit) = passed else {
            return User { calls: &user.calls[1..], retries: 0, ..user }.at_next_limit();
        };
        if let Some(bucket) = bucket.filter(|_| *party != Party::OtherTenant) {
            outcome.refused[limit][bucket] += 1;
        }
        if is_counted {
            outcome.first_refusal.get_or_insert((user.due, limit));
        }
        if user.retries < launch.retries {
            let due = user.due + self.retry_wait(launch, limit, &request);
            return Some(User { due, retries: user.retries + 1, ..user });
        }
        if let Some(bucket) = bucket.filter(|_| is_counted) {
            outcome.failed[limit][call.step] += 1;
            outcome.failed_by_bucket[bucket] += 1;
            let is_on_shared_address = !call.is_from_backend && user.ip < FIRST_OWN_IP;
            outcome.crowded_out += usize::from(is_on_shared_address && policy.limits[limit].per == Per::Ip);
        }
        None
    }

    /// Many APIs put a whole window in `Retry-After`, which sends the retry into the next window as late as
    /// the refusal came in this one. That is the worse case, so it is assumed for windows up to a minute.
    fn retry_wait(&self, launch: &Launch, limit: LimitId, request: &Request) -> Micros {
        let policy = self.rehearsal.policy;
        let told =
            || (self.limiter.reset(policy, limit, request) - request.ts).max(policy.limits[limit].window.min(MINUTE));
        launch.retry_seconds.map_or_else(told, |seconds| (seconds * SECOND as f64) as Micros)
    }
}

impl User<'_> {
    /// The user at its next call that meets a limit.
    fn at_next_limit(mut self) -> Option<Self> {
        while let [call, rest @ ..] = self.calls {
            let draw = FixedState::default().hash_one((self.seed, rest.len())) as f64 / u64::MAX as f64;
            self.due += self.crowd.launch.jittered(call.after as f64, draw) as Micros;
            if !call.route.limits.is_empty() {
                return Some(self);
            }
            self.calls = rest;
        }
        None
    }
}

impl Outcome {
    pub fn failed_users(&self) -> usize {
        self.failed_by_bucket.iter().sum()
    }

    pub fn failed_pct(&self) -> f64 {
        100.0 * self.failed_users() as f64 / self.users.max(1) as f64
    }
}

/// The one who is due first is the greatest, for the heap.
impl Ord for User<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.due.cmp(&self.due)
    }
}

impl PartialOrd for User<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for User<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.due == other.due
    }
}

impl Eq for User<'_> {}
