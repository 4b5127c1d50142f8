//! Who are you?

use headroom_store::Result;
use leptos::prelude::*;
use serde::Deserialize;

use crate::components::Layout;
use crate::visit::Visit;

#[derive(Default, Deserialize)]
struct Query {
    next: Option<String>,
    failed: Option<String>,
}

pub async fn sign_in(visit: Visit) -> Result<AnyView> {
    let Query { next, failed } = serde_urlencoded::from_str(visit.query()).unwrap_or_default();
    Ok(view! {
        <Layout title=t!("sign-in")>
            <div class="notice">
                <h1>{t!("sign-in")}</h1>
                {failed.map(|_| view! { <p class="alert" role="alert">{t!("sign-in-failed")}</p> })}
                <p>{t!("sign-in-how")}</p>
                <pre>"headroom link --role support"</pre>
                <form class="fields" method="post" action="/sign-in">
                    {next.map(|next| view! { <input type="hidden" name="next" value=next /> })}
                    <label>{t!("sign-in-token")} <input type="password" name="secret" required autocomplete="off" /></label>
                    <button class="button is-primary">{t!("sign-in")}</button>
                </form>
            </div>
        </Layout>
    }
    .into_any())
}
