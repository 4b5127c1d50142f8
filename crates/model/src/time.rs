//! Instants, minutes and periods, as plain integers so that windows are a division away.

use std::fmt;
use std::ops::{Add, RangeInclusive, Sub};
use std::str::FromStr;

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Serialize};

/// A length of time. Microseconds are the finest that Postgres keeps.
pub type Micros = i64;

pub const MILLISECOND: Micros = 1_000;
pub const SECOND: Micros = 1_000 * MILLISECOND;
pub const MINUTE: Micros = 60 * SECOND;
pub const HOUR: Micros = 60 * MINUTE;
pub const DAY: Micros = 24 * HOUR;

/// Reads a length of time such as `90s` or `7d`.
pub fn parse_length(text: &str, allowed: RangeInclusive<Micros>) -> Option<Micros> {
    let length = Micros::try_from(humantime::parse_duration(text).ok()?.as_micros()).ok();
    length.filter(|length| allowed.contains(length))
}

/// An instant, written as RFC 3339 in UTC.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
pub struct Time(Micros);

impl Time {
    /// The years 2000 to 2099. A time outside them is a mistake of unit or of clock.
    pub const PLAUSIBLE: Period = Period { from: Time(946_684_800 * SECOND), to: Time(4_102_444_800 * SECOND) };

    pub const fn from_micros(since_epoch: Micros) -> Self {
        Self(since_epoch)
    }

    pub const fn micros(self) -> Micros {
        self.0
    }

    /// The latest multiple of `step` since the epoch that is not after this time.
    #[inline]
    pub const fn floor(self, step: Micros) -> Self {
        Self(self.0 - self.0.rem_euclid(step))
    }

    pub const fn ceil(self, step: Micros) -> Self {
        Self(self.0 + step - 1).floor(step)
    }

    #[inline]
    pub const fn minute(self) -> Minute {
        Minute(self.0.div_euclid(MINUTE))
    }

    pub fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(self.0).unwrap_or_default()
    }
}

impl<Zone: chrono::TimeZone> From<DateTime<Zone>> for Time {
    fn from(time: DateTime<Zone>) -> Self {
        Self(time.timestamp_micros())
    }
}

impl Add<Micros> for Time {
    type Output = Self;

    fn add(self, length: Micros) -> Self {
        Self(self.0 + length)
    }
}

impl Sub<Micros> for Time {
    type Output = Self;

    fn sub(self, length: Micros) -> Self {
        Self(self.0 - length)
    }
}

impl Sub for Time {
    type Output = Micros;

    fn sub(self, earlier: Self) -> Micros {
        self.0 - earlier.0
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.utc().to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Time {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("expected an RFC 3339 time such as 2027-01-31T14:30:00Z")]
pub struct NotATime;

impl FromStr for Time {
    type Err = NotATime;

    fn from_str(text: &str) -> Result<Self, NotATime> {
        DateTime::parse_from_rfc3339(text).map(Self::from).map_err(|_| NotATime)
    }
}

impl TryFrom<String> for Time {
    type Error = NotATime;

    fn try_from(text: String) -> Result<Self, NotATime> {
        text.parse()
    }
}

/// One clock minute.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Minute(i64);

impl Minute {
    #[inline]
    pub const fn start(self) -> Time {
        Time(self.0 * MINUTE)
    }

    #[inline]
    pub const fn period(self) -> Period {
        Period::starting(self.start(), MINUTE)
    }

    pub const fn plus(self, minutes: i64) -> Self {
        Self(self.0 + minutes)
    }

    pub const fn with_neighbours(self) -> [Self; 3] {
        [self.plus(-1), self, self.plus(1)]
    }

    pub const fn since(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }
}

/// From one instant, inclusive, to another, exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Period {
    pub from: Time,
    pub to: Time,
}

impl Period {
    #[inline]
    pub const fn starting(from: Time, length: Micros) -> Self {
        Self { from, to: Time(from.0 + length) }
    }

    pub const fn length(self) -> Micros {
        self.to.0 - self.from.0
    }

    #[inline]
    pub fn contains(self, time: Time) -> bool {
        self.from <= time && time < self.to
    }

    pub fn shifted(self, by: Micros) -> Self {
        Self { from: self.from + by, to: self.to + by }
    }

    pub fn widened(self, each_way: Micros) -> Self {
        Self { from: self.from - each_way, to: self.to + each_way }
    }

    /// The shortest period of whole `step`s that holds this one.
    pub const fn rounded_out(self, step: Micros) -> Self {
        Self { from: self.from.floor(step), to: self.to.ceil(step) }
    }

    /// The part of `items`, which are in order of time, that falls in this period.
    pub fn slice<T>(self, items: &[T], time: impl Fn(&T) -> Time) -> &[T] {
        let rest = &items[items.partition_point(|item| time(item) < self.from)..];
        &rest[..rest.partition_point(|item| time(item) < self.to)]
    }

    /// Covers this period's minutes with as few stored rows as can be, none coarser than `coarsest`.
    pub fn spans(self, coarsest: Grain) -> Vec<(Grain, Period)> {
        let whole = self.rounded_out(MINUTE);
        let Some(finer) = coarsest.finer() else {
            return Vec::from_iter((whole.length() > 0).then_some((coarsest, whole)));
        };
        let (from, to) = (whole.from.ceil(coarsest.length()), whole.to.floor(coarsest.length()));
        if from >= to {
            return whole.spans(finer);
        }
        let mut spans = Self { to: from, ..whole }.spans(finer);
        spans.push((coarsest, Self { from, to }));
        spans.extend(Self { from: to, ..whole }.spans(finer));
        spans
    }
}

word! {
    /// The length of time that one stored row sums up.
    pub enum Grain as "grain" { Minute, Hour, Day }
}

impl Grain {
    pub const fn length(self) -> Micros {
        match self {
            Self::Minute => MINUTE,
            Self::Hour => HOUR,
            Self::Day => DAY,
        }
    }

    pub const fn finer(self) -> Option<Self> {
        match self {
            Self::Minute => None,
            Self::Hour => Some(Self::Minute),
            Self::Day => Some(Self::Hour),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[inline]
    fn period(from: &str, to: &str) -> Period {
        Period { from: from.parse().unwrap(), to: to.parse().unwrap() }
    }

    #[test]
    fn spans_use_the_coarsest_rows_that_fit() {
        assert_eq!(
            period("2027-01-01T22:58:30Z", "2027-01-04T00:01:00Z").spans(Grain::Day),
            [
                (Grain::Minute, period("2027-01-01T22:58:00Z", "2027-01-01T23:00:00Z")),
                (Grain::Hour, period("2027-01-01T23:00:00Z", "2027-01-02T00:00:00Z")),
                (Grain::Day, period("2027-01-02T00:00:00Z", "2027-01-04T00:00:00Z")),
                (Grain::Minute, period("2027-01-04T00:00:00Z", "2027-01-04T00:01:00Z")),
            ]
        );
    }

    #[test]
    fn a_backward_period_has_no_spans() {
        assert_eq!(period("2027-01-02T00:00:00Z", "2027-01-01T00:00:00Z").spans(Grain::Day), []);
    }
}
