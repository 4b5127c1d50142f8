//! The document around every page, and the routes.

use axum::http::{HeaderValue, header};
use headroom_service::text::Locale;
use leptos::nonce::use_nonce;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;
use leptos_meta::{MetaTags, provide_meta_context};
use leptos_router::components::{FlatRoutes, Route, Router};
use leptos_router::{SsrMode, path};

use crate::components::Section;
use crate::context::Current;
use crate::pages::admin::{self, AdminSection, admin_page};
use crate::pages::portal::{self, PortalSection, portal_page};
use crate::pages::{self, planning};
use crate::request::LinkPrompt;
use crate::visit::{Visit, api_page, page};

pub fn shell(options: LeptosOptions, has_islands: bool) -> impl IntoView {
    let visit = Visit::current();
    provide_context(visit.locale());
    set_content_security_policy(visit.embedders());
    let asset = |file| format!("/{}/{file}", options.site_pkg_dir);
    let (icon, stylesheet) = (asset("icon.svg"), asset("headroom.css"));
    let link_prompt = LinkPrompt::current();
    // A link's page has no island, and may be left before their code could load.
    let has_islands = has_islands && link_prompt.is_none();
    view! {
        <!DOCTYPE html>
        <html lang=Locale::current().language.to_string()>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <meta name="color-scheme" content="light dark" />
                <link rel="icon" href=icon />
                <link rel="stylesheet" href=stylesheet />
                {has_islands.then(|| view! { <HydrationScripts options islands=true /> })}
                <MetaTags />
            </head>
            <body>
                {match (visit.refusal(), link_prompt) {
                    (Some(status), _) => {
                        provide_meta_context();
                        pages::refusal(status, None)
                    }
                    (None, Some(prompt)) => {
                        provide_meta_context();
                        pages::link_prompt(prompt)
                    }
                    (None, None) => view! { <App /> }.into_any(),
                }}
            </body>
        </html>
    }
}

/// Every route waits for its data: streaming would need script, and would fix the status too early.
#[component]
pub fn App() -> impl IntoView {
    provide_meta_context();
    macro_rules! routes {
        ($($path:tt => $view:expr,)*) => {
            view! {
                <Router>
                    <FlatRoutes fallback=|| ()>
                        $(<Route path=path!($path) view=|| $view ssr=SsrMode::Async />)*
                    </FlatRoutes>
                </Router>
            }
        };
    }
    routes! {
        "/" => page(pages::home),
        "/sign-in" => page(pages::sign_in),
        "/account" => page(pages::account),
        "/search" => page(pages::search),
        "/apis/:api" => api_page(Section::Overview, pages::overview),
        "/apis/:api/alerts" => api_page(Section::Alerts, pages::alerts),
        "/apis/:api/episodes" => api_page(Section::Episodes, pages::episodes),
        "/apis/:api/episode" => api_page(Section::Episodes, pages::episode),
        "/apis/:api/hits" => api_page(Section::Hits, pages::hits),
        "/apis/:api/hit" => api_page(Section::Hits, pages::hit),
        "/apis/:api/journey" => api_page(Section::Hits, pages::journey),
        "/apis/:api/idempotency-key" => api_page(Section::Hits, pages::idempotency_key),
        "/apis/:api/tenants" => api_page(Section::Tenants, pages::tenants),
        "/apis/:api/tenant" => api_page(Section::Tenants, pages::tenant),
        "/apis/:api/tenant-access" => api_page(Section::Tenants, pages::tenant_access),
        "/apis/:api/addresses" => api_page(Section::Addresses, pages::addresses),
        "/apis/:api/address" => api_page(Section::Addresses, pages::address),
        "/apis/:api/launches" => api_page(Section::Launches, planning::launches),
        "/apis/:api/launches/:id" => api_page(Section::Launches, planning::launch),
        "/apis/:api/launches/:id/brief" => api_page(Section::Launches, planning::brief),
        "/apis/:api/planner" => api_page(Section::Planner, planning::planner),
        "/apis/:api/sources" => api_page(Section::Sources, pages::sources),
        "/apis/:api/source" => api_page(Section::Sources, pages::source),
        "/apis/:api/policy" => api_page(Section::Policy, pages::policy),
        "/apis/:api/what-ifs" => api_page(Section::WhatIfs, pages::what_ifs),
        "/apis/:api/what-if" => api_page(Section::WhatIfs, pages::what_if),
        "/admin/accounts" => admin_page(AdminSection::Accounts, admin::accounts),
        "/admin/tokens" => admin_page(AdminSection::Tokens, admin::tokens),
        "/admin/names" => admin_page(AdminSection::Names, admin::names),
        "/admin/embedding" => admin_page(AdminSection::Embedding, admin::embedding),
        "/admin/alerts" => admin_page(AdminSection::Alerts, admin::alerts),
        "/admin/audit" => admin_page(AdminSection::Audit, admin::audit),
        "/portal/:api" => portal_page(PortalSection::Usage, portal::usage),
        "/portal/:api/hits" => portal_page(PortalSection::Hits, portal::hits),
        "/portal/:api/hit" => portal_page(PortalSection::Hits, portal::hit),
        "/portal/:api/look-up" => portal_page(PortalSection::Hits, portal::look_up),
        "/portal/:api/networks" => portal_page(PortalSection::Networks, portal::networks),
        "/portal/:api/launches" => portal_page(PortalSection::Launches, portal::launches),
        "/portal/:api/limits" => portal_page(PortalSection::Limits, portal::limits),
    }
}

fn set_content_security_policy(embedders: &[String]) {
    let ancestors = if embedders.is_empty() { "'none'".into() } else { embedders.join(" ") };
    let nonce = use_nonce().map(|nonce| nonce.to_string()).unwrap_or_default();
    let policy = format!(
        "default-src 'none'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors {ancestors}"
    );
    if let Ok(policy) = HeaderValue::from_str(&policy) {
        expect_context::<ResponseOptions>().insert_header(header::CONTENT_SECURITY_POLICY, policy);
    }
}
