//! What shall we try, and what has been tried?

use headroom_model::policy::{Algorithm, Limit, Policy};
use headroom_model::subject::Per;
use headroom_model::time::SECOND;
use headroom_service::links::what_if_link;
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::Filter;
use headroom_store::what_if::Run;
use leptos::prelude::*;
use strum::VariantArray;

use crate::components::{CodeArea, Content, Panel, PostForm, Table, limit_label, outcome};
use crate::context::Current;
use crate::visit::{ApiVisit, Visit};

const COLUMNS: &[(&str, &str)] =
    &[("column-change", ""), ("period", "roomy"), ("column-actor", "wide"), ("column-hits", "number")];

pub async fn what_ifs(ApiVisit { reader, filter, period, .. }: ApiVisit) -> Result<Content> {
    let kept = Visit::current().filter()?;
    let rows = reader.what_ifs().await?.into_iter().map(|run| row(run, reader.api(), &kept)).collect();
    let may_start = Visit::current().scope()?.role().plans();
    let form = may_start.then(|| form(reader.policy_during(period)));
    let answer = if may_start {
        t!("what-ifs-answer", when = Locale::current().when(&filter))
    } else {
        t!("what-ifs-read-only")
    };
    let body = view! {
        {outcome()} {form}
        <Panel title=t!("what-ifs-earlier")><Table columns=COLUMNS rows empty=t!("no-what-ifs") /></Panel>
    };
    let content = Content::new(t!("section-what-ifs"), answer, body);
    Ok(if may_start { content } else { content.timeless() })
}

fn form(policy: &Policy) -> AnyView {
    let typed = Visit::current().typed("policy");
    let (is_open, text) = (typed.is_some(), typed.unwrap_or_else(|| policy.text.clone()));
    let limits = policy.limits.iter().map(limit_fields).collect_view();
    view! {
        <Panel title=t!("what-if-new") note=t!("what-if-new-note")>
            <PostForm action="set" class="fields limit-form">
                {limits}
                <button class="button is-primary">{t!("what-if-start")}</button>
            </PostForm>
            <details class="fold" open=is_open>
                <summary>{t!("what-if-whole")}</summary>
                <PostForm action="policy" class="fields policy-form">
                    <CodeArea name="policy" rows="18" text attr:aria-label=t!("what-if-policy") />
                    <button class="button is-primary">{t!("what-if-start")}</button>
                </PostForm>
            </details>
        </Panel>
    }
    .into_any()
}

fn limit_fields(limit: &Limit) -> AnyView {
    let field = |key: &str, present: String| {
        let name = format!("{}.{key}", limit.name);
        (Visit::current().typed(&name).unwrap_or(present), name, t!(format!("setting-{key}")))
    };
    let input = |key, kind: &'static str, present| {
        let (value, name, label) = field(key, present);
        view! { <label>{label} <input type=kind name=name value=value required autocomplete="off" /></label> }
    };
    let (chosen, name, label) = field("algorithm", limit.algorithm.to_string());
    let algorithms = Algorithm::VARIANTS.iter().map(ToString::to_string).map(|algorithm| {
        view! { <option selected=algorithm == chosen>{algorithm.clone()}</option> }
    });
    // It comes before the algorithm, which drops it if the limit is to be a bucket no longer.
    let burst = limit.algorithm.is_bucket().then(|| input("burst", "number", limit.capacity.to_string()));
    let prefix = (limit.per == Per::Ip).then(|| input("ipv6_prefix", "number", limit.ipv6_prefix.to_string()));
    view! {
        <div class="filters" role="group" aria-label=limit.name.clone()>
            {limit_label(&limit.name, limit.per)}
            {input("max", "number", limit.max.to_string())}
            {input("window", "text", format!("{}s", limit.window / SECOND))}
            {burst}
            <label><span>{label}</span> <select name=name>{algorithms.collect_view()}</select></label>
            {prefix}
        </div>
    }
    .into_any()
}

fn row(run: Run, api: &str, kept: &Filter) -> AnyView {
    let locale = Locale::current();
    let result = match &run.report {
        Some(report) => format!("{} → {}", locale.number(report.total.before), locale.number(report.total.after)),
        None => t!(format!("what-if-{}", run.state)),
    };
    view! {
        <tr class="row">
            <td class="prose"><a class="row-link" href=what_if_link(api, run.id, kept)>{locale.changes(&run.changes)}</a></td>
            <td class="roomy time">{locale.period(run.period())}</td>
            <td class="wide prose">{run.created_by} <div class="note">{locale.minute(run.created_at)}</div></td>
            <td class="number">{result}</td>
        </tr>
    }
    .into_any()
}
