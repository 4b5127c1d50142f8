//! Do you want to use this link? It works only once.

use headroom_store::access::Role;
use leptos::nonce::use_nonce;
use leptos::prelude::*;

use crate::components::PageTitle;
use crate::request::LinkPrompt;
use crate::visit::Visit;

const SUBMIT_AT_ONCE: &str = "document.querySelector('main form').submit()";

pub fn link_prompt(LinkPrompt { link, action }: LinkPrompt) -> AnyView {
    let is_for_portal = link.role == Role::Tenant;
    let (title, answer) = match link.is_invitation {
        _ if is_for_portal => (t!("link-portal"), t!("link-portal-answer")),
        true => (t!("link-invitation"), t!("link-invitation-answer")),
        false => (t!("sign-in"), t!("link-staff-answer", role = t!(format!("role-{}", link.role)))),
    };
    // A tenant whom its provider's site has sent here, or shows this in a frame, has asked already.
    let is_asked_for = link.is_for_redirect || Visit::current().is_framed();
    let script = is_asked_for.then(|| view! { <script nonce=use_nonce() inner_html=SUBMIT_AT_ONCE></script> });
    // The portal does not carry Headroom's name.
    let masthead = (!is_for_portal).then(|| {
        view! { <header class="masthead"><div class="bar"><span class="brand">"Headroom"</span></div></header> }
    });
    view! {
        <PageTitle text=title.clone() />
        {masthead}
        <main id="main">
            <div class="notice">
                <h1>{title}</h1>
                <p>{answer}</p>
                <form method="post" action=action><button class="button is-primary">{t!("link-continue")}</button></form>
                {script}
            </div>
        </main>
    }
    .into_any()
}
