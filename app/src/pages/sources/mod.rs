//! Where do this API's events come from, and is anything wrong with them?

mod one;
mod senders;
mod trial;

use headroom_model::findings::Lack;
use headroom_model::time::{MILLISECOND, MINUTE, SECOND, Time};
use headroom_service::links::Links;
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::Filter;
use headroom_store::now;
use headroom_store::read::SourceHealth;
use headroom_store::sources::{SourceWarning, is_in_the_future};
use itertools::{Itertools, chain};
use leptos::prelude::*;

use crate::components::{CodeField, Content, Panel, PostForm, Table, count, outcome};
use crate::context::Current;
use crate::visit::{ApiVisit, Visit};

pub use one::source;

const EXAMPLE: &str = "name = \"edge\"\nformat = \"cloudflare\"\n\n[fields]\ntenant = \"RequestHeaders.x-tenant-id\"\n";
const COLUMNS: &[(&str, &str)] = &[
    ("column-source", ""),
    ("column-events", "number"),
    ("column-last-post", "roomy"),
    ("column-lag", "number wide"),
    ("column-unmatched", "number wide"),
    ("column-rejected", "number"),
    ("column-missing", "roomy"),
];

pub async fn sources(ApiVisit { reader, filter, period, .. }: ApiVisit) -> Result<Content> {
    let sources = reader.sources(period).await?;
    let active = sources.iter().filter(|source| source.events > 0).count();
    let (events, rejected) =
        sources.iter().fold((0, 0), |(events, rejected), each| (events + each.events, rejected + each.rejected()));
    let answer = chain!(
        [t!("sources-answer", sources = active, events = events, when = Locale::current().when(&filter))],
        (rejected > 0).then(|| t!("sources-rejected", lines = rejected)),
    )
    .join(" ");

    let trial = trial::trial(&reader, &sources).await?;
    let edited = match &filter.source {
        Some(name) => reader.source(name).await?.text.to_string(),
        None => EXAMPLE.into(),
    };
    let apply = Visit::current().scope()?.is_admin().then(|| {
        view! {
            <Panel title=t!("source-apply") note=t!("source-apply-note")>
                <PostForm action="apply">
                    <CodeField name="file" label=t!("source-file") value=edited />
                    <button class="button" id="apply">{t!("save")}</button>
                </PostForm>
            </Panel>
        }
    });
    let rows = sources.iter().map(row).collect();
    let warnings = sources.iter().map(warnings).collect_view();
    let body = view! { {outcome()} {warnings} <div class="panel"><Table columns=COLUMNS rows empty=String::new() /></div> {trial} {apply} };
    Ok(Content::new(t!("section-sources"), answer, body))
}

fn row(source: &SourceHealth) -> AnyView {
    let href = Links::current().to("source", Filter { source: Some(source.name.clone()), ..Filter::default() });
    let missing = source
        .lacks
        .iter()
        .filter(|total| total.lack != Lack::Route)
        .map(|total| t!(format!("lack-{}", total.lack)))
        .join(", ");
    view! {
        <tr class="row">
            <td class="prose"><a class="row-link" href=href>{source.name.clone()}</a> <div class="note">{terms(source)}</div></td>
            {count(source.events, "number")}
            <td class="roomy">{last_post(source)}</td>
            <td class="number wide">{lag(source)}</td>
            <td class="number wide">{unmatched(source)}</td>
            {count(source.rejected(), "number")}
            <td class="roomy prose muted">{missing}</td>
        </tr>
    }
    .into_any()
}

fn warnings(source: &SourceHealth) -> AnyView {
    let name = source.name.as_str();
    let sentences = source.warnings.iter().map(|warning| match warning {
        SourceWarning::FutureEvents { events, until } => {
            t!("source-future-events", source = name, events = *events, until = Locale::current().minute(*until))
        }
        SourceWarning::LostEvents { events, last_loss } => {
            t!("source-lost-events", source = name, events = *events, time = Locale::current().minute(*last_loss))
        }
        SourceWarning::SeveralHosts { hosts } => t!("source-several-hosts", source = name, hosts = hosts.join(", ")),
    });
    sentences.map(|sentence| view! { <p class="alert">{sentence}</p> }).collect_view().into_any()
}

/// Its format, and what it can be trusted for.
fn terms(SourceHealth { format, identity, coverage, .. }: &SourceHealth) -> String {
    format!("{format} · {} · {}", t!(format!("coverage-{coverage}")), t!(format!("identity-{identity}")))
}

fn last_post(source: &SourceHealth) -> String {
    let ago = |time: Time| t!("ago", length = Locale::current().length((now() - time).max(SECOND) / SECOND * SECOND));
    source.last_received.map_or_else(|| t!("never"), ago)
}

fn lag(source: &SourceHealth) -> String {
    match source.lag_ms.map(|lag| lag * MILLISECOND) {
        None => "–".into(),
        Some(lag) if is_in_the_future(now() - lag) => {
            t!("lag-ahead", length = Locale::current().length(-lag / MINUTE * MINUTE))
        }
        Some(lag) => Locale::current().length(lag.max(0)),
    }
}

fn unmatched(source: &SourceHealth) -> String {
    if source.events == 0 { "–".into() } else { Locale::current().share(source.unmatched(), source.events) }
}
