//! How close is this API key to its limits, and how often was it refused?

use headroom_service::links::Links;
use headroom_service::portal::HitSplit;
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::Filter;
use headroom_store::read::{Buckets, LimitUsage};
use leptos::prelude::*;

use super::EPISODES;
use crate::components::{Content, Coverage, EpisodeList, HitsChart, Panel};
use crate::context::Current;
use crate::pages::tenant_usage::usage_panels;
use crate::visit::ApiVisit;

/// The filter need not name a tenant, since a log may name none.
pub(super) async fn key(visit: &ApiVisit, key: &str) -> Result<Content> {
    let ApiVisit { reader, filter, period, .. } = visit;
    let (tenant, buckets) = (filter.tenant.as_deref(), Buckets::over(*period));
    let own = Filter { key: Some(key.into()), tenant: filter.tenant.clone(), ..Filter::default() };
    let latest = Filter { page_size: Some(EPISODES), ..own.clone() }.during(*period);
    let key_reader = reader.of_key(key);
    let (limits, peaks, totals, hits, volume, episodes) = tokio::try_join!(
        reader.key_usage(*period, key),
        reader.key_usage_over_time(buckets, key),
        key_reader.hit_totals(*period, tenant),
        key_reader.hits_over_time(buckets, tenant),
        reader.volume(buckets),
        reader.episodes(&latest),
    )?;
    let (locale, links) = (Locale::current(), Links::current());
    let (coverage, policy) = (Coverage::new(reader, buckets, &volume), reader.policy_during(*period).clone());

    let refusals = HitSplit::of(&totals).all_429s();
    let mut answer = vec![t!("api-key-answer", hits = refusals, when = locale.when(filter))];
    if let Some(limit) = LimitUsage::tightest(&limits) {
        answer.push(t!("api-key-peak", share = locale.share(limit.total.peak, limit.max), limit = &limit.limit));
    }

    let usage = usage_panels(&limits, &peaks, &coverage, &policy, tenant);
    let episodes = (!episodes.items.is_empty()).then(|| {
        let (policy, tenant) = (policy.clone(), own.tenant.clone());
        view! {
            <Panel title=t!("latest-episodes") more=(links.to("episodes", own.clone()), t!("all-episodes"))>
                <EpisodeList episodes=episodes.items policy tenant />
            </Panel>
        }
    });
    let hits = (!hits.is_empty()).then(|| {
        view! {
            <Panel title=t!("hits-over-time") more=(links.hits(own.clone()), t!("all-hits"))>
                <HitsChart coverage hits policy />
            </Panel>
        }
    });
    let all_keys =
        tenant.map(|tenant| view! { <a class="button" href=links.tenant(tenant)>{t!("usage-all-keys")}</a> });
    let kind = tenant.map_or_else(|| t!("column-key"), |tenant| t!("api-key-of", tenant = tenant));
    Ok(Content::new(key, answer.join(" "), view! { {usage} {episodes} {hits} })
        .of_kind(kind)
        .with_action(all_keys)
        .live())
}
