use headroom_service::links::with_query;
use headroom_service::support::Reply;
use headroom_service::text::Language;
use headroom_store::filter::Filter;
use leptos::prelude::*;
use strum::VariantArray;

use crate::islands::CopyButton;
use crate::visit::Visit;

const TEXT_ID: &str = "reply-text";

#[component]
pub fn ReplyPanel(reply: Reply, tenant: Option<String>) -> impl IntoView {
    let visit = Visit::current();
    let filter = visit.filter().unwrap_or_default();
    let languages = Language::VARIANTS.iter().map(|&language| {
        let href = with_query(visit.path(), &Filter { lang: Some(language.to_string()), ..filter.clone() }) + "#reply";
        view! { <a href=href lang=language.to_string() aria-current=(language == reply.language).then_some("true")>{language.name()}</a> }
    });
    let languages = languages.collect_view();
    let title = tenant.map_or_else(|| t!("reply-title"), |tenant| t!("reply-title-to", tenant = tenant));
    view! {
        <section id="reply" class="panel">
            <header><h2>{title}</h2></header>
            <div class="toolbar">
                <nav class="segments" aria-label=t!("reply-language")>{languages}</nav>
                <CopyButton target=TEXT_ID.into() label=t!("copy") copied=t!("copied") selected=t!("copy-selected") />
            </div>
            <div id=TEXT_ID class="reply" lang=reply.language.to_string()>{reply.text}</div>
        </section>
    }
    .into_any()
}
