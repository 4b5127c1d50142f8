use axum::response::Response;
use headroom_store::access::Secret;
use serde::Deserialize;

use super::{Done, Submission};

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum AccountForm {
    Create {
        email: String,
        password: Secret,
    },
    SetPassword {
        #[serde(default)]
        current_password: Secret,
        password: Secret,
    },
}

pub async fn account(Submission(page, form): Submission<AccountForm>) -> Response {
    let done = async {
        let (store, scope) = (&page.server.store, page.scope()?);
        let session = match form {
            AccountForm::Create { email, password } => store.create_own_account(scope, &email, password).await?,
            AccountForm::SetPassword { current_password, password } => {
                store.set_password(scope, current_password, password).await?
            }
        };
        Ok(Done::SignedIn { session, to: "/account?saved".into() })
    };
    let done = done.await;
    page.answer(done).await
}
