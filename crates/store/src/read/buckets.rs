//! Divides a period into a chart's columns, and into the stored rows that cover it.

use headroom_model::time::{DAY, Grain, HOUR, MINUTE, Micros, Period, Time};
use itertools::Itertools;
use sqlx::postgres::types::PgInterval;

use super::Reader;

const MAX_BUCKETS: i64 = 120;
const WIDTHS: [(Micros, &[i64]); 3] =
    [(MINUTE, &[1, 2, 5, 10, 15, 30]), (HOUR, &[1, 2, 3, 6, 12]), (DAY, &[1, 2, 7, 30])];

/// Equal stretches of time, aligned to the epoch, that cover a period.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Buckets {
    pub period: Period,
    pub width: Micros,
}

impl Buckets {
    pub fn over(period: Period) -> Self {
        let mut widths = WIDTHS.iter().flat_map(|(unit, counts)| counts.iter().map(move |count| unit * count));
        Self { period, width: widths.find(|width| period.length() <= MAX_BUCKETS * width).unwrap_or(365 * DAY) }
    }

    pub fn periods(&self) -> Vec<Period> {
        let whole = self.period.rounded_out(self.width);
        Vec::from_iter(
            (0..whole.length() / self.width).map(|step| Period::starting(whole.from + step * self.width, self.width)),
        )
    }

    pub(super) const fn interval(&self) -> PgInterval {
        PgInterval { months: 0, days: 0, microseconds: self.width }
    }
}

/// Rows of one grain, from one time up to another.
#[derive(Debug, Clone, Copy, sqlx::Type)]
#[sqlx(type_name = "span")]
pub(crate) struct Span {
    pub grain: Grain,
    pub since: Time,
    pub until: Time,
}

impl Reader {
    /// The fewest rows that cover a period, for the `*_in` SQL functions.
    pub(crate) fn spans(&self, period: Period) -> Vec<Span> {
        spans(period, Grain::Day, &self.unsummed_hours)
    }

    /// The same, with no row wider than a bucket.
    pub(super) fn bucket_spans(&self, buckets: Buckets) -> Vec<Span> {
        let coarsest = [Grain::Day, Grain::Hour].into_iter().find(|grain| buckets.width >= grain.length());
        spans(buckets.period, coarsest.unwrap_or(Grain::Minute), &self.unsummed_hours)
    }
}

/// `unsummed` are in order, and are read by the minute.
fn spans(period: Period, coarsest: Grain, unsummed: &[Period]) -> Vec<Span> {
    let edges = unsummed.iter().flat_map(|hour| [hour.from, hour.to]).map(|edge| edge.min(period.to).max(period.from));
    let pieces = [period.from].into_iter().chain(edges).chain([period.to]).tuple_windows();
    let pieces = pieces.zip([coarsest, Grain::Minute].into_iter().cycle()).filter(|((from, to), _)| from < to);
    let spans = pieces.flat_map(|((from, to), coarsest)| Period { from, to }.spans(coarsest));
    let joined = spans
        .map(|(grain, span)| Span { grain, since: span.from, until: span.to })
        .coalesce(|a, b| if a.grain == b.grain { Ok(Span { until: b.until, ..a }) } else { Err((a, b)) });
    joined.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unsummed_hour_is_read_by_the_minute_and_its_day_by_the_hour() {
        let hour = |hours: i64| Time::PLAUSIBLE.from + hours * HOUR;
        let unsummed = [-5, 30, 31, 80].map(|start| Period::starting(hour(start), HOUR));
        let found = spans(Period { from: hour(0), to: hour(72) }, Grain::Day, &unsummed);
        let expected = [
            (Grain::Day, 0, 24),
            (Grain::Hour, 24, 30),
            (Grain::Minute, 30, 32),
            (Grain::Hour, 32, 48),
            (Grain::Day, 48, 72),
        ];
        assert_eq!(
            Vec::from_iter(found.iter().map(|span| (span.grain, span.since, span.until))),
            expected.map(|(grain, since, until)| (grain, hour(since), hour(until)))
        );
    }
}
