use headroom_service::text::Locale;
use headroom_store::access::{Account, Admin, Credential, Role};
use headroom_store::error::Result;
use leptos::prelude::*;

use crate::components::{Choice, Confirm, Facts, Field, Panel, PostForm, Table, role_options};
use crate::context::Current;
use crate::visit::Visit;

const COLUMNS: &[(&str, &str)] =
    &[("column-account", ""), ("column-role", ""), ("column-last-sign-in", "wide"), ("column-actions", "actions")];

pub async fn accounts(_: Visit, admin: Admin) -> Result<AnyView> {
    let mut rows = Vec::new();
    for account in admin.accounts().await? {
        let revocations = admin.revocations_on_removal(account.id).await?;
        rows.push(row(account, &revocations.revoked));
    }
    let facts = Role::STAFF.map(|role| Some((t!(format!("role-{role}")), t!(format!("role-{role}-may")).into_any())));
    Ok(view! {
        <div class="panel"><Table columns=COLUMNS rows empty=t!("no-accounts") /></div>
        <div class="pair">
            <Panel title=t!("account-add") note=t!("account-add-note")>
                <PostForm action="add">
                    <Field name="email" label=t!("column-email") kind="email" />
                    <Choice name="role" label=t!("column-role") options=role_options(&Role::STAFF) />
                    <button class="button is-primary">{t!("account-add")}</button>
                </PostForm>
            </Panel>
            <Panel title=t!("roles")><Facts facts=facts.into() /></Panel>
        </div>
    }
    .into_any())
}

fn row(
    Account { id, email, role, issuer, has_password, last_sign_in }: Account,
    revoked_on_removal: &[Credential],
) -> AnyView {
    let is_local = issuer.is_none();
    let way = issuer.unwrap_or_else(|| t!(if has_password { "password" } else { "account-invited" }));
    let label = t!("role-of", email = &email);
    let role = match is_local {
        true => view! {
            <PostForm action="set_role" id=id.to_string() class="inline">
                <Choice name="role" label options=role_options(&Role::STAFF) chosen=role.to_string() />
                <button class="button">{t!("save")}</button>
            </PostForm>
        }
        .into_any(),
        false => t!(format!("role-{role}")).into_any(),
    };
    let reset = is_local
        .then(|| view! { <Confirm action="reset" id=id.to_string() label=t!("account-reset") question=t!("account-reset-question") /> });
    let mut question = t!(if is_local { "account-remove-question" } else { "account-remove-provider-question" });
    if !revoked_on_removal.is_empty() {
        let list = Locale::current().credentials(revoked_on_removal);
        question = format!("{question} {}", t!("account-remove-revokes", list = list));
    }
    view! {
        <tr>
            <td class="prose">{email} <div class="note">{way}</div></td>
            <td>{role}</td>
            <td class="wide time">{last_sign_in.map_or_else(|| t!("never"), |time| Locale::current().minute(time))}</td>
            <td class="actions">{reset} <Confirm action="remove" id=id.to_string() label=t!("remove") question /></td>
        </tr>
    }
    .into_any()
}
