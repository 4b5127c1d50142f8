//! How close am I to my limits, and which one really binds?

use headroom_engine::Per;
use headroom_store::read::Buckets;
use headroom_store::{Filter, Result};
use leptos::prelude::*;

use super::PortalVisit;
use super::limit::limit_panel;
use crate::components::{Content, Coverage, Panel};
use crate::links::Links;
use crate::portal::Outlook;
use crate::text::Voice;

pub async fn usage(PortalVisit { reader, filter, extent }: PortalVisit) -> Result<Content> {
    let (period, buckets) = (filter.period(), Buckets::over(filter.period()));
    let (outlook, seen) =
        tokio::try_join!(Outlook::of(&reader, extent, &filter, Voice::current()), reader.coverage(buckets))?;
    let Outlook { summary, binding, limits, hits, too_large, .. } = outlook;
    let (links, policy) = (Links::current(), reader.policy_during(period));

    let partial =
        seen.values().any(|&is_partial| is_partial).then(|| view! { <p class="alert">{t!("own-partial-feed")}</p> });
    let one_key = filter.key.as_ref().map(|key| {
        view! { <p class="alert">{t!("usage-one-key", key = key)} " " <a href=links.to("", Filter::default())>{t!("usage-all-keys")}</a></p> }
    });
    let next_steps = [
        (!hits.is_empty()).then_some(("hits", "own-see-hits")),
        hits.iter().any(|total| total.scope == Some(Per::Ip)).then_some(("networks", "own-see-networks")),
    ];
    let next_steps = Vec::from_iter(next_steps.into_iter().flatten().map(|(page, id)| {
        view! { <a class="button" href=links.to(page, Filter::default())>{t!(id)}</a> }
    }));
    let too_large = (too_large > 0).then(|| {
        view! { <p class="alert">{t!("own-too-large", count = too_large)} " " <a href=links.to("limits", Filter::default())>{t!("own-see-caps")}</a></p> }
    });
    let binding = (!binding.is_empty()).then(|| {
        let items = binding.into_iter().map(|sentence| view! { <li>{sentence}</li> }).collect_view();
        view! { <Panel title=t!("binding-title")><div class="advice"><ul>{items}</ul></div></Panel> }
    });

    let coverage = Coverage::of(&reader, buckets, seen);
    // A limit that was used in recent weeks keeps its history, even if it is idle now.
    let (shown, idle): (Vec<_>, Vec<_>) = limits
        .into_iter()
        .partition(|each| each.is_used() || each.history.week.as_flattened().iter().any(Option::is_some));
    let panels = shown
        .into_iter()
        .map(|each| limit_panel(each, &coverage, policy, reader.id(), filter.key.as_deref()))
        .collect_view();
    let idle = Vec::from_iter(idle.into_iter().map(|each| each.usage.limit));
    let idle = (!idle.is_empty())
        .then(|| view! { <p class="panel empty">{t!("usage-idle", limits = Voice::current().list(&idle, "or"))}</p> });

    let body = view! {
        {(!next_steps.is_empty()).then(|| view! { <p class="buttons">{next_steps}</p> })}
        {partial} {one_key} {too_large} {binding}
        <div class="subheading">
            <h2>{t!("own-limits")}</h2>
            <a class="more" href=links.csv("usage", &filter)>{t!("export")}</a>
        </div>
        {panels} {idle}
    };
    Ok(Content::new(t!("portal-section-usage"), summary, body).live())
}
