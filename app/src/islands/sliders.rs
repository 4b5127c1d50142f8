//! Makes the planner's form answer as it is changed. The server still does the planning, and the rendering.

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, FormData, HtmlFormElement, HtmlInputElement, UrlSearchParams};

use super::live::fetch_page;

/// Asks the planner for its first sentence alone, which takes a fraction of the time.
pub const VERDICT_ONLY: &str = "verdict_only";

const FORM: &str = "form.planner";

/// `failed` takes the place of the plan when the server does not answer, and `failed_briefly` that of the verdict.
#[island]
pub fn Sliders(failed: String, failed_briefly: String) -> impl IntoView {
    let failure = StoredValue::new([(".answer", failed), ("#verdict", failed_briefly), ("#plan", String::new())]);
    Effect::new(move || {
        let is_waiting = StoredValue::new(false);
        mark("is-scripted", true);
        window_event_listener(ev::input, move |event| {
            let field = event_target::<Element>(&event);
            if field.closest(FORM).ok().flatten().is_none() {
                return;
            }
            field.dyn_ref().and_then(mirror);
            if !is_waiting.get_value() {
                is_waiting.set_value(true);
                spawn_local(async move {
                    mark("is-waiting", true);
                    let has_failed = catch_up().await.is_none();
                    if has_failed {
                        // What the page shows answers other figures than the form now holds.
                        failure.with_value(|texts| texts.iter().for_each(|(region, text)| _ = say(region, text)));
                    }
                    // This gives the form its button back, to try again with.
                    mark("has-failed", has_failed);
                    mark("is-waiting", false);
                    is_waiting.set_value(false);
                });
            }
        });
    });
    view! { <span hidden></span> }
}

/// Gives a slider's value to its number, or the other way round.
fn mirror(changed: &HtmlInputElement) -> Option<()> {
    let other = if changed.type_() == "range" { "[type=number]" } else { "[type=range]" };
    let other = changed.closest(".number-field").ok()??.query_selector(other).ok()??;
    other.dyn_ref::<HtmlInputElement>().map(|other| other.set_value(&changed.value()))
}

/// One request at a time, each for the form as it then is, so a drag never queues up work.
async fn catch_up() -> Option<()> {
    let is_current = |asked: &str| address().as_deref() == Some(asked);
    loop {
        let asked = address()?;
        show(&format!("{asked}&{VERDICT_ONLY}=1"), &[".answer", "#verdict"]).await?;
        if is_current(&asked) {
            show(&asked, &[".answer", "#verdict", "#plan"]).await?;
            window().history().ok()?.replace_state_with_url(&JsValue::NULL, "", Some(&asked)).ok();
        }
        if is_current(&asked) {
            return Some(());
        }
    }
}

async fn show(address: &str, regions: &[&str]) -> Option<()> {
    let page = fetch_page(address).await?;
    for region in regions {
        document().query_selector(region).ok()??.set_inner_html(&page.query_selector(region).ok()??.inner_html());
    }
    Some(())
}

fn say(region: &str, text: &str) -> Option<()> {
    document().query_selector(region).ok()??.set_text_content(Some(text));
    Some(())
}

fn address() -> Option<String> {
    let fields = FormData::new_with_form(&form()?).ok()?;
    Some(format!("?{}", String::from(UrlSearchParams::new_with_str_sequence_sequence(&fields).ok()?.to_string())))
}

fn mark(class: &str, is_on: bool) -> Option<bool> {
    form()?.class_list().toggle_with_force(class, is_on).ok()
}

fn form() -> Option<HtmlFormElement> {
    document().query_selector(FORM).ok()??.dyn_into().ok()
}
