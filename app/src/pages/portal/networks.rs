//! Where were my users refused because of the network that they were on?

use headroom_model::subject::Per;
use headroom_service::links::Links;
use headroom_service::portal::{Fixes, HitSplit, Refusal};
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::read::RefusedNetwork;
use itertools::Itertools;
use leptos::prelude::*;

use super::PortalVisit;
use crate::components::{AdviceList, Content, Empty, Panel, Table, count};
use crate::context::Current;

const MOST_SHOWN: usize = 50;
const USER_COLUMNS: &[(&str, &str)] = &[
    ("column-asn", ""),
    ("column-refused", "number"),
    ("column-your-users", "number wide"),
    ("column-share", ""),
    ("column-cause", "roomy"),
    ("column-latest", "roomy"),
];
const SERVER_COLUMNS: &[(&str, &str)] = &[
    ("column-address", ""),
    ("column-refused", "number"),
    ("column-share", ""),
    ("column-cause", "wide"),
    ("column-latest", "roomy"),
];

pub async fn networks(PortalVisit { reader, filter, .. }: PortalVisit) -> Result<Content> {
    let (locale, period) = (Locale::current(), filter.period());
    let (networks, at_addresses, totals) = tokio::try_join!(
        reader.refused_networks(period),
        reader.address_refusals(period),
        reader.hit_totals(period, Some(reader.id())),
    )?;
    let policy = reader.policy_during(period);
    let advice = Fixes::for_addresses(&totals, &at_addresses, policy, locale);
    let (servers, shared): (Vec<_>, Vec<_>) = networks.iter().partition(|network| network.is_own_server);

    let refused = |networks: &[&RefusedNetwork]| networks.iter().map(|network| network.refused).sum::<i64>();
    let split = HitSplit::of(&totals);
    let limits = policy.limits.iter().filter(|limit| limit.per == Per::Ip);
    let allowances = Vec::from_iter(limits.map(|limit| locale.allowance(limit)));
    let answer = if allowances.is_empty() && split.by_address == 0 {
        t!("networks-no-limit")
    } else {
        t!("networks-answer", hits = split.by_address, when = locale.when(&filter))
    };
    let details = [
        (!shared.is_empty()).then(|| t!("networks-answer-shared", hits = refused(&shared), networks = shared.len())),
        (!servers.is_empty()).then(|| t!("networks-answer-servers", hits = refused(&servers))),
        (!allowances.is_empty()).then(|| t!("networks-answer-limit", allowance = locale.list(&allowances, "and"))),
        // An IP limit may have refused these too.
        (split.unknown > 0).then(|| t!("own-summary-unknown", hits = split.unknown)),
    ];
    let details = details.into_iter().flatten().join(" ");

    let export = (Links::current().csv("networks", &filter), t!("export"));
    let panel = |id: &str, columns, networks: Vec<&RefusedNetwork>| {
        let rows = networks.iter().take(MOST_SHOWN).map(|network| row(network)).collect();
        let cut = (networks.len() > MOST_SHOWN)
            .then(|| view! { <Empty text=t!("networks-cut", shown = MOST_SHOWN, all = networks.len()) /> });
        let (title, note, more) = (t!(id), t!(format!("{id}-note")), export.clone());
        (!networks.is_empty())
            .then(|| view! { <Panel title note more><Table columns rows empty=String::new() /> {cut}</Panel> })
    };
    let body = view! {
        {(!details.is_empty()).then(|| view! { <p class="muted">{details}</p> })}
        {panel("networks-users", USER_COLUMNS, shared)}
        {panel("networks-servers", SERVER_COLUMNS, servers)}
        {(!advice.is_empty()).then(|| view! { <Panel title=t!("fixes-title")><AdviceList advice are_peers=true /></Panel> })}
        <p class="note">{t!("own-hits-caveat")}</p>
    };
    Ok(Content::new(t!("portal-section-networks"), answer, body).live())
}

fn row(refused: &RefusedNetwork) -> AnyView {
    let locale = Locale::current();
    let RefusedNetwork { network, is_own_server, asn, users, own_requests, other_requests, last_hit, .. } = *refused;
    view! {
        <tr>
            <td class="name">
                <span class="code">{network.to_string()}</span> " "
                <span class="note role">{asn.map(|asn| format!("AS{asn}"))}</span>
            </td>
            {count(refused.refused, "number")}
            {(!is_own_server).then(|| count(users, "number wide"))}
            <td class="prose">{share_bar(own_requests, other_requests)}</td>
            <td class=if is_own_server { "wide" } else { "roomy" }>{Refusal::from(refused).title(locale)}</td>
            <td class="roomy time muted">{locale.second(last_hit)}</td>
        </tr>
    }
    .into_any()
}

pub(super) fn share_bar(own: i64, others: i64) -> AnyView {
    let width = format!("{}%", (100 * own).checked_div(own + others).unwrap_or(0));
    view! {
        <span class="share of-ip">
            <svg aria-hidden="true"><rect class="track" width="100%" height="100%" /> <rect width=width height="100%" /></svg>
            <span>{t!("share-own", count = own)}</span> " "
            <span class="muted">{t!("share-others", count = others)}</span>
        </span>
    }
    .into_any()
}
