//! What is known or assumed of a launch.

use std::collections::BTreeMap;

use headroom_model::time::{MINUTE, Micros};
use headroom_model::traffic_profile::TrafficProfile;
use serde::{Deserialize, Serialize};

/// Carriers put many phones behind few addresses, so the cautious guess is a low one.
const ASSUMED_SHARED_IPS: u32 = 2;
const USUAL_SPIKE_MINUTES: f64 = 3.0;

/// Either users, with `minutes` and `users_per_minute`, or a bulk job, with `job_size` and `job_per_second`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Launch {
    /// Whose overrides apply.
    pub tenant: Option<String>,
    pub minutes: Option<f64>,
    /// The mean over the whole launch, whatever the shape of its arrivals.
    pub users_per_minute: Option<f64>,
    pub arrivals: Arrivals,
    /// How long a user takes to follow the notification, on average.
    pub spike_minutes: Option<f64>,
    /// A job's items stand for users everywhere in the result.
    pub job_size: Option<u32>,
    pub job_per_second: Option<f64>,
    /// API keys, which users take in turn.
    pub keys: u32,
    /// The share of users behind shared addresses. The others each have their own.
    pub shared_fraction: f64,
    pub shared_ips: Option<u32>,
    /// How often a refused request is tried again.
    pub retries: u8,
    /// The wait before a retry. Without it, the client follows `Retry-After`.
    pub retry_seconds: Option<f64>,
    pub starts_from: StartsFrom,
    /// The time between the backend's status reads. Without it, the backend takes webhooks.
    pub poll_seconds: Option<f64>,
    /// From a flow's last step to its result.
    pub result_seconds: f64,
    /// The backend's addresses.
    pub servers: u32,
    /// The tenant's usual users. They spend its limits, and are not counted among those who fail.
    pub baseline_users_per_minute: f64,
    /// Other tenants' requests on each shared address.
    pub neighbour_requests_per_minute: f64,
    /// Gaps between steps vary by this share either way.
    pub jitter: f64,
    pub seed: u32,
    /// Each flow's share of users. A route's name stands for one request to it.
    pub mix: BTreeMap<String, f64>,
    /// Other launches at the same time. They come from those that are stored, and are no key of a launch file.
    #[serde(skip)]
    pub overlaps: Vec<Overlap>,
}

/// Another launch. Its users spend the same limits if its tenant is the same, and otherwise share only addresses.
#[derive(Debug, Clone, PartialEq)]
pub struct Overlap {
    pub name: String,
    /// Negative if it starts first.
    pub starts_after: Micros,
    pub launch: Launch,
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Arrivals {
    #[default]
    Steady,
    /// From nothing up to twice the mean.
    Ramp,
    /// After a push notification: highest at once, and dying away.
    Spike,
}

/// Who makes the call that starts a journey.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum StartsFrom {
    #[default]
    Device,
    Backend,
}

impl Default for Launch {
    fn default() -> Self {
        Self {
            tenant: None,
            minutes: None,
            users_per_minute: None,
            arrivals: Arrivals::Steady,
            spike_minutes: None,
            job_size: None,
            job_per_second: None,
            keys: 1,
            shared_fraction: 0.0,
            shared_ips: None,
            retries: 0,
            retry_seconds: None,
            starts_from: StartsFrom::Device,
            poll_seconds: None,
            result_seconds: 2.0,
            servers: 1,
            baseline_users_per_minute: 0.0,
            neighbour_requests_per_minute: 0.0,
            jitter: 0.5,
            seed: 0,
            mix: BTreeMap::new(),
            overlaps: Vec::new(),
        }
    }
}

impl Launch {
    pub const fn is_job(&self) -> bool {
        self.job_size.is_some() || self.job_per_second.is_some()
    }

    /// Users a minute.
    pub fn rate(&self) -> f64 {
        self.job_per_second.map(|pace| 60.0 * pace).or(self.users_per_minute).unwrap_or_default()
    }

    pub fn users(&self) -> f64 {
        self.job_size.map_or_else(|| self.rate() * self.minutes.unwrap_or_default(), f64::from)
    }

    /// How long users keep arriving.
    pub fn length(&self) -> Micros {
        (self.minutes.unwrap_or_else(|| self.users() / self.rate()) * MINUTE as f64) as Micros
    }

    /// The shared addresses, known or assumed.
    pub fn addresses(&self) -> u32 {
        self.shared_ips.unwrap_or(ASSUMED_SHARED_IPS)
    }

    pub fn spike_delay_minutes(&self) -> f64 {
        self.spike_minutes.unwrap_or(USUAL_SPIKE_MINUTES)
    }

    /// Status reads for each user.
    pub fn polls(&self) -> usize {
        // 2.1 / 0.7 is a hair over 3.
        self.poll_seconds.map_or(0, |every| ((self.result_seconds / every - 1e-9).ceil() as usize).max(1))
    }

    /// With what was measured of its tenant in place of what was assumed.
    pub fn with_habits(self, habits: &TrafficProfile) -> Self {
        let TrafficProfile {
            shared_fraction,
            shared_ips,
            baseline_users_per_minute,
            neighbour_requests_per_minute,
            keys,
            ..
        } = *habits;
        let mix = if habits.mix.is_empty() { self.mix.clone() } else { habits.mix.clone() };
        Self {
            mix,
            shared_fraction,
            shared_ips,
            baseline_users_per_minute,
            neighbour_requests_per_minute,
            keys,
            ..self
        }
    }

    /// As a launch file.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("every field has a form in TOML")
    }

    /// A job keeps its size, and users keep their minutes.
    pub(super) fn at_rate(&self, rate: f64) -> Self {
        let job_per_second = self.job_per_second.and(Some(rate / 60.0));
        Self { job_per_second, users_per_minute: self.users_per_minute.and(Some(rate)), ..self.clone() }
    }

    /// The same rates over a part of the time.
    pub(super) fn shortened(&self, part: f64) -> Self {
        Self {
            minutes: self.minutes.map(|minutes| minutes * part),
            job_size: self.job_size.map(|size| (f64::from(size) * part).ceil() as u32),
            spike_minutes: (self.arrivals == Arrivals::Spike).then(|| self.spike_delay_minutes() * part),
            ..self.clone()
        }
    }

    /// A gap, varied by a random `draw` from 0 to 1.
    pub(super) fn jittered(&self, gap: f64, draw: f64) -> f64 {
        gap * (1.0 + self.jitter * (2.0 * draw - 1.0))
    }

    /// The share of the users that has arrived so long after the start, on average.
    pub(super) fn share_by(&self, time: Micros) -> f64 {
        let (time, length) = (time.clamp(0, self.length()) as f64, self.length() as f64);
        match self.arrivals {
            Arrivals::Steady => time / length,
            Arrivals::Ramp => (time / length).powi(2),
            Arrivals::Spike => {
                let delay = self.spike_delay_minutes() * MINUTE as f64;
                (-time / delay).exp_m1() / (-length / delay).exp_m1()
            }
        }
    }

    /// When this share of the users has arrived, on average.
    pub(super) fn time_of(&self, share: f64) -> Micros {
        let length = self.length() as f64;
        let time = match self.arrivals {
            Arrivals::Steady => length * share,
            Arrivals::Ramp => length * share.sqrt(),
            Arrivals::Spike => {
                let delay = self.spike_delay_minutes() * MINUTE as f64;
                -delay * (share * (-length / delay).exp_m1()).ln_1p()
            }
        };
        time as Micros
    }
}
