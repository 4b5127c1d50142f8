//! A chart's scales, axes and limit line.

use chrono::Offset;
use headroom_model::time::{DAY, HOUR, MILLISECOND, MINUTE, Micros, Period, SECOND, Time};
use headroom_service::text::Locale;
use leptos::prelude::*;

use crate::context::Current;

pub const HEIGHT: f64 = 150.0;
const MAX_TIME_TICKS: i64 = 6;
const TIME_STEPS: [(Micros, &[i64]); 5] = [
    (MILLISECOND, &[250, 500]),
    (SECOND, &[1, 2, 5, 10, 15, 30]),
    (MINUTE, &[1, 2, 5, 10, 15, 30]),
    (HOUR, &[1, 2, 4, 6, 12]),
    (DAY, &[1, 2, 5, 15, 30, 90, 365, 3_650]),
];

#[derive(Debug, Clone, Copy)]
pub struct Scale {
    period: Period,
    /// The value between one grid line and the next.
    step: i64,
    top: i64,
    /// Whether its times are told from the start of the period, and not by the clock.
    is_elapsed: bool,
}

impl Scale {
    pub fn new(period: Period, highest: i64) -> Self {
        let mut steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
        let step = steps.find(|step| 4 * step >= highest).unwrap_or(highest);
        Self { period, step, top: (highest.max(1) + step - 1) / step * step, is_elapsed: false }
    }

    /// For what has a length and no date.
    pub fn elapsed(length: Micros, highest: i64) -> Self {
        Self { is_elapsed: true, ..Self::new(Period::starting(Time::default(), length), highest) }
    }

    /// As a percentage of the width.
    pub fn x(self, time: Time) -> f64 {
        100.0 * (time - self.period.from) as f64 / self.period.length().max(1) as f64
    }

    pub fn y(self, value: i64) -> f64 {
        HEIGHT * (1.0 - value as f64 / self.top as f64)
    }

    /// Round times by the reader's clock, each with its label.
    fn time_ticks(self, locale: Locale) -> Vec<(Time, String)> {
        let mut steps = TIME_STEPS.iter().flat_map(|(unit, counts)| counts.iter().map(move |count| unit * count));
        let step = steps.find(|step| self.period.length() <= MAX_TIME_TICKS * step).unwrap_or(self.period.length());
        if self.is_elapsed {
            let lengths = (0..).map(|tick| tick * step).take_while(|&length| length < self.period.length());
            return lengths.map(|length| (self.period.from + length, locale.length(length))).collect();
        }
        let offset =
            i64::from(self.period.from.utc().with_timezone(&locale.zone).offset().fix().local_minus_utc()) * SECOND;
        let first = (self.period.from + offset).ceil(step) - offset;
        let times = (0..).map(|tick| first + tick * step).take_while(|&time| time < self.period.to);
        Vec::from_iter(times.map(|time| match step {
            ..SECOND => (time, locale.format(time, ":%S%.3f")),
            SECOND..MINUTE => (time, locale.clock(time)),
            _ if step >= 90 * DAY => (time, locale.date(time + HOUR)),
            // The hour keeps the date right across a change to or from summer time.
            _ if (time + offset).floor(DAY) == time + offset => (time, locale.day(time + HOUR)),
            _ => (time, locale.format(time, "%H:%M")),
        }))
    }
}

pub fn percent(value: f64) -> String {
    format!("{value:.2}%")
}

pub fn pixels(value: f64) -> String {
    format!("{value:.1}")
}

#[component]
pub fn Frame(scale: Scale, label: String, limit: Option<i64>, children: Children) -> impl IntoView {
    let locale = Locale::current();
    let grid = (0..=scale.top / scale.step).map(|line| line * scale.step).map(|value| {
        let y = pixels(scale.y(value));
        view! {
            <line class="grid" x2="100%" y1=y.clone() y2=y.clone() />
            <text class="value" x="-8" y=y>{compact(locale, value)}</text>
        }
    });
    let ticks = scale.time_ticks(locale).into_iter().map(|(time, label)| {
        view! { <text class="time" x=percent(scale.x(time)) y=pixels(HEIGHT + 18.0)>{label}</text> }
    });
    let limit =
        limit.map(|max| pixels(scale.y(max))).map(|y| view! { <line class="limit" x2="100%" y1=y.clone() y2=y /> });
    view! {
        <svg class="chart" role="img" aria-label=label height=pixels(HEIGHT + 24.0)>
            <g>{grid.collect_view()}</g>
            <g class="ticks">{ticks.collect_view()}</g>
            {children()}
            {limit}
        </svg>
    }
    .into_any()
}

fn compact(locale: Locale, value: i64) -> String {
    match value {
        1_000_000.. if value % 1_000_000 == 0 => format!("{}M", value / 1_000_000),
        10_000.. if value % 1_000 == 0 => format!("{}k", value / 1_000),
        _ => locale.number(value),
    }
}
