//! Opens the page again in the browser's time zone, which no request header tells. Its links then keep it.

use leptos::prelude::*;
use web_sys::UrlSearchParams;
use web_sys::js_sys::{Intl, Reflect};

#[island]
pub fn ViewerZone() -> impl IntoView {
    Effect::new(|| _ = reopen());
    view! { <span hidden></span> }
}

fn reopen() -> Option<()> {
    let zone =
        Reflect::get(&Intl::DateTimeFormat::default().resolved_options(), &"timeZone".into()).ok()?.as_string()?;
    let query = UrlSearchParams::new_with_str(&location().search().ok()?).ok()?;
    // With a `tz` already there, the server did not know it.
    if zone == "UTC" || query.has("tz") {
        return None;
    }
    query.set("tz", &zone);
    location().replace(&format!("?{}", String::from(query.to_string()))).ok()
}
