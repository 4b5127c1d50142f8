//! Which hits, episodes, tenants and addresses were there?

use headroom_engine::NEAR_LIMIT_PCT;
use headroom_store::{Filter, Result};
use leptos::prelude::*;

use super::list_filter::list_filter;
use crate::components::{AddressTable, Content, EpisodeList, HitTable, Pager, TenantTable};
use crate::links::Links;
use crate::text::Voice;
use crate::visit::ApiVisit;

const PAGE_SIZE: u16 = 50;
const MOST_RANKED: usize = 200;

pub async fn hits(visit: ApiVisit) -> Result<Content> {
    let page = visit.reader.hits(&paged(&visit.filter)).await?;
    let answer = listed(&visit.filter, "hits", page.items.len(), page.next.is_some());
    let table = view! { <HitTable hits=page.items links=Links::current() /> <Pager filter=visit.filter.clone() next=page.next /> };
    Ok(Content::new(
        t!("section-hits"),
        answer,
        list(&visit, "hits", &["tenant", "ip", "id", "limit", "kind", "cause", "basis"], table),
    ))
}

pub async fn episodes(visit: ApiVisit) -> Result<Content> {
    let ApiVisit { reader, filter, period, .. } = &visit;
    let page = reader.episodes(&paged(filter)).await?;
    let answer = listed(filter, "episodes", page.items.len(), page.next.is_some());
    let items = view! {
        <EpisodeList episodes=page.items policy=reader.policy_during(*period).clone() tenant=filter.tenant.clone() />
        <Pager filter=filter.clone() next=page.next />
    };
    Ok(Content::new(
        t!("section-episodes"),
        answer,
        list(&visit, "episodes", &["tenant", "ip", "limit", "cause"], items),
    )
    .live())
}

pub async fn tenants(visit: ApiVisit) -> Result<Content> {
    let mut tenants = visit.reader.tenants_by_pressure(&visit.filter).await?;
    let near = tenants.iter().filter(|pressure| pressure.peak_pct > NEAR_LIMIT_PCT).count();
    let answer =
        t!("tenants-answer", tenants = tenants.len(), near = near, when = Voice::current().when(&visit.filter));
    let cut =
        (tenants.len() > MOST_RANKED).then(|| view! { <p class="empty">{t!("ranking-cut", shown = MOST_RANKED)}</p> });
    tenants.truncate(MOST_RANKED);
    Ok(Content::new(
        t!("section-tenants"),
        answer,
        list(&visit, "tenants", &["q"], view! { <TenantTable tenants /> {cut} }),
    ))
}

pub async fn addresses(visit: ApiVisit) -> Result<Content> {
    let addresses = visit.reader.addresses(visit.period, visit.filter.ip, MOST_RANKED as i64).await?;
    let refused = addresses.iter().filter(|address| address.refused > 0).count();
    let id = if refused == MOST_RANKED { "addresses-answer-many" } else { "addresses-answer" };
    let answer = t!(id, refused = refused, when = Voice::current().when(&visit.filter));
    let cut = (addresses.len() == MOST_RANKED)
        .then(|| view! { <p class="empty">{t!("ranking-cut", shown = MOST_RANKED)}</p> });
    let table = view! { <AddressTable addresses max=visit.address_max() /> {cut} };
    Ok(Content::new(t!("section-addresses"), answer, list(&visit, "addresses", &["ip"], table)))
}

fn paged(filter: &Filter) -> Filter {
    Filter { page_size: filter.page_size.or(Some(PAGE_SIZE)), ..filter.clone() }
}

fn listed(filter: &Filter, what: &str, count: usize, has_more: bool) -> String {
    let extent = match (filter.cursor, has_more) {
        (Some(_), _) => "older",
        (None, true) => "newest",
        (None, false) => "all",
    };
    t!(format!("{what}-{extent}"), count = count, when = Voice::current().when(filter))
}

fn list(visit: &ApiVisit, name: &str, fields: &[&'static str], items: impl IntoView + 'static) -> AnyView {
    view! {
        <section class="panel">
            <header>
                {list_filter(&visit.filter, visit.reader.policy_during(visit.period), fields, &[])}
                <a class="more" href=Links::current().csv(name, &visit.filter)>{t!("export")}</a>
            </header>
            {items.into_any()}
        </section>
    }
    .into_any()
}
