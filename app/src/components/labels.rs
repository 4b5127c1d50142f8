//! Small labels. A scope has one colour everywhere, and always its name beside it.

use headroom_model::cause::{Basis, Kind};
use headroom_model::findings::{Hit, NEAR_LIMIT_PCT};
use headroom_model::subject::Per;
use headroom_service::links::Links;
use headroom_service::planning::State;
use headroom_service::text::Locale;
use headroom_store::filter::Network;
use leptos::prelude::*;

use crate::context::Current;

pub const fn scope_class(kind: Kind, scope: Option<Per>) -> &'static str {
    match (kind, scope) {
        (Kind::RateLimited, Some(Per::Ip)) => "of-ip",
        (Kind::RateLimited, Some(Per::Tenant)) => "of-tenant",
        (Kind::RateLimited, Some(Per::Key)) => "of-key",
        (Kind::RateLimited, None) => "of-undecided",
        _ => "of-idempotency",
    }
}

pub fn limit_label(limit: &str, scope: Per) -> AnyView {
    label(scope_class(Kind::RateLimited, Some(scope)), limit.into())
}

/// The limit or the kind of error that refused a request.
pub fn refuser_label(kind: Kind, limit: Option<&str>, scope: Option<Per>) -> AnyView {
    let text = match (limit, kind) {
        (Some(limit), _) => limit.into(),
        (None, Kind::RateLimited) => t!("undecided"),
        (None, _) => t!(format!("kind-{kind}")),
    };
    label(scope_class(kind, scope), text)
}

/// The same for staff, who are told why no limit is named.
pub fn hit_label(hit: &Hit) -> AnyView {
    let class = scope_class(hit.kind, hit.scope);
    match (&hit.limit, hit.cause, hit.basis) {
        (None, Some(cause), _) => label(class, t!(format!("cause-{cause}"))),
        (None, None, Basis::Ambiguous | Basis::Unexplained) => label(class, t!(format!("basis-{}", hit.basis))),
        (limit, ..) => refuser_label(hit.kind, limit.as_deref(), hit.scope),
    }
}

/// Marks a hit that stands in for many.
pub fn weight_badge(weight: i64) -> Option<AnyView> {
    (weight > 1).then(|| view! { " " <span class="badge" title=t!("stands-for", hits = weight)>"× " {Locale::current().number(weight)}</span> }.into_any())
}

pub fn label(class: &str, text: String) -> AnyView {
    view! { <span class=format!("outcome {class}")>{text}</span> }.into_any()
}

pub fn state_badge(state: State, text: String) -> AnyView {
    view! { <span class=format!("badge is-{state}")>{text}</span> }.into_any()
}

/// What a limit counted, as a link to its page.
#[component]
pub fn Subject(scope: Per, name: String, tenant: Option<String>) -> impl IntoView {
    let links = Links::current();
    let href = match (scope, name.parse(), tenant) {
        _ if name.is_empty() => return view! { <span class="muted">{t!("not-logged")}</span> }.into_any(),
        (Per::Ip, Ok(Network(network)), _) => links.address(network),
        (Per::Key, _, tenant) => links.key(tenant.as_deref(), &name),
        _ => links.tenant(&name),
    };
    view! { <a href=href class:code=scope != Per::Tenant>{name}</a> }.into_any()
}

#[component]
pub fn TenantLinks(tenants: Vec<String>, #[prop(default = usize::MAX)] most: usize) -> impl IntoView {
    let links = Links::current();
    let rest = tenants
        .len()
        .checked_sub(most)
        .filter(|&rest| rest > 0)
        .map(|rest| view! { <span class="muted">{t!("and-more", count = rest)}</span> });
    let shown =
        tenants.into_iter().take(most).map(|tenant| view! { <a href=links.tenant(&tenant)>{tenant.clone()}</a> });
    view! { <span class="names">{shown.collect_view()} {rest}</span> }.into_any()
}

/// A peak as a share of its limit.
#[component]
pub fn Meter(peak: i64, max: i64) -> impl IntoView {
    let pct = (100 * peak).checked_div(max).unwrap_or(0);
    view! {
        <span class="meter" class:is-near={pct > NEAR_LIMIT_PCT} class:is-over={peak > max}>
            <svg aria-hidden="true">
                <rect class="track" width="100%" height="100%" />
                <rect width=format!("{}%", pct.min(100)) height="100%" />
            </svg>
            <span>{Locale::current().share(peak, max)}</span>
        </span>
    }
    .into_any()
}
