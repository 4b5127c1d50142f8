//! A tenant's usage: one panel for each limit that counts by tenant or key.

use headroom_model::findings::{Measures, NEAR_LIMIT_PCT};
use headroom_model::policy::Policy;
use headroom_model::time::MILLISECOND;
use headroom_service::links::Links;
use headroom_service::text::Locale;
use headroom_store::read::{KeyUsage, LimitUsage, UsageBucket};
use leptos::prelude::*;

use crate::components::{Coverage, Empty, Meter, PeakChart, Stat, Table, count, limit_label};
use crate::context::Current;

const MOST_KEYS: usize = 20;
const KEY_COLUMNS: &[(&str, &str)] = &[
    ("column-key", ""),
    ("column-peak", ""),
    ("column-requests", "number wide"),
    ("column-refused", "number"),
    ("column-blocked", "number wide"),
];

pub fn usage_panels(
    limits: &[LimitUsage],
    peaks: &[UsageBucket],
    coverage: &Coverage,
    policy: &Policy,
    tenant: Option<&str>,
) -> AnyView {
    let locale = Locale::current();
    let (used, idle): (Vec<_>, Vec<_>) = limits.iter().partition(|usage| usage.total.requests > 0);
    let panels = used.iter().map(|usage| {
        let peaks = peaks.iter().filter(|bucket| bucket.limit == usage.limit).map(|bucket| (bucket.start, bucket.peak, bucket.refused));
        let chart = view! { <PeakChart coverage=coverage.clone() peaks=peaks.collect() limit=usage.limit.clone() scope=usage.scope max=usage.max /> };
        panel(usage, chart.into_any(), policy, tenant)
    });
    let idle = Vec::from_iter(idle.iter().map(|usage| usage.limit.clone()));
    let idle = match (idle.is_empty(), used.is_empty()) {
        (true, true) => Some(t!("usage-no-limits")),
        (true, false) => None,
        (false, _) => Some(t!("usage-idle", limits = locale.list(&idle, "or"))),
    };
    view! {
        {(!used.is_empty()).then(|| view! { <div class="pair">{panels.collect_view()}</div> })}
        {idle.map(|text| view! { <div class="panel"><Empty text /></div> })}
    }
    .into_any()
}

fn panel(usage: &LimitUsage, chart: AnyView, policy: &Policy, tenant: Option<&str>) -> AnyView {
    let locale = Locale::current();
    let Measures { requests, refused, peak, windows_near, blocked_ms, .. } = usage.total;
    let max = usage.max;
    let allowance = policy
        .limit(&usage.limit)
        .map(|limit| limit.for_caller(tenant, usage.peak_key.as_deref()))
        .map(|limit| t!("allowance-per", allowance = locale.allowance(limit), per = limit.per.to_string()));
    view! {
        <section class="panel">
            <header>
                <div><h3>{limit_label(&usage.limit, usage.scope)}</h3> <p class="note">{allowance}</p></div>
                <Meter peak max />
            </header>
            <div class="stats">
                <Stat label=t!("column-peak") value=locale.number(peak) note=t!("of-max", max = max) />
                <Stat label=t!("column-refused") value=locale.number(refused) note=t!("of-max", max = requests) />
                <Stat label=t!("column-blocked") value=locale.length(blocked_ms * MILLISECOND) />
                <Stat label=t!("windows-near", pct = NEAR_LIMIT_PCT) value=locale.number(windows_near) />
            </div>
            {chart}
            {(!usage.keys.is_empty()).then(|| keys(usage, tenant))}
        </section>
    }
    .into_any()
}

fn keys(usage: &LimitUsage, tenant: Option<&str>) -> AnyView {
    let (locale, links) = (Locale::current(), Links::current());
    let rows = usage.keys.iter().take(MOST_KEYS).map(|KeyUsage { key, max, measures }| {
        let name = match key {
            Some(key) => view! { <a class="row-link code" href=links.key(tenant, key)>{key.clone()}</a> }.into_any(),
            None => t!("not-logged").into_any(),
        };
        view! {
            <tr class:row=key.is_some()>
                <td class="name">{name}</td>
                <td><Meter peak=measures.peak max=*max /></td>
                {count(measures.requests, "number wide")} {count(measures.refused, "number")}
                <td class="number wide">{locale.length(measures.blocked_ms * MILLISECOND)}</td>
            </tr>
        }
        .into_any()
    });
    let cut = (usage.keys.len() > MOST_KEYS)
        .then(|| view! { <Empty text=t!("keys-cut", shown = MOST_KEYS, keys = usage.keys.len()) /> });
    view! { <Table columns=KEY_COLUMNS rows=rows.collect() empty=String::new() /> {cut} {unlike_keys(usage)} }
        .into_any()
}

/// A chart has one line for the limit, so says whose that is.
pub(super) fn unlike_keys(usage: &LimitUsage) -> Option<impl IntoView + use<>> {
    let key = usage.peak_key.as_deref().filter(|_| usage.has_unlike_keys())?;
    Some(view! { <Empty text=t!("keys-unlike", key = key) /> })
}
