//! What is being refused, by which limit, and who is under pressure?

use std::cmp::Reverse;

use headroom_model::cause::{Cause, Kind};
use headroom_model::policy::Policy;
use headroom_model::subject::Per;
use headroom_service::links::Links;
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::{Filter, Group};
use headroom_store::read::{Buckets, HitTotal, VolumeBucket};
use itertools::Itertools;
use leptos::prelude::*;

use super::getting_started::GettingStarted;
use crate::components::{
    AddressTable, Content, Coverage, EpisodeList, HitsChart, Panel, TenantTable, label, scope_class,
};
use crate::context::Current;
use crate::visit::ApiVisit;

const RANKED: usize = 8;
const EPISODES: u16 = 5;

pub async fn overview(visit: ApiVisit) -> Result<Content> {
    let ApiVisit { reader, period, filter, .. } = &visit;
    let policy = reader.policy_during(*period).clone();
    if visit.status.events == 0 {
        let steps = view! { <GettingStarted url=visit.installation.url.clone() policy=Some(policy) /> };
        return Ok(Content::new(t!("start-title"), t!("start-no-events", api = reader.api()), steps).live().timeless());
    }
    let (buckets, latest) =
        (Buckets::over(*period), Filter { page_size: Some(EPISODES), ..Filter::default() }.during(*period));
    let (volume, totals, hits, mut tenants, addresses, episodes, fit) = tokio::try_join!(
        reader.volume(buckets),
        reader.hit_totals(*period, None),
        reader.hits_over_time(buckets, None),
        reader.tenants_by_pressure(&latest),
        async { Ok(reader.addresses(*period, None, RANKED).await?.items) },
        reader.episodes(&latest),
        reader.policy_fit(*period),
    )?;
    tenants.truncate(RANKED);
    let answer = answer(&totals, &volume, filter);
    let partial =
        volume.iter().any(|bucket| bucket.is_partial).then(|| view! { <p class="alert">{t!("partial-feed")}</p> });
    let more = |page, id| (Links::current().to(page, Filter::default()), t!(id));
    let (coverage, max, charted) = (Coverage::new(reader, buckets, &volume), visit.address_max(), policy.clone());
    let body = view! {
        {partial}
        {split(&totals, &policy)}
        <Panel title=t!("hits-over-time") note=t!("drag-to-zoom") more=more("hits", "all-hits")>
            <HitsChart coverage hits policy=charted />
        </Panel>
        <div class="pair">
            <Panel title=t!("tenants-by-pressure") note=t!("tenants-by-pressure-note") more=more("tenants", "all-tenants")>
                <TenantTable tenants />
            </Panel>
            <Panel title=t!("busiest-addresses") note=t!("busiest-addresses-note") more=more("addresses", "all-addresses")>
                <AddressTable addresses max />
            </Panel>
        </div>
        <Panel title=t!("latest-episodes") more=more("episodes", "all-episodes")>
            <EpisodeList episodes=episodes.items policy />
        </Panel>
    };
    Ok(Content::new(t!("section-overview"), answer, body).with_fit(&fit).live())
}

pub fn answer(totals: &[HitTotal], volume: &[VolumeBucket], filter: &Filter) -> String {
    let (locale, events) = (Locale::current(), volume.iter().map(|bucket| bucket.events).sum::<i64>());
    let (hits, when) = (totals.iter().map(|total| total.hits).sum::<i64>(), locale.when(filter));
    let refusals = totals.iter().filter(|total| total.kind == Kind::RateLimited);
    let by_origin = refusals.map(|total| {
        let limit = total.limit.as_deref();
        ((limit, total.cause.filter(|_| limit.is_none())), total.hits)
    });
    let largest = by_origin.into_grouping_map().sum().into_iter().min_by_key(|&(origin, hits)| (Reverse(hits), origin));
    let main = largest.map(|(origin, refused)| {
        let share = locale.share(refused, hits);
        match origin {
            (Some(limit), _) => t!("overview-main-limit", limit = limit, share = share),
            (None, Some(Cause::Upstream)) => t!("overview-upstream", share = share),
            (None, Some(Cause::LimiterOutage)) => t!("overview-outage", share = share),
            (None, _) => t!("overview-undecided", share = share),
        }
    });
    match (events, hits) {
        (0, _) => t!("overview-no-data", when = when),
        (_, 0) => t!("overview-clear", events = events, when = when),
        _ => [t!("overview-hits", hits = hits, events = events, share = locale.share(hits, events), when = when)]
            .into_iter()
            .chain(main)
            .join(" "),
    }
}

/// One tile for each scope and for idempotency, and one for any 429s that no known limit explains.
fn split(totals: &[HitTotal], policy: &Policy) -> AnyView {
    let (locale, links) = (Locale::current(), Links::current());
    let all = totals.iter().map(|total| total.hits).sum();
    let by_scope = [Per::Ip, Per::Tenant, Per::Key].map(|per| {
        let filter = Filter { scope: Some(per), ..Filter::default() };
        (
            per.to_string(),
            scope_class(Kind::RateLimited, Some(per)),
            filter,
            policy.limits.iter().any(|limit| limit.per == per),
        )
    });
    let group = |group| Filter { group: Some(group), ..Filter::default() };
    let others = [
        (
            "idempotency".into(),
            scope_class(Kind::IdempotencyConflict, None),
            group(Group::Idempotency),
            policy.idempotency.is_some(),
        ),
        ("undecided".into(), scope_class(Kind::RateLimited, None), group(Group::Undecided), false),
    ];
    let tiles = by_scope.into_iter().chain(others).filter_map(|(name, class, filter, is_in_policy)| {
        let hits = totals.iter().filter(|total| scope_class(total.kind, total.scope) == class).map(|total| total.hits).sum::<i64>();
        let note = if hits > 0 || is_in_policy { t!("share-of-hits", share = locale.share(hits, all)) } else { t!("not-in-policy") };
        (hits > 0 || name != "undecided").then(|| {
            view! {
                <a class="panel tile" class:is-idle=hits == 0 href=links.hits(filter)>
                    {label(class, t!(format!("split-{name}")))} <strong>{locale.number(hits)}</strong> <span class="note">{note}</span>
                </a>
            }
        })
    });
    view! { <div class="tiles">{tiles.collect_view()}</div> }.into_any()
}
