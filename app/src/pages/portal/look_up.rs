//! Is this request id one of mine?
//!
//! A miss looks the same whether the id is a neighbour's or nobody's, and does not repeat it.

use headroom_model::subject::Per;
use headroom_service::links::Links;
use headroom_service::support::request_id_in;
use headroom_store::error::Result;
use headroom_store::filter::Filter;
use headroom_store::now;
use headroom_store::read::Page;
use leptos::prelude::*;

use super::PortalVisit;
use super::hits::own_hit_table;
use crate::components::{Content, Panel};
use crate::context::Current;
use crate::visit::{Visit, redirect};

pub async fn look_up(PortalVisit { reader, .. }: PortalVisit) -> Result<Content> {
    let visit = Visit::current();
    let linked = visit.filter()?.id;
    let Page { items: hits, next } = match visit.pasted().or(linked.as_deref()).and_then(request_id_in) {
        None => Page { items: Vec::new(), next: None },
        id => reader.hits(&Filter { id, ..Filter::default() }).await?,
    };
    let (answer, body) = match &hits[..] {
        [only] => (String::new(), redirect(&Links::current().hit(only.reference))),
        [_, ..] => (
            t!(if next.is_some() { "look-up-many" } else { "look-up-several" }, hits = hits.len()),
            view! { <div class="panel">{own_hit_table(&hits)}</div> }.into_any(),
        ),
        [] => {
            let limits = &reader.policy_at(now()).limits;
            let before_auth = limits.iter().any(|limit| limit.per == Per::Ip && limit.before_auth);
            let reasons = [("miss-before-auth", before_auth), ("miss-allowed", true), ("miss-late", true)];
            let reasons = reasons.into_iter().filter(|(_, applies)| *applies).map(|(id, _)| {
                view! { <div class="advice"><h3>{t!(id)}</h3> <p>{t!(format!("{id}-why"))}</p></div> }
            });
            let reasons = reasons.collect_view();
            (t!("look-up-miss"), view! { <Panel title=t!("miss-title")>{reasons}</Panel> }.into_any())
        }
    };
    Ok(Content::new(t!("look-up-title"), answer, body).timeless())
}
