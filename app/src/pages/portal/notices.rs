//! Notices that several of the portal's pages carry.

use headroom_service::links::Links;
use headroom_store::filter::Filter;
use leptos::prelude::*;

use crate::context::Current;

/// Says that `page` is about one API key, and leads back to all of them.
pub(super) fn one_key(page: &str, filter: &Filter) -> Option<AnyView> {
    let key = filter.key.as_deref()?;
    let all_keys = Links::current().to(page, Filter::default());
    Some(
        view! { <p class="alert">{t!("own-one-key", key = key)} " " <a href=all_keys>{t!("usage-all-keys")}</a></p> }
            .into_any(),
    )
}
