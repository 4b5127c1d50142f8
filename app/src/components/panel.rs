//! Containers: panels, tables, figures and lists of facts.

use headroom_model::findings::HitRef;
use headroom_service::links::with_query;
use headroom_store::filter::Filter;
use leptos::prelude::*;

use crate::visit::Visit;

#[component]
pub fn Panel(
    title: String,
    #[prop(default = None, into)] note: Option<String>,
    /// The address and label of a link to more.
    #[prop(default = None, into)]
    more: Option<(String, String)>,
    children: Children,
) -> impl IntoView {
    view! {
        <section class="panel">
            <header>
                <div><h2>{title}</h2> {note.map(|note| view! { <p class="note">{note}</p> })}</div>
                {more.map(|(href, label)| view! { <a class="more" href=href>{label}</a> })}
            </header>
            {children()}
        </section>
    }
    .into_any()
}

/// Each column is the id of its heading, and the classes of its cells.
#[component]
pub fn Table(columns: &'static [(&'static str, &'static str)], rows: Vec<AnyView>, empty: String) -> impl IntoView {
    if rows.is_empty() {
        return view! { <Empty text=empty /> }.into_any();
    }
    let headings = columns.iter().map(|(id, class)| view! { <th scope="col" class=*class>{t!(id)}</th> });
    view! {
        <div class="table" tabindex="0">
            <table>
                <thead><tr>{headings.collect_view()}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .into_any()
}

#[component]
pub fn Empty(text: String) -> impl IntoView {
    view! { <p class="empty">{text}</p> }
}

/// One figure, within a `<div class="stats">`.
#[component]
pub fn Stat(
    label: String,
    value: String,
    #[prop(optional, into)] note: Option<String>,
    /// A line below it.
    #[prop(optional, into)]
    detail: Option<Detail>,
) -> impl IntoView {
    view! {
        <div class="stat">
            <span class="label">{label}</span> <strong>{value}</strong> " " {note.map(|note| view! { <span class="note">{note}</span> })}
            {detail.map(|Detail(detail)| view! { <span class="label">{detail}</span> })}
        </div>
    }
    .into_any()
}

/// Text, or a view with markup in it.
pub struct Detail(AnyView);

impl<View: IntoView + 'static> From<View> for Detail {
    fn from(view: View) -> Self {
        Self(view.into_any())
    }
}

/// A fact for [`Facts`], which leaves out those without a value.
pub fn fact(id: &str, value: Option<impl IntoView + 'static>) -> Option<(String, AnyView)> {
    value.map(|value| (t!(id), value.into_any()))
}

#[component]
pub fn Facts(facts: Vec<Option<(String, AnyView)>>) -> impl IntoView {
    let facts = facts.into_iter().flatten().map(|(name, value)| view! { <div><dt>{name}</dt> <dd>{value}</dd></div> });
    view! { <dl class="facts">{facts.collect_view()}</dl> }.into_any()
}

#[component]
pub fn Pager(filter: Filter, next: Option<HitRef>) -> impl IntoView {
    let visit = Visit::current();
    let link = |cursor, id| view! { <a class="button" href=with_query(visit.path(), &Filter { cursor, ..filter.clone() })>{t!(id)}</a> };
    let (newest, older) = (filter.cursor.map(|_| link(None, "page-newest")), next.map(|_| link(next, "page-older")));
    (newest.is_some() || older.is_some())
        .then(|| view! { <nav class="pager" aria-label=t!("pages")>{newest} {older}</nav> })
        .into_any()
}
