//! Warns that the API does not follow its policy.

use headroom_engine::Drift;
use leptos::prelude::*;

use crate::text::Voice;

pub fn drift_alerts(all: &[Drift]) -> AnyView {
    let alert = |drift| view! { <p class="alert">{Voice::current().drift(drift)} " " {t!("drift-remedy")}</p> };
    all.iter().map(alert).collect_view().into_any()
}
