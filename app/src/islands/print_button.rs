//! Opens the browser's print dialogue.

use leptos::prelude::*;

#[island]
pub fn PrintButton(label: String) -> impl IntoView {
    let is_started = RwSignal::new(false);
    Effect::new(move || is_started.set(true));
    view! { <button class="button" hidden=move || !is_started.get() on:click=|_| _ = window().print()>{label}</button> }
}
