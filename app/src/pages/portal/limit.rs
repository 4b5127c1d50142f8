//! One limit on the usage page: now, over the period, by weekday and hour, and where it is heading.

use headroom_analysis::trend::Trend;
use headroom_model::findings::Measures;
use headroom_model::policy::Policy;
use headroom_model::subject::Per;
use headroom_model::time::{MILLISECOND, SECOND};
use headroom_service::links::Links;
use headroom_service::portal::{AddressLimit, CurrentWindow, History, LimitOutlook};
use headroom_service::text::Locale;
use headroom_store::filter::Filter;
use headroom_store::now;
use headroom_store::read::KeyUsage;
use itertools::Itertools;
use leptos::prelude::*;

use crate::components::{Coverage, Empty, HeatMap, Meter, Panel, PeakChart, Stat, Table, count, limit_label};
use crate::context::Current;
use crate::pages::tenant_usage::unlike_keys;

const MOST_KEYS: usize = 20;
const KEY_COLUMNS: &[(&str, &str)] = &[
    ("column-key", ""),
    ("column-now", "number"),
    ("column-peak", ""),
    ("column-headroom", "number wide"),
    ("column-previous-peak", "number roomy"),
    ("column-refused", "number"),
];

const ADDRESS_LIMIT_COLUMNS: &[(&str, &str)] =
    &[("column-limit", ""), ("column-allows", ""), ("column-routes", "wide"), ("column-refused", "number")];

/// The limits that count by address. They apply whatever the period holds, so they are always shown.
pub(super) fn address_limits_panel(limits: &[AddressLimit], policy: &Policy) -> Option<AnyView> {
    let locale = Locale::current();
    let rows = Vec::from_iter(limits.iter().filter_map(|&AddressLimit { ref limit, refused, .. }| {
        let limit = policy.limit(limit)?;
        let row = view! {
            <tr>
                <td>{limit_label(&limit.name, Per::Ip)}</td>
                <td class="prose">{t!("allowance-per", allowance = locale.allowance(limit), per = "ip")}</td>
                <td class="wide prose code">{policy.routes_of(limit).join(", ")}</td>
                {count(refused, "number")}
            </tr>
        };
        Some(row.into_any())
    }));
    let more = (Links::current().to("networks", Filter::default()), t!("own-see-networks"));
    (!rows.is_empty()).then(|| {
        view! {
            <Panel title=t!("own-address-limits") note=t!("own-address-limits-note") more>
                <Table columns=ADDRESS_LIMIT_COLUMNS rows empty=String::new() />
            </Panel>
        }
        .into_any()
    })
}

pub(super) fn limit_panel(
    outlook: LimitOutlook,
    coverage: &Coverage,
    policy: &Policy,
    tenant: &str,
    lists_keys: bool,
) -> AnyView {
    let (locale, max) = (Locale::current(), outlook.usage.max);
    let stats = stats(&outlook);
    let keys = (lists_keys && !outlook.usage.keys.is_empty()).then(|| keys(&outlook));
    let LimitOutlook { usage, capped_by, peaks, history, .. } = outlook;
    let terms = policy.limit(&usage.limit).map(|limit| {
        let limit = limit.for_caller(Some(tenant), usage.peak_key.as_deref());
        let allowance = t!("own-allowance", allowance = locale.allowance(limit), per = limit.per.to_string());
        view! { {allowance} " · " <span class="code">{policy.routes_of(limit).join(", ")}</span> }
    });
    let cap = capped_by
        .map(|cap| view! { <span class="badge is-alert">{t!("capped-by", cap = cap.max, limit = cap.limit)}</span> });
    let (trend, span) = (trend(&history), t!("week-note", days = history.period.length() / headroom_model::time::DAY));
    let charts = view! {
        <div class="halves">
            <div>
                <h4>{t!("own-peaks")}</h4>
                <PeakChart coverage=coverage.clone() peaks limit=usage.limit.clone() scope=usage.scope max />
            </div>
            <div>
                <h4>{t!("week-title")} " " <span class="note">{span}</span></h4>
                <HeatMap week=history.week max scope=usage.scope limit=usage.limit.clone() />
            </div>
        </div>
    };
    view! {
        <section class="panel">
            <header>
                <div><h3>{limit_label(&usage.limit, usage.scope)} " " {cap}</h3> <p class="note">{terms}</p></div>
                <Meter peak=usage.total.peak max />
            </header>
            {stats}
            {charts.into_any()}
            <p class="trend"><strong>{t!("trend")}</strong> " " {trend}</p>
            {keys}
        </section>
    }
    .into_any()
}

fn stats(outlook: &LimitOutlook) -> AnyView {
    let (locale, max) = (Locale::current(), outlook.usage.max);
    let Measures { requests, refused, peak, blocked_ms, .. } = outlook.usage.total;
    let before = |part: fn(Measures) -> i64| match &outlook.previous {
        Some(previous) => t!("previous", count = part(previous.total)),
        None => t!("previous-none"),
    };
    let blocked = (refused > 0).then(|| t!("blocked-for", length = locale.length(blocked_ms * MILLISECOND)));
    let headroom = match &outlook.capped_by {
        Some(cap) => t!("headroom-capped", cap = cap.max),
        None => t!("headroom-share", share = locale.share(outlook.headroom, max)),
    };
    view! {
        <div class="stats is-even">
            {current(outlook)}
            <Stat label=t!("column-peak") value=locale.number(peak) note=t!("of-max", max = max) detail=before(|total| total.peak) />
            <Stat label=t!("column-headroom") value=locale.number(outlook.headroom) detail=headroom />
            <Stat label=t!("column-requests") value=locale.number(requests) detail=before(|total| total.requests) />
            <Stat label=t!("column-refused") value=locale.number(refused) note=blocked.unwrap_or_default() detail=before(|total| total.refused) />
        </div>
    }
    .into_any()
}

fn current(outlook: &LimitOutlook) -> AnyView {
    let Some(CurrentWindow { requests, key, is_brief, resets_at, keys }) = &outlook.current else {
        return view! { <Stat label=t!("current-window") value="–".into() detail=t!("current-unknown") /> }.into_any();
    };
    let max = keys.iter().find(|part| part.key == *key).map_or(outlook.usage.max, |part| part.max);
    let (value, note) = (Locale::current().number(*requests), t!("of-max", max = max));
    let Some(reset) = *resets_at else {
        let detail = match outlook.usage.algorithm {
            _ if *is_brief => t!("current-busiest"),
            algorithm if algorithm.has_edges() => t!("current-unopened"),
            algorithm if algorithm.is_bucket() => t!("current-refilling"),
            _ => t!("current-sliding"),
        };
        return view! { <Stat label=t!("current-window") value note detail /> }.into_any();
    };
    let left = crate::islands::countdown_text((reset - now() + SECOND - 1) / SECOND);
    let detail =
        view! { {t!("resets-in")} " " <span class="time" data-reset-ms=reset.micros() / MILLISECOND>{left}</span> };
    view! { <Stat label=t!("current-window") value note detail=detail.into_any() /> }.into_any()
}

fn trend(History { trend, max, .. }: &History) -> String {
    let weekly = |change: f64| (change.abs().round() as i64).max(1);
    match *trend {
        Trend::Unknown => t!("trend-unknown"),
        Trend::AtLimit => t!("trend-at-limit", max = *max),
        Trend::Steady => t!("trend-steady"),
        Trend::Falling { per_week } => t!("trend-falling", change = weekly(per_week)),
        Trend::Rising { per_week, reaches_limit: None } => t!("trend-rising", change = weekly(per_week)),
        Trend::Rising { per_week, reaches_limit: Some(day) } => {
            t!("trend-reaching", change = weekly(per_week), max = *max, date = Locale::current().date(day))
        }
    }
}

fn keys(outlook @ LimitOutlook { usage, current, previous, .. }: &LimitOutlook) -> AnyView {
    let links = Links::current();
    let rows = usage.keys.iter().take(MOST_KEYS).map(|part @ KeyUsage { key, max, measures }| {
        let peak_in = |keys: Option<&Vec<KeyUsage>>, class| {
            let same =
                keys.map(|keys| keys.iter().find(|other| other.key == *key).map_or(0, |same| same.measures.peak));
            same.map_or_else(|| view! { <td class=class>"–"</td> }.into_any(), |peak| count(peak, class))
        };
        let href = links.to("", Filter { key: key.clone(), ..Filter::default() });
        let name = match key {
            Some(key) => view! { <a class="row-link code" href=href>{key.clone()}</a> }.into_any(),
            None => t!("not-logged").into_any(),
        };
        view! {
            <tr class:row=key.is_some()>
                <td class="name">{name}</td>
                {peak_in(current.as_ref().map(|window| &window.keys), "number")}
                <td><Meter peak=measures.peak max=*max /></td>
                {count(outlook.peak_of(part).headroom(), "number wide")}
                {peak_in(previous.as_ref().map(|usage| &usage.keys), "number roomy")}
                {count(measures.refused, "number")}
            </tr>
        }
        .into_any()
    });
    let cut = (usage.keys.len() > MOST_KEYS)
        .then(|| view! { <Empty text=t!("keys-cut", shown = MOST_KEYS, keys = usage.keys.len()) /> });
    view! { <Table columns=KEY_COLUMNS rows=rows.collect() empty=String::new() /> {cut} {unlike_keys(usage)} }
        .into_any()
}
