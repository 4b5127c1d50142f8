//! What must be deployed for this launch, why, and when? It is made to be printed.

use headroom_model::subject::Per;
use headroom_model::time::{HOUR, Period};
use headroom_service::links::Links;
use headroom_service::planning::{Brief, LaunchCase, State};
use headroom_service::text::Locale;
use headroom_simulate::planner::Required;
use headroom_store::error::Result;
use itertools::{Itertools, chain};
use leptos::prelude::*;

use super::launch_in_path;
use super::plan_parts::PlanParts;
use crate::components::{Content, Panel, Table, count};
use crate::context::Current;
use crate::islands::PrintButton;
use crate::visit::ApiVisit;

const HOUR_COLUMNS: &[(&str, &str)] =
    &[("column-last-chance", ""), ("column-requests", "number"), ("column-of-busiest", "number")];

pub async fn brief(ApiVisit { reader, .. }: ApiVisit) -> Result<Content> {
    let case = LaunchCase::open(&reader, launch_in_path()?).await?;
    let (locale, brief, LaunchCase { listed, policy, .. }) =
        (Locale::current(), Brief::of(&reader, &case).await?, &case);
    let content = |answer, body: AnyView| {
        Content::new(listed.own.name.clone(), answer, body).of_kind(t!("brief-title", api = &policy.api)).timeless()
    };
    let back = view! { <a class="button" href=Links::current().launch(listed.own.id, "")>{t!("brief-back")}</a> };
    let (Some(plan), Some(diff)) = (&case.plan, &brief.policy_diff) else {
        let answer = match &case.plan {
            Some(plan) if plan.forecast.fits => t!("brief-unneeded"),
            Some(plan) => locale.plan_answer(plan),
            None => locale.not_planned(listed.not_planned.as_ref()),
        };
        return Ok(content(answer, ().into_any()).with_action(back));
    };

    let raises = plan
        .required
        .iter()
        .map(|Required { limit, max, current_max }| t!("brief-raise", limit = limit, from = *current_max, to = *max));
    let answer = t!(
        "brief-answer",
        due = locale.minute(listed.deploy_by),
        raises = locale.list(&raises.collect_vec(), "and"),
        failed = locale.pct(plan.forecast.failed_users_pct.mean),
        users = locale.crowd(&plan.launch),
        tenant = listed.tenant_name(),
        start = locale.minute(listed.own.starts_at)
    );
    let parts = PlanParts { policy, plan, stored: Some(listed.own.id) };
    let unreviewed =
        (listed.own.state == State::Announced).then(|| view! { <p class="alert">{t!("brief-unreviewed")}</p> });
    let body = view! {
        {unreviewed}
        <div class="pair">
            <div class="stack">{parts.required()} {reach(parts)} {quiet_hours(&brief)}</div>
            {diff_panel(diff)}
        </div>
        <div class="subheading"><h2>{t!("brief-evidence")}</h2></div>
        {parts.figures()}
        <div class="pair">{parts.charts(Some(listed.own.starts_at), None)} {parts.assumptions()}</div>
        <div class="pair"><div class="stack">{parts.failures()} {parts.remedies()}</div> {parts.addresses()}</div>
    };
    Ok(content(answer, body.into_any()).with_action(view! { <PrintButton label=t!("brief-print") /> {back} }))
}

fn diff_panel(diff: &str) -> AnyView {
    let lines = Vec::from_iter(diff.split_inclusive('\n').enumerate().map(|(number, line)| match line.as_bytes() {
        [b'+', ..] if number > 1 => view! { <ins>{line.to_owned()}</ins> }.into_any(),
        [b'-', ..] if number > 1 => view! { <del>{line.to_owned()}</del> }.into_any(),
        _ => view! { <span>{line.to_owned()}</span> }.into_any(),
    }));
    view! { <Panel title=t!("brief-diff") note=t!("brief-diff-note")><pre class="diff">{lines}</pre></Panel> }
        .into_any()
}

/// Who else the change touches.
fn reach(parts @ PlanParts { policy, plan, .. }: PlanParts) -> AnyView {
    let locale = Locale::current();
    let raised = plan.required.iter().filter_map(|required| Some((policy.limit(&required.limit)?, required)));
    let (general, overridden): (Vec<_>, Vec<_>) = raised.partition(|(limit, _)| std::ptr::eq(parts.own(limit), *limit));
    let shields =
        general.iter().filter(|(limit, _)| limit.per == Per::Ip).map(|(limit, Required { max, current_max, .. })| {
            let id = if limit.before_auth { "reach-shield" } else { "reach-address" };
            t!(
                id,
                limit = &limit.name,
                times = locale.decimal((10.0 * *max as f64 / *current_max as f64).ceil() / 10.0)
            )
        });
    let may_override = !policy.fixed && general.iter().any(|(limit, _)| limit.per != Per::Ip);
    let sentences = chain!(
        (!general.is_empty()).then(|| t!("reach-everyone")),
        shields,
        may_override.then(|| t!("reach-may-override")),
        overridden.iter().map(|(limit, _)| t!("reach-override", limit = &limit.name)),
    );
    let items = Vec::from_iter(sentences.map(|sentence| view! { <li>{sentence}</li> }));
    view! { <Panel title=t!("reach-title")><div class="advice"><ul>{items}</ul></div></Panel> }.into_any()
}

fn quiet_hours(brief: &Brief) -> AnyView {
    let locale = Locale::current();
    let rows = Vec::from_iter(brief.quiet_hours.iter().map(|hour| {
        let (when, share) = (locale.period(Period::starting(hour.start, HOUR)), locale.share(hour.requests, hour.busiest_hours_requests));
        view! { <tr><td class="time prose">{when}</td> {count(hour.requests, "number")} <td class="number">{share}</td></tr> }.into_any()
    }));
    let empty = t!(if brief.measured_hours > 0 { "quiet-too-late" } else { "quiet-none" });
    let note = (brief.measured_hours > 0).then(|| t!("quiet-note", hours = brief.measured_hours));
    view! { <Panel title=t!("quiet-title") note><Table columns=HOUR_COLUMNS rows empty /></Panel> }.into_any()
}
