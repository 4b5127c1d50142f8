//! The elements whose text Leptos writes as it is. Use these in their place, or `</textarea>` or `</title>` in
//! someone's text ends the element and the rest becomes markup.

use html_escape::encode_text;
use leptos::prelude::*;
use leptos_meta::Title;

#[component]
pub fn PageTitle(text: String) -> impl IntoView {
    view! { <Title text=encode_text(&text).into_owned() /> }
}

/// A required field of several lines, for text that a machine reads. Its label goes around it, or in `attr:aria-label`.
#[component]
pub fn CodeArea(name: &'static str, rows: &'static str, text: String) -> impl IntoView {
    // Browsers drop one line break at the start, so the text gets one to spare.
    let html = format!("\n{}", encode_text(&text));
    view! { <textarea class="code" name=name rows=rows required spellcheck="false" wrap="off" inner_html=html></textarea> }
}
