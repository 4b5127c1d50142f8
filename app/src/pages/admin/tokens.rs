use headroom_store::access::{Admin, CredentialKind, Role};
use headroom_store::error::Result;
use leptos::prelude::*;
use strum::VariantArray;

use crate::components::{Choice, CredentialTable, Field, Panel, PostForm, role_options};
use crate::visit::Visit;

pub async fn tokens(visit: Visit, admin: Admin) -> Result<AnyView> {
    let (credentials, apis) = tokio::try_join!(admin.credentials(), visit.apis())?;
    let (tokens, links) = credentials.into_iter().partition(|credential| credential.kind == CredentialKind::Token);
    let apis = apis.into_iter().map(|api| (api.clone(), api)).chain([(String::new(), t!("every-api"))]).collect();
    Ok(view! {
        <Panel title=t!("token-new") note=t!("token-new-note")>
            <PostForm action="create" class="filters">
                <Field name="label" label=t!("column-name") />
                <Choice name="role" label=t!("column-role") options=role_options(Role::VARIANTS) />
                <Choice name="api" label=t!("column-api") options=apis />
                <Field name="tenant" label=t!("token-tenant") optional=true />
                <Field name="source" label=t!("token-source") optional=true />
                <button class="button is-primary">{t!("token-create")}</button>
            </PostForm>
        </Panel>
        <Panel title=t!("tokens")><CredentialTable credentials=tokens empty=t!("no-tokens") /></Panel>
        <Panel title=t!("links") note=t!("links-note")><CredentialTable credentials=links empty=t!("no-links") /></Panel>
    }
    .into_any())
}
