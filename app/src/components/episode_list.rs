use std::sync::Arc;

use headroom_model::findings::{EPISODE_GAP, Episode};
use headroom_model::policy::Policy;
use headroom_model::subject::Per;
use headroom_service::links::Links;
use headroom_service::text::Locale;
use headroom_store::now;
use leptos::prelude::*;

use super::{Empty, Subject, TenantLinks, limit_label};
use crate::context::Current;

#[component]
pub fn EpisodeList(
    episodes: Vec<Episode>,
    policy: Arc<Policy>,
    /// The tenant whose page this is, if it is one's.
    #[prop(optional_no_strip)]
    tenant: Option<String>,
) -> impl IntoView {
    if episodes.is_empty() {
        return view! { <Empty text=t!("no-episodes") /> }.into_any();
    }
    let items = episodes.into_iter().map(|episode| item(episode, &policy, tenant.as_deref()));
    view! { <ol class="episodes">{items.collect_view()}</ol> }.into_any()
}

fn item(episode: Episode, policy: &Policy, tenant: Option<&str>) -> AnyView {
    let locale = Locale::current();
    let href = Links::current().episode(&episode, tenant);
    let applied = episode.limit_in(policy);
    let Episode { limit, scope, subject, first_hit, last_hit, hits, cause, factors, figures, tenants, .. } = episode;
    let title = cause.map_or_else(|| t!("cause-unseen"), |cause| t!(format!("cause-{cause}")));
    let is_ongoing = (0..EPISODE_GAP).contains(&(now() - last_hit));
    let factors =
        factors.into_iter().map(|factor| view! { <span class="badge">{t!(format!("factor-{factor}"))}</span> });
    // On a tenant's page, what filled an address may be a neighbour's doing.
    let may_be_neighbours = tenant.is_some() && scope == Per::Ip;
    let remedy = cause
        .filter(|_| !may_be_neighbours)
        .map(|cause| view! { " " <span class="remedy">{t!(format!("gist-{cause}"))}</span> });
    let owner = tenants.first().cloned();
    let hurt = (scope != Per::Tenant && !tenants.is_empty()).then(|| view! { <span class="muted">{t!(if scope == Per::Ip { "affected" } else { "charged" })}</span> <TenantLinks tenants most=3 /> });
    view! {
        <li class="row">
            <div class="what">
                <p class="title">
                    <a class="row-link" href=href>{title}</a>
                    {is_ongoing.then(|| view! { <span class="badge is-alert">{t!("ongoing")}</span> })}
                    {factors.collect_view()}
                </p>
                <p class="who">{limit_label(&limit, scope)} <Subject scope name=subject tenant=owner /> {hurt}</p>
                <p class="note">{locale.cause_evidence(applied, cause, &figures)} {remedy}</p>
            </div>
            <div class="when">
                <strong>{t!("hits-count", hits = hits)}</strong>
                <span>{locale.second(first_hit)}</span>
                <span>{t!("lasting", length = locale.length(last_hit - first_hit))}</span>
            </div>
        </li>
    }
    .into_any()
}
