//! The peak window by weekday and hour, as a share of the limit.

use headroom_model::cause::Kind;
use headroom_model::findings::NEAR_LIMIT_PCT;
use headroom_model::subject::Per;
use headroom_service::text::Locale;
use itertools::Itertools;
use leptos::prelude::*;

use super::frame::{percent, pixels};
use crate::components::{label, scope_class};
use crate::context::Current;

const ROW_PX: f64 = 21.5;
const HOURS: usize = 24;
/// The highest share of the limit that each shade stands for.
const SHADES: [i64; 4] = [10, 25, 50, NEAR_LIMIT_PCT];

#[component]
pub fn HeatMap(week: [[Option<i64>; HOURS]; 7], max: i64, scope: Per, limit: String) -> impl IntoView {
    let locale = Locale::current();
    let x = |hour: usize| percent(100.0 * hour as f64 / HOURS as f64);
    let weekday = |day: usize| t!("weekday", day = day + 1);
    let all = (0..7).cartesian_product(0..HOURS);
    let cells = all.clone().map(|(day, hour)| {
        let peak = week[day][hour];
        let figures = peak.map(|peak| t!("chart-peak", peak = peak, max = max, share = locale.share(peak, max)));
        let tip = format!("{} {hour:02}:00\n{}", weekday(day), figures.unwrap_or_else(|| t!("chart-no-traffic")));
        view! { <rect class=shade(peak, max) x=x(hour) y=pixels(day as f64 * ROW_PX) width=x(1) height=pixels(ROW_PX) data-tip=tip /> }
    });
    let days = (0..7)
        .map(|day| view! { <text class="value" x="-6" y=pixels((day as f64 + 0.5) * ROW_PX)>{weekday(day)}</text> });
    let hours = (0..HOURS)
        .step_by(3)
        .map(|hour| view! { <text x=x(hour) y=pixels(7.0 * ROW_PX + 17.0)>{format!("{hour:02}")}</text> });

    // Shades mean nothing to a screen reader, so it is told what they show.
    let busiest = all.filter_map(|(day, hour)| Some((week[day][hour]?, day, hour))).max();
    let name = match busiest {
        Some((peak, day, hour)) => {
            t!("week-label", limit = limit, peak = peak, max = max, day = weekday(day), hour = hour)
        }
        None => t!("chart-no-traffic"),
    };
    let shades = SHADES.iter().enumerate().map(|(step, pct)| label(&format!("heat-{step}"), format!("≤ {pct}%")));
    let legend =
        shades.chain([label("is-near", format!("> {NEAR_LIMIT_PCT}%")), label("is-excess", t!("legend-excess"))]);
    view! {
        <div class=scope_class(Kind::RateLimited, Some(scope))>
            <svg class="chart heat" role="img" aria-label=name height=pixels(7.0 * ROW_PX + 24.0)>
                <g>{cells.collect_view()}</g> <g>{days.collect_view()}</g> <g>{hours.collect_view()}</g>
            </svg>
            <p class="legend">{legend.collect_view()}</p>
        </div>
    }
    .into_any()
}

fn shade(peak: Option<i64>, max: i64) -> String {
    let Some(peak) = peak else { return "is-idle".into() };
    match SHADES.iter().position(|pct| 100 * peak <= pct * max) {
        Some(step) => format!("heat-{step}"),
        None if peak > max => "is-excess".into(),
        None => "is-near".into(),
    }
}
