//! Counts down to each window's reset. One island serves the page, so a live refresh can replace the counters.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Element;
use web_sys::js_sys::Date;

/// The class of something that a live page should not wait for new events to replace.
pub const OUTDATED: &str = "is-outdated";

const TICK: Duration = Duration::from_millis(250);

/// `now_ms` is the server's time, since the viewer's clock may be minutes off.
#[island]
pub fn Countdowns(now_ms: i64) -> impl IntoView {
    Effect::new(move || {
        let ahead_ms = now_ms - page_received_ms();
        set_interval(move || _ = tick(Date::now() as i64 + ahead_ms), TICK);
    });
    view! { <span hidden></span> }
}

pub fn countdown_text(seconds: i64) -> String {
    match seconds.max(0) {
        seconds @ ..3_600 => format!("{}:{:02}", seconds / 60, seconds % 60),
        seconds => format!("{}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60),
    }
}

/// The island itself may start seconds later, on a slow network.
fn page_received_ms() -> i64 {
    window().performance().map_or_else(Date::now, |performance| performance.timing().response_start()) as i64
}

fn tick(now_ms: i64) -> Option<()> {
    let counters = document().query_selector_all("[data-reset-ms]").ok()?;
    for counter in (0..counters.length()).filter_map(|position| counters.get(position)?.dyn_into::<Element>().ok()) {
        let left_ms = counter.get_attribute("data-reset-ms")?.parse::<i64>().ok()? - now_ms;
        counter.set_text_content(Some(&countdown_text((left_ms + 999) / 1_000)));
        counter.class_list().toggle_with_force(OUTDATED, left_ms <= 0).ok()?;
    }
    Some(())
}
