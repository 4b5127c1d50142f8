//! Column charts over time. No data, no traffic and a partial feed each look different.

use std::collections::BTreeMap;
use std::sync::Arc;

use headroom_model::cause::Kind;
use headroom_model::policy::Policy;
use headroom_model::subject::Per;
use headroom_model::time::{Period, Time};
use headroom_service::text::Locale;
use headroom_store::read::{Buckets, HitBucket, Reader, VolumeBucket};
use itertools::{Itertools, chain};
use leptos::prelude::*;

use super::frame::{Frame, HEIGHT, Scale, percent, pixels};
use crate::components::{label, scope_class};
use crate::context::Current;

/// The share of its slot that a column fills.
pub(super) const FILL: f64 = 0.76;
const THINNEST_PX: f64 = 1.5;
/// How many tints a scope's colour has, for telling its limits apart.
const TINTS: usize = 3;

/// For each bucket in which the API logged anything, whether the feed was partial; and when the policy changed.
#[derive(Debug, Clone)]
pub struct Coverage {
    buckets: Buckets,
    is_partial: Arc<BTreeMap<Time, bool>>,
    policy_changes: Vec<Time>,
}

impl Coverage {
    pub fn new(reader: &Reader, buckets: Buckets, volume: &[VolumeBucket]) -> Self {
        Self::of(reader, buckets, volume.iter().map(|bucket| (bucket.start, bucket.is_partial)).collect())
    }

    pub fn of(reader: &Reader, buckets: Buckets, is_partial: BTreeMap<Time, bool>) -> Self {
        Self { buckets, is_partial: Arc::new(is_partial), policy_changes: reader.policy_changes(buckets.period) }
    }
}

#[derive(Default)]
struct Column {
    /// Classes and values, from the bottom up.
    segments: Vec<(String, i64)>,
    tip: Vec<String>,
}

/// Hits by limit or kind, stacked.
#[component]
pub fn HitsChart(coverage: Coverage, hits: Vec<HitBucket>, policy: Arc<Policy>) -> impl IntoView {
    let series_of = |bucket: &HitBucket| {
        let id = bucket.limit.as_deref().and_then(|limit| policy.limit_id(limit));
        let (name, position) = match (&bucket.limit, bucket.kind) {
            (Some(limit), _) => (
                limit.clone(),
                policy.limits[..id.unwrap_or(0)].iter().filter(|other| Some(other.per) == bucket.scope).count(),
            ),
            (None, Kind::RateLimited) => (t!("undecided"), 0),
            (None, kind) => (t!(format!("kind-{kind}")), kind as usize - 1),
        };
        let class = scope_class(bucket.kind, bucket.scope.filter(|_| bucket.limit.is_some()));
        ((bucket.kind, id.unwrap_or(usize::MAX)), name, format!("{class} tint-{}", position % TINTS))
    };
    let mut columns = BTreeMap::<Time, Column>::new();
    let mut legend = BTreeMap::<_, i64>::new();
    let counts = hits.iter().map(|bucket| ((series_of(bucket), bucket.start), bucket.hits)).into_grouping_map().sum();
    for ((series @ (_, name, class), start), &hits) in counts.iter().sorted() {
        let column = columns.entry(*start).or_default();
        column.segments.push((class.clone(), hits));
        column.tip.push(format!("{name}: {}", Locale::current().number(hits)));
        *legend.entry(series).or_default() += hits;
    }
    let legend = legend
        .into_iter()
        .map(|((_, name, class), hits)| label(class, format!("{name} · {}", Locale::current().number(hits))));
    let legend = legend.collect();
    draw(&coverage, columns, None, legend, t!("chart-hits"), t!("chart-no-hits"))
}

/// The peak window of each bucket against its limit. Each entry is a start, a peak and the refusals.
#[component]
pub fn PeakChart(
    coverage: Coverage,
    peaks: Vec<(Time, i64, i64)>,
    limit: String,
    scope: Per,
    max: i64,
) -> impl IntoView {
    let class = scope_class(Kind::RateLimited, Some(scope));
    let is_ever_over = peaks.iter().any(|&(_, peak, _)| peak > max);
    let columns = peaks.into_iter().map(|(start, peak, refused)| {
        let is_partial = coverage.is_partial.get(&start) == Some(&true);
        let class = if is_partial { format!("{class} is-lower-bound") } else { class.into() };
        let segments = vec![(class, peak.min(max)), ("is-excess".into(), (peak - max).max(0))];
        let share = Locale::current().share(peak, max);
        let peak =
            t!(if is_partial { "chart-peak-at-least" } else { "chart-peak" }, peak = peak, max = max, share = share);
        (
            start,
            Column {
                segments,
                tip: chain!([peak], (refused > 0).then(|| t!("chart-refused", refused = refused))).collect(),
            },
        )
    });
    let legend = chain!(
        [label(class, t!("legend-peak")), label("is-limit", t!("chart-limit", max = max))],
        is_ever_over.then(|| label("is-excess", t!("legend-excess")))
    );
    draw(
        &coverage,
        columns.collect(),
        Some(max),
        legend.collect(),
        t!("chart-peaks", limit = limit),
        t!("chart-no-traffic"),
    )
}

/// Each entry is a start, and the events from then to the next.
#[component]
pub fn VolumeChart(coverage: Coverage, volume: Vec<(Time, i64)>) -> impl IntoView {
    let column = |events| Column {
        segments: vec![("of-undecided".into(), events)],
        tip: vec![t!("events-count", events = events)],
    };
    let columns = volume.into_iter().map(|(start, events)| (start, column(events))).collect();
    draw(&coverage, columns, None, Vec::new(), t!("events-over-time"), t!("chart-no-traffic"))
}

fn draw(
    coverage: &Coverage,
    mut columns: BTreeMap<Time, Column>,
    limit: Option<i64>,
    mut legend: Vec<AnyView>,
    name: String,
    idle: String,
) -> AnyView {
    let locale = Locale::current();
    let highest =
        columns.values().map(|column| column.segments.iter().map(|(_, value)| value).sum()).chain(limit).max();
    let scale = Scale::new(coverage.buckets.period.rounded_out(coverage.buckets.width), highest.unwrap_or(0));
    let periods = coverage.buckets.periods();
    let band = |period: Period, class: &'static str| {
        let (x, width) = (scale.x(period.from), scale.x(period.to) - scale.x(period.from));
        view! { <rect class=class x=percent(x) width=percent(width) height=pixels(HEIGHT) /> }
    };

    let state = |period: &Period| match coverage.is_partial.get(&period.from) {
        None => Some(("is-no-data", "legend-no-data")),
        Some(true) => Some(("is-partial", "legend-partial")),
        Some(false) => None,
    };
    let runs = periods.chunk_by(|a, b| state(a) == state(b));
    let gaps = runs
        .filter_map(|run| Some(band(Period { from: run[0].from, to: run.last()?.to }, state(&run[0])?.0)))
        .collect_view();
    legend.extend(periods.iter().filter_map(state).sorted().dedup().map(|(class, id)| label(class, t!(id))));

    let changes = &coverage.policy_changes;
    let markers = changes.iter().map(|&time| percent(scale.x(time)));
    let markers =
        markers.map(|x| view! { <line class="policy-change" x1=x.clone() x2=x y2=pixels(HEIGHT) /> }).collect_view();
    legend.extend((!changes.is_empty()).then(|| label("is-policy-change", t!("legend-policy-change"))));

    let (mut bars, mut slots) = (Vec::new(), Vec::new());
    for period in &periods {
        let Column { segments, tip } = columns.remove(&period.from).unwrap_or_default();
        let slot = scale.x(period.to) - scale.x(period.from);
        let (x, mut base) = (scale.x(period.from) + slot * (1.0 - FILL) / 2.0, HEIGHT);
        for (class, value) in segments.into_iter().filter(|(_, value)| *value > 0) {
            let height = (HEIGHT - scale.y(value)).max(THINNEST_PX);
            base -= height;
            bars.push(view! { <rect class=class x=percent(x) y=pixels(base) width=percent(slot * FILL) height=pixels(height) /> });
        }
        let note = state(period).map(|(_, id)| t!(id)).or_else(|| tip.is_empty().then(|| idle.clone()));
        let changed = period.slice(changes, |&time| time).iter();
        let changed = changed.map(|&time| t!("chart-policy-change", time = locale.minute(time)));
        let tip = chain!([locale.period(*period)], tip, note, changed).join("\n");
        slots.push(
            band(*period, "slot")
                .attr("data-tip", tip)
                .attr("data-from", period.from.to_string())
                .attr("data-to", period.to.to_string()),
        );
    }
    view! {
        <Frame scale label=name limit>
            <pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><line y2="6" /></pattern>
            <g>{gaps}</g> <g class="bars">{bars}</g> <g>{markers}</g> <g>{slots}</g>
        </Frame>
        <p class="legend">{legend}</p>
    }
    .into_any()
}
