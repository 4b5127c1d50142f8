//! How close am I to my limits, and which one really binds?

use headroom_service::links::Links;
use headroom_service::portal::{LimitOutlook, Outlook};
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::Filter;
use headroom_store::read::Buckets;
use leptos::prelude::*;

use super::PortalVisit;
use super::limit::{address_limits_panel, limit_panel};
use super::notices::one_key;
use crate::components::{Content, Coverage, Panel};
use crate::context::Current;

pub async fn usage(PortalVisit { reader, filter, extent }: PortalVisit) -> Result<Content> {
    let (period, buckets) = (filter.period(), Buckets::over(filter.period()));
    let (outlook, seen) =
        tokio::try_join!(Outlook::of(&reader, extent, &filter, Locale::current()), reader.coverage(buckets))?;
    let Outlook { summary, binding, limits, address_limits, hits, too_large, .. } = outlook;
    let (links, policy) = (Links::current(), reader.policy_during(period));

    let partial =
        seen.values().any(|&is_partial| is_partial).then(|| view! { <p class="alert">{t!("own-partial-feed")}</p> });
    let see_hits = (!hits.is_empty()).then(|| {
        let href = links.hits(Filter { key: filter.key.clone(), ..Filter::default() });
        view! { <p class="buttons"><a class="button" href=href>{t!("own-see-hits")}</a></p> }
    });
    let too_large = (too_large > 0).then(|| {
        view! { <p class="alert">{t!("own-too-large", count = too_large)} " " <a href=links.to("limits", Filter::default())>{t!("own-see-caps")}</a></p> }
    });
    let binding = (!binding.is_empty()).then(|| {
        let items = binding.into_iter().map(|sentence| view! { <li>{sentence}</li> }).collect_view();
        view! { <Panel title=t!("binding-title")><div class="advice"><ul>{items}</ul></div></Panel> }
    });

    let coverage = Coverage::of(&reader, buckets, seen);
    // A limit that was used in recent weeks keeps its history, even if it is idle now.
    let (shown, idle): (Vec<_>, Vec<_>) = limits.into_iter().partition(LimitOutlook::is_in_use);
    let panels = shown
        .into_iter()
        .map(|each| limit_panel(each, &coverage, policy, reader.id(), filter.key.is_none()))
        .collect_view();
    let idle = Vec::from_iter(idle.into_iter().map(|each| each.usage.limit));
    let idle = (!idle.is_empty())
        .then(|| view! { <p class="panel empty">{t!("usage-idle", limits = Locale::current().list(&idle, "or"))}</p> });

    let body = view! {
        {see_hits} {partial} {one_key("", &filter)} {too_large} {binding}
        <div class="subheading">
            <h2>{t!("own-limits")}</h2>
            <a class="more" href=links.csv("usage", &filter)>{t!("export")}</a>
        </div>
        {panels} {idle}
        {address_limits_panel(&address_limits, policy)}
    };
    Ok(Content::new(t!("portal-section-usage"), summary, body).live())
}
