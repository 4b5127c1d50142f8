use axum::Json;
use headroom_service::support::PolicySheet;
use headroom_store::now;
use headroom_store::read::Status;

use super::Answer;
use super::extract::{ApiPath, Read, StaffRead};

/// How much is analysed, and how much is waiting
#[utoipa::path(get, path = "/api/v1/{api}/status", params(ApiPath), responses((status = 200, body = Status)))]
pub async fn status(Read(reader, _): StaffRead) -> Answer<Status> {
    Ok(Json(reader.status().await?))
}

/// The limits, caps and flows in effect at the time `at`, or else at `to` or now, and any drift from them
#[utoipa::path(get, path = "/api/v1/{api}/policy", params(ApiPath), responses((status = 200, body = PolicySheet)))]
pub async fn policy(Read(reader, filter): Read) -> Answer<PolicySheet> {
    Ok(Json(PolicySheet::at(&reader, filter.at.or(filter.to).unwrap_or_else(now)).await?))
}
