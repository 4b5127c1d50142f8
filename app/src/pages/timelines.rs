//! What happened to this journey, or under this idempotency key?

use headroom_analysis::link::KeyStep;
use headroom_model::findings::{HitRef, JourneyOutcome};
use headroom_model::route::Role;
use headroom_model::time::Time;
use headroom_service::links::Links;
use headroom_service::support::timelines::{self, JourneyTimeline, KeyOwner, KeyTimeline, KeyUse, TimelineEntry};
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::required;
use itertools::Itertools;
use leptos::prelude::*;

use crate::components::{Content, Empty, Facts, RequestTable, Row, fact, hit_label, label, scope_class};
use crate::context::Current;
use crate::visit::ApiVisit;

pub async fn journey(ApiVisit { reader, filter, .. }: ApiVisit) -> Result<Content> {
    let journey = required("journey", filter.journey.as_deref())?;
    let JourneyTimeline { entries, is_cut, refusals, last_interruption } =
        timelines::journey(&reader, journey, filter.at).await?;
    let (first, last) = (&entries[0].request, &entries[entries.len() - 1].request);
    let policy = reader.policy_at(first.ts);
    let role = |entry: &TimelineEntry| {
        policy.routes.iter().find(|route| Some(&route.name) == entry.request.route.as_ref())?.role
    };
    let is_finished =
        entries.iter().any(|entry| role(entry) == Some(Role::Finish) && (200..300).contains(&entry.request.status));

    let (requests, length) = (entries.len(), Locale::current().length(last.ts - first.ts));
    let answer = match last_interruption {
        Some(hit) => {
            let outcome = hit.journey_outcome.unwrap_or(JourneyOutcome::Unknown).to_string();
            t!("journey-refused", hits = refusals, step = hit.route.unwrap_or_default(), outcome = outcome)
        }
        None if refusals > 0 => t!("journey-refused-aside", hits = refusals, finished = is_finished.to_string()),
        None if is_cut => t!("journey-long", requests = requests),
        None if is_finished => t!("journey-finished", requests = requests, length = length),
        None => t!("journey-unfinished", requests = requests, length = length),
    };
    let rows = entries.into_iter().map(|TimelineEntry { request, hit }| Row {
        request,
        outcome: hit.as_ref().map(hit_label),
        is_hit: hit.is_some(),
        is_marked: false,
    });
    let body = view! { <section class="panel">{timeline(rows.collect(), is_cut)}</section> };
    Ok(Content::new(journey, answer, body).of_kind(t!("column-journey")).timeless())
}

pub async fn idempotency_key(ApiVisit { reader, filter, .. }: ApiVisit) -> Result<Content> {
    let key = required("idempotency_key", filter.idempotency_key.as_deref())?;
    let timeline = timelines::idempotency_key(&reader, key, &filter, filter.at).await?;
    if timeline.owners.len() > 1 {
        return Ok(choice_of_owner(key, &timeline.owners, filter.at));
    }
    let kind = match timeline.owners.first() {
        Some(KeyOwner::Tenant(owner) | KeyOwner::ApiKey(owner)) => t!("idempotency-key-of", owner = owner),
        None => t!("fact-idempotency-key"),
    };
    let count = |wanted: &[KeyStep]| timeline.uses.iter().filter(|each| wanted.contains(&each.step)).count();
    let answer = t!(
        if timeline.is_cut { "key-answer-cut" } else { "key-answer" },
        uses = timeline.uses.len(),
        ran = count(&[KeyStep::FirstUse, KeyStep::Reused, KeyStep::Failed]),
        replayed = count(&[KeyStep::Replayed]),
        refused = count(&[KeyStep::Conflict, KeyStep::InProgress, KeyStep::Unsupported, KeyStep::TurnedAway]),
    );
    let body = view! { <section class="panel">{key_uses(timeline, None)}</section> };
    Ok(Content::new(key, answer, body).of_kind(kind).timeless())
}

fn choice_of_owner(key: &str, owners: &[KeyOwner], at: Option<Time>) -> Content {
    let facts = owners.iter().map(|owner| {
        let (id, name, tenant, api_key) = match owner {
            KeyOwner::Tenant(tenant) => ("column-tenant", tenant, Some(tenant.as_str()), None),
            KeyOwner::ApiKey(api_key) => ("column-key", api_key, None, Some(api_key.as_str())),
        };
        let href = Links::current().idempotency_key(key, tenant, api_key, at);
        fact(id, Some(view! { <a href=href>{name.clone()}</a> }))
    });
    let facts = facts.collect();
    let body = view! { <section class="panel"><Facts facts /></section> };
    Content::new(key, t!("idempotency-key-owners"), body).of_kind(t!("fact-idempotency-key")).timeless()
}

pub fn key_uses(KeyTimeline { uses, is_cut, .. }: KeyTimeline, marked: Option<HitRef>) -> AnyView {
    let rows = uses.into_iter().map(|KeyUse { step, entry: TimelineEntry { request, hit } }| {
        let differs = hit.as_ref().and_then(|hit| hit.differs.as_deref()).filter(|parts| !parts.is_empty());
        let differs = differs.map(|parts| t!("differs-in", parts = Locale::current().differences(parts)));
        let text = [t!(format!("step-{step}"))].into_iter().chain(differs).join(" · ");
        let outcome = match &hit {
            Some(hit) => label(scope_class(hit.kind, hit.scope), text),
            None => text.into_any(),
        };
        Row { is_marked: Some(request.reference) == marked, request, outcome: Some(outcome), is_hit: hit.is_some() }
    });
    timeline(rows.collect(), is_cut)
}

fn timeline(rows: Vec<Row>, is_cut: bool) -> AnyView {
    view! { <RequestTable rows /> {is_cut.then(|| view! { <Empty text=t!("timeline-cut") /> })} }.into_any()
}
