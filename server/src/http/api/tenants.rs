use axum::Json;
use axum::response::Response;
use headroom_app::support::TenantCase;
use headroom_app::text::Voice;
use headroom_store::Filter;
use headroom_store::read::{KeyUsage, LimitUsage, Measures, TenantPressure};
use serde::Serialize;

use super::extract::{ApiPath, Named, Read, StaffRead, TenantPath, TenantRead};
use super::{Answer, csv};
use crate::http::Problem;

#[derive(Serialize, utoipa::ToSchema)]
pub struct Tenants {
    items: Vec<TenantPressure>,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct TenantUsage {
    limits: Vec<LimitUsage>,
}

/// Every tenant seen in the period, ranked by pressure
#[utoipa::path(get, path = "/api/v1/{api}/tenants", operation_id = "tenants", params(ApiPath, Filter), responses((status = 200, body = Tenants)))]
pub async fn list(Read(reader, filter): StaffRead) -> Answer<Tenants> {
    Ok(Json(Tenants { items: reader.tenants_by_pressure(&filter).await? }))
}

/// The same, as CSV
#[utoipa::path(get, path = "/api/v1/{api}/tenants.csv", operation_id = "tenants_csv", params(ApiPath, Filter), responses((status = 200, body = String, content_type = "text/csv")))]
pub async fn export(Read(reader, filter): StaffRead) -> Result<Response, Problem> {
    csv::list("tenants", &reader.tenants_by_pressure(&filter).await?)
}

/// A tenant's usage of each tenant or key limit, over whole minutes
#[utoipa::path(get, path = "/api/v1/{api}/tenants/{tenant}/usage", params(ApiPath, TenantPath, Filter), responses((status = 200, body = TenantUsage)))]
pub async fn usage(Read(reader, filter): Read, Named(path): Named<TenantPath>) -> Answer<TenantUsage> {
    Ok(Json(TenantUsage { limits: reader.usage(filter.period(), &path.tenant).await? }))
}

/// The same as CSV, a row for each limit and key
#[utoipa::path(get, path = "/api/v1/{api}/tenants/{tenant}/usage.csv", operation_id = "usage_csv", params(ApiPath, TenantPath, Filter), responses((status = 200, body = String, content_type = "text/csv")))]
pub async fn export_usage(Read(reader, filter): TenantRead) -> Result<Response, Problem> {
    #[derive(Serialize)]
    struct Row<'a> {
        limit: &'a str,
        max: i64,
        window_secs: i64,
        key: Option<String>,
        #[serde(flatten)]
        measures: Measures,
    }
    let limits = reader.usage(filter.period(), reader.id()).await?;
    let rows = limits.iter().flat_map(|LimitUsage { limit, max, window_secs, total, keys, .. }| {
        let parts =
            if keys.is_empty() { vec![KeyUsage { key: None, max: *max, measures: *total }] } else { keys.clone() };
        parts.into_iter().map(|KeyUsage { key, max, measures }| Row {
            limit,
            max,
            window_secs: *window_secs,
            key,
            measures,
        })
    });
    csv::list("usage", &Vec::from_iter(rows))
}

/// Why a tenant was refused, what it did to its journeys, and its idempotency errors by pattern
#[utoipa::path(get, path = "/api/v1/{api}/tenants/{tenant}/diagnosis", params(ApiPath, TenantPath, Filter), responses((status = 200, body = TenantCase)))]
pub async fn diagnosis(Read(reader, filter): StaffRead, Named(path): Named<TenantPath>) -> Answer<TenantCase> {
    Ok(Json(TenantCase::open(&reader, &path.tenant, filter.period(), Voice::asked_by(&filter)?).await?))
}
