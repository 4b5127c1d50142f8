//! Turns away a launch that is impossible or too large, naming the key and its line.

use headroom_model::policy::Policy;
use headroom_model::route::Role;
use headroom_model::time::MINUTE;
use toml::de::DeTable;

use super::{Arrivals, Budget, Launch, Overlap, StartsFrom, scripts};

pub const MAX_MINUTES: f64 = 7.0 * 24.0 * 60.0;
pub const MAX_USERS: f64 = 1e6;
/// In one run, with other traffic and every retry.
pub const MAX_REQUESTS: f64 = 3e7;
/// In one run. A search cuts a large launch down to a sample of its users, but plays all their neighbours each time.
pub const MAX_NEIGHBOUR_REQUESTS: f64 = 3e6;
pub(super) const MAX_KEYS: u32 = 1_000;
/// Three shares of 0.33 mean thirds.
const MIX_SLACK: f64 = 0.02;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("`{key}` {flaw}")]
pub struct Mistake {
    pub key: &'static str,
    pub flaw: Flaw,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Flaw {
    #[error("is missing")]
    Missing,
    #[error("is not a value of the right kind")]
    Unreadable,
    #[error("must be from {least} to {most}")]
    OutOfRange { least: f64, most: f64 },
    #[error("has no effect {0}")]
    Idle(&'static str),
    #[error("names `{0}`, which is neither a flow nor a route of this policy")]
    UnknownFlow(String),
    #[error("needs shares from 0 to 1 that add up to 1")]
    NotShares,
    #[error("needs a policy in which a route has the `{0}` role")]
    NoRoute(&'static str),
    #[error("gives more than {MAX_USERS} users, which is the most that a plan takes")]
    TooManyUsers,
    #[error(
        "gives more than {MAX_REQUESTS} requests with retries and other traffic, which is the most that a plan takes"
    )]
    TooManyRequests,
    #[error(
        "gives more than {MAX_NEIGHBOUR_REQUESTS} requests over all of `shared_ips` and `minutes`, which is the most that a plan takes"
    )]
    TooManyNeighbours,
    #[error("makes the launch too large to plan on a server; `headroom plan` can take as long as it needs")]
    TooMuchWork,
    #[error("makes the job last over a week, which is the most that a plan takes")]
    TooLong,
}

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct FileError {
    pub line: usize,
    pub message: String,
}

impl Launch {
    /// Reads and checks a launch file.
    pub fn from_toml(text: &str, policy: &Policy) -> Result<Self, FileError> {
        let at = |byte: usize, message| FileError {
            line: 1 + text.bytes().take(byte).filter(|&byte| byte == b'\n').count(),
            message,
        };
        let launch: Self = toml::from_str(text)
            .map_err(|error| at(error.span().map_or(0, |span| span.start), error.message().into()))?;
        launch.checked(policy).map_err(|mistake| at(position(text, &mistake).unwrap_or(0), mistake.to_string()))
    }

    /// Also fills in the mix, if there is none.
    pub fn checked(mut self, policy: &Policy) -> Result<Self, Mistake> {
        if self.mix.is_empty() {
            self.mix.extend(Self::choices(policy).first().map(|&name| (name.into(), 1.0)));
        }
        self.check_ranges()?;
        self.check_keys(policy)?;
        self.check_mix(policy)?;
        self.check_size(policy)?;
        Ok(self)
    }

    /// What a mix is usually made of: the policy's flows or, if it has none, its routes that a limit can refuse.
    pub fn choices(policy: &Policy) -> Vec<&str> {
        if policy.flows.is_empty() {
            let limited = policy
                .routes
                .iter()
                .filter(|route| route.limits.iter().any(|&id| scripts::is_spent(&policy.limits[id])));
            return limited.map(|route| route.name.as_str()).collect();
        }
        policy.flows.iter().map(|flow| flow.name.as_str()).collect()
    }

    fn check_ranges(&self) -> Result<(), Mistake> {
        let fewest_ips = if self.shared_fraction > 0.0 { 1.0 } else { 0.0 };
        let ranges = [
            ("minutes", self.minutes, 0.1, MAX_MINUTES),
            ("users_per_minute", self.users_per_minute, 0.01, MAX_USERS),
            ("spike_minutes", self.spike_minutes, 0.1, MAX_MINUTES),
            ("job_size", self.job_size.map(f64::from), 1.0, MAX_USERS),
            ("job_per_second", self.job_per_second, 0.001, 10_000.0),
            ("keys", Some(self.keys.into()), 1.0, MAX_KEYS.into()),
            ("shared_fraction", Some(self.shared_fraction), 0.0, 1.0),
            ("shared_ips", self.shared_ips.map(f64::from), fewest_ips, MAX_USERS),
            ("retries", Some(self.retries.into()), 0.0, 10.0),
            ("retry_seconds", self.retry_seconds, 0.0, 3_600.0),
            ("poll_seconds", self.poll_seconds, 0.1, 3_600.0),
            ("result_seconds", Some(self.result_seconds), 0.0, 600.0),
            ("servers", Some(self.servers.into()), 1.0, 10_000.0),
            ("baseline_users_per_minute", Some(self.baseline_users_per_minute), 0.0, MAX_USERS),
            ("neighbour_requests_per_minute", Some(self.neighbour_requests_per_minute), 0.0, MAX_USERS),
            ("jitter", Some(self.jitter), 0.0, 1.0),
        ];
        first(ranges.map(|(key, value, least, most)| {
            (value.is_some_and(|value| !(least..=most).contains(&value)), key, Flaw::OutOfRange { least, most })
        }))
    }

    fn check_keys(&self, policy: &Policy) -> Result<(), Mistake> {
        let (is_job, on_job) = (self.is_job(), Flaw::Idle("on a job, which has `job_size` and `job_per_second`"));
        let lacks = |role| policy.routes.iter().all(|route| route.role != Some(role));
        first([
            (!is_job && self.minutes.is_none(), "minutes", Flaw::Missing),
            (!is_job && self.users_per_minute.is_none(), "users_per_minute", Flaw::Missing),
            (is_job && self.job_size.is_none(), "job_size", Flaw::Missing),
            (is_job && self.job_per_second.is_none(), "job_per_second", Flaw::Missing),
            (is_job && self.minutes.is_some(), "minutes", on_job.clone()),
            (is_job && self.users_per_minute.is_some(), "users_per_minute", on_job.clone()),
            (is_job && self.arrivals != Arrivals::Steady, "arrivals", on_job.clone()),
            (is_job && self.shared_fraction > 0.0, "shared_fraction", on_job),
            (
                self.spike_minutes.is_some() && self.arrivals != Arrivals::Spike,
                "spike_minutes",
                Flaw::Idle("unless `arrivals` is \"spike\""),
            ),
            (self.retry_seconds.is_some() && self.retries == 0, "retry_seconds", Flaw::Idle("without `retries`")),
            (self.poll_seconds.is_some() && lacks(Role::Status), "poll_seconds", Flaw::NoRoute("status")),
            (self.starts_from == StartsFrom::Backend && lacks(Role::Start), "starts_from", Flaw::NoRoute("start")),
        ])
    }

    fn check_mix(&self, policy: &Policy) -> Result<(), Mistake> {
        let unknown = self.mix.keys().find(|name| scripts::steps_of(policy, name).is_none());
        let is_whole = (self.mix.values().sum::<f64>() - 1.0).abs() <= MIX_SLACK;
        first([
            (self.mix.is_empty(), "mix", Flaw::Missing),
            (unknown.is_some(), "mix", Flaw::UnknownFlow(unknown.cloned().unwrap_or_default())),
            (!is_whole || self.mix.values().any(|share| !(0.0..=1.0).contains(share)), "mix", Flaw::NotShares),
        ])
    }

    fn check_size(&self, policy: &Policy) -> Result<(), Mistake> {
        let key = self.rate_key();
        let neighbour_requests = self.neighbour_requests() * self.minutes_played();
        first([
            (self.users() > MAX_USERS, key, Flaw::TooManyUsers),
            (self.length() as f64 > MAX_MINUTES * MINUTE as f64, key, Flaw::TooLong),
            (self.requests(policy) * f64::from(1 + self.retries) > MAX_REQUESTS, key, Flaw::TooManyRequests),
            (neighbour_requests > MAX_NEIGHBOUR_REQUESTS, "neighbour_requests_per_minute", Flaw::TooManyNeighbours),
        ])
    }

    /// Whether it was played to the end.
    pub(super) fn check_budget(&self, budget: &Budget) -> Result<(), Mistake> {
        first([(budget.is_spent(), self.rate_key(), Flaw::TooMuchWork)])
    }

    const fn rate_key(&self) -> &'static str {
        if self.is_job() { "job_per_second" } else { "users_per_minute" }
    }

    /// Of one run in which nothing is refused.
    pub(super) fn requests(&self, policy: &Policy) -> f64 {
        let (minutes, span) = (self.minutes_played(), self.span());
        let of_each_user = |launch: &Self| launch.mean_steps(policy) + launch.polls() as f64;
        let overlapping = self.overlaps.iter().map(|Overlap { starts_after, launch, .. }| {
            let share = launch.share_by(span.end - starts_after) - launch.share_by(span.start - starts_after);
            share * launch.users() * of_each_user(launch)
        });
        let own_users = self.users() + self.baseline_users_per_minute * minutes;
        own_users * of_each_user(self) + self.neighbour_requests() * minutes + overlapping.sum::<f64>()
    }

    fn minutes_played(&self) -> f64 {
        let span = self.span();
        ((span.end - span.start) / MINUTE) as f64
    }
}

fn first<const N: usize>(checks: [(bool, &'static str, Flaw); N]) -> Result<(), Mistake> {
    checks.into_iter().find(|(is_flawed, ..)| *is_flawed).map_or(Ok(()), |(_, key, flaw)| Err(Mistake { key, flaw }))
}

/// The byte at which the mistaken key stands.
fn position(text: &str, mistake: &Mistake) -> Option<usize> {
    let table = DeTable::parse(text).ok()?.into_inner();
    let (key, value) = table.get_key_value(mistake.key)?;
    let inner = match &mistake.flaw {
        Flaw::UnknownFlow(name) => value.get_ref().get(name.as_str()).map(|share| share.span()),
        _ => None,
    };
    Some(inner.unwrap_or(key.span()).start)
}
