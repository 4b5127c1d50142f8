//! What can raise an alert, and what each rule keeps as its evidence.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::cause::Cause;
use crate::findings::{EPISODE_GAP, NEAR_LIMIT_PCT};
use crate::time::{MINUTE, Micros};

/// Usage and errors come and go from one minute to the next, and each return is not news.
const LULL: Micros = 5 * MINUTE;
/// How many times its usual rate of errors a tenant must have for them to be a spike.
const SPIKE_FACTOR: i64 = 3;
const MINUTES_A_DAY: i64 = 1_440;

word! {
    #[derive(strum::VariantNames)]
    pub enum Rule as "alert_rule" {
        /// A tenant's peak is above so many percent of a limit.
        NearLimit,
        /// An episode has cost at least so many journeys.
        LostJourneys,
        /// A tenant met at least so many idempotency errors in a minute, and far more than is usual for it.
        IdempotencySpike,
        /// A limit does not follow the policy.
        Drift,
        /// A source that used to post has not done so for so many minutes.
        SilentSource,
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = AlertEvidence))]
pub enum Evidence {
    NearLimit { peak: i64, max: i64, key: Option<String> },
    LostJourneys { lost: i64, hits: i64, cause: Option<Cause>, tenants: Vec<String> },
    IdempotencySpike { errors_a_minute: i64, errors_the_day_before: i64 },
    Drift { observed: i64, max: i64 },
    SilentSource,
}

impl Rule {
    /// Its default threshold and those that it may be given, if it has one.
    pub const fn thresholds(self) -> Option<(i64, RangeInclusive<i64>)> {
        match self {
            Self::NearLimit => Some((NEAR_LIMIT_PCT, 1..=100)),
            Self::LostJourneys => Some((1, 1..=1_000_000)),
            Self::IdempotencySpike => Some((10, 1..=1_000_000)),
            Self::Drift => None,
            Self::SilentSource => Some((15, 1..=7 * MINUTES_A_DAY)),
        }
    }

    /// For how long after it was last seen the trouble is taken to go on.
    pub(super) const fn pause(self) -> Micros {
        match self {
            Self::NearLimit | Self::IdempotencySpike => MINUTE + LULL,
            Self::LostJourneys => EPISODE_GAP,
            Self::Drift => crate::findings::DRIFT_PAUSE,
            // A silence is known by the instant of the post before it.
            Self::SilentSource => 1,
        }
    }
}

impl Evidence {
    pub const fn rule(&self) -> Rule {
        match self {
            Self::NearLimit { .. } => Rule::NearLimit,
            Self::LostJourneys { .. } => Rule::LostJourneys,
            Self::IdempotencySpike { .. } => Rule::IdempotencySpike,
            Self::Drift { .. } => Rule::Drift,
            Self::SilentSource => Rule::SilentSource,
        }
    }

    /// Whether it is enough to alert on. Drift and silence are found only when they are.
    pub const fn passes(&self, threshold: i64) -> bool {
        match *self {
            Self::NearLimit { peak, max, .. } => 100 * peak > threshold * max,
            Self::LostJourneys { lost, .. } => lost >= threshold,
            Self::IdempotencySpike { errors_a_minute, errors_the_day_before } => {
                errors_a_minute >= threshold && errors_a_minute * MINUTES_A_DAY >= SPIKE_FACTOR * errors_the_day_before
            }
            Self::Drift { .. } | Self::SilentSource => true,
        }
    }

    /// An alert keeps the gravest evidence that it has seen.
    pub(super) const fn gravity(&self) -> i64 {
        match *self {
            Self::NearLimit { peak, max, .. } => 1_000_000 * peak / max,
            Self::LostJourneys { lost, .. } => lost,
            Self::IdempotencySpike { errors_a_minute, .. } => errors_a_minute,
            Self::Drift { observed, max } => (observed - max).abs(),
            Self::SilentSource => 0,
        }
    }
}
