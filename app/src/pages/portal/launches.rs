//! How do I warn of a launch, and what has come of the ones that I announced?

use headroom_model::policy::Policy;
use headroom_model::time::{DAY, HOUR};
use headroom_service::planning::{Inputs, OwnLaunch, State};
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::now;
use leptos::prelude::*;

use super::PortalVisit;
use crate::components::{
    Content, Empty, Field, NoteField, Panel, PostForm, Table, ZoneField, count, launch_fields, outcome, state_badge,
};
use crate::context::Current;
use crate::visit::Visit;

const COLUMNS: &[(&str, &str)] = &[("column-launch", ""), ("column-users", "number wide"), ("column-state", "")];

pub async fn launches(PortalVisit { reader, .. }: PortalVisit) -> Result<Content> {
    let (visit, locale, policy) = (Visit::current(), Locale::current(), reader.policy_at(now()));
    let launches = OwnLaunch::all(&reader).await?;
    let answer = match launches.first().filter(|next| !next.is_over()) {
        Some(next) => standing(next, reader.policy_at(next.starts_at)),
        None => t!("own-launches-none"),
    };
    let rows = Vec::from_iter(launches.iter().map(|launch| {
        // Whether there will be a deploy is not settled, so a tenant is told only the outcome.
        let label = if launch.state == State::DeployNeeded {
            t!("does-not-fit")
        } else {
            t!(format!("state-{}", launch.state))
        };
        let state = state_badge(launch.state, label);
        let limits = coming_limits(launch).map(|sentence| view! { <div class="note">{sentence}</div> });
        view! {
            <tr>
                <td class="prose">{launch.name.clone()} <div class="note">{locale.period(launch.period())}</div> {limits}</td>
                {count(launch.users, "number wide")}
                <td class="state">{state}</td>
            </tr>
        }
        .into_any()
    }));
    let list = (!rows.is_empty())
        .then(|| view! { <Panel title=t!("own-launches")><Table columns=COLUMNS rows empty=String::new() /></Panel> });

    let fields = launch_fields(policy, &Inputs::example(policy).overlaid(visit.all_typed()), true);
    let start = locale.format((now() + 7 * DAY).floor(HOUR), "%Y-%m-%dT%H:%M");
    let form = if visit.scope()?.announces_launches() {
        view! {
            <PostForm action="announce" class="fields columns launch-fields">
                <fieldset>
                    <legend>{t!("column-launch")}</legend>
                    <Field name="name" label=t!("input-name") />
                    <Field name="starts_at" kind="datetime-local" label=t!("input-starts_at") value=start />
                    <ZoneField zone=locale.zone />
                </fieldset>
                {fields}
                <NoteField label=t!("announce-more") />
                <button class="button is-primary">{t!("announce-submit")}</button>
            </PostForm>
        }
        .into_any()
    } else {
        view! { <Empty text=t!("announce-view-as") /> }.into_any()
    };
    let body = view! { {outcome()} {list} <Panel title=t!("announce-title") note=t!("announce-note")>{form}</Panel> };
    Ok(Content::new(t!("section-launches"), answer, body).timeless())
}

/// It says what the Limits page does: whether limits can be raised for one account, and which are in effect today.
fn standing(launch: &OwnLaunch, policy: &Policy) -> String {
    let (locale, name) = (Locale::current(), &launch.name);
    let state = t!(format!("own-launch-{}", launch.state), name = name, start = locale.minute(launch.starts_at));
    let remedy = (launch.state == State::DeployNeeded)
        .then(|| t!(if policy.fixed { "own-launch-limits-fixed" } else { "own-launch-limits-adjustable" }));
    Vec::from_iter([state].into_iter().chain(coming_limits(launch)).chain(remedy)).join(" ")
}

/// Says so if the launch is judged by limits that are not yet in effect.
fn coming_limits(launch: &OwnLaunch) -> Option<String> {
    let from = launch.limits_from.filter(|_| launch.state != State::Announced)?;
    Some(t!("own-launch-limits-from", date = Locale::current().minute(from)))
}
