//! Where does this launch stand, and how did it go?

use headroom_service::links::Links;
use headroom_service::planning::{Actual, ActualLimit, LaunchCase, ListedLaunch, State};
use headroom_service::text::Locale;
use headroom_store::error::Result;
use itertools::{Itertools, chain};
use leptos::prelude::*;

use super::plan_parts::PlanParts;
use super::{launch_in_path, may_change_launches, state_of};
use crate::components::{Confirm, Content, Facts, Panel, PostForm, Table, count, fact, limit_label, outcome};
use crate::context::Current;
use crate::visit::ApiVisit;

const ACTUAL_COLUMNS: &[(&str, &str)] = &[
    ("column-limit", ""),
    ("column-forecast-refused", "number"),
    ("column-actual-refused", "number"),
    ("column-forecast-peak", "number wide"),
    ("column-actual-peak", "number wide"),
];

pub async fn launch(ApiVisit { reader, .. }: ApiVisit) -> Result<Content> {
    let LaunchCase { listed, plan, actual, policy } = LaunchCase::open(&reader, launch_in_path()?).await?;
    let (locale, own) = (Locale::current(), &listed.own);
    let answer = match (&plan, &actual) {
        (None, _) => locale.not_planned(listed.not_planned.as_ref()),
        (_, Some(actual)) => actual_answer(actual),
        (Some(plan), None) => locale.plan_answer(plan),
    };
    let is_unapplied = listed.deployed_at.is_some() && listed.fits == Some(false);
    let parts = plan.as_ref().map(|plan| {
        PlanParts { policy: &policy, plan, stored: Some(own.id) }.all(Some(own.starts_at), actual.as_ref())
    });
    let body = view! {
        {outcome()}
        {is_unapplied.then(|| view! { <p class="alert">{t!("launch-unapplied")}</p> })}
        <div class="pair">{standing(&listed)} {actual.as_ref().filter(|actual| actual.has_data).map(comparison)}</div>
        <div class="subheading"><h2>{t!("legend-forecast")}</h2></div>
        {parts}
    };
    let content = Content::new(own.name.clone(), answer, body)
        .of_kind(t!("column-launch"))
        .with_action(state_of(&listed))
        .timeless();
    Ok(if actual.is_some_and(|actual| !actual.is_over) { content.live() } else { content })
}

fn standing(launch: &ListedLaunch) -> AnyView {
    let (locale, links, own) = (Locale::current(), Links::current(), &launch.own);
    let tenant =
        view! { <a href=links.around(own.period()).tenant(&launch.tenant)>{launch.tenant_name().to_owned()}</a> };
    let facts = vec![
        fact("column-tenant", Some(tenant)),
        fact("launch-when", Some(locale.period(own.period()))),
        fact(
            "launch-due",
            (own.state == State::DeployNeeded && !own.is_over()).then(|| locale.minute(launch.deploy_by)),
        ),
        fact("launch-limits-from", own.limits_from.map(|time| locale.minute(time))),
        fact("launch-overlaps", (!launch.overlaps.is_empty()).then(|| locale.names(&launch.overlaps))),
        fact("launch-marked-deployed", launch.deployed_at.map(|time| locale.minute(time))),
        fact("input-note", Some(own.note.clone()).filter(|note| !note.is_empty())),
    ];
    let button = |action, id| {
        view! { <PostForm action class="inline"><button class="button">{t!(id)}</button></PostForm> }.into_any()
    };
    let review = match own.state {
        _ if launch.deployed_at.is_some() => Some(button("review", "launch-undeploy")),
        State::Announced => launch.fits.map(|_| button("review", "launch-review")),
        _ => Some(button("deployed", "launch-deploy")),
    };
    let brief = view! { <a class="button" class:is-primary=!own.is_over() href=links.launch(own.id, "/brief")>{t!("brief-open")}</a> };
    let adjust = view! { <a class="button" href=links.planner(None, Some(own.id))>{t!("launch-adjust")}</a> };
    let remove = view! { <Confirm action="remove" id=own.id.to_string() label=t!("launch-remove") question=t!("launch-remove-question") /> };
    let changes = chain!(review, [remove.into_any()]).filter(|_| may_change_launches());
    let actions =
        chain!((launch.fits == Some(false)).then(|| brief.into_any()), [adjust.into_any()], changes).collect_vec();
    view! { <Panel title=t!("launch-standing")><Facts facts /> <div class="launch-actions">{actions}</div></Panel> }
        .into_any()
}

fn actual_answer(actual: &Actual) -> String {
    if !actual.has_data {
        return t!("actual-no-data");
    }
    let sum = |part: fn(&ActualLimit) -> i64| actual.limits.iter().map(part).sum::<i64>();
    let id = if actual.is_over { "actual-over" } else { "actual-so-far" };
    let refusals = t!(id, refused = sum(|limit| limit.refused), forecast = sum(|limit| limit.forecast_refused));
    let journeys = [("actual-lost", actual.lost_journeys), ("actual-undecided", actual.undecided_journeys)];
    let journeys = journeys.into_iter().filter(|&(_, count)| count > 0).map(|(id, count)| t!(id, journeys = count));
    chain!([refusals], journeys).join(" ")
}

fn comparison(actual: &Actual) -> AnyView {
    let peak = |peak: Option<i64>| view! { <td class="number wide">{peak.map_or_else(|| "–".into(), |peak| Locale::current().number(peak))}</td> };
    let rows = actual.limits.iter().map(|limit| {
        let (expected, refused) = (count(limit.forecast_refused, "number"), count(limit.refused, "number"));
        view! { <tr><td>{limit_label(&limit.limit, limit.scope)}</td> {expected} {refused} {peak(limit.forecast_peak)} {peak(limit.peak)}</tr> }.into_any()
    });
    let (rows, partial) =
        (rows.collect(), actual.is_partial.then(|| view! { <p class="aside">{t!("partial-feed")}</p> }));
    view! {
        <Panel title=t!("actual-title") note=t!("actual-note")><Table columns=ACTUAL_COLUMNS rows empty=String::new() /> {partial}</Panel>
    }
    .into_any()
}
