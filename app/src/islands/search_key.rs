//! Puts the cursor in the search box when `/` is pressed.

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

#[island]
pub fn SearchKey() -> impl IntoView {
    Effect::new(|| {
        window_event_listener(ev::keydown, |event| {
            focus_search(&event);
        });
    });
    view! { <span hidden></span> }
}

fn focus_search(event: &KeyboardEvent) -> Option<()> {
    let is_typing = document().active_element()?.matches("input, textarea, select").ok()?;
    if event.key() != "/" || event.ctrl_key() || event.meta_key() || is_typing {
        return None;
    }
    let search: HtmlElement = document().query_selector("[role=search] [name=q]").ok()??.dyn_into().ok()?;
    event.prevent_default();
    search.focus().ok()
}
