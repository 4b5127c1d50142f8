//! What every page about an API holds, for staff and tenants alike.

use headroom_model::time::{MINUTE, SECOND};
use headroom_service::support::zone_label;
use headroom_service::text::Locale;
use headroom_store::filter::Filter;
use headroom_store::now;
use headroom_store::read::{Extent, PolicyFit};
use leptos::prelude::*;

use super::drift::fit_warning;
use super::period_picker::PeriodPicker;
use crate::context::Current;
use crate::islands::{ChartPointer, LIVE_REGION, Live};
use crate::visit::Visit;

/// A page about one API: its question's answer in a sentence, and then the detail.
pub struct Content {
    /// What kind of thing the title names.
    pub kind: Option<String>,
    pub title: String,
    /// Stands above the answer, because it says how far that can be trusted.
    pub warning: Option<AnyView>,
    pub answer: String,
    pub body: AnyView,
    /// Shown beside the title.
    pub action: Option<AnyView>,
    pub has_period: bool,
    pub is_live: bool,
}

impl Content {
    /// A page about a period.
    pub fn new(title: impl Into<String>, answer: String, body: impl IntoView + 'static) -> Self {
        Self {
            kind: None,
            title: title.into(),
            warning: None,
            answer,
            body: body.into_any(),
            action: None,
            has_period: true,
            is_live: false,
        }
    }

    pub fn of_kind(self, kind: String) -> Self {
        Self { kind: Some(kind), ..self }
    }

    pub fn live(self) -> Self {
        Self { is_live: true, ..self }
    }

    pub fn timeless(self) -> Self {
        Self { has_period: false, ..self }
    }

    /// For a page that gives verdicts.
    pub fn with_fit(self, fit: &PolicyFit) -> Self {
        Self { warning: fit_warning(fit), ..self }
    }

    pub fn with_action(self, action: impl IntoView + 'static) -> Self {
        Self { action: Some(action.into_any()), ..self }
    }

    /// `live` is the switch to show if the page is live.
    pub fn render(self, filter: &Filter, live: AnyView, small_print: String) -> AnyView {
        let Self { kind, title, warning, answer, body, action, has_period, is_live } = self;
        let picker = has_period.then(|| view! { <PeriodPicker filter=filter.clone() /> });
        // It does not repeat the name, so that a crafted address cannot put words on a tenant's page.
        let unknown_zone = Visit::current()
            .has_unknown_zone()
            .then(|| view! { <p class="alert" role="status">{t!("zone-unknown")}</p> });
        view! {
            <div class="heading">
                <div>{kind.map(|kind| view! { <p class="kind">{kind}</p> })} <div class="titled"><h1>{title}</h1> {action}</div></div>
                <div class="controls">{is_live.then_some(live)} {picker}</div>
            </div>
            <div id=LIVE_REGION class="stack">
                {warning}
                <div><p class="answer">{answer}</p> <p class="small-print">{small_print}</p></div>
                {unknown_zone}
                {body}
            </div>
            <ChartPointer />
        }
        .into_any()
    }
}

/// Each of `urls` answers with a revision, and `revision` is their sum.
pub fn live_switch(urls: Vec<String>, revision: i64, poll_ms: u64) -> AnyView {
    let (live, paused, held, offline) = (t!("live"), t!("paused"), t!("paused-while-in-use"), t!("offline"));
    view! { <Live urls revision poll_ms live paused held offline /> }.into_any()
}

/// The period, the time zone, and how fresh the data is.
pub fn small_print(period: Option<&Filter>, extent: Extent) -> String {
    let locale = Locale::current();
    let when = match period {
        Some(filter) => format!("{} {}", locale.period(filter.period()), zone_label(locale.zone)),
        None => t!("times-in", zone = zone_label(locale.zone)),
    };
    format!("{when} · {}", freshness(extent))
}

pub fn freshness(extent: Extent) -> String {
    let locale = Locale::current();
    match extent.last_event {
        Some(last) if last > now() + MINUTE => t!("freshness-future", time = locale.minute(last)),
        Some(last) if now() - last < 5 * SECOND => t!("freshness-now"),
        Some(last) => t!("freshness", ago = locale.length((now() - last) / SECOND * SECOND)),
        None => t!("freshness-none"),
    }
}
