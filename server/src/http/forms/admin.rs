use axum::response::Response;
use headroom_app::request::Outcome;
use headroom_formats::tenant_names::TenantNames;
use headroom_store::access::{Grant, Revocations, Role};
use headroom_store::error::Error;
use serde::Deserialize;

use super::{Done, Id, Submission, Upload, filled};

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(super) enum AccountsForm {
    Add { email: String, role: Role },
    SetRole { id: Id, role: Role },
    Reset { id: Id },
    Remove { id: Id },
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(super) enum TokensForm {
    Create { label: String, role: Role, api: String, tenant: String, source: String },
    Revoke { id: Id },
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(super) enum EmbeddingForm {
    Allow { origin: String },
    Remove { id: String },
}

pub(super) async fn accounts(Submission(page, form): Submission<AccountsForm>) -> Response {
    let done = async {
        let admin = page.admin()?;
        let invitation = match form {
            AccountsForm::Add { email, role } => admin.add_account(&email, role).await?,
            AccountsForm::Reset { id: Id(id) } => admin.reset_account(id).await?,
            AccountsForm::SetRole { id: Id(id), role } => return admin.set_role(id, role).await.map(changed),
            AccountsForm::Remove { id: Id(id) } => return admin.remove_account(id).await.map(changed),
        };
        Ok(Done::Shown(Outcome::Revealed {
            what: "invitation",
            secret: page.server.settings.url.sign_in(&invitation.secret).as_str().into(),
        }))
    };
    let done = done.await;
    page.answer(done).await
}

fn changed(revocations: Revocations) -> Done {
    if revocations.is_empty() { Done::Saved } else { Done::Shown(Outcome::AccountChanged(revocations)) }
}

pub(super) async fn tokens(Submission(page, form): Submission<TokensForm>) -> Response {
    let done = async {
        match form {
            TokensForm::Create { label, role, api, tenant, source } => {
                let [api, tenant, source] = [api, tenant, source].map(|field| filled(&field).map(String::from));
                let token = page.admin()?.create_token(&Grant { role, api, tenant, source }, filled(&label)).await?;
                Ok(Done::Shown(Outcome::Revealed { what: "token", secret: token.secret }))
            }
            TokensForm::Revoke { id: Id(id) } => page.admin()?.revoke(id).await.map(|()| Done::Saved),
        }
    };
    let done = done.await;
    page.answer(done).await
}

pub(super) async fn embedding(Submission(page, form): Submission<EmbeddingForm>) -> Response {
    let done = async {
        match form {
            EmbeddingForm::Allow { origin } => page.admin()?.allow_origin(&origin).await.map(drop),
            EmbeddingForm::Remove { id: origin } => page.admin()?.remove_origin(&origin).await,
        }
    };
    let done = done.await;
    page.answer(done.map(|()| Done::Saved)).await
}

pub(super) async fn names(Upload(page, fields): Upload) -> Response {
    let done = async {
        let names = TenantNames::from_csv(fields.bytes("file")).map_err(Error::invalid)?;
        page.server.store.tenant_admin(page.scope()?, &fields.text("api")).await?.load_names(&names).await
    };
    let done = done.await;
    page.answer(done.map(|loaded| Done::Shown(Outcome::NamesLoaded(loaded)))).await
}
