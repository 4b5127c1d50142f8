//! How do I send the first event?

use std::sync::Arc;

use headroom_model::policy::Policy;
use leptos::prelude::*;

/// `policy` is that of the API, if one is registered.
#[component]
pub fn GettingStarted(url: String, policy: Option<Arc<Policy>>) -> impl IntoView {
    let register = policy.is_none().then(|| ("start-register", "headroom policy apply verify".to_owned()));
    let policy = policy.or_else(|| Policy::preset("verify").map(Arc::new));
    let api = policy.as_ref().map_or("", |policy| &policy.api);
    let route = policy.as_ref().and_then(|policy| policy.routes.iter().find(|route| !route.limits.is_empty()));
    let method = route.and_then(|route| route.method.as_deref()).unwrap_or("GET");
    // The command is quoted for a shell, so only plain characters of the pattern go into it.
    let path = route
        .map_or("/", |route| &route.pattern)
        .replace(|next: char| !next.is_alphanumeric() && !"/-_.".contains(next), "");
    let method = method.replace(|next: char| !next.is_alphanumeric(), "");
    let event = format!(
        r#"{{"ts":'$(date +%s)',"ip":"203.0.113.7","method":"{method}","path":"{path}","status":200,"tenant":"acme"}}"#
    );
    steps(register.into_iter().chain([
        ("start-token", format!("TOKEN=$(headroom token create --role ingest --api {api})")),
        ("start-post", format!("curl {url}/ingest/{api} -H \"Authorization: Bearer $TOKEN\" \\\n  -d '{event}'")),
        ("start-import", format!("headroom import --api {api} --format combined access.log")),
    ]))
}

/// Each is the id of what to do, and a command that does it.
pub(super) fn steps(steps: impl IntoIterator<Item = (&'static str, String)>) -> AnyView {
    let steps = steps.into_iter().zip(1..).map(|((id, command), number)| view! { <li><span class="step">{number}</span> <p>{t!(id)}</p> <pre>{command}</pre></li> });
    view! { <ol class="panel steps">{steps.collect_view()}</ol> }.into_any()
}
