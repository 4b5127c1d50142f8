use axum::Json;
use headroom_model::alerts::Alert;
use headroom_store::filter::Filter;
use serde::Serialize;

use super::Answer;
use super::extract::{ApiPath, Read, StaffRead};

#[derive(Serialize, utoipa::ToSchema)]
pub struct Alerts {
    items: Vec<Alert>,
}

/// Up to `page_size` alerts: the open ones, then those that overlap the period, each newest first
#[utoipa::path(get, path = "/api/v1/{api}/alerts", operation_id = "alerts", params(ApiPath, Filter), responses((status = 200, body = Alerts)))]
pub async fn list(Read(reader, filter): StaffRead) -> Answer<Alerts> {
    Ok(Json(Alerts { items: reader.alerts(&filter).await? }))
}
