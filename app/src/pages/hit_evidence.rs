//! The proof of a 429's verdict: its gates, its window, and who spent that window.

use headroom_analysis::proof::{GateProof, Proof, Spender, WindowProof};
use headroom_model::findings::Hit;
use headroom_model::subject::Per;
use headroom_model::time::{HOUR, MILLISECOND};
use headroom_service::links::Links;
use headroom_service::text::Locale;
use headroom_store::filter::Network;
use leptos::prelude::*;

use crate::components::{Panel, RequestTable, Row, RunningCount, Stat, limit_label};
use crate::context::Current;

pub fn gates(proof: &Proof) -> AnyView {
    let locale = Locale::current();
    let gates = proof.gates.iter().map(|GateProof { limit, scope, subject, outcome, count, max }| {
        let count = match count {
            Some(count) if proof.is_complete => t!("gate-count", count = *count, max = *max),
            Some(_) => t!("gate-unseen"),
            None => t!("gate-unnamed", field = scope.to_string()),
        };
        view! {
            <li class=format!("panel gate is-{outcome}")>
                <span class="result">{t!(format!("gate-{outcome}"))}</span>
                {limit_label(limit, *scope)}
                <strong>{count}</strong>
                <span class="note">{locale.subject(*scope, subject.as_deref())}</span>
            </li>
        }
    });
    view! { <ol class="gates" aria-label=t!("gates")>{gates.collect_view()}</ol> }.into_any()
}

/// The running count where the feed shows one, and the advertised wait beside the real one.
pub fn window_chart(hit: &Hit, proof: &Proof) -> Option<AnyView> {
    let locale = Locale::current();
    let window = proof.window.clone()?;
    let gate = proof.gates.iter().find(|gate| gate.limit == window.limit)?;
    let at = hit.ts - proof.clock_offset_ms * MILLISECOND;
    let edge = |time| if window.period.length() > HOUR { locale.minute(time) } else { locale.clock(time) };
    let title = t!("window-title", limit = &window.limit, from = edge(window.period.from), to = edge(window.period.to));
    let offset = (proof.clock_offset_ms != 0).then(|| {
        t!(if proof.clock_offset_ms > 0 { "clock-ahead" } else { "clock-behind" }, ms = proof.clock_offset_ms.abs())
    });
    let note = offset.or_else(|| (window.figures.earlier > 0).then(|| t!("window-in-part")));
    let chart = gate
        .count
        .filter(|_| proof.is_complete)
        .map(|count| view! { <RunningCount window scope=gate.scope marked=(at, count) /> });
    let advertised =
        hit.retry_after.map_or_else(|| t!("not-logged"), |seconds| format!("{} s", locale.number(seconds)));
    let real = hit.reset_at.map(|reset| {
        view! { <Stat label=t!("real-reset") value=locale.length((reset - at).max(0)) note=t!("at-time", time = locale.clock(reset)) /> }
    });
    Some(view! { <Panel title note><div class="stats"><Stat label=t!("advertised") value=advertised /> {real}</div> {chart}</Panel> }.into_any())
}

pub fn spenders(hit: &Hit, window: WindowProof) -> AnyView {
    let links = Links::current().near(hit.ts);
    let address = |name: &str| name.parse().ok().map(|Network(network)| links.address(network));
    let (who, callers) = match hit.scope {
        Some(Per::Ip) => ("by-tenant", ranking(window.by_tenant, |tenant| Some(links.tenant(tenant)))),
        _ => ("by-address", ranking(window.by_caller, address)),
    };
    let has_journeys = window.by_journey.iter().any(|spender| spender.name.is_some());
    let journeys = has_journeys
        .then(|| ("by-journey", ranking(window.by_journey, |journey| Some(links.journey(journey, hit.ts)))));
    let rankings = [("by-route", ranking(window.by_route, |_| None)), (who, callers)].into_iter().chain(journeys);
    let rankings = rankings.map(|(id, ranking)| view! { <div><h3>{t!(id)}</h3> {ranking}</div> }).collect_view();

    let (shown, all) = (window.requests.len(), window.figures.requests);
    let rows = window.requests.into_iter().map(|request| {
        let is_marked = request.reference == hit.reference();
        let outcome = is_marked.then(|| view! { <strong>{t!("this-request")}</strong> }.into_any());
        Row { is_hit: request.is_rate_limited, is_marked, outcome, request }
    });
    let rows = rows.collect();
    view! {
        <Panel title=t!("spenders-title")>
            <div class="rankings">{rankings}</div>
            <details class="fold">
                <summary>{t!(if shown as i64 == all { "requests-all" } else { "requests-some" }, shown = shown, all = all)}</summary>
                <RequestTable rows />
            </details>
        </Panel>
    }
    .into_any()
}

fn ranking(spenders: Vec<Spender>, link: impl Fn(&str) -> Option<String>) -> AnyView {
    let (total, is_alone) = (spenders.iter().map(|spender| spender.requests).sum::<i64>(), spenders.len() == 1);
    let items = spenders.into_iter().map(|Spender { name, requests }| {
        let name = match name.map(|name| (link(&name), name)) {
            Some((Some(href), name)) => view! { <a href=href>{name}</a> }.into_any(),
            Some((None, name)) => view! { <span>{name}</span> }.into_any(),
            None => {
                view! { <span class="muted">{t!(if is_alone { "not-logged" } else { "the-rest" })}</span> }.into_any()
            }
        };
        view! {
            <li>
                {name} <span class="number">{Locale::current().number(requests)}</span>
                <svg aria-hidden="true"><rect width=format!("{}%", 100 * requests / total) height="100%" /></svg>
            </li>
        }
    });
    view! { <ol class="ranking">{items.collect_view()}</ol> }.into_any()
}
