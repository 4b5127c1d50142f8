//! Where a tenant's daily peaks are heading.

use headroom_model::time::{DAY, Time};
use itertools::Itertools;
use serde::Serialize;

/// Fewer days than a week cannot tell growth from a busy weekday.
const ENOUGH_DAYS: usize = 7;
/// A straight line says little about anything further off.
const HORIZON_DAYS: f64 = 180.0;
/// Chance alone goes past this many standard deviations one time in twenty.
const SIGNIFICANT: f64 = 1.96;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "direction", rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Trend {
    /// There are too few days to say.
    Unknown,
    /// A typical day's peak is at the limit already.
    AtLimit,
    Steady,
    Falling {
        per_week: f64,
    },
    /// `reaches_limit` is null if that is more than 180 days off.
    Rising {
        per_week: f64,
        reaches_limit: Option<Time>,
    },
}

impl Trend {
    /// `days` are the starts and peaks of whole days, in order. The slope is the median of those
    /// between all pairs (Theil–Sen) and must pass the Mann–Kendall test, so one launch is no trend.
    pub fn of(days: &[(Time, i64)], max: i64) -> Self {
        let Some(&(last, _)) = days.last().filter(|_| days.len() >= ENOUGH_DAYS) else { return Self::Unknown };
        let points = Vec::from_iter(days.iter().map(|&(day, peak)| ((day - last) as f64 / DAY as f64, peak as f64)));
        let slopes = Vec::from_iter(points.iter().array_combinations().map(|[a, b]| (b.1 - a.1) / (b.0 - a.0)));
        let (n, rises) = (days.len() as f64, slopes.iter().filter(|&&slope| slope != 0.0).map(|slope| slope.signum()));
        let is_significant = rises.sum::<f64>().abs() > SIGNIFICANT * (n * (n - 1.0) * (2.0 * n + 5.0) / 18.0).sqrt();
        let slope = if is_significant { median(slopes) } else { 0.0 };
        let room = max as f64 - median(points.iter().map(|(day, peak)| peak - slope * day).collect());
        let per_week = 7.0 * slope;
        match room / slope {
            _ if room <= 0.0 => Self::AtLimit,
            _ if slope == 0.0 => Self::Steady,
            ..0.0 => Self::Falling { per_week },
            days => Self::Rising {
                per_week,
                reaches_limit: (days <= HORIZON_DAYS).then(|| last + days.ceil() as i64 * DAY),
            },
        }
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn day(number: i64) -> Time {
        Time::from_micros(number * DAY)
    }

    fn trend(days: i64, peak: impl Fn(i64) -> i64) -> Trend {
        Trend::of(&Vec::from_iter((0..days).map(|number| (day(number), peak(number)))), 100)
    }

    #[test]
    fn growth_gives_the_day_that_it_meets_the_limit() {
        assert_eq!(trend(14, |day| 20 + 2 * day), Trend::Rising { per_week: 14.0, reaches_limit: Some(day(40)) });
        assert_eq!(trend(14, |day| 60 - day), Trend::Falling { per_week: -7.0 });
        assert_eq!(trend(14, |day| 90 + 2 * day), Trend::AtLimit);
    }

    #[test]
    fn weekends_one_launch_and_a_few_days_are_no_trend() {
        assert_eq!(trend(28, |day| if day % 7 < 5 { 50 } else { 10 }), Trend::Steady);
        assert_eq!(trend(14, |day| if day == 13 { 300 } else { 30 + day % 2 }), Trend::Steady);
        assert_eq!(trend(6, |day| 10 * day), Trend::Unknown);
    }
}
