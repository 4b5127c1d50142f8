//! Why is this tenant refused, and how close is it to its own limits?

use headroom_engine::Per;
use headroom_store::read::{Buckets, IdempotencyReport, PatternTotal, StepHarm};
use headroom_store::{Filter, Result, required};
use leptos::prelude::*;

use super::tenant_usage::usage_panels;
use crate::components::{Content, Coverage, Empty, EpisodeList, HitsChart, Panel, Stat, Table, count};
use crate::links::Links;
use crate::support::TenantCase;
use crate::text::Voice;
use crate::visit::{ApiVisit, Visit};

const EPISODES: u16 = 4;
const HARM_COLUMNS: &[(&str, &str)] =
    &[("column-step", ""), ("column-interrupted", "number"), ("column-recovered", "number"), ("column-lost", "number")];
const PATTERN_COLUMNS: &[(&str, &str)] =
    &[("column-pattern", ""), ("column-hits", "number"), ("column-keys", "number"), ("column-remedy", "wide")];

pub async fn tenant(visit: ApiVisit) -> Result<Content> {
    let ApiVisit { reader, filter, period, .. } = &visit;
    let tenant = required("tenant", filter.tenant.as_deref())?;
    let own = Filter { tenant: Some(tenant.into()), ..Filter::default() };
    let (buckets, latest) =
        (Buckets::over(*period), Filter { page_size: Some(EPISODES), ..own.clone() }.during(*period));
    let (named, case, volume, peaks, mut hits, episodes) = tokio::try_join!(
        reader.of_tenant(tenant),
        TenantCase::open(reader, tenant, *period, Voice::current()),
        reader.volume(buckets),
        reader.usage_over_time(buckets, tenant, filter.key.as_deref()),
        reader.hits_over_time(buckets, Some(tenant)),
        reader.episodes(&latest),
    )?;
    hits.retain(|bucket| bucket.scope == Some(Per::Ip));
    let (links, coverage, policy) =
        (Links::current(), Coverage::new(reader, buckets, &volume), reader.policy_during(*period).clone());

    let claimed = (case.claimed_hits > 0).then(|| {
        let href = links.hits(Filter { claimed: Some(tenant.into()), ..Filter::default() });
        view! { <p class="alert">{t!("tenant-claimed", hits = case.claimed_hits)} " " <a href=href>{t!("see-them")}</a></p> }
    });
    let episodes = (!episodes.items.is_empty()).then(|| {
        let (policy, tenant) = (policy.clone(), own.tenant.clone());
        view! {
            <Panel title=t!("latest-episodes") more=(links.to("episodes", own.clone()), t!("all-episodes"))>
                <EpisodeList episodes=episodes.items policy tenant />
            </Panel>
        }
    });
    let possible = (!case.possible_episodes.is_empty()).then(|| {
        let (episodes, policy, tenant) = (case.possible_episodes.clone(), policy.clone(), own.tenant.clone());
        view! { <Panel title=t!("possibly-affected") note=t!("possible-episodes")><EpisodeList episodes policy tenant /></Panel> }
    });
    let usage = usage_panels(&case.limits, &peaks, &coverage, &policy, tenant, filter.key.as_deref());
    let ip_hits = policy.address_limit().map(|_| {
        let chart = match case.ip_hits() {
            0 => view! { <Empty text=t!("tenant-no-ip-hits") /> }.into_any(),
            _ => view! { <HitsChart coverage hits policy=policy.clone() /> }.into_any(),
        };
        let more = (links.hits(Filter { scope: Some(Per::Ip), ..own.clone() }), t!("all-hits"));
        view! { <Panel title=t!("tenant-ip-hits", hits = case.ip_hits()) note=t!("tenant-ip-hits-note") more>{chart}</Panel> }
    });
    let shows_idempotency = policy.idempotency.is_some() || case.idempotency.too_large > 0;
    let body = view! {
        {claimed}
        {episodes}
        {possible}
        <div class="subheading">
            <h2>{t!("tenant-usage")}</h2>
            <a class="more" href=links.hits(own.clone())>{t!("all-hits")}</a>
        </div>
        {usage}
        <div class="subheading"><h2>{t!("tenant-apart")}</h2></div>
        {ip_hits}
        {(!case.harm.is_empty()).then(|| harm(case.harm))}
        {shows_idempotency.then(|| idempotency(case.idempotency))}
    };
    let access = Visit::current().scope()?.role().helps_tenants().then(|| {
        view! { <a class="button" href=links.to("tenant-access", own)>{t!("access-title")}</a> }
    });
    let kind = if named.name().is_some() { t!("tenant-with-id", id = tenant) } else { t!("column-tenant") };
    Ok(Content::new(named.name_or_id(), case.diagnosis, body).of_kind(kind).with_action(access).live())
}

fn harm(steps: Vec<StepHarm>) -> AnyView {
    let sum = |part: fn(&StepHarm) -> i64| steps.iter().map(part).sum::<i64>();
    let (interrupted, recovered, lost) =
        (sum(|step| step.interrupted), sum(|step| step.recovered), sum(|step| step.lost));
    let id = if recovered + lost < interrupted { "harm-note-unknown" } else { "harm-note" };
    let rows = steps.into_iter().map(|StepHarm { route, interrupted, recovered, lost }| {
        view! { <tr><td>{route}</td> {[interrupted, recovered, lost].map(|journeys| count(journeys, "number"))}</tr> }.into_any()
    });
    let rows = rows.collect();
    view! {
        <Panel title=t!("harm") note=t!(id, interrupted = interrupted, recovered = recovered, lost = lost)>
            <Table columns=HARM_COLUMNS rows empty=String::new() />
        </Panel>
    }
    .into_any()
}

fn idempotency(IdempotencyReport { patterns, duplicates_prevented, too_large }: IdempotencyReport) -> AnyView {
    let (voice, links) = (Voice::current(), Links::current());
    let errors = patterns.iter().map(|total| total.hits).sum();
    let rows = patterns.into_iter().map(|PatternTotal { pattern, hits, keys, example }| {
        view! {
            <tr class="row">
                <td><a class="row-link" href=links.hit(example)>{t!(format!("pattern-{pattern}"))}</a></td>
                {count(hits, "number")} {count(keys, "number")}
                <td class="wide prose muted">{voice.pattern_remedy(pattern)}</td>
            </tr>
        }
        .into_any()
    });
    let rows = rows.collect();
    view! {
        <Panel title=t!("split-idempotency")>
            <div class="stats">
                <Stat label=t!("idempotency-errors") value=voice.number(errors) />
                <Stat label=t!("duplicates-prevented") value=voice.number(duplicates_prevented) />
                <Stat label=t!("too-large") value=voice.number(too_large) />
            </div>
            <Table columns=PATTERN_COLUMNS rows empty=t!("no-idempotency-errors") />
        </Panel>
    }
    .into_any()
}
