//! What every page about an API holds, for staff and tenants alike.

use headroom_engine::{MINUTE, SECOND};
use headroom_store::read::Extent;
use headroom_store::{Filter, now};
use leptos::prelude::*;

use super::period_picker::PeriodPicker;
use crate::islands::{ChartPointer, LIVE_REGION, Live};
use crate::text::Voice;

/// A page about one API: its question's answer in a sentence, and then the detail.
pub struct Content {
    /// What kind of thing the title names.
    pub kind: Option<String>,
    pub title: String,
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

    pub fn with_action(self, action: impl IntoView + 'static) -> Self {
        Self { action: Some(action.into_any()), ..self }
    }

    /// `live` is the switch to show if the page is live.
    pub fn render(self, filter: &Filter, live: AnyView, small_print: String) -> AnyView {
        let Self { kind, title, answer, body, action, has_period, is_live } = self;
        let picker = has_period.then(|| view! { <PeriodPicker filter=filter.clone() /> });
        view! {
            <div class="heading">
                <div>{kind.map(|kind| view! { <p class="kind">{kind}</p> })} <div class="titled"><h1>{title}</h1> {action}</div></div>
                <div class="controls">{is_live.then_some(live)} {picker}</div>
            </div>
            <div id=LIVE_REGION class="stack">
                <div><p class="answer">{answer}</p> <p class="small-print">{small_print}</p></div>
                {body}
            </div>
            <ChartPointer />
        }
        .into_any()
    }
}

/// Each of `urls` answers with a revision, and `revision` is their sum.
pub fn live_switch(urls: Vec<String>, revision: i64, poll_ms: u64) -> AnyView {
    view! { <Live urls revision poll_ms live=t!("live") paused=t!("paused") offline=t!("offline") /> }.into_any()
}

/// The period, the time zone, and how fresh the data is.
pub fn small_print(period: Option<&Filter>, extent: Extent) -> String {
    let voice = Voice::current();
    let when = match period {
        Some(filter) => format!("{} {}", voice.period(filter.period()), voice.zone.name()),
        None => t!("times-in", zone = voice.zone.name()),
    };
    format!("{when} · {}", freshness(extent))
}

pub fn freshness(extent: Extent) -> String {
    let voice = Voice::current();
    match extent.last_event {
        Some(last) if last > now() + MINUTE => t!("freshness-future", time = voice.minute(last)),
        Some(last) if now() - last < 5 * SECOND => t!("freshness-now"),
        Some(last) => t!("freshness", ago = voice.length((now() - last) / SECOND * SECOND)),
        None => t!("freshness-none"),
    }
}
