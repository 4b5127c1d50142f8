//! Requests in order of time, each with what came of it.

use headroom_analysis::request_line::RequestLine;
use headroom_service::links::Links;
use headroom_service::text::Locale;
use leptos::prelude::*;

use super::Table;
use crate::context::Current;

const COLUMNS: &[(&str, &str)] = &[
    ("column-time", ""),
    ("column-gap", "number wide"),
    ("column-request", ""),
    ("column-status", ""),
    ("column-outcome", ""),
    ("column-tenant", "wide"),
    ("column-address", "wide"),
];

pub struct Row {
    pub request: RequestLine,
    pub outcome: Option<AnyView>,
    /// Whether it has a page of its own.
    pub is_hit: bool,
    /// Whether it is the request that the page is about.
    pub is_marked: bool,
}

#[component]
pub fn RequestTable(rows: Vec<Row>) -> impl IntoView {
    let (locale, links) = (Locale::current(), Links::current());
    let mut previous = None;
    let rows = rows.into_iter().map(|Row { request, outcome, is_hit, is_marked }| {
        let RequestLine { reference, ts, ip, method, path, status, error, tenant, .. } = request;
        let earlier = previous.replace(ts);
        let is_new_day = earlier.is_none_or(|earlier| locale.date(earlier) != locale.date(ts));
        let time = view! { {is_new_day.then(|| view! { <span class="muted day">{locale.day(ts)}</span> })} {locale.instant(ts)} };
        let time = if is_hit { view! { <a class="row-link" href=links.hit(reference)>{time}</a> }.into_any() } else { time.into_any() };
        view! {
            <tr class:row=is_hit class:is-marked=is_marked>
                <td class="time">{time}</td>
                <td class="number wide muted">{earlier.map(|earlier| format!("+{}", locale.length(ts - earlier)))}</td>
                <td class="code clipped">{method} " " {path}</td>
                <td><span class="status" class:is-error={status >= 400}>{status}</span></td>
                <td class="prose">{outcome.unwrap_or_else(|| view! { <span class="muted">{error}</span> }.into_any())}</td>
                <td class="wide name">{tenant.map(|tenant| view! { <a href=links.tenant(&tenant)>{tenant.clone()}</a> })}</td>
                <td class="wide">{ip.map(|ip| view! { <a class="code" href=links.address(ip)>{ip.to_string()}</a> })}</td>
            </tr>
        }
        .into_any()
    });
    view! { <Table columns=COLUMNS rows=rows.collect() empty=t!("no-requests") /> }
}
