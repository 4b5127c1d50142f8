use axum::Json;
use headroom_service::support::timelines::{self, JourneyTimeline, KeyTimeline};
use headroom_store::error::Error;
use headroom_store::filter::Filter;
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
    Ok(Json(timelines::journey(&reader, &path.journey, filter.at).await?))
}

/// The uses of an idempotency key, near the time `at` if it is given
///
/// If several callers used it, `tenant` or `key` must say whose uses are wanted.
#[utoipa::path(get, path = "/api/v1/{api}/idempotency-keys/{idempotency_key}", params(ApiPath, KeyPath, Filter), responses((status = 200, body = KeyTimeline)))]
pub async fn idempotency_key(Read(reader, filter): StaffRead, Named(path): Named<KeyPath>) -> Answer<KeyTimeline> {
    let timeline = timelines::idempotency_key(&reader, &path.idempotency_key, &filter, filter.at).await?;
    if timeline.owners.len() > 1 {
        let why = "several callers used this idempotency key; choose one with `tenant` or `key`";
        return Err(Error::Invalid(why.into()).into());
    }
    Ok(Json(timeline))
}
