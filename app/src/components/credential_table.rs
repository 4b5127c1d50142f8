//! Tokens and links, each with its last use and a way to revoke it.

use headroom_service::text::Locale;
use headroom_store::access::{Credential, CredentialKind};
use leptos::prelude::*;

use super::{Confirm, Table};
use crate::context::Current;

const COLUMNS: &[(&str, &str)] = &[
    ("column-name", ""),
    ("column-grants", "wide"),
    ("column-created", "roomy"),
    ("column-expires", "roomy"),
    ("column-last-use", ""),
    ("column-actions", "actions"),
];

#[component]
pub fn CredentialTable(credentials: Vec<Credential>, empty: String) -> impl IntoView {
    let locale = Locale::current();
    let rows = credentials.into_iter().map(|credential| {
        let Credential { id, kind, role, api, tenant, source, label, created_by, created_at, .. } = credential;
        let (expires_at, last_used_at) = (credential.expires_at, credential.last_used_at);
        let confined = [api, tenant, source].into_iter().flatten().collect::<Vec<_>>().join(" · ");
        let is_spent = kind == CredentialKind::Link && last_used_at.is_some();
        let sort = t!(if is_spent { "credential-spent".into() } else { format!("credential-{kind}") });
        let or_never = |time: Option<_>| time.map_or_else(|| t!("never"), |time| locale.minute(time));
        view! {
            <tr>
                <td class="prose">{label} <div class="note">{sort} " #" {id}</div></td>
                <td class="wide prose">{t!(format!("role-{role}"))} <div class="note">{confined}</div></td>
                <td class="roomy prose"><span class="time">{locale.minute(created_at)}</span> <div class="note">{created_by}</div></td>
                <td class="roomy time">{or_never(expires_at)}</td>
                <td class="prose time">{or_never(last_used_at)}</td>
                <td class="actions"><Confirm action="revoke" id=id.to_string() label=t!("revoke") question=t!("revoke-question") /></td>
            </tr>
        }
        .into_any()
    });
    view! { <Table columns=COLUMNS rows=rows.collect() empty /> }
}
