//! Tenants by pressure, and addresses by refusals and traffic.

use headroom_service::links::Links;
use headroom_service::text::Locale;
use headroom_store::filter::Network;
use headroom_store::read::{AddressTotal, TenantPressure};
use leptos::prelude::*;

use super::{Meter, Table};
use crate::context::Current;

const TENANT_COLUMNS: &[(&str, &str)] = &[
    ("column-tenant", ""),
    ("column-peak", ""),
    ("column-tightest", "roomy"),
    ("column-own-429s", "number"),
    ("column-ip-hits", "number wide"),
    ("column-other-429s", "number wide"),
    ("column-idempotency", "number roomy"),
];
const ADDRESS_COLUMNS: &[(&str, &str)] = &[
    ("column-address", ""),
    ("column-peak", ""),
    ("column-refused", "number"),
    ("column-requests", "number wide"),
    ("column-users", "number roomy"),
    ("column-asn", "roomy"),
];

#[component]
pub fn TenantTable(tenants: Vec<TenantPressure>) -> impl IntoView {
    let links = Links::current();
    let rows = tenants.into_iter().map(
        |TenantPressure { tenant, key, name, limit, peak, max, refused, affected, other_429s, idempotency_errors, .. }| {
            let tightest = limit.map(|limit| t!("peak-of", limit = limit, peak = peak, max = max));
            let caller = match (tenant, key.unwrap_or_default()) {
                (Some(tenant), _) => {
                    let href = links.tenant(&tenant);
                    view! { <a class="row-link" href=href>{name.unwrap_or(tenant)}</a> }.into_any()
                }
                (None, key) => {
                    let href = links.key(None, &key);
                    view! { <a class="row-link code" href=href>{key}</a> " " <span class="note role">{t!("column-key")}</span> }.into_any()
                }
            };
            view! {
            <tr class="row">
                <td class="name">{caller}</td>
                <td><Meter peak max /></td>
                <td class="roomy muted">{tightest}</td>
                {count(refused, "number")} {count(affected, "number wide")} {count(other_429s, "number wide")}
                {count(idempotency_errors, "number roomy")}
            </tr>
        }
        .into_any()
        },
    );
    view! { <Table columns=TENANT_COLUMNS rows=rows.collect() empty=t!("no-tenants") /> }
}

/// `max` is that of the policy's first IP limit.
#[component]
pub fn AddressTable(addresses: Vec<AddressTotal>, max: Option<i64>) -> impl IntoView {
    let links = Links::current();
    let rows = addresses.into_iter().map(|AddressTotal { network, requests, peak, refused, users, asn }| {
        view! {
            <tr class="row">
                <td class="name"><a class="row-link code" href=links.address(network)>{Network(network).to_string()}</a></td>
                <td>{max.map(|max| view! { <Meter peak max /> })}</td>
                {count(refused, "number")} {count(requests, "number wide")} {count(users, "number roomy")}
                <td class="roomy muted">{asn.map(|asn| format!("AS{asn}"))}</td>
            </tr>
        }
        .into_any()
    });
    view! { <Table columns=ADDRESS_COLUMNS rows=rows.collect() empty=t!("no-addresses") /> }
}

/// A cell that lets zeros recede.
pub fn count(count: i64, class: &'static str) -> AnyView {
    view! { <td class=class class:muted=count == 0>{Locale::current().number(count)}</td> }.into_any()
}
