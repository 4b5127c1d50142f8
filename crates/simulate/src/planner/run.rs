//! Plays a launch once.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::net::Ipv4Addr;

use headroom_engine::{Event, LimitId, Limiter, MINUTE, Micros, Policy, Request, SECOND, Time};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::Launch;
use super::scripts::{BACKGROUND_MINUTES, Call, Scripts};

/// A midnight, so that the launch starts as every clock window does.
const START: Time = Time::PLAUSIBLE.from;
const MOST_BUCKETS: i64 = 90;
/// Servers, shared addresses and users' own are numbered apart.
const FIRST_SHARED_IP: u32 = 1 << 24;
const FIRST_OWN_IP: u32 = 2 << 24;

/// A launch, ready to be played any number of times.
#[derive(Debug)]
pub(super) struct Rehearsal<'a> {
    pub policy: &'a Policy,
    pub launch: Launch,
    /// In whole minutes.
    pub bucket_width: Micros,
    pub buckets: usize,
    pub keeps_levels: bool,
    scripts: Vec<Scripts>,
    keys: Vec<String>,
    neighbours_per_minute: f64,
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
    pub first_refusal: Option<(Micros, LimitId)>,
    /// The highest count on any subject, by limit and then bucket.
    pub peaks: Vec<Vec<i64>>,
    /// The tenant's refused requests, its baseline's too, by limit and then bucket.
    pub refused: Vec<Vec<usize>>,
    /// The highest count that each user met, by limit. Kept only if asked for.
    pub levels: Vec<Vec<i64>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Party {
    Launch,
    Baseline,
    Neighbours,
}

/// One party's arrivals.
struct Stream {
    party: Party,
    /// Apart from the rest, so that changing a limit leaves the same users coming at the same times.
    rng: Xoshiro256PlusPlus,
    arrived: u32,
    /// How many would have arrived by now on average.
    expected: f64,
    next: Option<Micros>,
}

#[derive(Clone, Copy)]
struct User<'a> {
    due: Micros,
    /// The first is the one that is due.
    calls: &'a [Call],
    number: u32,
    ip: u32,
    party: Party,
    retries: u8,
}

struct Run<'a> {
    rehearsal: &'a Rehearsal<'a>,
    rng: Xoshiro256PlusPlus,
    limiter: Limiter,
    waiting: BinaryHeap<User<'a>>,
    own_ips: u32,
    outcome: Outcome,
}

impl<'a> Rehearsal<'a> {
    pub fn new(policy: &'a Policy, launch: Launch) -> Self {
        // The last users are still busy in the minute after they arrive.
        let minutes = (launch.length() + MINUTE - 1) / MINUTE + 1;
        let width = (minutes + MOST_BUCKETS - 1) / MOST_BUCKETS;
        Self {
            policy,
            bucket_width: width * MINUTE,
            buckets: ((minutes + width - 1) / width) as usize,
            keeps_levels: false,
            scripts: launch.scripts(policy),
            // No policy can override a key with such a name by accident.
            keys: (0..launch.keys).map(|key| format!("\0{key}")).collect(),
            neighbours_per_minute: launch.neighbour_requests() / launch.mean_steps(policy),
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
        self.scripts.iter().map(|scripts| of_script(&scripts.on_shared_address)).fold(MINUTE.max(retrying), Micros::max)
    }

    pub fn play(&self, run: usize) -> Outcome {
        let mut seeds = Xoshiro256PlusPlus::seed_from_u64(u64::from(self.launch.seed) << 32 | run as u64);
        let mut streams = [Party::Launch, Party::Baseline, Party::Neighbours].map(|party| {
            let mut stream =
                Stream { party, rng: Xoshiro256PlusPlus::from_rng(&mut seeds), arrived: 0, expected: 0.0, next: None };
            stream.advance(self);
            stream
        });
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
            rng: seeds,
            limiter: Limiter::default(),
            waiting: BinaryHeap::new(),
            own_ips: 0,
            outcome,
        };
        while let Some((now, stream)) =
            streams.iter_mut().filter_map(|stream| Some((stream.next?, stream))).min_by_key(|(now, _)| *now)
        {
            run.until(now);
            run.arrive(now, stream);
            stream.advance(self);
        }
        run.until(Micros::MAX);
        run.outcome
    }
}

impl Stream {
    fn advance(&mut self, Rehearsal { launch, neighbours_per_minute, .. }: &Rehearsal) {
        let is_paced = self.party == Party::Launch && launch.is_job();
        self.expected +=
            if is_paced { jittered(1.0, launch, &mut self.rng) } else { -(1.0 - self.rng.random::<f64>()).ln() };
        let at_rate = |per_minute: f64| {
            let time = (self.expected / per_minute + BACKGROUND_MINUTES.start as f64) * MINUTE as f64;
            (time < (launch.length() + BACKGROUND_MINUTES.end * MINUTE) as f64).then_some(time as Micros)
        };
        let users = launch.users();
        self.next = match self.party {
            Party::Launch => {
                let so_far = if is_paced { self.arrived.into() } else { self.expected };
                (so_far < users).then(|| launch.time_of(self.expected / users))
            }
            Party::Baseline => at_rate(launch.baseline_users_per_minute),
            Party::Neighbours => at_rate(*neighbours_per_minute),
        };
    }
}

impl<'a> Run<'a> {
    fn arrive(&mut self, now: Micros, Stream { party, rng, arrived, .. }: &mut Stream) {
        let Rehearsal { launch, scripts, .. } = self.rehearsal;
        let [flow, sharing, address]: [f64; 3] = rng.random();
        let flow = scripts.iter().find(|scripts| flow < scripts.up_to_share).unwrap_or(&scripts[0]);
        let shared_ip = FIRST_SHARED_IP + (address * f64::from(launch.addresses())) as u32;
        let (calls, ip) = match party {
            Party::Neighbours => (&flow.neighbour, shared_ip),
            _ if sharing < launch.shared_fraction => (&flow.on_shared_address, shared_ip),
            _ => (&flow.on_own_address, FIRST_OWN_IP + self.own_ips),
        };
        if *party == Party::Launch {
            self.outcome.users += 1;
            self.outcome.levels.iter_mut().for_each(|levels| levels.push(0));
        }
        let user = self.go_on(User { due: now, calls, number: *arrived, ip, party: *party, retries: 0 });
        self.waiting.extend(user);
        (*arrived, self.own_ips) = (*arrived + 1, self.own_ips + 1);
    }

    /// The user at its next call that meets a limit.
    fn go_on(&mut self, mut user: User<'a>) -> Option<User<'a>> {
        while let [call, rest @ ..] = user.calls {
            user.due += jittered(call.after as f64, &self.rehearsal.launch, &mut self.rng) as Micros;
            if !call.route.limits.is_empty() {
                return Some(user);
            }
            user.calls = rest;
        }
        None
    }

    fn until(&mut self, end: Micros) {
        while let Some(&user) = self.waiting.peek().filter(|user| user.due <= end) {
            match self.call(user) {
                Some(next) => *self.waiting.peek_mut().expect("the user is still on top") = next,
                None => _ = self.waiting.pop(),
            }
        }
    }

    /// Gives the user back if it has more to do.
    fn call(&mut self, user: User<'a>) -> Option<User<'a>> {
        let Rehearsal { policy, launch, keys, bucket_width, buckets, .. } = self.rehearsal;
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
        let (is_counted, bucket) = (
            user.party == Party::Launch,
            (user.due >= 0).then(|| ((user.due / bucket_width) as usize).min(buckets - 1)),
        );
        outcome.requests += 1;
        let passed = self.limiter.pass(policy, &request, |limit, count| {
            let peak = bucket.map(|bucket| &mut outcome.peaks[limit][bucket]);
            let level =
                outcome.levels.get_mut(limit).filter(|_| is_counted).map(|levels| &mut levels[user.number as usize]);
            peak.into_iter().chain(level).for_each(|highest| *highest = count.max(*highest));
        });
        let Err(limit) = passed else {
            return self.go_on(User { calls: &user.calls[1..], retries: 0, ..user });
        };
        if let Some(bucket) = bucket.filter(|_| user.party != Party::Neighbours) {
            outcome.refused[limit][bucket] += 1;
        }
        if is_counted {
            outcome.first_refusal.get_or_insert((user.due, limit));
        }
        if user.retries < launch.retries && user.party != Party::Neighbours {
            let due = user.due + self.retry_wait(limit, &request);
            return Some(User { due, retries: user.retries + 1, ..user });
        }
        if let Some(bucket) = bucket.filter(|_| is_counted) {
            outcome.failed[limit][call.step] += 1;
            outcome.failed_by_bucket[bucket] += 1;
        }
        None
    }

    /// Many APIs put a whole window in `Retry-After`, which sends the retry into the next window as late as
    /// the refusal came in this one. That is the worse case, so it is assumed for windows up to a minute.
    fn retry_wait(&self, limit: LimitId, request: &Request) -> Micros {
        let Rehearsal { policy, launch, .. } = self.rehearsal;
        let told =
            || (self.limiter.reset(policy, limit, request) - request.ts).max(policy.limits[limit].window.min(MINUTE));
        launch.retry_seconds.map_or_else(told, |seconds| (seconds * SECOND as f64) as Micros)
    }
}

fn jittered(gap: f64, launch: &Launch, rng: &mut Xoshiro256PlusPlus) -> f64 {
    gap * (1.0 + launch.jitter * (2.0 * rng.random::<f64>() - 1.0))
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
