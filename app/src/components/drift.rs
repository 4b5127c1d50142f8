//! Warns that the API does not follow its policy.

use headroom_service::text::Locale;
use headroom_store::read::PolicyFit;
use leptos::prelude::*;

use crate::context::Current;

/// Nothing, if the policy fits.
pub fn fit_warning(fit: &PolicyFit) -> Option<AnyView> {
    let locale = Locale::current();
    let misfits = locale.misfits(fit.poor_fit.as_ref(), &fit.drift);
    let remedy = (!fit.drift.is_empty()).then(|| t!("drift-remedy"));
    (!misfits.is_empty()).then(|| {
        let lines = misfits.into_iter().chain(remedy).map(|line| view! { <p>{line}</p> });
        view! { <div class="alert"><strong>{locale.misfit_heading()}</strong> {lines.collect_view()}</div> }.into_any()
    })
}
