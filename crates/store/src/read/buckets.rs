//! Divides a period into a chart's columns, and into the stored rows that cover it.

use headroom_engine::{DAY, Grain, HOUR, MINUTE, Micros, Period, Time};
use sqlx::postgres::types::PgInterval;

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

    pub(super) fn spans(&self) -> Vec<Span> {
        let coarsest = [Grain::Day, Grain::Hour].into_iter().find(|grain| self.width >= grain.length());
        spans_up_to(self.period, coarsest.unwrap_or(Grain::Minute))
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

/// The fewest rows that cover a period, for the `*_in` SQL functions.
pub(crate) fn spans(period: Period) -> Vec<Span> {
    spans_up_to(period, Grain::Day)
}

fn spans_up_to(period: Period, coarsest: Grain) -> Vec<Span> {
    Vec::from_iter(period.spans(coarsest).into_iter().map(|(grain, span)| Span {
        grain,
        since: span.from,
        until: span.to,
    }))
}
