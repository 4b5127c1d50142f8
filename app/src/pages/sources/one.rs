//! How is this source doing, and how do I point a sender at it?

use headroom_service::links::Links;
use headroom_service::text::Locale;
use headroom_store::error::{Error, Result};
use headroom_store::filter::{Filter, required};
use headroom_store::read::{Buckets, LackTotal, Rejection, SourceHealth};
use itertools::{Itertools, chain};
use leptos::prelude::*;

use super::{lag, last_post, senders, terms, unmatched, warnings};
use crate::components::{Content, Coverage, Panel, Stat, Table, UploadForm, VolumeChart, count, outcome};
use crate::context::Current;
use crate::pages::getting_started::steps;
use crate::visit::{ApiVisit, Visit};

const LACK_COLUMNS: &[(&str, &str)] =
    &[("column-missing", ""), ("column-events", "number"), ("column-open-verdicts", "number")];
const REJECTION_COLUMNS: &[(&str, &str)] =
    &[("column-reason", ""), ("column-lines", "number"), ("column-latest", "wide")];

pub async fn source(ApiVisit { installation, reader, filter, period, .. }: ApiVisit) -> Result<Content> {
    let (name, buckets) = (required("source", filter.source.as_deref())?, Buckets::over(period));
    let (all, source, volume, seen) = tokio::try_join!(
        reader.sources(period),
        reader.source(name),
        reader.source_volume(buckets, name),
        reader.volume(buckets)
    )?;
    let health =
        all.into_iter().find(|each| each.name == name).ok_or_else(|| Error::NotFound("no such source".into()))?;

    let (locale, is_admin) = (Locale::current(), Visit::current().scope()?.is_admin());
    let costliest = health.lacks.first().filter(|total| total.open_verdicts > 0);
    let answer = chain!(
        [t!("source-answer", events = health.events, when = locale.when(&filter))],
        costliest.map(|total| t!(
            "source-cost",
            verdicts = total.open_verdicts,
            field = t!(format!("lack-{}", total.lack))
        )),
        (health.rejected() > 0).then(|| t!("sources-rejected", lines = health.rejected())),
    )
    .join(" ");

    let edit = is_admin.then(|| {
        (
            Links::current().to("sources", Filter { source: Some(name.into()), ..Filter::default() }) + "#apply",
            t!("source-edit"),
        )
    });
    let (stats, kind, keys) = (stats(&health), terms(&health), t!("key-table-note", keys = health.keys));
    let warnings = warnings(&health);
    let sampled_spans =
        source.assumes_sampled_spans().then(|| view! { <p class="alert">{t!("source-sampled-spans")}</p> });
    let unread_fields = (!health.unread_fields.is_empty()).then(|| {
        let rows = health.unread_fields.into_iter().map(rejection_row).collect();
        view! {
            <Panel title=t!("source-unread-fields") note=t!("source-unread-fields-note")>
                <Table columns=REJECTION_COLUMNS rows empty=String::new() />
            </Panel>
        }
    });
    let lacks = health.lacks.into_iter().map(lack_row).collect();
    let rejections = health.rejections.into_iter().map(rejection_row).collect();
    let senders = steps(senders::steps(&installation.url, reader.api(), &source));
    let body = view! {
        {outcome()} {warnings} {sampled_spans}
        <Panel title=t!("events-over-time")>{stats} <VolumeChart coverage=Coverage::new(&reader, buckets, &seen) volume /></Panel>
        <div class="pair">
            <Panel title=t!("source-lacks") note=t!("source-lacks-note")>
                <Table columns=LACK_COLUMNS rows=lacks empty=t!("no-lacks") />
            </Panel>
            <Panel title=t!("source-rejections") note=t!("source-rejections-note")>
                <Table columns=REJECTION_COLUMNS rows=rejections empty=t!("no-rejections") />
            </Panel>
        </div>
        {unread_fields}
        <div class="subheading"><h2>{t!("source-sender")}</h2></div>
        {senders}
        <div class="pair">
            <Panel title=t!("source-file") more=edit><div class="advice"><pre class="listing" tabindex="0">{source.text.to_string()}</pre></div></Panel>
            <Panel title=t!("key-table") note=keys>{is_admin.then(|| view! { <UploadForm submit=t!("key-table-load") /> })}</Panel>
        </div>
    };
    Ok(Content::new(name, answer, body).of_kind(kind))
}

fn stats(source: &SourceHealth) -> AnyView {
    view! {
        <div class="stats">
            <Stat label=t!("column-events") value=Locale::current().number(source.events) />
            <Stat label=t!("column-last-post") value=last_post(source) />
            <Stat label=t!("column-lag") value=lag(source) />
            <Stat label=t!("column-unmatched") value=unmatched(source) />
        </div>
    }
    .into_any()
}

fn lack_row(LackTotal { lack, events, open_verdicts }: LackTotal) -> AnyView {
    let open = match lack.can_leave_a_verdict_open() {
        true => count(open_verdicts, "number"),
        false => view! { <td class="number muted">"–"</td> }.into_any(),
    };
    view! {
        <tr>
            <td class="prose"><strong>{t!(format!("lack-{lack}"))}</strong> <div class="note">{t!(format!("cost-{lack}"))}</div></td>
            {count(events, "number")}
            {open}
        </tr>
    }
    .into_any()
}

fn rejection_row(Rejection { reason, lines, last_seen, samples }: Rejection) -> AnyView {
    let samples =
        samples.into_iter().unique().filter(|sample| !sample.is_empty()).map(|sample| view! { <pre>{sample}</pre> });
    view! {
        <tr>
            <td class="prose"><span lang="en">{reason}</span> {samples.collect_view()}</td>
            {count(lines, "number")}
            <td class="wide time muted">{Locale::current().minute(last_seen)}</td>
        </tr>
    }
    .into_any()
}
