//! Will this launch fit?

use headroom_model::time::{DAY, HOUR, Time};
use headroom_model::traffic_profile::TrafficProfile;
use headroom_service::links::Links;
use headroom_service::planning::traffic_profile;
use headroom_service::planning::{Inputs, ListedLaunch, forecast, plan, with_overlaps};
use headroom_service::support::zone_label;
use headroom_service::text::Locale;
use headroom_simulate::planner::{Forecast, Launch};
use headroom_store::error::{Error, Result};
use headroom_store::filter::Filter;
use headroom_store::now;
use leptos::prelude::*;

use super::may_change_launches;
use super::plan_parts::{PlanParts, fit_badge};
use crate::components::{Content, Field, NoteField, Panel, hidden_fields, launch_fields, outcome};
use crate::context::Current;
use crate::islands::{Sliders, VERDICT_ONLY};
use crate::visit::{ApiVisit, Visit};

pub async fn planner(ApiVisit { reader, filter, .. }: ApiVisit) -> Result<Content> {
    let (visit, locale) = (Visit::current(), Locale::current());
    let id = visit.parameter("launch").map(|id| id.parse()).transpose().map_err(|_| Error::no_launch())?;
    let stored = match id {
        Some(id) => Some(ListedLaunch::one(&reader, id).await?),
        None => None,
    };
    let (policy, start) = Inputs::start(&reader, id).await?;
    let policy = &policy;
    let mut inputs = start.overlaid(&visit.parameters());

    let mut history = None;
    if let (Some(_), Ok(launch)) = (visit.parameter("history"), inputs.launch(policy)) {
        let habits = match &launch.tenant {
            Some(tenant) => traffic_profile(&reader, tenant).await?,
            None => None,
        };
        history = Some(history_note(&launch, habits.as_ref()));
        inputs = habits.map_or(inputs, |habits| Inputs::of(policy, &launch.with_habits(&habits)));
    }

    let launch = match (inputs.launch(policy), id) {
        (Ok(launch), Some(id)) => Ok(with_overlaps(&reader, &reader.launch(id).await?, launch).await?),
        (launch, _) => launch,
    };
    let shown = match launch {
        Ok(launch) if visit.parameter(VERDICT_ONLY).is_some() => forecast(policy, &launch)
            .await?
            .map(|forecast| (locale.forecast_answer(&launch, &forecast), verdict(&forecast), ().into_any())),
        Ok(launch) => plan(policy, &launch).await?.map(|plan| {
            let parts = PlanParts { policy, plan: &plan, stored: id }.all(None, None);
            let saving = may_change_launches().then(|| save_form(&inputs, stored.as_ref()));
            (locale.plan_answer(&plan), verdict(&plan.forecast), view! { {parts} {saving} }.into_any())
        }),
        Err(mistake) => Err(mistake),
    };
    let (answer, verdict, result) = shown.unwrap_or_else(|mistake| {
        let alert = view! { <p class="alert is-error">{locale.mistake(&mistake)}</p> };
        (t!("planner-mistaken"), locale.mistake(&mistake).into_any(), alert.into_any())
    });
    let kept = [
        ("launch", id.map(|id| id.to_string())),
        ("jitter", Some(inputs.get("jitter").into())),
        ("seed", Some(inputs.get("seed").into())),
    ];
    let kept = kept.map(|(name, value)| value.map(|value| view! { <input type="hidden" name=name value=value /> }));
    let form = view! {
        <form class="panel fields planner launch-fields" action=visit.path().to_owned() novalidate>
            // The first button is the one that Enter presses.
            <div class="verdict"><p id="verdict" role="status">{verdict}</p> <button class="button is-primary">{t!("planner-submit")}</button></div>
            {hidden_fields(&Filter { tz: filter.tz, ..Filter::default() })} {kept}
            <fieldset>
                <label>{t!("input-tenant")} <input name="tenant" value=inputs.get("tenant").to_owned() autocomplete="off" spellcheck="false" /></label>
                <button class="button" name="history" value="7d">{t!("planner-history")}</button>
                {history.map(|note| view! { <p class="note">{note}</p> })}
            </fieldset>
            {launch_fields(policy, &inputs, false)}
        </form>
    };
    let body = view! { {outcome()} <div class="workbench">{form.into_any()} <div id="plan" class="stack">{result}</div></div> <Sliders failed=t!("planner-failed") failed_briefly=t!("planner-failed-briefly") /> };
    Ok(match stored {
        Some(stored) => Content::new(stored.own.name, answer, body).of_kind(t!("section-planner")),
        None => Content::new(t!("section-planner"), answer, body),
    }
    .timeless())
}

fn verdict(forecast: &Forecast) -> AnyView {
    let failing = t!("verdict-failing", failed = Locale::current().pct(forecast.failed_users_pct.mean));
    view! { {fit_badge(forecast.fits)} " " {failing} }.into_any()
}

fn history_note(launch: &Launch, habits: Option<&TrafficProfile>) -> String {
    match (&launch.tenant, habits) {
        (None, _) => t!("history-needs-tenant"),
        (_, None) => t!("history-none"),
        (_, Some(habits)) => t!("history-measured", users = habits.sampled_users, minutes = habits.sampled_minutes),
    }
}

/// It posts to the address of these very inputs, so that what is saved is what was shown.
fn save_form(inputs: &Inputs, stored: Option<&ListedLaunch>) -> AnyView {
    let (locale, own) = (Locale::current(), stored.map(|stored| &stored.own));
    let local = |time: Time| locale.format(time, "%Y-%m-%dT%H:%M");
    let start = local(own.map_or((now() + 7 * DAY).floor(HOUR), |own| own.starts_at));
    let deadline = stored.filter(|stored| stored.has_own_deadline).map(|stored| local(stored.deploy_by));
    let (name, note) = (own.map(|own| own.name.clone()), own.map(|own| own.note.clone()).unwrap_or_default());
    let (action, tenant) =
        (Links::current().planner(Some(inputs), own.map(|own| own.id)), inputs.get("tenant").to_owned());
    let title = t!(if stored.is_some() { "save-changes" } else { "save-launch" });
    view! {
        <Panel title=title.clone() note=t!("save-launch-note", zone = zone_label(locale.zone))>
            <form class="fields columns" method="post" action=action>
                <Field name="name" label=t!("input-name") value=name />
                <Field name="tenant" label=t!("input-tenant") value=tenant />
                <Field name="starts_at" kind="datetime-local" label=t!("input-starts_at") value=start />
                <Field name="deploy_by" kind="datetime-local" label=t!("input-deploy_by") optional=true value=deadline />
                <NoteField label=t!("input-note") value=note />
                <button class="button is-primary">{title}</button>
            </form>
        </Panel>
    }
    .into_any()
}
