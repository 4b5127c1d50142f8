use axum::Json;
use headroom_store::Filter;
use headroom_store::read::{JourneyTimeline, KeyTimeline};
use serde::Deserialize;

use super::Answer;
use super::extract::{ApiPath, Named, Read, StaffRead};

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub struct JourneyPath {
    journey: String,
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub struct KeyPath {
    idempotency_key: String,
}

/// A journey's requests, near the time `at` if it is given
#[utoipa::path(get, path = "/api/v1/{api}/journeys/{journey}", params(ApiPath, JourneyPath, Filter), responses((status = 200, body = JourneyTimeline)))]
pub async fn journey(Read(reader, filter): StaffRead, Named(path): Named<JourneyPath>) -> Answer<JourneyTimeline> {
    Ok(Json(reader.journey(&path.journey, filter.at).await?))
}

/// The uses of an idempotency key, by one `key` or `tenant` and near the time `at` if they are given
#[utoipa::path(get, path = "/api/v1/{api}/idempotency-keys/{idempotency_key}", params(ApiPath, KeyPath, Filter), responses((status = 200, body = KeyTimeline)))]
pub async fn idempotency_key(Read(reader, filter): StaffRead, Named(path): Named<KeyPath>) -> Answer<KeyTimeline> {
    Ok(Json(reader.idempotency_key(&path.idempotency_key, &filter, filter.at).await?))
}
