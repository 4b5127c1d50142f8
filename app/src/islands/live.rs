//! Keeps a page current by fetching it again whenever there has been a new analysis.

use std::time::Duration;

use gloo_net::http::Request;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::Deserialize;
use web_sys::{Document, DomParser, SupportedType};

use super::countdowns::OUTDATED;

/// The id of the element whose content is replaced.
pub const LIVE_REGION: &str = "live";

/// Even without new events, "2 minutes ago" grows stale.
const LONGEST_UNREFRESHED: Duration = Duration::from_secs(20);

#[derive(Deserialize)]
struct Status {
    revision: i64,
}

#[derive(Clone)]
struct Watch {
    urls: Vec<String>,
    interval: Duration,
    revision: i64,
    polls: u32,
    is_paused: RwSignal<bool>,
    /// Whether the reader is in the middle of something that a refresh would undo.
    is_held: RwSignal<bool>,
    is_offline: RwSignal<bool>,
}

/// A switch that shows whether the page is live, and pauses it. `revision` is the sum of those at `urls`.
#[island]
pub fn Live(
    urls: Vec<String>,
    revision: i64,
    poll_ms: u64,
    live: String,
    paused: String,
    held: String,
    offline: String,
) -> impl IntoView {
    let (is_started, is_paused, is_offline) = (RwSignal::new(false), RwSignal::new(false), RwSignal::new(false));
    let (is_held, interval) = (RwSignal::new(false), Duration::from_millis(poll_ms));
    let watch = Watch { urls, interval, revision, polls: 0, is_paused, is_held, is_offline };
    Effect::new(move || {
        is_started.set(true);
        watch.clone().poll_later();
    });
    let is_live = move || !is_paused.get() && !is_held.get() && !is_offline.get();
    let label = move || match (is_paused.get(), is_offline.get()) {
        (true, _) => paused.clone(),
        (false, true) => offline.clone(),
        (false, false) if is_held.get() => held.clone(),
        (false, false) => live.clone(),
    };
    view! {
        <button class="live" class:is-live=is_live hidden=move || !is_started.get() on:click=move |_| is_paused.update(|paused| *paused ^= true)>
            {label}
        </button>
    }
}

impl Watch {
    fn poll_later(mut self) {
        let interval = self.interval;
        let poll = async move {
            self.is_held.set(is_held());
            if !self.is_paused.get_untracked() && !document().hidden() {
                let is_offline = self.poll().await.is_none();
                self.is_offline.set(is_offline);
            }
            self.poll_later();
        };
        set_timeout(move || spawn_local(poll), interval);
    }

    async fn poll(&mut self) -> Option<()> {
        let mut revision = 0;
        for url in &self.urls {
            revision += serde_json::from_str::<Status>(&fetch(url).await?).ok()?.revision;
        }
        self.polls += 1;
        let is_outdated = document().query_selector(&format!(".{OUTDATED}")).ok()?.is_some();
        let is_stale = revision != self.revision || is_outdated || self.interval * self.polls >= LONGEST_UNREFRESHED;
        if !is_stale || is_in_use() {
            return Some(());
        }
        let page = fetch_page(&location().href().ok()?).await?;
        // A click may have begun while the page was on its way.
        if is_in_use() {
            return Some(());
        }
        document()
            .get_element_by_id(LIVE_REGION)?
            .replace_with_with_node_1(page.get_element_by_id(LIVE_REGION)?.as_ref())
            .ok()?;
        (self.revision, self.polls) = (revision, 0);
        Some(())
    }
}

pub(super) async fn fetch_page(url: &str) -> Option<Document> {
    DomParser::new().ok()?.parse_from_string(&fetch(url).await?, SupportedType::TextHtml).ok()
}

async fn fetch(url: &str) -> Option<String> {
    Request::get(url).send().await.ok().filter(|response| response.ok())?.text().await.ok()
}

/// Replacing the region would lose the reader's keyboard focus, click, drag or selected text.
fn is_in_use() -> bool {
    is_held() || has_element(":active")
}

/// Unlike a click, these last. Saying so during a click would also shift the page under the pointer.
fn is_held() -> bool {
    let is_selecting = window().get_selection().ok().flatten().is_some_and(|selection| !selection.is_collapsed());
    is_selecting || has_element(":focus-visible")
}

fn has_element(selector: &str) -> bool {
    document().query_selector(&format!("#{LIVE_REGION} {selector}")).is_ok_and(|found| found.is_some())
}
