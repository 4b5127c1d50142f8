use axum::Json;
use axum::response::Response;
use headroom_model::findings::Measures;
use headroom_model::policy::Algorithm;
use headroom_model::secrets::key_as_kept;
use headroom_service::support::TenantCase;
use headroom_service::text::Locale;
use headroom_store::filter::Filter;
use headroom_store::read::{KeyUsage, LimitUsage, TenantPressure};
use serde::{Deserialize, Serialize};

use super::extract::{ApiPath, Named, Read, StaffRead, TenantPath, TenantRead};
use super::{Answer, csv};
use crate::http::Problem;

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ApiKeyPath {
    key: String,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct Tenants {
    items: Vec<TenantPressure>,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct TenantUsage {
    limits: Vec<LimitUsage>,
}

/// Every tenant seen in the period, and every key without a tenant, ranked by pressure
#[utoipa::path(get, path = "/api/v1/{api}/tenants", operation_id = "tenants", params(ApiPath, Filter), responses((status = 200, body = Tenants)))]
pub async fn list(Read(reader, filter): StaffRead) -> Answer<Tenants> {
    Ok(Json(Tenants { items: reader.tenants_by_pressure(&filter).await? }))
}

/// The same, as CSV
#[utoipa::path(get, path = "/api/v1/{api}/tenants.csv", operation_id = "tenants_csv", params(ApiPath, Filter), responses((status = 200, body = String, content_type = "text/csv")))]
pub async fn export(Read(reader, filter): StaffRead) -> Result<Response, Problem> {
    csv::list("tenants", &reader.tenants_by_pressure(&filter).await?)
}

/// A tenant's usage of each tenant or key limit, over whole minutes, or that of one `key`
#[utoipa::path(get, path = "/api/v1/{api}/tenants/{tenant}/usage", params(ApiPath, TenantPath, Filter), responses((status = 200, body = TenantUsage)))]
pub async fn usage(Read(reader, filter): TenantRead) -> Answer<TenantUsage> {
    let reader = reader.of_key(filter.key.as_deref());
    Ok(Json(TenantUsage { limits: reader.usage(filter.period(), reader.id()).await? }))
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
        algorithm: Algorithm,
        /// The tokens that a bucket gains in a window. Its `max` is its size.
        refill: Option<i64>,
    }
    let reader = reader.of_key(filter.key.as_deref());
    let policy = reader.policy_during(filter.period());
    let refill = |limit: &str, key: Option<&str>| {
        let bucket = policy.limit(limit).filter(|limit| limit.algorithm.is_bucket())?;
        Some(bucket.for_caller(Some(reader.id()), key).max)
    };
    let limits = reader.usage(filter.period(), reader.id()).await?;
    let rows = limits.iter().flat_map(|LimitUsage { limit, max, window_secs, total, keys, algorithm, .. }| {
        let parts =
            if keys.is_empty() { vec![KeyUsage { key: None, max: *max, measures: *total }] } else { keys.clone() };
        parts.into_iter().map(|KeyUsage { key, max, measures }| Row {
            limit,
            max,
            window_secs: *window_secs,
            algorithm: *algorithm,
            refill: refill(limit, key.as_deref()),
            key,
            measures,
        })
    });
    csv::list("usage", &Vec::from_iter(rows))
}

/// An API key's usage of each limit that counts by key, whether or not the log names its tenant
#[utoipa::path(get, path = "/api/v1/{api}/keys/{key}/usage", params(ApiPath, ApiKeyPath, Filter), responses((status = 200, body = TenantUsage)))]
pub async fn key_usage(Read(reader, filter): StaffRead, Named(path): Named<ApiKeyPath>) -> Answer<TenantUsage> {
    Ok(Json(TenantUsage { limits: reader.key_usage(filter.period(), &key_as_kept(&path.key)).await? }))
}

/// Why a tenant was refused, what it did to its journeys, and its idempotency errors by pattern
#[utoipa::path(get, path = "/api/v1/{api}/tenants/{tenant}/diagnosis", params(ApiPath, TenantPath, Filter), responses((status = 200, body = TenantCase)))]
pub async fn diagnosis(Read(reader, filter): StaffRead, Named(path): Named<TenantPath>) -> Answer<TenantCase> {
    Ok(Json(TenantCase::open(&reader, &path.tenant, filter.period(), Locale::default().asked_by(&filter)?).await?))
}
