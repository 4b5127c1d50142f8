//! The frame around every page.

use headroom_engine::{MINUTE, SECOND};
use headroom_store::read::Status;
use headroom_store::{Filter, now};
use leptos::prelude::*;
use leptos_meta::Title;
use strum::VariantArray;

use super::period_picker::PeriodPicker;
use crate::islands::{ChartPointer, LIVE_REGION, Live, SearchKey};
use crate::links::{Links, with_query};
use crate::text::Voice;
use crate::visit::Visit;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Section {
    Overview,
    Episodes,
    Hits,
    Tenants,
    Addresses,
    Policy,
}

/// A page about one API: its question's answer in a sentence, and then the detail.
pub struct Content {
    /// What kind of thing the title names.
    pub kind: Option<String>,
    pub title: String,
    pub answer: String,
    pub body: AnyView,
    pub has_period: bool,
    pub is_live: bool,
}

impl Content {
    /// A page about a period.
    pub fn new(title: impl Into<String>, answer: String, body: impl IntoView + 'static) -> Self {
        Self { kind: None, title: title.into(), answer, body: body.into_any(), has_period: true, is_live: false }
    }

    pub fn of_kind(self, kind: String) -> Self {
        Self { kind: Some(kind), ..self }
    }

    pub fn live(self) -> Self {
        Self { is_live: true, ..self }
    }

    pub fn timeless(self) -> Self {
        Self { has_period: false, ..self }
    }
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
    let sign_out = view! {
        <form class="sign-out" method="post" action="/sign-out">
            <button class="quiet">{t!("sign-out")}</button>
        </form>
    };
    view! {
        <Title text=format!("{title} · Headroom") />
        <header class="masthead">
            <a class="skip" href="#main">{t!("skip")}</a>
            <div class="bar">
                <a class="brand" href="/">"Headroom"</a>
                {switcher}
                {(is_staff && has_search).then(|| search.into_any())}
                {is_signed_in.then(|| sign_out.into_any())}
            </div>
            {sections}
        </header>
        {is_staff.then(|| view! { <SearchKey /> })}
        <main id="main">{children()}</main>
    }
    .into_any()
}

pub fn api_layout(section: Section, apis: Vec<String>, filter: &Filter, status: &Status, content: Content) -> AnyView {
    let links = Links::current();
    let tab = |href: String, label: String, is_current: bool| view! { <a href=href aria-current=is_current.then_some("true")>{label}</a> };
    let apis = apis.into_iter().map(|api| tab(section.link(&links.of_api(&api)), api.clone(), api == links.api()));
    let switcher = view! { <nav class="segments" aria-label=t!("apis")>{apis.collect_view()}</nav> }.into_any();
    let sections =
        Section::VARIANTS.iter().map(|&each| tab(each.link(&links), t!(format!("section-{each}")), each == section));
    let sections = view! { <nav class="sections" aria-label=t!("sections")>{sections.collect_view()}</nav> }.into_any();

    let Content { kind, title, answer, body, has_period, is_live } = content;
    let live = is_live.then(|| live_switch(vec![links.api().into()], status.revision));
    let picker = has_period.then(|| view! { <PeriodPicker filter=filter.clone() /> });
    let small_print = small_print(has_period.then_some(filter), status);
    let heading = view! {
        <div class="heading">
            <div>{kind.map(|kind| view! { <p class="kind">{kind}</p> })} <h1>{title.clone()}</h1></div>
            <div class="controls">{live} {picker}</div>
        </div>
    }
    .into_any();
    view! {
        <Layout title=format!("{title} · {}", links.api()) switcher sections>
            {heading}
            <div id=LIVE_REGION class="stack">
                <div><p class="answer">{answer}</p> <p class="small-print">{small_print}</p></div>
                {body}
            </div>
            <ChartPointer />
        </Layout>
    }
    .into_any()
}

pub fn live_switch(apis: Vec<String>, revision: i64) -> AnyView {
    view! { <Live apis revision live=t!("live") paused=t!("paused") offline=t!("offline") /> }.into_any()
}

/// The period, the time zone, and how fresh the data is.
fn small_print(period: Option<&Filter>, status: &Status) -> String {
    let voice = Voice::current();
    let when = match period {
        Some(filter) => format!("{} {}", voice.period(filter.period()), voice.zone.name()),
        None => t!("times-in", zone = voice.zone.name()),
    };
    let failing = (status.failing_minutes > 0).then(|| t!("freshness-failing", minutes = status.failing_minutes));
    // A live feed always has a minute or two waiting.
    let behind = (status.pending_minutes > 3).then(|| t!("freshness-behind", minutes = status.pending_minutes));
    Vec::from_iter([when, freshness(status)].into_iter().chain(failing.or(behind))).join(" · ")
}

pub fn freshness(status: &Status) -> String {
    let voice = Voice::current();
    match status.last_event {
        Some(last) if last > now() + MINUTE => t!("freshness-future", time = voice.minute(last)),
        Some(last) if now() - last < 5 * SECOND => t!("freshness-now"),
        Some(last) => t!("freshness", ago = voice.length((now() - last) / SECOND * SECOND)),
        None => t!("freshness-none"),
    }
}
