//! One rate limit: its windows, its subject and what spends it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::request::Request;
use crate::subject::{Per, Subject};
use crate::time::{MINUTE, Micros, Period, Time};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Limit {
    pub name: String,
    pub per: Per,
    pub routes: Vec<String>,
    pub algorithm: Algorithm,
    pub max: i64,
    pub window: Micros,
    /// The most that it takes at once: a token bucket's `burst`, and otherwise `max`.
    pub capacity: i64,
    pub before_auth: bool,
    pub counts: Counts,
    pub ipv6_prefix: u8,
    /// The limit as it is for some tenants and keys. A tenant may be shown only its own.
    pub overrides: BTreeMap<Per, BTreeMap<String, Limit>>,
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
pub enum Algorithm {
    /// Windows aligned to the Unix clock.
    #[default]
    Fixed,
    /// A window opens with the first request after the last one ended.
    FixedFromFirst,
    /// Each request counts for one window's length.
    SlidingLog,
    /// The clock window's count, plus the share of the one before that a sliding window would still cover.
    SlidingCounter,
    /// Refills `max` tokens a window, evenly, and holds `burst`.
    TokenBucket,
    // Add a variant only here, at the end: stored checkpoints go by position.
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Counts {
    /// Every request that reaches the limit, refused or not.
    #[default]
    Attempts,
    /// Only requests that pass every limit.
    Allowed,
    /// Only 401s. Once full, the limit refuses valid calls too.
    AuthFailures,
}

impl Algorithm {
    pub const fn follows_clock(self) -> bool {
        matches!(self, Self::Fixed | Self::SlidingCounter)
    }

    /// Whether its count drops to nothing at once, and not by degrees.
    pub const fn has_edges(self) -> bool {
        matches!(self, Self::Fixed | Self::FixedFromFirst)
    }

    /// Whether it holds `burst` tokens and refills them at `max` a window, rather than counting requests in a window.
    pub const fn is_bucket(self) -> bool {
        matches!(self, Self::TokenBucket)
    }

    /// Whether it refuses just when `max` requests have passed in the window, so that a list of them proves it.
    pub const fn counts_exactly(self) -> bool {
        matches!(self, Self::Fixed | Self::FixedFromFirst | Self::SlidingLog)
    }

    /// Whether counting the requests that it refuses keeps it full for longer.
    pub const fn is_prolonged_by_refusals(self) -> bool {
        matches!(self, Self::SlidingLog | Self::SlidingCounter)
    }
}

impl Limit {
    /// The limit as it is for this key or, failing that, this tenant.
    pub fn for_caller(&self, tenant: Option<&str>, key: Option<&str>) -> &Self {
        let of = |per, name: Option<&str>| self.overrides.get(&per)?.get(name?);
        of(Per::Key, key).or_else(|| of(Per::Tenant, tenant)).unwrap_or(self)
    }

    #[inline]
    pub fn applied_to(&self, request: &Request) -> &Self {
        if self.overrides.is_empty() { self } else { self.for_caller(request.tenant, request.key) }
    }

    pub fn with_overrides(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.overrides.values().flat_map(BTreeMap::values))
    }

    pub fn strictest(&self) -> &Self {
        self.with_overrides().min_by_key(|limit| (limit.capacity, limit.max)).unwrap_or(self)
    }

    /// Whether its counters depend on requests from before the previous minute.
    #[inline]
    pub fn needs_state(&self) -> bool {
        self.algorithm != Algorithm::Fixed || self.window > MINUTE
    }

    /// A feed may lose a few events, so a counter this close to the limit may have been full.
    pub const fn nearly_full(&self) -> i64 {
        self.capacity - self.capacity / 10
    }

    /// What its `max` comes to in another length of time.
    pub fn pace_over(&self, length: Micros) -> i64 {
        (i128::from(length) * i128::from(self.max) / i128::from(self.window)) as i64
    }

    /// The longest that a request weighs on a counter.
    #[inline]
    pub fn memory(&self) -> Micros {
        match self.algorithm {
            Algorithm::SlidingCounter => 2 * self.window,
            Algorithm::TokenBucket => {
                (i128::from(self.window) * i128::from(self.capacity) / i128::from(self.max)) as Micros + 1
            }
            _ => self.window,
        }
    }

    /// The earliest that a request can have come and still count at `time`.
    #[inline]
    pub fn counts_from(&self, time: Time) -> Time {
        if self.algorithm.follows_clock() { self.window_at(time).to - self.memory() } else { time - self.memory() + 1 }
    }

    /// The clock-aligned window that holds `time`.
    #[inline]
    pub const fn window_at(&self, time: Time) -> Period {
        Period::starting(time.floor(self.window), self.window)
    }

    #[inline]
    pub fn subject<'a>(&self, request: &Request<'a>) -> Subject<'a> {
        Subject::of(request, self.per, self.ipv6_prefix)
    }

    /// Whether authentication turned the request away before it came to this limit.
    #[inline]
    pub const fn is_spared(&self, request: &Request) -> bool {
        request.failed_authentication() && !self.before_auth
    }

    /// Whether the request's status alone shows that it took one of this limit's places.
    #[inline]
    pub const fn is_passed_and_spent_by(&self, request: &Request) -> bool {
        !request.is_rate_limited() && !self.is_spared(request) && self.is_spent_by(request)
    }

    /// Whether a request that reached this limit, and got this answer, added to its counter.
    #[inline]
    pub const fn is_spent_by(&self, request: &Request) -> bool {
        match self.counts {
            Counts::Attempts => true,
            Counts::Allowed => !request.is_rate_limited(),
            Counts::AuthFailures => request.failed_authentication(),
        }
    }
}
