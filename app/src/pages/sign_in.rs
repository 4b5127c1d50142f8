//! Who are you?

use headroom_store::error::Result;
use leptos::prelude::*;

use crate::components::{Field, Layout, PostForm, outcome};
use crate::visit::Visit;

pub async fn sign_in(visit: Visit) -> Result<AnyView> {
    let has_accounts = visit.installation.store.has_accounts().await?;
    let provider = visit.installation.has_provider.then(|| {
        let href = format!("/sign-in/oidc{}", visit.own_address().trim_start_matches(visit.path()));
        view! { <a class="button is-primary" href=href>{t!("sign-in-provider")}</a> }
    });
    let is_first_choice = provider.is_none();
    let password = view! {
        <PostForm action="password">
            <Field name="email" label=t!("column-email") kind="email" autocomplete="username" />
            <Field name="password" label=t!("password") kind="password" autocomplete="current-password" />
            <button class="button" class:is-primary=is_first_choice>{t!("sign-in")}</button>
        </PostForm>
    };
    let way_in = match has_accounts {
        true => view! { {password} <p class="note">{t!("sign-in-forgotten")}</p> }.into_any(),
        false => view! { <p>{t!("sign-in-first")}</p> <pre>"headroom link --role admin"</pre> }.into_any(),
    };
    Ok(view! {
        <Layout title=t!("sign-in")>
            <div class="notice">
                <h1>{t!("sign-in")}</h1>
                {outcome()} {provider} {way_in}
                <details class="aside-form">
                    <summary>{t!("sign-in-with-token")}</summary>
                    <PostForm action="token">
                        <Field name="secret" label=t!("credential-token") kind="password" />
                        <button class="button">{t!("sign-in")}</button>
                    </PostForm>
                </details>
            </div>
        </Layout>
    }
    .into_any())
}
