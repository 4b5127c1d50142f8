//! Forms that post back to their own page, and what came of the last one.

use headroom_service::text::Locale;
use headroom_store::access::Role;
use leptos::prelude::*;

use super::CodeArea;
use crate::context::Current;
use crate::islands::CopyButton;
use crate::request::Outcome;
use crate::visit::Visit;

const SECRET_ID: &str = "secret";

#[component]
pub fn PostForm(
    /// Tells the page's forms apart.
    action: &'static str,
    #[prop(default = "fields")] class: &'static str,
    /// The row that it is about.
    #[prop(optional, into)]
    id: Option<String>,
    children: Children,
) -> impl IntoView {
    view! {
        <form class=class method="post" action=Visit::current().own_address()>
            <input type="hidden" name="action" value=action />
            {id.map(|id| view! { <input type="hidden" name="id" value=id /> })}
            {children()}
        </form>
    }
    .into_any()
}

/// A labelled input that keeps what was typed if the form is turned down.
#[component]
pub fn Field(
    name: &'static str,
    label: String,
    #[prop(default = "text")] kind: &'static str,
    #[prop(default = "off")] autocomplete: &'static str,
    #[prop(optional)] optional: bool,
    #[prop(default = None, into)] value: Option<String>,
    #[prop(optional, into)] placeholder: Option<String>,
) -> impl IntoView {
    let value = Visit::current().typed(name).or(value);
    view! {
        <label>{label} <input type=kind name=name value=value required=!optional autocomplete=autocomplete placeholder=placeholder spellcheck="false" /></label>
    }
    .into_any()
}

/// A field of several lines, for text that a machine wrote.
#[component]
pub fn CodeField(
    name: &'static str,
    label: String,
    #[prop(default = None, into)] value: Option<String>,
) -> impl IntoView {
    let text = Visit::current().typed(name).or(value).unwrap_or_default();
    view! { <label class="is-wide">{label} <CodeArea name rows="6" text /></label> }.into_any()
}

/// A form that posts one CSV file to its own page.
#[component]
pub fn UploadForm(submit: String, #[prop(optional)] children: Option<Children>) -> impl IntoView {
    view! {
        <form class="fields" method="post" action=Visit::current().own_address() enctype="multipart/form-data">
            {children.map(|children| children())}
            <label>{t!("names-file")} <input type="file" name="file" accept=".csv,.tsv,.txt" required /></label>
            <button class="button is-primary">{submit}</button>
        </form>
    }
    .into_any()
}

/// Each option is a value and its words.
#[component]
pub fn Choice(
    name: &'static str,
    label: String,
    options: Vec<(String, String)>,
    #[prop(default = None, into)] chosen: Option<String>,
) -> impl IntoView {
    let chosen = chosen.or_else(|| Visit::current().typed(name));
    let options = options.into_iter().map(|(value, words)| {
        view! { <option selected=Some(&value) == chosen.as_ref() value=value.clone()>{words}</option> }
    });
    view! { <label><span>{label}</span> <select name=name>{options.collect_view()}</select></label> }.into_any()
}

pub fn role_options(roles: &[Role]) -> Vec<(String, String)> {
    roles.iter().map(|role| (role.to_string(), t!(format!("role-{role}")))).collect()
}

/// A button for one row. It asks first, since what it does cannot be undone.
#[component]
pub fn Confirm(action: &'static str, id: String, label: String, question: String) -> impl IntoView {
    let again = label.clone();
    view! {
        <details class="confirm">
            <summary>{label}</summary>
            <PostForm action id class="fields"><p>{question}</p> <button class="button is-danger">{again}</button></PostForm>
        </details>
    }
    .into_any()
}

pub fn outcome() -> Option<AnyView> {
    let objection = |text| view! { <p class="alert is-error" role="alert">{text}</p> }.into_any();
    let success = |text| view! { <p class="alert is-good" role="status">{text}</p> }.into_any();
    Some(match Visit::current().outcome()? {
        Outcome::Validation(why) => objection(t!(format!("objection-{why}"))),
        Outcome::Unreadable(why) => objection(t!("file-unreadable", why = why)),
        Outcome::Mistake(mistake) => objection(Locale::current().mistake(&mistake)),
        Outcome::NotStarted(why) => objection(t!("what-if-not-started", why = why)),
        Outcome::Tested { failure: Some(why) } => objection(t!("test-failed", why = why)),
        Outcome::Tested { failure: None } => success(t!("test-delivered")),
        Outcome::Saved => success(t!("saved")),
        Outcome::AccountChanged(revocations) => {
            let sentences = Locale::current().revocations(&revocations).into_iter().map(|text| view! { <p>{text}</p> });
            view! {
                <div class="alert" role="status">
                    <p>{t!("saved")}</p>
                    {sentences.collect_view()}
                    <p><a href="/admin/tokens">{t!("admin-tokens")}</a></p>
                </div>
            }
            .into_any()
        }
        Outcome::NamesLoaded(loaded) if loaded.unseen == 0 => success(t!("names-loaded", names = loaded.names)),
        Outcome::NamesLoaded(loaded) => {
            let text = format!("{} {}", t!("names-loaded", names = loaded.names), t!("names-unseen", unseen = loaded.unseen));
            view! { <p class="alert" role="status">{text}</p> }.into_any()
        }
        Outcome::Revealed { what, secret } => view! {
            <section class="panel reveal" role="status">
                <header>
                    <div><h2>{t!(format!("reveal-{what}"))}</h2> <p class="note">{t!("reveal-once")}</p></div>
                    <CopyButton target=SECRET_ID.into() label=t!("copy-secret") copied=t!("copied") selected=t!("copy-selected") />
                </header>
                <pre id=SECRET_ID>{secret.reveal().to_owned()}</pre>
            </section>
        }
        .into_any(),
    })
}
