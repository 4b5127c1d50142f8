//! Extractors that authorise a request, then yield what it may read.

use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use headroom_model::findings::HitRef;
use headroom_store::access::{LaunchAdmin, Scope, TenantAdmin};
use headroom_store::error::Error;
use headroom_store::filter::Filter;
use headroom_store::read::{Reader, StaffReader, TenantReader};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::http::{Problem, Server};

const MAX_JSON_BYTES: usize = 256 * 1024;

/// A read of the API in the path, with the filter in the query.
pub struct Read<R = Reader>(pub R, pub Filter);

pub type StaffRead = Read<StaffReader>;

/// Of the tenant in the path or, in the portal, of the caller's own.
pub type TenantRead = Read<TenantReader>;

pub struct Desk(pub TenantAdmin);

pub struct Launches(pub LaunchAdmin);

/// JSON whatever the content type, which `curl -d` gets wrong. An empty body is `null`.
pub struct JsonBody<T>(pub T);

/// The path's segments by name, with a problem document if one is malformed.
pub struct Named<T>(pub T);

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ApiPath {
    pub api: String,
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub struct TenantPath {
    pub tenant: String,
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub struct HitPath {
    /// A hit's `ref`.
    #[serde(rename = "ref")]
    #[param(value_type = String)]
    pub reference: HitRef,
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub struct LaunchPath {
    pub id: i64,
}

impl FromRequestParts<Server> for Read {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self, Problem> {
        let Named(ApiPath { api }) = Named::from_request_parts(parts, server).await?;
        let scope = parts.extensions.get::<Scope>().ok_or(Error::Forbidden)?;
        Ok(Self(server.store.reader(scope, &api).await?, Filter::from_query(parts.uri.query().unwrap_or_default())?))
    }
}

impl FromRequestParts<Server> for StaffRead {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self, Problem> {
        let Read(reader, filter) = Read::<Reader>::from_request_parts(parts, server).await?;
        Ok(Self(reader.into_staff()?, filter))
    }
}

impl FromRequestParts<Server> for TenantRead {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self, Problem> {
        let Read(reader, filter) = Read::<Reader>::from_request_parts(parts, server).await?;
        let in_path = Named::from_request_parts(parts, server).await.ok().map(|Named(TenantPath { tenant })| tenant);
        let tenant = in_path.as_deref().or(filter.tenant.as_deref()).or(reader.own_tenant()).ok_or(Error::Forbidden)?;
        Ok(Self(reader.of_tenant(tenant).await?, filter))
    }
}

impl FromRequestParts<Server> for Desk {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self, Problem> {
        let Named(ApiPath { api }) = Named::from_request_parts(parts, server).await?;
        Ok(Self(server.store.tenant_admin(parts.extensions.get().ok_or(Error::Forbidden)?, &api).await?))
    }
}

impl FromRequestParts<Server> for Launches {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self, Problem> {
        let Named(ApiPath { api }) = Named::from_request_parts(parts, server).await?;
        Ok(Self(server.store.launch_admin(parts.extensions.get().ok_or(Error::Forbidden)?, &api).await?))
    }
}

impl<T: DeserializeOwned> FromRequest<Server> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &Server) -> Result<Self, Problem> {
        let bytes = body_within(request.into_body(), MAX_JSON_BYTES).await?;
        let json = serde_json::from_slice(if bytes.is_empty() { b"null" } else { &bytes });
        Ok(Self(json.map_err(|why| Error::Invalid(format!("the body is not the JSON expected: {why}")))?))
    }
}

pub async fn body_within(body: Body, most_bytes: usize) -> Result<Bytes, Problem> {
    let too_large =
        |_| Problem::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is at most {} KiB", most_bytes / 1024));
    axum::body::to_bytes(body, most_bytes).await.map_err(too_large)
}

impl<T: DeserializeOwned + Send> FromRequestParts<Server> for Named<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self, Problem> {
        if parts.uri.path().contains("%00") {
            return Err(Problem::new(StatusCode::BAD_REQUEST, "the path holds a NUL byte"));
        }
        let path = Path::from_request_parts(parts, server).await;
        path.map(|Path(named)| Self(named)).map_err(|rejection| Problem::new(rejection.status(), rejection.body_text()))
    }
}
