//! Why was this request of mine refused?

use headroom_store::read::OwnHit;
use headroom_store::{Result, required};
use leptos::prelude::*;

use super::PortalVisit;
use super::networks::share_bar;
use crate::components::{AdviceList, Content, Facts, Panel, fact, refuser_label};
use crate::portal::OwnHitCase;
use crate::support::zone_label;
use crate::text::Voice;

pub async fn hit(PortalVisit { reader, filter, .. }: PortalVisit) -> Result<Content> {
    let voice = Voice::current();
    let OwnHitCase { hit, verdict, advice } = OwnHitCase::open(&reader, required("hit", filter.hit)?, voice).await?;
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
    let title = hit.id.unwrap_or_else(|| voice.second(hit.ts));
    Ok(Content::new(title, verdict, body).of_kind(t!("hit-kind", status = hit.status)).timeless())
}

fn facts(hit: &OwnHit) -> AnyView {
    let voice = Voice::current();
    let code = |text: Option<String>| text.map(|text| view! { <span class="code">{text}</span> });
    let request = hit.path.as_ref().map(|path| format!("{} {path}", hit.method.as_deref().unwrap_or_default()));
    let from = hit.ip.map(|network| {
        let whose = t!(if hit.is_own_server { "own-server" } else { "address-masked" });
        view! { <span class="code">{network.to_string()}</span> " " <span class="muted">{whose}</span> }
    });
    let facts = vec![
        fact(
            "column-time",
            Some(format!("{} {} {}", voice.date(hit.ts), voice.instant(hit.ts), zone_label(voice.zone))),
        ),
        fact("column-refused-by", Some(refuser_label(hit.kind, hit.limit.as_deref(), hit.scope))),
        fact("fact-free-again", hit.reset_at.map(|reset| voice.clock(reset))),
        fact("advertised", hit.retry_after.map(|seconds| format!("{} s", voice.number(seconds)))),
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
