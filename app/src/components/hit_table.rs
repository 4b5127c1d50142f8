use headroom_model::findings::Hit;
use headroom_service::links::Links;
use headroom_service::text::Locale;
use leptos::prelude::*;

use super::{Table, hit_label, weight_badge};
use crate::context::Current;

const COLUMNS: &[(&str, &str)] = &[
    ("column-time", ""),
    ("column-refused-by", ""),
    ("column-cause", "wide"),
    ("column-tenant", ""),
    ("column-address", "wide"),
    ("column-request", "wide"),
    ("column-basis", "wide"),
];

#[component]
pub fn HitTable(hits: Vec<Hit>, links: Links) -> impl IntoView {
    let rows = hits.iter().map(|hit| row(hit, &links)).collect();
    view! { <Table columns=COLUMNS rows empty=t!("no-hits") /> }
}

fn row(hit: &Hit, links: &Links) -> AnyView {
    let locale = Locale::current();
    let (tenant, role) = match (&hit.tenant, &hit.affected_tenant) {
        (Some(charged), _) => (Some(charged), None),
        (None, Some(hurt)) => (Some(hurt), Some(t!("affected"))),
        (None, None) => (hit.claimed_tenant.as_ref(), Some(t!("claimed"))),
    };
    let tenant = tenant.map(
        |tenant| view! { <a href=links.tenant(tenant)>{tenant.clone()}</a> " " <span class="note role">{role}</span> },
    );
    let cause = match (hit.cause, &hit.differs) {
        (Some(cause), _) => Some(t!(format!("cause-{cause}"))),
        (None, Some(parts)) if !parts.is_empty() => Some(t!("differs-in", parts = locale.differences(parts))),
        _ => None,
    };
    view! {
        <tr class="row">
            <td><a class="row-link time" href=links.hit(hit.reference())><span class="muted day">{locale.day(hit.ts)}</span> {locale.instant(hit.ts)}</a></td>
            <td>{hit_label(hit)} {weight_badge(hit.weight)}</td>
            <td class="wide">{cause}</td>
            <td class="name">{tenant}</td>
            <td class="wide">{hit.ip.map(|ip| view! { <a class="code" href=links.address(ip)>{ip.to_string()}</a> })}</td>
            <td class="wide code clipped">{hit.method.clone()} " " {hit.path.clone()}</td>
            <td class="wide muted">{t!(format!("basis-{}", hit.basis))}</td>
        </tr>
    }
    .into_any()
}
