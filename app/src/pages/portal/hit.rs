//! Why was this request of mine refused?

use headroom_service::portal::OwnHitCase;
use headroom_service::support::zone_label;
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::required;
use headroom_store::read::OwnHit;
use leptos::prelude::*;

use super::PortalVisit;
use super::networks::share_bar;
use crate::components::{AdviceList, Content, Facts, Panel, fact, refuser_label};
use crate::context::Current;

pub async fn hit(PortalVisit { reader, filter, .. }: PortalVisit) -> Result<Content> {
    let locale = Locale::current();
    let OwnHitCase { hit, verdict, advice } = OwnHitCase::open(&reader, required("hit", filter.hit)?, locale).await?;
    let share = hit.own_requests.zip(hit.other_requests).map(|(own, others)| {
        view! {
            <Panel title=t!("share-title") note=t!("share-note")>
                <div class="advice">{share_bar(own, others)}</div>
            </Panel>
        }
    });
    let facts = facts(&hit);
    let body = view! {
        <div class="pair">
            <div class="stack"><Panel title=t!("advice-title")><AdviceList advice=vec![advice] /></Panel> {share}</div>
            <Panel title=t!("the-request")>{facts}</Panel>
        </div>
    };
    let title = hit.id.unwrap_or_else(|| locale.second(hit.ts));
    Ok(Content::new(title, verdict, body).of_kind(t!("hit-kind", status = hit.status)).timeless())
}

fn facts(hit: &OwnHit) -> AnyView {
    let locale = Locale::current();
    let code = |text: Option<String>| text.map(|text| view! { <span class="code">{text}</span> });
    let request = hit.path.as_ref().map(|path| format!("{} {path}", hit.method.as_deref().unwrap_or_default()));
    let from = hit.ip.map(|network| {
        let whose = t!(if hit.is_own_server { "own-server" } else { "address-masked" });
        view! { <span class="code">{network.to_string()}</span> " " <span class="muted">{whose}</span> }
    });
    let facts = vec![
        fact(
            "column-time",
            Some(format!("{} {} {}", locale.date(hit.ts), locale.instant(hit.ts), zone_label(locale.zone))),
        ),
        fact("column-refused-by", Some(refuser_label(hit.kind, hit.limit.as_deref(), hit.scope))),
        fact("fact-free-again", hit.reset_at.map(|reset| locale.clock(reset))),
        fact("advertised", hit.retry_after.map(|seconds| format!("{} s", locale.number(seconds)))),
        fact("column-request", code(request)),
        fact("fact-route", hit.route.clone()),
        fact("column-from", from),
        fact("column-key", code(hit.key.clone())),
        fact("column-journey", code(hit.journey.clone())),
        fact("fact-journey-outcome", hit.journey_outcome.map(|outcome| t!(format!("outcome-{outcome}")))),
        fact("fact-idempotency-key", code(hit.idempotency_key.clone())),
        fact("fact-original", code(hit.original_id.clone())),
    ];
    view! { <Facts facts /> }.into_any()
}
