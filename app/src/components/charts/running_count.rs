//! One window's count as it rose, against its limit, with one request marked.

use headroom_analysis::proof::WindowProof;
use headroom_model::cause::Kind;
use headroom_model::subject::Per;
use headroom_model::time::{MINUTE, Period, Time};
use leptos::prelude::*;

use super::frame::{Frame, HEIGHT, Scale, percent, pixels};
use crate::components::scope_class;

#[component]
pub fn RunningCount(window: WindowProof, scope: Per, marked: (Time, i64)) -> impl IntoView {
    let max = window.figures.max;
    let highest = window.counts.iter().map(|&(_, count)| count).fold(max, i64::max);
    // Of a long window, only the minute of the request and the one before are known request by request.
    let known = Period { from: marked.0.minute().plus(-1).start(), to: marked.0.minute().period().to };
    let shown = match window.period {
        Period { from, to } if to - from > MINUTE => Period { from: from.max(known.from), to: to.min(known.to) },
        whole => whole,
    };
    // The marker's label needs room above the line.
    let scale = Scale::new(shown, highest + highest / 8);
    let x = |time| scale.x(time).clamp(0.0, 100.0);
    let steps = window.counts.iter().map(|&(time, count)| format!("H{:.2}V{:.1}", x(time), scale.y(count)));
    // A count that was carried in is known only from its first request on.
    let first = window.counts.first().filter(|&&(_, count)| count > 1);
    let (from_x, from_y) = first.map_or((0.0, HEIGHT), |&(time, count)| (x(time), scale.y(count)));
    let line = format!("M{from_x:.2} {from_y:.1}{}H100", steps.collect::<String>());
    let area = format!("{line}V{HEIGHT}H{from_x:.2}Z");
    let (marked_x, marked_y) = (x(marked.0), scale.y(marked.1));
    view! {
        <Frame scale label=t!("chart-running", limit = window.limit) limit=Some(max)>
            <svg class=scope_class(Kind::RateLimited, Some(scope)) viewBox=format!("0 0 100 {HEIGHT}") preserveAspectRatio="none" height=pixels(HEIGHT)>
                <path class="area" d=area />
                <path class="line" d=line />
            </svg>
            <text class="limit-label" x="4" y=pixels(scale.y(max) - 5.0)>{t!("chart-limit", max = max)}</text>
            <line class="marker" x1=percent(marked_x) x2=percent(marked_x) y1=pixels(marked_y) y2=pixels(HEIGHT) />
            <circle class="marker" cx=percent(marked_x) cy=pixels(marked_y) r="5" />
            <text class="marker-label" x=percent(marked_x) y=pixels(marked_y - 12.0) text-anchor={if marked_x > 50.0 { "end" } else { "start" }}>
                {t!("chart-this-request", count = marked.1)}
            </text>
        </Frame>
    }
    .into_any()
}
