use axum::body::Body;
use axum::extract::State;
use axum::{Extension, Json};
use headroom_formats::key_table::KeyTable;
use headroom_store::access::Scope;
use headroom_store::error::Error;
use headroom_store::filter::Filter;
use headroom_store::read::SourceHealth;
use serde::{Deserialize, Serialize};

use super::Answer;
use super::extract::{ApiPath, Named, Read, StaffRead, body_within};
use crate::http::Server;
use crate::http::forms::MAX_TABLE_BYTES;

#[derive(Serialize, utoipa::ToSchema)]
pub struct Sources {
    items: Vec<SourceHealth>,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct LoadedKeys {
    keys: usize,
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub struct SourcePath {
    api: String,
    source: String,
}

/// Each source's lag, volume, missing fields and rejected lines
#[utoipa::path(get, path = "/api/v1/{api}/sources", operation_id = "sources", params(ApiPath, Filter), responses((status = 200, body = Sources)))]
pub async fn list(Read(reader, filter): StaffRead) -> Answer<Sources> {
    Ok(Json(Sources { items: reader.sources(filter.period()).await? }))
}

/// Replace a source's key table with CSV of `key,tenant`, up to 16 MiB. Only fingerprints are kept
#[utoipa::path(put, path = "/api/v1/{api}/sources/{source}/keys", params(SourcePath), request_body(content = String, content_type = "text/csv"), responses((status = 200, body = LoadedKeys)))]
pub async fn load_keys(
    State(server): State<Server>,
    Extension(scope): Extension<Scope>,
    Named(SourcePath { api, source }): Named<SourcePath>,
    body: Body,
) -> Answer<LoadedKeys> {
    let table = KeyTable::from_csv(&body_within(body, MAX_TABLE_BYTES).await?).map_err(Error::invalid)?;
    server.store.admin(&scope)?.set_key_table(&api, &source, &table).await?;
    Ok(Json(LoadedKeys { keys: table.iter().len() }))
}
