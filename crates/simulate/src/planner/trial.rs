//! Judges a variation of a launch with as few simulated users as will do.

use headroom_model::policy::Policy;
use headroom_model::time::MINUTE;

use super::run::{Outcome, Rehearsal};
use super::{Arrivals, Budget, Forecast, Launch, TOLERATED_PCT, rounded};

/// A trial plays at least so many users before it passes, and stops once it has played the most.
const FEWEST_USERS: usize = 10_000;
const MOST_USERS: usize = 40_000;
/// For launches that are nearly all other traffic, or nearly nobody.
const MOST_REQUESTS: usize = 600_000;
const MOST_RUNS: usize = 4_000;
/// Of fewer users than this, none may fail by luck.
const USERS_FOR_PROOF: usize = 500;
/// A launch of more users than the fewest is cut down, but to no fewer windows than this.
const FEWEST_WINDOWS: f64 = 12.0;
/// A sample's own head count is off by up to this much, and at high rates each extra user is one who fails.
const OVERLOAD: f64 = 1.02;
/// Standard errors by which a pass must clear the tolerance.
const CERTAINTY: f64 = 3.5;
/// Fewer runs say too little about how much runs differ.
const RUNS_FOR_SPREAD: usize = 20;

/// The ratios by which to back away from a collapse, one after another.
pub(super) const STEADYING: [f64; 4] = [1.03, 1.05, 1.1, 1.2];

pub(super) struct Trial<'a> {
    budget: &'a Budget,
    policy: &'a Policy,
    launch: Launch,
}

/// The sum of some runs.
#[derive(Debug, Default)]
pub(super) struct Sample {
    /// The percentage of users who failed in each.
    runs: Vec<f64>,
    users: usize,
    pub requests: usize,
    pub failed_by_limit: Vec<usize>,
    /// Users fail in clumps, when a window fills, so a bucket's failures count as one draw.
    variance: f64,
    /// The percentages of users whom a shared address's limit refused, added up.
    crowded_out_pcts: f64,
    pub levels: Vec<Vec<i64>>,
}

/// The percentage of users who fail, as a sample shows it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Estimate {
    pub pct: f64,
    /// Two standard errors.
    pub margin_pct: f64,
    /// The part of `pct` that a shared address's limit refused.
    pub crowded_out_pct: f64,
    /// Whether it is the figure that the launch's own forecast gives.
    pub is_forecast: bool,
}

/// A close call gets the whole forecast, which it would get if it were opened.
pub(super) fn estimate(budget: &Budget, policy: &Policy, launch: &Launch) -> Estimate {
    Trial::new(budget, policy, launch)
        .estimate()
        .unwrap_or_else(|| Forecast::of_checked(budget, policy, launch).estimate())
}

/// Retries can keep a limit full once it has filled, so that a rare run loses most of its users, and a trial
/// may well see no such run. The forecast plays more of them, unless the launch is large.
pub(super) fn may_collapse(budget: &Budget, policy: &Policy, launch: &Launch) -> bool {
    launch.retries > 0
        && launch.users() < FEWEST_USERS as f64
        && Forecast::of_checked(budget, policy, launch).failed_users_pct.mean > 0.7 * TOLERATED_PCT
}

impl<'a> Trial<'a> {
    /// Rates that change slowly beside the windows fail the same share of users when they change faster.
    pub fn new(budget: &'a Budget, policy: &'a Policy, launch: &Launch) -> Self {
        // Cutting the launch down would move it against those that overlap it.
        if !launch.overlaps.is_empty() {
            return Self { budget, policy, launch: launch.clone() };
        }
        let (length, memory) = (launch.length() as f64, Rehearsal::new(budget, policy, launch.clone()).memory() as f64);
        let span = match launch.arrivals {
            Arrivals::Steady => length,
            // Only the top of a ramp is refused.
            Arrivals::Ramp => length / 3.0,
            Arrivals::Spike => (length / 3.0).min(launch.spike_delay_minutes() * MINUTE as f64),
        };
        let part = (FEWEST_USERS as f64 / launch.users()).max(FEWEST_WINDOWS * memory / span);
        let whole_minutes = (part * length / MINUTE as f64).ceil() * MINUTE as f64;
        Self { budget, policy, launch: launch.shortened((whole_minutes / length).min(1.0)) }
    }

    /// An estimate of the mean, unless it is too near the tolerance to say on which side it falls.
    fn estimate(self) -> Option<Estimate> {
        let is_clear = |sample: &Sample| {
            sample.pct(2.5) <= TOLERATED_PCT
                || sample.pct(-2.5) > TOLERATED_PCT
                || sample.pct(0.0) > 3.0 * TOLERATED_PCT
        };
        let sample = Sample::of(&Rehearsal::new(self.budget, self.policy, self.launch), |sample| {
            sample.users >= FEWEST_USERS && is_clear(sample)
        });
        is_clear(&sample).then(|| sample.estimate())
    }

    /// Plays until it is plain whether the launch fits.
    pub fn judge(self) -> Sample {
        Sample::of(&self.overloaded(), |sample| {
            let is_hopeless =
                sample.pct(-2.0) > TOLERATED_PCT || sample.failed() as f64 > TOLERATED_PCT / 100.0 * MOST_USERS as f64;
            is_hopeless || (sample.users >= FEWEST_USERS && (sample.is_safe() || sample.pct(1.0) > TOLERATED_PCT))
        })
    }

    /// Keeps, for each limit, the highest count that each user met.
    pub fn with_levels(self) -> Sample {
        let mut rehearsal = self.overloaded();
        rehearsal.keeps_levels = true;
        Sample::of(&rehearsal, |sample| sample.users >= MOST_USERS / 2)
    }

    fn overloaded(self) -> Rehearsal<'a> {
        Rehearsal::new(self.budget, self.policy, self.launch.at_rate(self.launch.rate() * OVERLOAD))
    }
}

impl Sample {
    pub fn empty(policy: &Policy) -> Self {
        let limits = policy.limits.len();
        Self { failed_by_limit: vec![0; limits], levels: vec![Vec::new(); limits], ..Self::default() }
    }

    fn of(rehearsal: &Rehearsal, is_enough: impl Fn(&Self) -> bool) -> Self {
        let mut sample = Self::empty(rehearsal.policy);
        loop {
            sample.add(&rehearsal.play(sample.runs.len()));
            if is_enough(&sample)
                || sample.users >= MOST_USERS
                || sample.requests >= MOST_REQUESTS
                || sample.runs.len() >= MOST_RUNS
                || rehearsal.budget.is_spent()
            {
                return sample;
            }
        }
    }

    pub fn add(&mut self, run: &Outcome) {
        self.runs.push(run.failed_pct());
        self.users += run.users;
        self.requests += run.requests;
        self.crowded_out_pcts += 100.0 * run.crowded_out as f64 / run.users.max(1) as f64;
        self.variance += run.failed_by_bucket.iter().map(|&clump| (clump as f64).powi(2)).sum::<f64>();
        self.failed_by_limit
            .iter_mut()
            .zip(&run.failed)
            .for_each(|(sum, by_route)| *sum += by_route.iter().sum::<usize>());
        self.levels.iter_mut().zip(&run.levels).for_each(|(all, levels)| all.extend(levels));
    }

    pub fn estimate(&self) -> Estimate {
        let (runs, users) = (self.runs.len() as f64, self.users.max(1) as f64);
        let mean = self.runs.iter().sum::<f64>() / runs;
        let error = if self.runs.len() >= RUNS_FOR_SPREAD {
            (self.runs.iter().map(|pct| (pct - mean).powi(2)).sum::<f64>() / (runs - 1.0) / runs).sqrt()
        } else {
            // Where every window fills, the failures vary only as much as the number of users does.
            100.0 * self.variance.min(users).sqrt() / users
        };
        // A sample in which nobody failed does not show that nobody ever does.
        let unseen_pct = 300.0 / users;
        Estimate {
            pct: rounded(mean),
            margin_pct: (100.0 * (2.0 * error).max(unseen_pct)).ceil().min(10_000.0) / 100.0,
            crowded_out_pct: self.crowded_out_pcts / runs,
            is_forecast: false,
        }
    }

    pub fn is_safe(&self) -> bool {
        self.users >= USERS_FOR_PROOF && self.pct(CERTAINTY) <= TOLERATED_PCT
    }

    fn failed(&self) -> usize {
        self.failed_by_limit.iter().sum()
    }

    /// The users who failed, plus so many standard errors.
    fn pct(&self, errors: f64) -> f64 {
        100.0 * (self.failed() as f64 + errors * self.variance.sqrt()) / self.users.max(1) as f64
    }
}
