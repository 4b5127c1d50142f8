//! What are this API's limits?

use headroom_model::policy::{Cap, Ceiling, Counts, Policy};
use headroom_service::text::Locale;
use headroom_store::error::Result;
use headroom_store::now;
use headroom_store::read::Override;
use leptos::prelude::*;

use crate::components::{Content, Panel, Table, count, limit_label};
use crate::context::Current;
use crate::visit::ApiVisit;

const LIMIT_COLUMNS: &[(&str, &str)] =
    &[("column-limit", ""), ("column-allows", ""), ("column-routes", "wide"), ("column-counts", "wide")];
const OVERRIDE_COLUMNS: &[(&str, &str)] = &[("column-limit", ""), ("column-for", ""), ("column-allows", "")];
const FLOW_COLUMNS: &[(&str, &str)] = &[
    ("column-flow", ""),
    ("column-requests", "number"),
    ("column-per-address", "number"),
    ("column-per-tenant", "number"),
];
const CAP_COLUMNS: &[(&str, &str)] = &[("column-cap", ""), ("column-most", "number")];

pub async fn policy(visit: ApiVisit) -> Result<Content> {
    let (reader, at) = (&visit.reader, visit.filter.at.unwrap_or_else(now));
    let (policy, fit) = (reader.policy_at(at), reader.policy_fit_by(at).await?);
    let answer = t!(if policy.fixed { "policy-fixed" } else { "policy-adjustable" }, limits = policy.limits.len());
    let overrides = reader.overrides(policy).await?;
    let body = view! { {limit_tables(policy, &overrides)} {other_tables(policy)} };
    Ok(Content::new(t!("section-policy"), answer, body).with_fit(&fit).timeless())
}

/// The rate limits, and their overrides.
pub fn limit_tables(policy: &Policy, overrides: &[Override]) -> AnyView {
    let locale = Locale::current();
    let limits = policy.limits.iter().map(|limit| {
        let counts = match (limit.algorithm, limit.counts) {
            (algorithm, Counts::Attempts) if algorithm.is_bucket() => t!("counts-tokens"),
            (_, counts) => t!(format!("counts-{counts}")),
        };
        let routes = policy.routes_of(limit).map(|route| view! { <div>{route.to_string()}</div> });
        view! {
            <tr>
                <td>{limit_label(&limit.name, limit.per)}</td>
                <td class="prose">
                    {t!("allowance-per", allowance = locale.allowance(limit), per = limit.per.to_string())}
                    <div class="note">{t!(format!("algorithm-{}", limit.algorithm))}</div>
                    <div class="note">{t!(if limit.before_auth { "before-auth" } else { "after-auth" })}</div>
                </td>
                <td class="wide code">{routes.collect_view()}</td>
                <td class="wide prose muted">{counts}</td>
            </tr>
        }
        .into_any()
    });
    let overrides = overrides.iter().map(|&Override { per, name, limit }| {
        let allowance = match locale.allowance(limit) {
            whole if per == limit.per => whole,
            each => t!("allowance-per", allowance = each, per = limit.per.to_string()),
        };
        view! {
            <tr>
                <td>{limit_label(&limit.name, limit.per)}</td>
                <td class="prose">{locale.subject(per, Some(name))}</td>
                <td class="prose">{allowance}</td>
            </tr>
        }
        .into_any()
    });
    view! {
        {table("policy-limits", Some(t!("policy-limits-note")), LIMIT_COLUMNS, limits.collect())}
        {table("policy-overrides", None, OVERRIDE_COLUMNS, overrides.collect())}
    }
    .into_any()
}

/// The flows, caps, idempotency rules and assumptions.
pub fn other_tables(policy: &Policy) -> AnyView {
    let locale = Locale::current();
    let translated = |text: &str| policy.translated(text, &locale.language.to_string()).to_owned();
    let flows = policy.flows.iter().map(|flow| {
        let Ceiling { flow, requests, users_per_ip, users_per_tenant } = policy.ceiling(flow);
        let users = [users_per_ip, users_per_tenant]
            .map(|users| view! { <td class="number">{users.map(|users| locale.number(users))}</td> });
        view! { <tr><td>{flow}</td> {count(requests, "number")} {users}</tr> }.into_any()
    });
    let caps = policy.caps.iter().map(|Cap { name, max, unit }| {
        view! { <tr><td class="prose">{translated(name)}</td> <td class="number">{locale.number(*max)} " " {unit.as_deref().map(translated)}</td></tr> }.into_any()
    });
    let list = |id: &str, items: Vec<String>| {
        let items = Vec::from_iter(items.into_iter().map(|item| view! { <li>{item}</li> }));
        (!items.is_empty()).then(|| view! { <Panel title=t!(id)><div class="advice"><ul>{items}</ul></div></Panel> })
    };
    let idempotency = policy.idempotency.iter().flat_map(|rules| {
        let answer =
            |id, answer: &headroom_model::policy::Answer| t!(id, status = answer.status, error = &answer.error);
        let scope = t!(
            "policy-keys",
            methods = locale.list(&rules.methods, "and"),
            per = rules.per.to_string(),
            length = rules.max_key_length
        );
        let rules_in_order = [
            Some(scope),
            Some(t!("policy-kept", length = locale.length(rules.kept))),
            Some(answer("policy-conflict", &rules.conflict)),
            Some(answer("policy-in-progress", &rules.in_progress)),
            rules.unsupported.as_ref().map(|unsupported| answer("policy-unsupported", unsupported)),
        ];
        rules_in_order.into_iter().flatten()
    });
    view! {
        <div class="pair">
            {table("policy-flows", Some(t!("policy-flows-note")), FLOW_COLUMNS, flows.collect())}
            {table("policy-caps", None, CAP_COLUMNS, caps.collect())}
            <div class="stack">
                {list("split-idempotency", idempotency.collect())}
                {list("policy-assumptions", policy.assumptions.iter().map(|text| translated(text)).collect())}
            </div>
        </div>
    }
    .into_any()
}

/// Nothing, if it has no rows.
fn table(id: &str, note: Option<String>, columns: &'static [(&str, &str)], rows: Vec<AnyView>) -> Option<AnyView> {
    let title = t!(id);
    (!rows.is_empty())
        .then(|| view! { <Panel title note><Table columns rows empty=String::new() /></Panel> }.into_any())
}
