//! What needs attention, and what did?

use headroom_model::alerts::{Alert, Rule};
use headroom_model::time::MINUTE;
use headroom_service::alerts::{Message, evidence};
use headroom_service::links::Links;
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::filter::Filter;
use headroom_store::now;
use leptos::prelude::*;

use crate::components::{Content, Empty, Panel};
use crate::context::Current;
use crate::visit::{ApiVisit, Visit};

const MOST_SHOWN: u16 = 200;

pub async fn alerts(ApiVisit { reader, filter, .. }: ApiVisit) -> Result<Content> {
    let all = reader.alerts(&Filter { page_size: Some(MOST_SHOWN), ..filter.clone() }).await?;
    let (is_cut, when) = (all.len() == usize::from(MOST_SHOWN), Locale::current().when(&filter));
    let (open, ended): (Vec<_>, Vec<_>) = all.into_iter().partition(|alert| alert.ended_at.is_none());
    let answer = match is_cut {
        true => t!("alerts-answer-many", shown = MOST_SHOWN, when = when),
        false => t!("alerts-answer", open = open.len(), ended = ended.len(), when = when),
    };
    let set_up = Visit::current().scope()?.is_admin().then(|| ("/admin/alerts".to_owned(), t!("alerts-set-up")));
    let body = view! {
        <Panel title=t!("alerts-open") more=set_up>{list(open, t!("no-open-alerts"))}</Panel>
        <Panel title=t!("alerts-ended")>{list(ended, t!("no-ended-alerts"))}</Panel>
    };
    Ok(Content::new(t!("section-alerts"), answer, body).live())
}

fn list(alerts: Vec<Alert>, empty: String) -> AnyView {
    if alerts.is_empty() {
        return view! { <Empty text=empty /> }.into_any();
    }
    view! { <ol class="episodes">{alerts.into_iter().map(item).collect_view()}</ol> }.into_any()
}

fn item(alert: Alert) -> AnyView {
    let sentence = Locale::current().alert(&alert, Message::IN_QUOTES);
    let Alert { trouble, ended_at, .. } = alert;
    let locale = Locale::current();
    let end = if trouble.rule() == Rule::SilentSource { ended_at.unwrap_or_else(now) } else { trouble.last_seen };
    let length = (end - trouble.since) / MINUTE * MINUTE + MINUTE;
    view! {
        <li class="row">
            <div class="what">
                <p class="title">
                    <a class="row-link" href=evidence(&Links::current(), &trouble)>{t!(format!("rule-{}", trouble.rule()))}</a>
                    {ended_at.is_none().then(|| view! { <span class="badge is-alert">{t!("ongoing")}</span> })}
                </p>
                <p>{sentence}</p>
            </div>
            <div class="when">
                <span>{locale.minute(trouble.since)}</span>
                <span>{t!("lasting", length = locale.length(length))}</span>
            </div>
        </li>
    }
    .into_any()
}
