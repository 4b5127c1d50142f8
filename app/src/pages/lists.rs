//! Which hits, episodes, tenants and addresses were there?

use headroom_model::findings::NEAR_LIMIT_PCT;
use headroom_service::links::Links;
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::Filter;
use headroom_store::read::{AddressRanking, TenantPressure};
use leptos::prelude::*;

use super::list_filter::list_filter;
use crate::components::{AddressTable, Content, EpisodeList, HitTable, Pager, TenantTable};
use crate::context::Current;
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
    )
    .with_fit(&visit.reader.policy_fit(visit.period).await?))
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
    .with_fit(&reader.policy_fit(*period).await?)
    .live())
}

pub async fn tenants(visit: ApiVisit) -> Result<Content> {
    let mut tenants = visit.reader.tenants_by_pressure(&visit.filter).await?;
    let (named, keys): (Vec<_>, Vec<_>) = tenants.iter().partition(|pressure| pressure.tenant.is_some());
    let near = |callers: &[&TenantPressure]| callers.iter().filter(|each| each.peak_pct > NEAR_LIMIT_PCT).count();
    let when = Locale::current().when(&visit.filter);
    let mut answer = Vec::new();
    if !named.is_empty() || keys.is_empty() {
        answer.push(t!("tenants-answer", tenants = named.len(), near = near(&named), when = &when));
    }
    if !keys.is_empty() {
        answer.push(t!("api-keys-answer", keys = keys.len(), near = near(&keys), when = &when));
    }
    let cut =
        (tenants.len() > MOST_RANKED).then(|| view! { <p class="empty">{t!("ranking-cut", shown = MOST_RANKED)}</p> });
    tenants.truncate(MOST_RANKED);
    Ok(Content::new(
        t!("section-tenants"),
        answer.join(" "),
        list(&visit, "tenants", &["q"], view! { <TenantTable tenants /> {cut} }),
    ))
}

pub async fn addresses(visit: ApiVisit) -> Result<Content> {
    let ApiVisit { reader, filter, period, .. } = &visit;
    let AddressRanking { items: addresses, is_cut, refused } =
        reader.addresses(*period, filter.ip, MOST_RANKED).await?;
    let answer = t!("addresses-answer", refused = refused, when = Locale::current().when(filter));
    let cut = is_cut.then(|| view! { <p class="empty">{t!("ranking-cut", shown = MOST_RANKED)}</p> });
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
    t!(format!("{what}-{extent}"), count = count, when = Locale::current().when(filter))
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
