//! Why can this page not be shown?

use axum::http::StatusCode;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;

use crate::components::Layout;
use crate::visit::Visit;

pub fn refusal(status: StatusCode, detail: Option<String>) -> AnyView {
    expect_context::<ResponseOptions>().set_status(status);
    if Visit::current().is_in_portal() {
        return super::portal::portal_refusal(status);
    }
    let title = t!("refusal-title", status = status.as_u16());
    view! {
        <Layout title=title.clone()>
            <div class="notice">
                <h1>{title}</h1>
                <p class="answer">{t!("refusal-advice", status = status.as_u16())}</p>
                {detail.map(|detail| view! { <p class="code detail">{detail}</p> })}
                <p><a class="button" href="/">{t!("refusal-home")}</a></p>
            </div>
        </Layout>
    }
    .into_any()
}
