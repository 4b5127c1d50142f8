//! The frame around every portal page.

use axum::http::StatusCode;
use headroom_service::links::{Links, with_query};
use headroom_service::text::Language;
use headroom_store::filter::Filter;
use headroom_store::read::Extent;
use leptos::prelude::*;
use strum::VariantArray;

use crate::components::{Content, Languages, PageTitle, live_switch, small_print, tab};
use crate::context::Current;
use crate::islands::{Countdowns, ViewerZone};
use crate::visit::Visit;

/// There may be thousands of tenants watching, and none is watching an incident.
const POLL_MS: u64 = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum PortalSection {
    Usage,
    Hits,
    Networks,
    Limits,
    Launches,
}

pub(super) fn portal_layout(
    section: PortalSection,
    name: String,
    filter: &Filter,
    extent: Extent,
    content: Content,
) -> AnyView {
    let (links, visit) = (Links::current(), Visit::current());
    let sections = PortalSection::VARIANTS.iter().map(|&each| {
        let page = if each == PortalSection::Usage { String::new() } else { each.to_string() };
        tab(links.to(&page, Filter::default()), t!(format!("portal-section-{each}")), each == section)
    });
    let sections = view! { <nav class="sections" aria-label=t!("sections")>{sections.collect_view()}</nav> }.into_any();

    let is_view_as = visit.scope().is_ok_and(|scope| scope.is_view_as());
    let leave = |id| {
        let action = links.to("sign-out", Filter::default());
        view! { <form class="sign-out" method="post" action=action><button class="quiet">{t!(id)}</button></form> }
    };
    let view_as = is_view_as.then(|| {
        view! { <aside class="view-as"><div class="bar"><p>{t!("view-as-banner", tenant = &name)}</p> {leave("view-as-leave")}</div></aside> }
    });
    // In a frame, the site around it signs people in and out.
    let sign_out = (!is_view_as && !visit.is_framed()).then(|| leave("sign-out"));
    let header = view! {
        <header class="masthead">
            <a class="skip" href="#main">{t!("skip")}</a>
            <div class="bar">
                <a class="brand" href=links.to("", Filter::default())>{name.clone()}</a>
                <span class="badge">{t!("portal-api", api = links.api())}</span>
                <form class="search" role="search" method="post" action=links.to("look-up", Filter::default())>
                    <input type="search" name="q" required autocomplete="off" spellcheck="false"
                        aria-label=t!("look-up-label") placeholder=t!("look-up-placeholder") />
                    <button class="button">{t!("look-up-submit")}</button>
                </form>
                {sign_out}
            </div>
            {sections}
        </header>
    };

    let title = format!("{} · {name}", content.title);
    let live = live_switch(vec![links.path("revision")], extent.revision, POLL_MS);
    let small_print = small_print(content.has_period.then_some(filter), extent);
    let (path, kept) = (visit.path().to_owned(), filter.clone());
    let in_language =
        move |language: Language| with_query(&path, &Filter { lang: Some(language.to_string()), ..kept.clone() });
    view! {
        <PageTitle text=title />
        {view_as.into_any()}
        {header.into_any()}
        <main id="main">{content.render(filter, live, small_print)}</main>
        <Languages link=in_language />
        <Countdowns now_ms=headroom_store::now().micros() / 1_000 />
        {filter.tz.is_none().then(|| view! { <ViewerZone /> })}
    }
    .into_any()
}

/// A tenant has no account here, so this never leads to the staff's sign-in page.
pub fn portal_refusal(status: StatusCode) -> AnyView {
    let title = t!("portal-refusal-title", status = status.as_u16());
    let home = Visit::current().scope().ok().and_then(|scope| scope.tenant().and(scope.api())).map(|api| {
        let href = Links::in_portal(api, &Filter::default()).to("", Filter::default());
        view! { <p><a class="button" href=href>{t!("portal-refusal-home")}</a></p> }
    });
    view! {
        <PageTitle text=title.clone() />
        <main id="main">
            <div class="notice">
                <h1>{title}</h1>
                <p class="answer">{t!("portal-refusal-advice", status = status.as_u16())}</p>
                {home}
            </div>
        </main>
    }
    .into_any()
}
