//! Who may get in, and what have they done?

mod accounts;
mod alerts;
mod audit;
mod embedding;
mod names;
mod tokens;

use headroom_service::text::Locale;
use headroom_store::access::Admin;
use headroom_store::error::Result;
use leptos::prelude::*;
use strum::VariantArray;

use crate::components::{Layout, outcome, tab};
use crate::context::Current;
use crate::visit::{Visit, page};

pub use accounts::accounts;
pub use alerts::alerts;
pub use audit::audit;
pub use embedding::embedding;
pub use names::names;
pub use tokens::tokens;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum AdminSection {
    Accounts,
    Tokens,
    Names,
    Embedding,
    Alerts,
    Audit,
}

pub fn admin_page<Loading>(section: AdminSection, load: fn(Visit, Admin) -> Loading) -> AnyView
where
    Loading: Future<Output = Result<AnyView>> + Send + 'static,
{
    page(async move |visit| {
        let admin = visit.installation.store.admin(visit.scope()?)?;
        let body = load(visit, admin).await?;
        let tabs = AdminSection::VARIANTS
            .iter()
            .map(|&each| tab(format!("/admin/{each}"), t!(format!("admin-{each}")), each == section));
        let sections = view! { <nav class="sections" aria-label=t!("sections")>{tabs.collect_view()}</nav> }.into_any();
        let title = t!(format!("admin-{section}"));
        Ok(view! {
            <Layout title=title.clone() sections>
                <div class="heading"><h1>{title}</h1></div>
                <div class="stack">
                    <div>
                        <p class="answer">{t!(format!("admin-{section}-answer"))}</p>
                        <p class="small-print">{t!("times-in", zone = Locale::current().zone.name())}</p>
                    </div>
                    {outcome()} {body}
                </div>
            </Layout>
        }
        .into_any())
    })
}
