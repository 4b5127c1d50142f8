//! Why is this tenant refused, and how close is it to its own limits?

mod key;

use headroom_model::cause::Kind;
use headroom_model::policy::Policy;
use headroom_model::subject::Per;
use headroom_service::links::Links;
use headroom_service::portal::HitSplit;
use headroom_service::support::TenantCase;
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::{Filter, Group, required};
use headroom_store::read::{Buckets, HitBucket, IdempotencyReport, Outcomes, PatternTotal, StepHarm};
use leptos::prelude::*;

use super::tenant_usage::usage_panels;
use crate::components::{Content, Coverage, Empty, EpisodeList, HitsChart, Panel, Stat, Table, count};
use crate::context::Current;
use crate::visit::{ApiVisit, Visit};

const EPISODES: u16 = 4;
const HARM_COLUMNS: &[(&str, &str)] = &[
    ("column-step", ""),
    ("column-interrupted", "number wide"),
    ("column-recovered", "number wide"),
    ("column-lost", "number"),
    ("column-open", "number"),
    ("column-unknown", "number"),
];
const PATTERN_COLUMNS: &[(&str, &str)] =
    &[("column-pattern", ""), ("column-hits", "number"), ("column-keys", "number"), ("column-remedy", "wide")];

pub async fn tenant(visit: ApiVisit) -> Result<Content> {
    let ApiVisit { reader, filter, period, .. } = &visit;
    if let Some(key) = &filter.key {
        return key::key(&visit, key).await;
    }
    let tenant = required("tenant", filter.tenant.as_deref())?;
    let own = Filter { tenant: Some(tenant.into()), ..Filter::default() };
    let (buckets, latest) =
        (Buckets::over(*period), Filter { page_size: Some(EPISODES), ..own.clone() }.during(*period));
    let (named, case, volume, peaks, hits, episodes) = tokio::try_join!(
        reader.of_tenant(tenant),
        TenantCase::open(reader, tenant, *period, Locale::current()),
        reader.volume(buckets),
        reader.usage_over_time(buckets, tenant),
        reader.hits_over_time(buckets, Some(tenant)),
        reader.episodes(&latest),
    )?;
    let split = HitSplit::of(&case.hits);
    let refusals_of = |scope: Option<Per>| -> Vec<HitBucket> {
        hits.iter().filter(|bucket| bucket.kind == Kind::RateLimited && bucket.scope == scope).cloned().collect()
    };
    let (links, coverage, policy) =
        (Links::current(), Coverage::new(reader, buckets, &volume), reader.policy_during(*period).clone());

    let claimed = (case.claimed_hits > 0).then(|| {
        let href = links.hits(Filter { claimed: Some(tenant.into()), ..Filter::default() });
        view! { <p class="alert">{t!("tenant-only-named", hits = case.claimed_hits)} " " <a href=href>{t!("see-them")}</a></p> }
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
    let usage = usage_panels(&case.limits, &peaks, &coverage, &policy, Some(tenant));
    let ip_hits = (policy.address_limit().is_some() || split.by_address > 0).then(|| {
        let chart = match split.by_address {
            0 => view! { <Empty text=t!("tenant-no-ip-hits") /> }.into_any(),
            _ => view! { <HitsChart coverage=coverage.clone() hits=refusals_of(Some(Per::Ip)) policy=policy.clone() /> }.into_any(),
        };
        let more = (links.hits(Filter { scope: Some(Per::Ip), ..own.clone() }), t!("all-hits"));
        view! { <Panel title=t!("tenant-ip-hits", hits = split.by_address) note=t!("tenant-ip-hits-note") more>{chart}</Panel> }
    });
    let other_429s = (split.other_429s() > 0).then(|| {
        let (hits, policy) = (refusals_of(None), policy.clone());
        let more = (links.hits(Filter { group: Some(Group::Undecided), ..own.clone() }), t!("all-hits"));
        view! {
            <Panel title=t!("tenant-other-429s", hits = split.other_429s()) note=t!("tenant-other-429s-note") more>
                <HitsChart coverage hits policy />
            </Panel>
        }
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
        {other_429s}
        {ip_hits}
        {(!case.harm.is_empty()).then(|| harm(case.harm))}
        {shows_idempotency.then(|| idempotency(case.idempotency, &policy))}
    };
    let access = Visit::current().scope()?.role().helps_tenants().then(|| {
        view! { <a class="button" href=links.to("tenant-access", own)>{t!("access-title")}</a> }
    });
    let kind = if named.name().is_some() { t!("tenant-with-id", id = tenant) } else { t!("column-tenant") };
    let fit = reader.policy_fit(*period).await?;
    Ok(Content::new(named.name_or_id(), case.diagnosis, body).with_fit(&fit).of_kind(kind).with_action(access).live())
}

fn harm(steps: Vec<StepHarm>) -> AnyView {
    let all = Outcomes::of_all(&steps);
    let rows = steps.into_iter().map(|StepHarm { route, outcomes }| {
        let Outcomes { interrupted, recovered, lost, open, unknown } = outcomes;
        view! {
            <tr>
                <td>{route}</td>
                {[interrupted, recovered].map(|journeys| count(journeys, "number wide"))}
                {[lost, open, unknown].map(|journeys| count(journeys, "number"))}
            </tr>
        }
        .into_any()
    });
    let rows = rows.collect();
    view! {
        <Panel title=t!("harm") note=outcomes_in_words(all)>
            <Table columns=HARM_COLUMNS rows empty=String::new() />
        </Panel>
    }
    .into_any()
}

/// Leaves out the outcomes that no journey had, so that "none lost" is never said of journeys that may have been.
pub(super) fn outcomes_in_words(outcomes: Outcomes) -> String {
    let parts = [
        ("outcomes-interrupted", outcomes.interrupted),
        ("outcomes-recovered", outcomes.recovered),
        ("outcomes-lost", outcomes.lost),
        ("outcomes-open", outcomes.open),
        ("outcomes-unknown", outcomes.unknown),
    ];
    let sentences = parts.into_iter().filter(|&(_, journeys)| journeys > 0);
    Vec::from_iter(sentences.map(|(id, journeys)| t!(id, journeys = journeys))).join(" ")
}

fn idempotency(
    IdempotencyReport { patterns, duplicates_prevented, too_large }: IdempotencyReport,
    policy: &Policy,
) -> AnyView {
    let (locale, links) = (Locale::current(), Links::current());
    let errors = patterns.iter().map(|total| total.hits).sum();
    let rows = patterns.into_iter().map(|PatternTotal { pattern, hits, keys, example }| {
        view! {
            <tr class="row">
                <td><a class="row-link" href=links.hit(example)>{t!(format!("pattern-{pattern}"))}</a></td>
                {count(hits, "number")} {count(keys, "number")}
                <td class="wide prose muted">{locale.pattern_remedies(policy, pattern).join(" ")}</td>
            </tr>
        }
        .into_any()
    });
    let rows = rows.collect();
    view! {
        <Panel title=t!("split-idempotency")>
            <div class="stats">
                <Stat label=t!("idempotency-errors") value=locale.number(errors) />
                <Stat label=t!("duplicates-prevented") value=locale.number(duplicates_prevented) />
                <Stat label=t!("too-large") value=locale.number(too_large) />
            </div>
            <Table columns=PATTERN_COLUMNS rows empty=t!("no-idempotency-errors") />
        </Panel>
    }
    .into_any()
}
