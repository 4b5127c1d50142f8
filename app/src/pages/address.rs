//! Who is behind this address, and how close is it to the limit?

use headroom_model::findings::AddressUse;
use headroom_model::subject::Per;
use headroom_model::time::{MINUTE, Period};
use headroom_service::links::Links;
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::{Filter, Network, required};
use headroom_store::read::{AddressTraffic, Buckets};
use leptos::prelude::*;

use crate::components::{
    AddressTable, Content, Coverage, EpisodeList, Meter, Panel, PeakChart, Table, TenantLinks, count,
};
use crate::context::Current;
use crate::visit::ApiVisit;

const MOST_ADDRESSES: usize = 20;
const EPISODES: u16 = 4;
const MINUTE_COLUMNS: &[(&str, &str)] = &[
    ("column-minute", ""),
    ("column-peak", "wide"),
    ("column-requests", "number wide"),
    ("column-refused", "number"),
    ("column-users", "number"),
    ("column-tenants", ""),
];

pub async fn address(visit: ApiVisit) -> Result<Content> {
    let ApiVisit { reader, filter, period, .. } = &visit;
    let network = required("ip", filter.ip)?;
    let own = Filter { ip: Some(network), ..Filter::default() };
    let (buckets, latest) =
        (Buckets::over(*period), Filter { page_size: Some(EPISODES), ..own.clone() }.during(*period));
    let (volume, (addresses, in_all), AddressTraffic { peaks, minutes, tenants }, episodes) = tokio::try_join!(
        reader.volume(buckets),
        reader.addresses_and_count(*period, Some(network), MOST_ADDRESSES),
        reader.address_traffic(buckets, network),
        reader.episodes(&latest),
    )?;
    let (locale, links, policy, max) =
        (Locale::current(), Links::current(), reader.policy_during(*period).clone(), visit.address_max());

    let (refused, when) = (peaks.iter().map(|(_, _, refused)| refused).sum::<i64>(), locale.when(filter));
    let users = (in_all.addresses > 0).then_some(in_all.users);
    let answer = match users {
        None => t!("address-unseen", when = when),
        Some(0) => t!("address-answer", refused = refused, tenants = tenants.len(), when = when),
        Some(users) => {
            t!("address-answer-users", refused = refused, tenants = tenants.len(), users = users, when = when)
        }
    };
    let kind = match (addresses.len(), addresses.iter().find_map(|address| address.asn)) {
        (2.., _) => t!("address-range"),
        (_, Some(asn)) => format!("{} · AS{asn}", t!("column-address")),
        _ => t!("column-address"),
    };
    let chart = policy.address_limit().map(|id| {
        let (limit, coverage) = (policy.limits[id].clone(), Coverage::new(reader, buckets, &volume));
        let note = t!("allowance-per", allowance = locale.allowance(&limit), per = "ip");
        view! {
            <Panel title=limit.name.clone() note more=(links.hits(own.clone()), t!("all-hits"))>
                <PeakChart coverage peaks limit=limit.name scope=Per::Ip max=limit.capacity />
            </Panel>
        }
        .into_any()
    });
    let is_range = addresses.len() > 1;
    let cut = (in_all.addresses > MOST_ADDRESSES as i64)
        .then(|| t!("first-of", shown = MOST_ADDRESSES, all = in_all.addresses));
    let rows = minutes.into_iter().map(|minute| minute_row(minute, max, is_range)).collect();
    let more_episodes = (links.to("episodes", own), t!("all-episodes"));
    let body = view! {
        {chart}
        {is_range.then(|| view! { <Panel title=t!("busiest-addresses") note=cut><AddressTable addresses max /></Panel> })}
        {(!episodes.items.is_empty()).then(|| view! {
            <Panel title=t!("latest-episodes") more=more_episodes><EpisodeList episodes=episodes.items policy /></Panel>
        })}
        <Panel title=t!("address-minutes") note=t!("address-minutes-note")>
            <Table columns=MINUTE_COLUMNS rows empty=t!("no-requests") />
        </Panel>
    };
    Ok(Content::new(network.to_string(), answer, body).of_kind(kind))
}

fn minute_row(
    AddressUse { start, network, requests, peak, refused, users, tenants, .. }: AddressUse,
    max: Option<i64>,
    is_range: bool,
) -> AnyView {
    let locale = Locale::current();
    let hits = Filter { ip: Some(Network(network)), ..Filter::default() }.during(Period::starting(start, MINUTE));
    let which = is_range.then(|| view! { " " <span class="code muted">{Network(network).to_string()}</span> });
    view! {
        <tr class="row">
            <td><a class="row-link time" href=Links::current().hits(hits)><span class="muted">{locale.day(start)}</span> " " {locale.format(start, "%H:%M")}</a> {which}</td>
            <td class="wide">{max.map(|max| view! { <Meter peak max /> })}</td>
            {count(requests, "number wide")} {count(refused, "number")} {count(users, "number")}
            <td class="prose"><TenantLinks tenants most=4 /></td>
        </tr>
    }
    .into_any()
}
