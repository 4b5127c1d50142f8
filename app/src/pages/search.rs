//! What is this ticket about?

use headroom_model::time::{Period, Time};
use headroom_service::links::{Links, with_query};
use headroom_service::support::{ApiSearch, ErrorBody, Moment, Question, Search, zone_label};
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::{Filter, Network};
use headroom_store::now;
use headroom_store::read::Match;
use itertools::{Itertools, chain};
use leptos::context::Provider;
use leptos::prelude::*;

use crate::components::{EpisodeList, Facts, HitTable, Layout, Panel, ZoneField, backlog, freshness};
use crate::context::Current;
use crate::visit::{Visit, redirect};

pub async fn search(visit: Visit) -> Result<AnyView> {
    let filter = visit.filter()?;
    let Some(ticket) = visit.pasted().or(filter.q.as_deref()) else { return Ok(redirect("/")) };
    let search = Search::run(&visit.installation.store, visit.scope()?, ticket, &filter).await?;
    // From here on, times are in the customer's zone.
    let locale = Locale { zone: search.zone, ..Locale::current() };
    provide_context(locale);
    let zoned = Filter { tz: Some(search.zone).filter(|zone| *zone != chrono_tz::UTC), ..Filter::default() };
    if let Some((api, found)) = search.answer() {
        return Ok(redirect(&link(found, &Links::new(api, &zoned), None)));
    }

    let mut results = Vec::new();
    for found in search.apis.iter().filter(|found| !found.matches.is_empty()) {
        let reader = visit.installation.store.reader(visit.scope()?, &found.api).await?;
        let (found, policy, at) = (found.clone(), reader.policy_at(search.at.unwrap_or_else(now)).clone(), search.at);
        let links = Links::new(&found.api, &zoned);
        let links = match search.moment() {
            Some(range @ Moment { to: Some(_), .. }) => Links::new(&found.api, &zoned.clone().during(range.period())),
            Some(moment) => links.near(moment.at),
            None => links,
        };
        results.push(view! { <Provider value=links>{api_results(found, policy, at)}</Provider> }.into_any());
    }
    let (answer, query) = (answer(&search, locale), search.typed.clone().unwrap_or_default());
    let unknown_zone =
        visit.has_unknown_zone().then(|| view! { <p class="alert" role="status">{t!("zone-unknown")}</p> });
    let questions = Vec::from_iter(search.questions.iter().map(|each| question(each, name_found(&search), locale)));
    let (narrowing, searched) = (narrowing_form(&search, locale), searched(&search));
    Ok(view! {
        <Layout title=t!("search-title") query>
            <Provider value=locale>
                <div class="heading"><h1>{t!("search-title")}</h1></div>
                <div class="stack"><p class="answer">{answer}</p> {unknown_zone} {questions} {results} <div class="pair">{narrowing} {searched}</div></div>
            </Provider>
        </Layout>
    }
    .into_any())
}

fn answer(search: &Search, locale: Locale) -> String {
    let (matches, episodes) = (
        search.matches().count(),
        search.apis.iter().map(|found| found.episodes.len() + found.possible_episodes.len()).sum::<usize>(),
    );
    let has_hit = search.matches().any(|(_, found)| matches!(found, Match::Hit { .. }));
    let has_idempotency_key = search.matches().any(|(_, found)| found.is_idempotency_key());
    let missed = search.request_ids.first().filter(|_| !has_hit).map(|id| t!("search-no-hit", id = id));
    let has_more = search.apis.iter().any(|found| found.has_more_episodes);
    let rest = match (matches, search.moment(), search.body) {
        (0, _, _) if missed.is_some() => t!("search-no-hit-why"),
        (0, _, Some(ErrorBody::RateLimited)) => t!("search-body-without-id"),
        (0, _, Some(ErrorBody::Idempotency)) => t!("search-conflict-without-key"),
        (0, ..) => t!("search-nothing"),
        (_, _, Some(ErrorBody::Idempotency)) if has_idempotency_key && !has_hit => t!("search-owner-unknown"),
        (_, Some(moment), _) if !has_hit => {
            let (time, zone) = (in_words(moment, locale), zone_label(moment.zone));
            match moment.to {
                _ if has_more => t!("search-many", episodes = episodes, time = time, zone = zone),
                Some(_) => t!("search-during", episodes = episodes, time = time, zone = zone),
                None => t!("search-near", episodes = episodes, time = time, zone = zone),
            }
        }
        _ => t!("search-matches", matches = matches),
    };
    let assumed = (search.is_zone_assumed && search.at.is_some() && matches > 0)
        .then(|| t!("search-zone-assumed", zone = zone_label(search.zone)));
    Vec::from_iter(missed.into_iter().chain([rest]).chain(assumed)).join(" ")
}

/// In its own zone.
fn in_words(moment: Moment, locale: Locale) -> String {
    let locale = Locale { zone: moment.zone, ..locale };
    moment.to.map_or_else(|| locale.minute(moment.at), |to| locale.period(Period { from: moment.at, to }))
}

/// Each choice searches again for `name`, so that the rest of the ticket stays out of the address.
fn question(question: &Question, name: Option<String>, locale: Locale) -> AnyView {
    let choices = question.choices.iter().map(|&choice| {
        let label = format!("{} ({})", in_words(choice, locale), zone_label(choice.zone));
        let again =
            Filter { q: name.clone(), at: Some(choice.at), to: choice.to, tz: Some(choice.zone), ..Filter::default() };
        let href = name.is_some().then(|| with_query("/search", &again));
        view! { <li><a class="chip" href=href>{label}</a></li> }
    });
    let choices = (!question.choices.is_empty()).then(|| view! { <ul class="choices">{choices.collect_view()}</ul> });
    let words = t!(format!("doubt-{}", question.about), written = &question.written);
    view! { <div class="alert"><p>{words}</p> {choices}</div> }.into_any()
}

fn name_found(search: &Search) -> Option<String> {
    search.matches().find_map(|(_, found)| match found {
        Match::Tenant { tenant: name } | Match::Key { key: name, .. } | Match::Address { ip: name, .. } => {
            Some(name.clone())
        }
        _ => None,
    })
}

fn link(found: &Match, links: &Links, at: Option<Time>) -> String {
    match found {
        Match::Hit { hit, .. } => links.hit(*hit),
        Match::Tenant { tenant } => links.tenant(tenant),
        Match::Key { key, tenant } => links.key(tenant.as_deref(), key),
        Match::Address { ip, last_seen } => {
            let is_recent = now() - *last_seen < headroom_model::time::HOUR / 2;
            let links = if at.is_some() || is_recent { links.clone() } else { links.near(*last_seen) };
            ip.parse().map(|Network(network)| links.address(network)).unwrap_or_default()
        }
        Match::Journey { journey, at } => links.journey(journey, *at),
        Match::IdempotencyKey { idempotency_key, at, tenant, key } => {
            links.idempotency_key(idempotency_key, tenant.as_deref(), key.as_deref(), Some(*at))
        }
    }
}

fn api_results(found: ApiSearch, policy: std::sync::Arc<headroom_model::policy::Policy>, at: Option<Time>) -> AnyView {
    let links = Links::current();
    let tenant = found.matches.iter().find_map(|found| match found {
        Match::Tenant { tenant } | Match::Key { tenant: Some(tenant), .. } => Some(tenant.clone()),
        _ => None,
    });
    let facts = found.matches.iter().map(|found| {
        let (id, name) = match found {
            Match::Hit { id, hit } => ("match-hit", format!("{id} · {}", Locale::current().second(hit.ts))),
            Match::Tenant { tenant } => ("column-tenant", tenant.clone()),
            Match::Key { key, .. } => ("column-key", key.clone()),
            Match::Address { ip, .. } => ("column-address", ip.clone()),
            Match::Journey { journey, .. } => ("column-journey", journey.clone()),
            Match::IdempotencyKey { idempotency_key, tenant, key, .. } => {
                ("fact-idempotency-key", chain!([idempotency_key], tenant, key).join(" · "))
            }
        };
        Some((t!(id), view! { <a href=link(found, &links, at)>{name}</a> }.into_any()))
    });
    let facts = facts.collect();
    let ApiSearch { api, episodes, possible_episodes, other_hits, .. } = found;
    let possible = (!possible_episodes.is_empty()).then(|| {
        let (episodes, policy, tenant) = (possible_episodes, policy.clone(), tenant.clone());
        view! { <p class="aside">{t!("possible-episodes")}</p> <EpisodeList episodes policy tenant /> }
    });
    let episodes = (!episodes.is_empty()).then(|| view! { <EpisodeList episodes policy tenant /> });
    let hits = (!other_hits.is_empty()).then(|| view! { <HitTable hits=other_hits links /> });
    view! { <Panel title=t!("search-in", api = api)><Facts facts /> {episodes} {possible} {hits}</Panel> }.into_any()
}

/// Asks for what a ticket without an id must give instead.
fn narrowing_form(search: &Search, locale: Locale) -> AnyView {
    let named = name_found(search);
    let what = t!(if search.body == Some(ErrorBody::Idempotency) { "search-what-conflict" } else { "search-what" });
    let local = |time| locale.format(time, "%Y-%m-%dT%H:%M");
    // With a question open, a time filled in here would pass for the ticket's.
    let at = search.at.or_else(|| search.questions.is_empty().then(now)).map(local);
    let to = search.to.map(local);
    view! {
        <Panel title=t!("search-narrow") note=t!("search-narrow-note")>
            <form class="fields" action="/search">
                <label>{what} <input name="q" value=named required autocomplete="off" spellcheck="false" /></label>
                <label>{t!("search-when")} <input type="datetime-local" name="at" value=at required /></label>
                <label>{t!("search-until")} <input type="datetime-local" name="to" value=to /></label>
                <ZoneField zone=locale.zone />
                <button class="button is-primary">{t!("search-find")}</button>
            </form>
        </Panel>
    }
    .into_any()
}

fn searched(search: &Search) -> AnyView {
    let what = match &search.typed {
        Some(typed) => t!("searched-typed", typed = typed),
        None => t!("searched-words", words = search.words_searched),
    };
    let facts = search.apis.iter().map(|ApiSearch { api, status, .. }| {
        let since = status
            .first_minute
            .map(|first| t!("searched-since", hits = status.hits, time = Locale::current().minute(first)));
        let waiting = backlog(status);
        Some((
            api.clone(),
            Vec::from_iter(since.into_iter().chain([freshness(status.extent())]).chain(waiting)).join(" · ").into_any(),
        ))
    });
    let facts = facts.collect();
    view! { <Panel title=t!("searched")><p class="aside">{what}</p> <Facts facts /></Panel> }.into_any()
}
