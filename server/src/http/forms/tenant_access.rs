use axum::response::Response;
use headroom_app::request::Outcome;
use headroom_store::access::{ValidationError, Validity};
use headroom_store::filter::{Filter, Last, required};
use serde::Deserialize;

use super::{Done, Id, Submission, filled};
use crate::http::api::{ApiPath, Named};
use crate::http::sign_in::Parameters;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(super) enum AccessForm {
    ViewAs,
    Link { label: String, lifetime: String },
    Revoke { id: Id },
    Name { name: String },
}

pub(super) async fn tenant_access(
    Named(ApiPath { api }): Named<ApiPath>,
    Submission(page, form): Submission<AccessForm>,
) -> Response {
    let done = async {
        let (store, scope) = (&page.server.store, page.scope()?);
        let tenant = required("tenant", Filter::from_query(page.parts.uri.query().unwrap_or_default())?.tenant)?;
        let admin = store.tenant_admin(scope, &api).await?;
        match form {
            AccessForm::ViewAs => {
                let session = store.view_as(scope, &api, &tenant).await?;
                Ok(Done::SignedIn { to: Parameters::default().landing(&session), session })
            }
            AccessForm::Link { label, lifetime } => {
                let Last(lifetime) = lifetime.parse().map_err(|_| ValidationError::LinkLifetime)?;
                let link =
                    admin.create_link(&tenant, Validity { lifetime, is_reusable: true }, filled(&label), None).await?;
                let url = page.server.settings.url.portal(&api, &tenant, &link.secret, &Filter::default());
                Ok(Done::Shown(Outcome::Revealed { what: "link", secret: url.as_str().into() }))
            }
            AccessForm::Revoke { id: Id(id) } => admin.revoke_link(&tenant, id).await.map(|()| Done::Saved),
            AccessForm::Name { name } => admin.set_names(&[(tenant, name)]).await.map(|()| Done::Saved),
        }
    };
    let done = done.await;
    page.answer(done).await
}
