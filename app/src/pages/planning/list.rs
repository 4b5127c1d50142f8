//! Which launches are coming, and which of them need a deploy?

use headroom_model::policy::Policy;
use headroom_service::links::Links;
use headroom_service::planning::{ListedLaunch, State};
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::now;
use leptos::prelude::*;

use super::state_of;
use crate::components::{Content, Panel, Table, count, limit_label};
use crate::context::Current;
use crate::visit::ApiVisit;

const COLUMNS: &[(&str, &str)] = &[
    ("column-launch", ""),
    ("column-starts", "wide"),
    ("column-users", "number roomy"),
    ("column-failing", "number"),
    ("column-refused-by", "roomy"),
    ("column-state", ""),
];

pub async fn launches(ApiVisit { reader, filter, .. }: ApiVisit) -> Result<Content> {
    let all = ListedLaunch::all(&reader, filter.tenant.as_deref()).await?;
    let (past, coming): (Vec<_>, Vec<_>) = all.iter().partition(|launch| launch.own.is_over());
    let in_state = |state| coming.iter().filter(move |launch| launch.own.state == state);
    let deploys = match in_state(State::DeployNeeded).map(|launch| launch.deploy_by).min() {
        Some(due) => t!(
            "launches-deploys",
            launches = in_state(State::DeployNeeded).count(),
            date = Locale::current().minute(due)
        ),
        None if coming.is_empty() => t!("launches-none"),
        None => t!("launches-no-deploy"),
    };
    let answer = match in_state(State::Announced).count() {
        0 => deploys,
        waiting => format!("{deploys} {}", t!("launches-waiting", launches = waiting)),
    };
    let table = |id, launches: &[&ListedLaunch]| {
        let rows = launches.iter().map(|launch| row(launch, reader.policy_at(launch.own.starts_at))).collect();
        view! { <Panel title=t!(id)><Table columns=COLUMNS rows empty=t!("launches-empty") /></Panel> }.into_any()
    };
    let body =
        view! { {table("launches-coming", &coming)} {(!past.is_empty()).then(|| table("launches-past", &past))} };
    let action = view! { <a class="button" href=Links::current().planner(None, None)>{t!("launches-plan")}</a> };
    Ok(Content::new(t!("section-launches"), answer, body).with_action(action).timeless())
}

fn row(launch: &ListedLaunch, policy: &Policy) -> AnyView {
    let (locale, own) = (Locale::current(), &launch.own);
    let binding = launch.binding_limit.as_deref().and_then(|limit| policy.limit(limit));
    let running = own.period().contains(now()).then(|| view! { " " <span class="badge">{t!("ongoing")}</span> });
    view! {
        <tr class="row">
            <td class="prose">
                <a class="row-link" href=Links::current().launch(own.id, "")>{own.name.clone()}</a> {running}
                <div class="note">{launch.tenant_name().to_owned()}</div>
                <div class="note narrow">{locale.minute(own.starts_at)}</div>
            </td>
            <td class="time starts wide">{locale.minute(own.starts_at)}</td>
            {count(own.users, "number roomy")}
            <td class="number">{launch.failed_users_pct.map_or_else(|| "–".into(), |failed| locale.pct(failed.mean))}</td>
            <td class="roomy">{binding.map(|limit| limit_label(&limit.name, limit.per))}</td>
            <td class="state">{state_of(launch)}</td>
        </tr>
    }
    .into_any()
}
