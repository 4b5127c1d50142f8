//! What caused this run of 429s, whom did it hurt, and what do we tell them?

use headroom_model::findings::Episode;
use headroom_model::subject::Per;
use headroom_model::time::MINUTE;
use headroom_service::links::Links;
use headroom_service::support::EpisodeCase;
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::Filter;
use headroom_store::read::EpisodeShare;
use leptos::prelude::*;

use super::tenant::outcomes_in_words;
use crate::components::{
    AdviceList, Content, HitTable, Panel, ReplyPanel, Subject, Table, TenantLinks, count, limit_label,
};
use crate::context::Current;
use crate::visit::ApiVisit;

const HITS: u16 = 10;
const SHARE_COLUMNS: &[(&str, &str)] =
    &[("column-tenant", ""), ("column-hits", "number"), ("harm", ""), ("column-reply", "")];

pub async fn episode(ApiVisit { reader, filter, .. }: ApiVisit) -> Result<Content> {
    let locale = Locale::current();
    let case = EpisodeCase::open(&reader, &filter, locale).await?;
    let reply = case.reply(&reader, filter.tenant.as_deref(), Locale::current().asked_by(&filter)?).await?;
    let addressee = case.share(filter.tenant.as_deref()).and_then(|share| share.tenant.clone());
    let EpisodeCase { episode, summary, advice, shares, possibly_affected, example } = case;
    let Episode { limit, scope, subject, first_hit, last_hit, .. } = episode.clone();
    let its_hits = Filter {
        limit: Some(limit.clone()),
        subject: Some(subject.clone()).filter(|subject| !subject.is_empty()),
        ..Filter::default()
    };
    let its_hits = its_hits.during(episode.period().rounded_out(MINUTE));
    let hits = reader.hits(&Filter { page_size: Some(HITS), ..its_hits.clone() }).await?.items;

    let links = Links::current().around(episode.period());
    let title = advice.first().map(|cause| cause.title.clone()).unwrap_or_default();
    let rows = shares.into_iter().map(|share| share_row(share, &episode, addressee.as_deref(), &links)).collect();
    let maybe = (!possibly_affected.is_empty()).then(|| {
        view! { <p class="aside">{t!("possibly-affected")} ": " <TenantLinks tenants=possibly_affected /></p> }
    });
    let (proof, all_hits) = ((links.hit(example), t!("see-proof")), (links.hits(its_hits), t!("all-hits")));
    let body = view! {
        <p class="grounds">
            {limit_label(&limit, scope)} <Subject scope name=subject tenant=addressee.clone() />
            <span>{format!("{} – {}", locale.second(first_hit), locale.second(last_hit))}</span>
        </p>
        <div class="pair">
            <div class="stack">
                <Panel title=t!("advice-title") note=t!("advice-worst-window") more=proof><AdviceList advice /></Panel>
                <Panel title=t!(if scope == Per::Ip { "episode-hurt" } else { "episode-charged" })>
                    <Table columns=SHARE_COLUMNS rows empty=String::new() /> {maybe}
                </Panel>
            </div>
            <ReplyPanel reply tenant=addressee />
        </div>
        <Panel title=t!("latest-hits") more=all_hits><HitTable hits links /></Panel>
    };
    let fit = reader.policy_fit_near(example.ts).await?;
    Ok(Content::new(title, summary, body).with_fit(&fit).of_kind(t!("episode-kind")).timeless())
}

fn share_row(
    EpisodeShare { tenant, hits, outcomes, .. }: EpisodeShare,
    episode: &Episode,
    addressee: Option<&str>,
    links: &Links,
) -> AnyView {
    let is_addressee = tenant.is_some() && tenant.as_deref() == addressee;
    let reply = tenant.as_deref().filter(|_| !is_addressee).map(|tenant| {
        view! { <a href=Links::current().episode(episode, Some(tenant)) + "#reply">{t!("write-reply")}</a> }
    });
    let name = match tenant {
        Some(tenant) => view! { <a href=links.tenant(&tenant)>{tenant.clone()}</a> }.into_any(),
        None => view! { <span class="muted">{t!("tied-to-none")}</span> }.into_any(),
    };
    view! {
        <tr>
            <td class="name">{name}</td> {count(hits, "number")}
            <td class="prose">{outcomes_in_words(outcomes)}</td>
            <td>{reply} {is_addressee.then(|| view! { <span class="muted">{t!("reply-shown")}</span> })}</td>
        </tr>
    }
    .into_any()
}
