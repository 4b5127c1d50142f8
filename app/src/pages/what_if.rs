//! Which hits would a changed policy have spared, caused or only moved?

use headroom_model::cause::Kind;
use headroom_model::policy::Policy;
use headroom_model::what_if::{LimitShift, Report, Shift, TenantShift};
use headroom_service::links::Links;
use headroom_service::text::Locale;
use headroom_store::error::{Error, Result};
use headroom_store::filter::Filter;
use headroom_store::read::StaffReader;
use headroom_store::what_if::Run;
use leptos::prelude::*;

use crate::components::{Content, Panel, PostForm, Table, count, label, live_switch, scope_class};
use crate::context::Current;
use crate::visit::{ApiVisit, Visit};

const POLL_MS: u64 = 500;
const MOST_TENANTS: usize = 200;
const LIMIT_COLUMNS: &[(&str, &str)] = &shift_columns("column-limit");
const TENANT_COLUMNS: &[(&str, &str)] = &shift_columns("column-tenant");

const fn shift_columns(first: &'static str) -> [(&'static str, &'static str); 6] {
    [
        (first, ""),
        ("column-before", "number wide"),
        ("column-vanish", "number"),
        ("column-appear", "number"),
        ("column-move", "number"),
        ("column-after", "number"),
    ]
}

pub async fn what_if(ApiVisit { reader, filter, .. }: ApiVisit) -> Result<Content> {
    let id = filter.id.as_deref().and_then(|id| id.parse().ok());
    let run = reader.what_if(id.ok_or_else(|| Error::Invalid("`id` must be a what-if's number".into()))?).await?;
    let locale = Locale::current();
    let (answer, body) = match &run.report {
        Some(report) => (locale.what_if(report), findings(&reader, &run, report, &filter)?),
        None => (t!(format!("what-if-{}-answer", run.state), pct = run.progress_pct), progress(&run)?),
    };
    let policy = view! {
        <details class="panel fold policy-text"><summary>{t!("what-if-policy")}</summary> <pre tabindex="0">{run.policy.clone()}</pre></details>
    };
    let changes = if run.changes.is_empty() { vec![locale.changes(&[])] } else { run.changes.clone() };
    let changes = changes.into_iter().map(|change| view! { <li class="chip code">{change}</li> });
    let body =
        view! { <ul class="changes" aria-label=t!("column-change")>{changes.collect_view()}</ul> {body} {policy} };
    let content = Content::new(locale.period(run.period()), answer, body).of_kind(t!("section-what-ifs")).timeless();
    let url = format!("/api/v1/{}/what-ifs/{}", reader.api(), run.id);
    Ok(if run.state.is_over() { content } else { content.with_action(live_switch(vec![url], run.revision(), POLL_MS)) })
}

fn progress(run: &Run) -> Result<AnyView> {
    let (visit, id, pct) = (Visit::current(), run.id.to_string(), run.progress_pct);
    let cancel = visit.scope()?.role().plans().then(|| {
        view! { <PostForm action="cancel" id class="inline"><button class="button">{t!("what-if-cancel")}</button></PostForm> }
    });
    let panel = view! {
        <div class="panel progress">
            <progress max="100" value=pct aria-label=t!("what-if-running")></progress>
            <a class="button" href=visit.own_address()>{t!("what-if-refresh")}</a>
            {cancel}
        </div>
    };
    Ok((!run.state.is_over()).then_some(panel).into_any())
}

fn findings(reader: &StaffReader, run: &Run, report: &Report, filter: &Filter) -> Result<AnyView> {
    let (locale, changed) = (Locale::current(), run.policy.parse::<Policy>()?);
    let links = Links::new(reader.api(), &filter.clone().during(run.period()));
    let limits = report.limits.iter().map(|LimitShift { limit, shift }| {
        let known =
            limit.as_deref().and_then(|name| changed.limit(name).or(reader.policy_during(run.period()).limit(name)));
        let name = limit.clone().unwrap_or_else(|| t!("what-if-undecided"));
        row(label(scope_class(Kind::RateLimited, known.map(|limit| limit.per)), name), *shift)
    });
    let tenants = report.tenants.iter().take(MOST_TENANTS).map(|TenantShift { tenant, shift }| {
        let name = match tenant.clone() {
            Some(tenant) => view! { <a class="row-link" href=links.tenant(&tenant)>{tenant.clone()}</a> }.into_any(),
            None => view! { <span class="muted">{t!("what-if-no-tenant")}</span> }.into_any(),
        };
        row(name, *shift)
    });
    let (limits, tenants) = (limits.collect(), tenants.collect());
    let cut = (report.tenants.len() > MOST_TENANTS)
        .then(|| view! { <p class="empty">{t!("what-if-cut", shown = MOST_TENANTS)}</p> });
    let moves = Vec::from_iter(report.moves.iter().map(|each| view! { <p class="aside">{locale.moved(each)}</p> }));
    let caveats =
        locale.caveats(reader, run.period(), report).into_iter().map(|text| view! { <p class="alert">{text}</p> });
    let Shift { vanished, appeared, moved, .. } = report.total;
    let tiles = [("vanish", vanished), ("appear", appeared), ("move", moved)].map(|(what, hits)| {
        view! {
            <div class="panel tile" class:is-idle=hits == 0>
                <span>{t!(format!("column-{what}"))}</span> <strong>{locale.number(hits)}</strong>
                <span class="note">{t!(format!("what-if-{what}-note"))}</span>
            </div>
        }
    });
    let json = (format!("/api/v1/{}/what-ifs/{}", reader.api(), run.id), "JSON".to_owned());
    Ok(view! {
        {caveats.collect_view()}
        <div class="tiles shifts">{tiles}</div>
        <Panel title=t!("what-if-by-limit")><Table columns=LIMIT_COLUMNS rows=limits empty=t!("what-if-no-hits") /> {moves}</Panel>
        <Panel title=t!("what-if-by-tenant") note=t!("what-if-by-tenant-note") more=json>
            <Table columns=TENANT_COLUMNS rows=tenants empty=t!("what-if-no-hits") /> {cut}
        </Panel>
    }
    .into_any())
}

fn row(name: AnyView, Shift { before, after, vanished, appeared, moved }: Shift) -> AnyView {
    let changes = [vanished, appeared, moved, after].map(|hits| count(hits, "number"));
    view! { <tr class="row"><td class="name">{name}</td> {count(before, "number wide")} {changes}</tr> }.into_any()
}
