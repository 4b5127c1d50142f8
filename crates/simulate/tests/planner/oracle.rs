//! The `verify` API and its users, written from their description and as plainly as can be.

use std::collections::{BTreeMap, HashMap};

use rand::rngs::Xoshiro128PlusPlus;
use rand::{RngExt, SeedableRng};

const USERS: f64 = 100_000.0;
const IP: usize = 0;
const INIT: usize = 1;
const SUBMIT: usize = 2;
const STATUS: usize = 3;
pub const LIMITS: [&str; 4] = ["ip", "tenant-init", "tenant-submit", "tenant-status"];

#[derive(Debug, Clone)]
pub struct World {
    pub minutes: u32,
    pub users_per_minute: f64,
    /// The shares of `with_back` and `liveness`. The rest are `standard`.
    pub mix: [f64; 2],
    pub shared_fraction: f64,
    pub shared_ips: u32,
    pub arrivals: &'static str,
    pub starts_from_backend: bool,
    /// Half a second apart.
    pub polls: usize,
    pub servers: u32,
    pub retries: u32,
    pub retry_seconds: f64,
    pub baseline: f64,
    pub is_sliding: bool,
    pub maxes: [usize; 4],
}

struct User {
    is_in_launch: bool,
    /// The seconds since the last, the address, and the tenant's limit if it has one.
    requests: Vec<(f64, u32, Option<usize>)>,
    retries: u32,
}

impl World {
    pub fn failed_pct(&self) -> f64 {
        let rng = &mut Xoshiro128PlusPlus::seed_from_u64(7);
        let runs = (USERS / self.users_per_minute / f64::from(self.minutes)).ceil();
        (0..runs as u32).map(|_| self.run(rng)).sum::<f64>() / runs
    }

    /// By thinning: candidates come at a rate that is never exceeded.
    fn arrivals(&self, rng: &mut Xoshiro128PlusPlus) -> Vec<(f64, bool)> {
        let minutes = f64::from(self.minutes);
        let launch_rate = |minute: f64| match self.arrivals {
            _ if !(0.0..minutes).contains(&minute) => 0.0,
            "ramp" => self.users_per_minute * 2.0 * minute / minutes,
            "spike" => self.users_per_minute * minutes * (-minute / 3.0).exp() / (3.0 * (1.0 - (-minutes / 3.0).exp())),
            _ => self.users_per_minute,
        };
        let ceiling = self.baseline + launch_rate(0.0).max(2.0 * self.users_per_minute);
        let (mut minute, mut arrivals) = (-3.0, Vec::new());
        while minute < minutes + 5.0 {
            minute -= (1.0 - rng.random::<f64>()).ln() / ceiling;
            let draw = rng.random::<f64>() * ceiling;
            if draw < launch_rate(minute) + self.baseline {
                arrivals.push((600.0 + 60.0 * minute, draw < launch_rate(minute)));
            }
        }
        arrivals
    }

    fn user(&self, number: u32, is_in_launch: bool, rng: &mut Xoshiro128PlusPlus) -> User {
        let flow = rng.random::<f64>();
        let mut uploads = vec![4.0, 3.0];
        if flow < self.mix[0] + self.mix[1] {
            uploads.push(3.0);
        }
        if flow < self.mix[1] {
            uploads.push(0.8);
            uploads.extend([0.9, 0.12, 0.12, 0.12, 0.12].repeat(4));
        }
        let is_shared = rng.random_bool(self.shared_fraction);
        let device = if is_shared { 100 + rng.random_range(0..self.shared_ips) } else { 1_000 + number };
        let server = number % self.servers;
        let mut requests = vec![(0.0, if self.starts_from_backend { server } else { device }, Some(INIT))];
        requests.extend(uploads.into_iter().map(|gap| (gap, device, None)));
        requests.push((0.6, device, Some(SUBMIT)));
        requests.extend([(0.5, server, Some(STATUS))].repeat(self.polls));
        requests.reverse();
        User { is_in_launch, requests, retries: 0 }
    }

    fn run(&self, rng: &mut Xoshiro128PlusPlus) -> f64 {
        let key = |seconds: f64, number: u32| (seconds.to_bits(), number);
        let mut agenda = BTreeMap::new();
        for (number, (seconds, is_in_launch)) in (0..).zip(self.arrivals(rng)) {
            agenda.insert(key(seconds, number), self.user(number, is_in_launch, rng));
        }
        let users = agenda.values().filter(|user| user.is_in_launch).count();
        let (mut seen, mut failed) = (HashMap::<(usize, u32), Vec<f64>>::new(), 0);
        while let Some(((now, number), mut user)) = agenda.pop_first() {
            let now = f64::from_bits(now);
            let mut passes = |limit: usize, subject| {
                let since = if self.is_sliding { now - 60.0 } else { (now / 60.0).floor() * 60.0 };
                let times = seen.entry((limit, subject)).or_default();
                times.push(now);
                times.len() - times.partition_point(|&time| time < since) <= self.maxes[limit]
            };
            let &(_, address, tenant_limit) = user.requests.last().unwrap();
            if passes(IP, address) && tenant_limit.is_none_or(|limit| passes(limit, 0)) {
                user.requests.pop();
                user.retries = 0;
                if let Some(&(gap, ..)) = user.requests.last() {
                    agenda.insert(key(now + gap * rng.random_range(0.5..1.5), number), user);
                }
            } else if user.retries < self.retries {
                user.retries += 1;
                agenda.insert(key(now + self.retry_seconds, number), user);
            } else {
                failed += usize::from(user.is_in_launch);
            }
        }
        100.0 * failed as f64 / users.max(1) as f64
    }
}
