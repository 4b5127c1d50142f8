//! Who am I here, and how do I set my password?

use headroom_store::access::{Account, MIN_PASSWORD_CHARS};
use headroom_store::error::Result;
use leptos::prelude::*;

use crate::components::{Field, Layout, PostForm, outcome};
use crate::visit::Visit;

pub async fn account(visit: Visit) -> Result<AnyView> {
    let scope = visit.scope()?;
    let role = t!(format!("role-{}", scope.role()));
    let (answer, form) = match visit.installation.store.own_account(scope).await? {
        Some(Account { email, issuer: Some(issuer), .. }) => {
            (t!("account-of-provider", email = email, role = role, issuer = issuer), None)
        }
        Some(Account { email, has_password, .. }) => {
            let id = if has_password { "account-own" } else { "account-choose" };
            (t!(id, email = &email, role = role), Some(password_form(email, has_password)))
        }
        None if scope.is_admin() => (t!("account-create"), Some(creation_form())),
        None => (t!("account-none", role = role), None),
    };
    Ok(view! {
        <Layout title=t!("account-title")>
            <div class="notice"><h1>{t!("account-title")}</h1> {outcome()} <p>{answer}</p> {form}</div>
        </Layout>
    }
    .into_any())
}

fn password_form(email: String, has_password: bool) -> AnyView {
    let current = has_password
        .then(|| view! { <Field name="current_password" label=t!("password-current") kind="password" autocomplete="current-password" /> });
    view! {
        <PostForm action="set_password">
            // Password managers file the new password under this.
            <input hidden autocomplete="username" value=email />
            {current} {new_password()}
            <button class="button is-primary">{t!("password-set")}</button>
        </PostForm>
    }
    .into_any()
}

fn creation_form() -> AnyView {
    view! {
        <PostForm action="create">
            <Field name="email" label=t!("column-email") kind="email" autocomplete="username" />
            {new_password()}
            <button class="button is-primary">{t!("account-create-submit")}</button>
        </PostForm>
    }
    .into_any()
}

fn new_password() -> impl IntoView {
    view! { <Field name="password" label=t!("password-new", least = MIN_PASSWORD_CHARS) kind="password" autocomplete="new-password" /> }
}
