//! The weekly pattern and the trend of one limit, from its hourly peaks.

use chrono::{Datelike, Timelike};
use chrono_tz::Tz;
use headroom_analysis::trend::Trend;
use headroom_model::time::{DAY, HOUR, Period, Time};
use headroom_store::now;
use itertools::Itertools;
use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Serialize, utoipa::ToSchema)]
pub struct History {
    pub period: Period,
    /// What the trend is measured against: the limit's `max`, or the cap that another limit puts on it.
    pub max: i64,
    /// The peak window by weekday, from Monday, and hour, in `tz`. Null where no request came.
    #[schema(value_type = Vec<Vec<Option<i64>>>)]
    pub week: [[Option<i64>; 24]; 7],
    pub trend: Trend,
}

impl History {
    /// At least four weeks, so that each weekday is seen several times, and at most 90 days.
    pub(super) fn period_for(asked: Period) -> Period {
        let to = asked.to.min(now()).ceil(HOUR);
        Period { from: asked.from.floor(HOUR).clamp(to - 90 * DAY, to - 28 * DAY), to }
    }

    /// `hours` are starts and peaks, in order. `seen` is the part of the period that has data.
    pub(super) fn new(period: Period, seen: Period, hours: &[(Time, i64)], max: i64, zone: Tz) -> Self {
        let local = |time: Time| time.utc().with_timezone(&zone);
        let mut week = [[None; 24]; 7];
        for &(start, peak) in hours {
            let cell = &mut week[local(start).weekday().num_days_from_monday() as usize][local(start).hour() as usize];
            *cell = Some(peak).max(*cell);
        }
        // A day that is cut short may have missed its peak.
        let (first, last) = (local(seen.from - 1).date_naive(), local(seen.to).date_naive());
        let by_date = hours.iter().map(|&(start, peak)| (local(start).date_naive(), peak)).into_grouping_map().max();
        let whole = by_date.into_iter().filter(|&(date, _)| first < date && date < last).sorted();
        let noons = whole.filter_map(|(date, peak)| {
            Some((date.and_hms_opt(12, 0, 0)?.and_local_timezone(zone).earliest()?.into(), peak))
        });
        Self { period, max, week, trend: Trend::of(&noons.collect_vec(), max) }
    }
}
