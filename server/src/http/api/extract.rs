//! Extractors that authorise a request, then yield what it may read.

use axum::extract::{FromRequestParts, Path};
use axum::http::StatusCode;
use axum::http::request::Parts;
use headroom_engine::HitRef;
use headroom_store::read::{Reader, StaffReader};
use headroom_store::{Error, Filter, Scope};
use serde::Deserialize;

use crate::http::{Problem, Server};

/// A read of the API in the path, with the filter in the query.
pub struct Read<R = Reader>(pub R, pub Filter);

pub type StaffRead = Read<StaffReader>;

/// The path's segments by name, with a problem document if one is malformed.
pub struct Named<T>(pub T);

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ApiPath {
    api: String,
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

impl<T: serde::de::DeserializeOwned + Send> FromRequestParts<Server> for Named<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self, Problem> {
        if parts.uri.path().contains("%00") {
            return Err(Problem::new(StatusCode::BAD_REQUEST, "the path holds a NUL byte"));
        }
        let path = Path::from_request_parts(parts, server).await;
        path.map(|Path(named)| Self(named)).map_err(|rejection| Problem::new(rejection.status(), rejection.body_text()))
    }
}
