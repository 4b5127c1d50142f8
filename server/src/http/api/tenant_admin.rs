//! What the API's own backend calls to name its tenants and let them into the portal.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use headroom_formats::tenant_names::TenantNames;
use headroom_model::time::{MINUTE, Time};
use headroom_service::text::Language;
use headroom_store::access::{LoadedNames, Validity};
use headroom_store::error::Error;
use headroom_store::filter::{Filter, Last};
use serde::{Deserialize, Serialize};

use super::Answer;
use super::extract::{ApiPath, Desk, JsonBody, Named, TenantPath, body_within};
use crate::http::forms::MAX_TABLE_BYTES;
use crate::http::{Problem, Server};

#[derive(Default, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LinkRequest {
    /// Such as `30s`; a minute by default. At most `10m` for the `portal` role, and `90d` for staff.
    expires_in: Option<String>,
    /// For staff only.
    reusable: bool,
    /// Sets the tenant's display name.
    name: Option<String>,
    /// For the audit log, such as who in the tenant it is for.
    label: Option<String>,
    /// A language tag. By default, or if the portal lacks that language, the browser's.
    lang: Option<String>,
    /// An IANA time zone. By default, the browser's.
    tz: Option<String>,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct Link {
    id: i64,
    url: String,
    expires_at: Option<Time>,
}

#[derive(Default, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Name {
    /// An empty one removes it.
    name: String,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct Loaded {
    names: usize,
    /// How many of their tenants have no usage on record.
    unseen: usize,
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub struct LinkPath {
    id: i64,
}

/// Make a link that opens a tenant's portal
#[utoipa::path(post, path = "/api/v1/{api}/tenants/{tenant}/links", params(ApiPath, TenantPath), request_body = Option<LinkRequest>, responses((status = 201, body = Link)))]
pub async fn create_link(
    State(server): State<Server>,
    Desk(admin): Desk,
    Named(ApiPath { api }): Named<ApiPath>,
    Named(TenantPath { tenant }): Named<TenantPath>,
    JsonBody(request): JsonBody<Option<LinkRequest>>,
) -> Result<(StatusCode, Json<Link>), Problem> {
    let LinkRequest { expires_in, reusable, name, label, lang, tz } = request.unwrap_or_default();
    let lifetime = expires_in.map_or(Ok(Last(MINUTE)), |length| length.parse());
    let Last(lifetime) = lifetime.map_err(|why| Error::Invalid(format!("`expires_in`: {why}")))?;
    let tz =
        tz.map(|zone| zone.parse()).transpose().map_err(|_| Error::Invalid("`tz` is not an IANA time zone".into()))?;
    let lang = lang.as_deref().and_then(Language::accepted).map(|language| language.to_string());
    let validity = Validity { lifetime, is_reusable: reusable };
    let link = admin.create_link(&tenant, validity, label.as_deref(), name.as_deref()).await?;
    let url = server.settings.url.portal(&api, &tenant, &link.secret, &Filter { lang, tz, ..Filter::default() });
    Ok((StatusCode::CREATED, Json(Link { id: link.id, url, expires_at: link.expires_at })))
}

/// Revoke a link, and end the sessions that were opened with it
#[utoipa::path(delete, path = "/api/v1/{api}/tenants/{tenant}/links/{id}", params(ApiPath, TenantPath, LinkPath), responses((status = 204)))]
pub async fn revoke_link(
    Desk(admin): Desk,
    Named(TenantPath { tenant }): Named<TenantPath>,
    Named(LinkPath { id }): Named<LinkPath>,
) -> Result<StatusCode, Problem> {
    admin.revoke_link(&tenant, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Set a tenant's display name
#[utoipa::path(put, path = "/api/v1/{api}/tenants/{tenant}/name", params(ApiPath, TenantPath), request_body = Name, responses((status = 204)))]
pub async fn set_name(
    Desk(admin): Desk,
    Named(TenantPath { tenant }): Named<TenantPath>,
    JsonBody(Name { name }): JsonBody<Name>,
) -> Result<StatusCode, Problem> {
    admin.set_names(&[(tenant, name)]).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Load display names from CSV of `tenant,name`, up to 16 MiB. Other tenants keep theirs
#[utoipa::path(post, path = "/api/v1/{api}/tenant-names", params(ApiPath), request_body(content = String, content_type = "text/csv"), responses((status = 200, body = Loaded)))]
pub async fn load_names(Desk(admin): Desk, body: Body) -> Answer<Loaded> {
    let file = TenantNames::from_csv(&body_within(body, MAX_TABLE_BYTES).await?).map_err(Error::invalid)?;
    let LoadedNames { names, unseen } = admin.load_names(&file).await?;
    Ok(Json(Loaded { names, unseen }))
}
