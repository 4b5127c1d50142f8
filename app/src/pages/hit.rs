//! Why was this request refused?

use headroom_model::cause::Basis;
use headroom_model::findings::Hit;
use headroom_model::subject::Per;
use headroom_service::links::Links;
use headroom_service::support::timelines;
use headroom_service::support::{HitCase, zone_label};
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::required;
use headroom_store::read::PolicyFit;
use leptos::prelude::*;

use super::hit_evidence::{gates, spenders, window_chart};
use super::timelines::key_uses;
use crate::components::{AdviceList, Content, Facts, Panel, ReplyPanel, Subject, TenantLinks, fact, hit_label};
use crate::context::Current;
use crate::visit::ApiVisit;

pub async fn hit(ApiVisit { reader, filter, .. }: ApiVisit) -> Result<Content> {
    let case = HitCase::open(&reader, required("hit", filter.hit)?, Locale::current()).await?;
    let reply = case.reply(&reader, Locale::current().asked_by(&filter)?).await?;
    let HitCase { hit, verdict, grounds, would_settle, advice, pattern, possibly_affected, proof } = case;
    let key_timeline = match hit.idempotency_key.as_deref().filter(|_| pattern.is_some()) {
        Some(key) => {
            let owner = headroom_store::filter::Filter {
                key: hit.key.clone(),
                tenant: hit.claimed_tenant.clone(),
                ..Default::default()
            };
            Some(key_uses(timelines::idempotency_key(&reader, key, &owner, Some(hit.ts)).await?, Some(hit.reference())))
        }
        None => None,
    };

    let settle = (!would_settle.is_empty()).then(|| {
        let steps = would_settle.into_iter().map(|step| view! { <li>{step}</li> }).collect_view();
        view! { <Panel title=t!("settle-title")><div class="advice"><ul>{steps}</ul></div></Panel> }
    });
    let episode = hit.limit.as_deref().filter(|_| hit.scope.is_some()).map(|limit| {
        (
            Links::current().episode_at(limit, hit.subject.as_deref().unwrap_or_default(), hit.ts, hit.party()),
            t!("whole-episode"),
        )
    });
    let advice = (!advice.is_empty())
        .then(|| view! { <Panel title=t!("advice-title") more=episode><AdviceList advice /></Panel> });
    // An open verdict's label is its basis already.
    let is_open = matches!(hit.basis, Basis::Ambiguous | Basis::Unexplained);
    let basis = (!is_open).then(|| view! { <span class="badge">{t!(format!("basis-{}", hit.basis))}</span> });
    let facts = facts(&hit, possibly_affected);
    // No window has anything to show if the cause lies outside the policy's limits.
    let windowed = proof.clone().filter(|_| hit.limit.is_some() || hit.cause.is_none());
    let body = view! {
        <p class="grounds">{hit_label(&hit)} {basis} <span>{grounds}</span></p>
        {(hit.weight > 1).then(|| view! { <p class="alert">{t!("stands-for", hits = hit.weight)}</p> })}
        {proof.as_ref().map(gates)}
        <div class="pair">
            <div class="stack">{windowed.as_ref().and_then(|proof| window_chart(&hit, proof))} {settle} {advice}</div>
            <ReplyPanel reply tenant=hit.party().map(String::from) />
        </div>
        {key_timeline.map(|uses| view! { <Panel title=t!("key-uses")>{uses}</Panel> })}
        {windowed.and_then(|proof| proof.window).filter(|window| window.figures.admitted > 0).map(|window| spenders(&hit, window))}
        <Panel title=t!("the-request")>{facts}</Panel>
    };
    let title = hit.id.clone().unwrap_or_else(|| Locale::current().second(hit.ts));
    let fit = if pattern.is_none() { reader.policy_fit_near(hit.ts).await? } else { PolicyFit::default() };
    Ok(Content::new(title, verdict, body).with_fit(&fit).of_kind(t!("hit-kind", status = hit.status)).timeless())
}

fn facts(hit: &Hit, possibly_affected: Vec<String>) -> AnyView {
    let (locale, links) = (Locale::current(), Links::current().near(hit.ts));
    let code = |text: &Option<String>| text.clone().map(|text| view! { <span class="code">{text}</span> });
    let link = |href: String, text: &String| view! { <a class="code" href=href>{text.clone()}</a> };
    let tenant = |tenant: &Option<String>| {
        tenant.clone().map(|tenant| view! { <a href=links.tenant(&tenant)>{tenant.clone()}</a> })
    };
    let is_only_claimed = ![&hit.tenant, &hit.affected_tenant].contains(&&hit.claimed_tenant);
    let tie = if hit.journey_tenant.is_some() { "fact-affected-by-journey" } else { "fact-affected-by-claim" };
    let request = [hit.method.as_deref(), hit.path.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(" ");
    let uses_of =
        |key: &str, at| links.idempotency_key(key, hit.claimed_tenant.as_deref(), hit.key.as_deref(), Some(at));
    let original = hit.original_ts.zip(hit.idempotency_key.as_ref()).map(|(ts, key)| {
        let text =
            format!("{} {} {}", locale.day(ts), locale.instant(ts), hit.original_id.as_deref().unwrap_or_default());
        let ending = hit.original_status.map(|status| t!("original-ended", status = status.to_string()));
        view! { {link(uses_of(key, ts), &text)} " " {ending} }
    });
    let facts = vec![
        fact(
            "column-time",
            Some(format!("{} {} {}", locale.date(hit.ts), locale.instant(hit.ts), zone_label(locale.zone))),
        ),
        fact("column-request", code(&Some(request))),
        fact("fact-route", hit.route.clone()),
        fact("column-address", hit.ip.map(|ip| link(links.address(ip), &ip.to_string()))),
        fact("fact-client-address", code(&hit.client_ip.map(|ip| ip.to_string()))),
        fact("fact-charged", tenant(&hit.tenant)),
        fact(tie, tenant(&hit.affected_tenant)),
        fact("fact-claimed", tenant(&hit.claimed_tenant).filter(|_| is_only_claimed)),
        fact(
            "possibly-affected",
            (!possibly_affected.is_empty()).then(|| view! { <TenantLinks tenants=possibly_affected /> }),
        ),
        fact(
            "column-key",
            hit.key.clone().map(|name| view! { <Subject scope=Per::Key name tenant=hit.claimed_tenant.clone() /> }),
        ),
        fact("column-journey", hit.journey.as_ref().map(|journey| link(links.journey(journey, hit.ts), journey))),
        fact("fact-journey-outcome", hit.journey_outcome.map(|outcome| t!(format!("outcome-{outcome}")))),
        fact("fact-idempotency-key", hit.idempotency_key.as_ref().map(|key| link(uses_of(key, hit.ts), key))),
        fact("fact-original", original),
        fact("fact-body-hash", code(&hit.body_hash)),
        fact("fact-user-agent", hit.user_agent.clone()),
    ];
    view! { <Facts facts /> }.into_any()
}
