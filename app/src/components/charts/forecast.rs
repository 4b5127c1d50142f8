//! A limit's forecast count through a launch and, once it has begun, the actual one.

use headroom_model::cause::Kind;
use headroom_model::time::{Micros, Period, Time};
use headroom_service::text::Locale;
use headroom_simulate::planner::{LimitForecast, Spread};
use itertools::{Itertools, chain};
use leptos::prelude::*;

use super::columns::FILL;
use super::frame::{Frame, HEIGHT, Scale, percent, pixels};
use crate::components::{label, scope_class};
use crate::context::Current;

#[component]
pub fn ForecastChart(forecast: LimitForecast, width: Micros, start: Option<Time>, actual: Vec<i64>) -> impl IntoView {
    let (locale, LimitForecast { limit, scope, capacity, peaks, .. }) = (Locale::current(), forecast);
    let whole = |count: f64| count.round() as i64;
    let highest = chain!(peaks.iter().map(|peak| whole(peak.p95.max(peak.mean))), actual.iter().copied())
        .fold(capacity, i64::max);
    let (length, slot) = (width * peaks.len() as i64, 100.0 / peaks.len() as f64);
    let scale =
        start.map_or(Scale::elapsed(length, highest), |start| Scale::new(Period::starting(start, length), highest));

    let steps = |part: fn(&Spread) -> f64| {
        let steps = peaks
            .iter()
            .zip(1..)
            .map(|(peak, end)| format!("V{:.1}H{:.2}", scale.y(whole(part(peak))), slot * f64::from(end)));
        format!("M0 {:.1}{}", scale.y(whole(part(&peaks[0]))), steps.collect::<String>())
    };
    let (line, area) = (steps(|peak| peak.mean), format!("{}V{HEIGHT}H0Z", steps(|peak| peak.p95)));
    let bars = actual.iter().zip(0..).map(|(&peak, bucket)| {
        let x = slot * (f64::from(bucket) + (1.0 - FILL) / 2.0);
        view! { <rect x=percent(x) y=pixels(scale.y(peak)) width=percent(slot * FILL) height=pixels(HEIGHT - scale.y(peak)) /> }
    });
    let slots = peaks.iter().enumerate().map(|(bucket, peak)| {
        let after = width * bucket as i64;
        let when = start.map_or_else(|| t!("after-length", length = locale.length(after)), |start| locale.period(Period::starting(start + after, width)));
        let expected = t!("chart-forecast-tip", mean = whole(peak.mean), p95 = whole(peak.p95), max = capacity);
        let tip = chain!([when, expected], actual.get(bucket).map(|&peak| t!("chart-actual-tip", peak = peak))).join("\n");
        view! { <rect class="slot" x=percent(slot * bucket as f64) width=percent(slot) height=pixels(HEIGHT) data-tip=tip /> }
    });
    let (bars, slots) = (bars.collect_view(), slots.collect_view());
    let legend = Vec::from_iter(chain!(
        [label("is-mean", t!("legend-forecast")), label("is-p95", t!("legend-p95"))],
        (!actual.is_empty()).then(|| label("is-actual", t!("legend-actual"))),
        [label("is-limit", t!("chart-limit", max = capacity))],
    ));
    view! {
        <div class=format!("forecast {}", scope_class(Kind::RateLimited, Some(scope)))>
            <Frame scale label=t!("chart-forecast", limit = limit) limit=Some(capacity)>
                <g class="actual">{bars}</g>
                <svg viewBox=format!("0 0 100 {HEIGHT}") preserveAspectRatio="none" height=pixels(HEIGHT)>
                    <path class="area" d=area />
                    <path class="line" d=line />
                </svg>
                <g>{slots}</g>
            </Frame>
            <p class="legend">{legend}</p>
        </div>
    }
    .into_any()
}
