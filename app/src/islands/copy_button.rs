//! Copies the text of another element.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;

#[island]
pub fn CopyButton(target: String, label: String, copied: String, selected: String) -> impl IntoView {
    let (is_started, shown) = (RwSignal::new(false), RwSignal::new(label));
    Effect::new(move || is_started.set(true));
    let copy = move |_| {
        let (target, copied, selected) = (target.clone(), copied.clone(), selected.clone());
        spawn_local(async move { shown.set(if select_and_copy(&target).await.is_some() { copied } else { selected }) });
    };
    view! {
        <button class="button is-primary" aria-live="polite" hidden=move || !is_started.get() on:click=copy>
            {move || shown.get()}
        </button>
    }
}

/// Browsers offer the clipboard only over HTTPS or on localhost. Elsewhere the text is left selected.
async fn select_and_copy(id: &str) -> Option<()> {
    let (element, selection) = (document().get_element_by_id(id)?, window().get_selection().ok()??);
    selection.select_all_children(&element).ok()?;
    let clipboard = window().is_secure_context().then(|| window().navigator().clipboard())?;
    JsFuture::from(clipboard.write_text(&element.text_content()?)).await.ok()?;
    selection.remove_all_ranges().ok()
}
