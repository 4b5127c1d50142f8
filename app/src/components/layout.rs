//! The frame around the staff's pages.

use headroom_service::links::{Links, with_query};
use headroom_service::text::{Language, Locale};
use headroom_store::filter::Filter;
use headroom_store::read::Status;
use itertools::Itertools;
use leptos::prelude::*;
use strum::VariantArray;

use super::{Content, PageTitle, live_switch, small_print};
use crate::context::Current;
use crate::islands::SearchKey;
use crate::visit::Visit;

const POLL_MS: u64 = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Section {
    Overview,
    Alerts,
    Episodes,
    Hits,
    Tenants,
    Addresses,
    Launches,
    Planner,
    #[strum(to_string = "what-ifs")]
    WhatIfs,
    Sources,
    Policy,
}

impl Section {
    fn link(self, links: &Links) -> String {
        let page = if self == Self::Overview { String::new() } else { self.to_string() };
        links.to(&page, Filter::default())
    }
}

#[component]
pub fn Layout(
    title: String,
    #[prop(optional)] switcher: Option<AnyView>,
    #[prop(optional)] sections: Option<AnyView>,
    /// What the search box starts with.
    #[prop(optional)]
    query: String,
    #[prop(default = true)] has_search: bool,
    children: Children,
) -> impl IntoView {
    let visit = Visit::current();
    let (is_signed_in, is_staff) = (visit.scope().is_ok(), visit.scope().is_ok_and(|scope| scope.role().is_staff()));
    let zone = Filter { tz: visit.filter().unwrap_or_default().tz, ..Filter::default() };
    let search = view! {
        <form class="search" role="search" method="post" action=with_query("/search", &zone)>
            <input type="search" name="q" value=query required autocomplete="off" spellcheck="false" aria-label=t!("search-label") placeholder=t!("search-placeholder") />
            <button class="button">{t!("search-submit")}</button>
        </form>
    };
    let own = view! {
        <nav class="sign-out" aria-label=t!("account-title")>
            {visit.scope().is_ok_and(|scope| scope.is_admin()).then(|| view! { <a class="quiet" href="/admin/accounts">{t!("admin")}</a> })}
            {is_staff.then(|| view! { <a class="quiet" href="/account">{t!("account")}</a> })}
            <form method="post" action="/sign-out"><button class="quiet">{t!("sign-out")}</button></form>
        </nav>
    };
    let next = visit.own_address();
    let in_language = move |language: Language| {
        let query = serde_urlencoded::to_string([("lang", &language.to_string()), ("next", &next)]);
        format!("/language?{}", query.unwrap_or_default())
    };
    view! {
        <PageTitle text=format!("{title} · Headroom") />
        <header class="masthead">
            <a class="skip" href="#main">{t!("skip")}</a>
            <div class="bar">
                <a class="brand" href="/">"Headroom"</a>
                {switcher}
                {(is_staff && has_search).then(|| search.into_any())}
                {is_signed_in.then(|| own.into_any())}
            </div>
            {sections}
        </header>
        {is_staff.then(|| view! { <SearchKey /> })}
        <main id="main">{children()}</main>
        <Languages link=in_language />
    }
    .into_any()
}

#[component]
pub fn Languages(link: impl Fn(Language) -> String) -> impl IntoView {
    let links = Language::VARIANTS.iter().map(|&language| {
        let is_current = (language == Locale::current().language).then_some("true");
        view! { <a href=link(language) lang=language.to_string() aria-current=is_current>{language.name()}</a> }
    });
    view! { <footer><nav aria-label=t!("language")>{links.collect_view()}</nav></footer> }.into_any()
}

pub fn tab(href: String, label: String, is_current: bool) -> impl IntoView {
    view! { <a href=href aria-current=is_current.then_some("true")>{label}</a> }
}

pub fn api_layout(section: Section, apis: Vec<String>, filter: &Filter, status: &Status, content: Content) -> AnyView {
    let links = Links::current();
    let apis = apis.into_iter().map(|api| tab(section.link(&links.of_api(&api)), api.clone(), api == links.api()));
    let switcher = view! { <nav class="segments" aria-label=t!("apis")>{apis.collect_view()}</nav> }.into_any();
    let sections =
        Section::VARIANTS.iter().map(|&each| tab(each.link(&links), t!(format!("section-{each}")), each == section));
    let sections = view! { <nav class="sections" aria-label=t!("sections")>{sections.collect_view()}</nav> }.into_any();

    let (title, live) =
        (format!("{} · {}", content.title, links.api()), live_status(&[links.api().into()], status.revision));
    let small_print = small_print(content.has_period.then_some(filter), status.extent());
    let content = content.render(filter, live, [small_print].into_iter().chain(backlog(status)).join(" · "));
    view! { <Layout title switcher sections>{content}</Layout> }.into_any()
}

pub fn live_status(apis: &[String], revision: i64) -> AnyView {
    live_switch(apis.iter().map(|api| format!("/api/v1/{api}/status")).collect(), revision, POLL_MS)
}

/// What keeps the pages from being current, if anything does.
pub fn backlog(status: &Status) -> Option<String> {
    let failing = (status.failing_minutes > 0).then(|| t!("freshness-failing", minutes = status.failing_minutes));
    let lost = (status.lost_events > 0).then(|| t!("freshness-lost", events = status.lost_events));
    // A live feed always has a few minutes waiting.
    let behind = (status.pending_minutes > 4).then(|| t!("freshness-behind", minutes = status.pending_minutes));
    failing.or(lost).or(behind)
}
