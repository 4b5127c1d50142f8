//! What the portal shows, as JSON and CSV. Staff who call these get the tenant's view too.

use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router};
use headroom_app::visit::with_period;
use headroom_service::portal::{Fixes, Outlook, OwnHitCase};
use headroom_service::text::Locale;
use headroom_store::filter::Filter;
use headroom_store::read::RefusedNetwork;
use serde::Serialize;
use serde_json::{Value, json};

use super::extract::{ApiPath, HitPath, Named, Read, TenantPath, TenantRead};
use super::{Answer, csv, hits, tenants};
use crate::http::{Problem, Server};

#[derive(Serialize, utoipa::ToSchema)]
pub struct Networks {
    items: Vec<RefusedNetwork>,
}

/// The portal's cookie goes only to the portal's paths, so its downloads are there too.
pub fn routes_for_browsers() -> Router<Server> {
    Router::new()
        .route("/portal/{api}/revision", get(revision))
        .route("/portal/{api}/usage.csv", get(tenants::export_usage))
        .route("/portal/{api}/hits.csv", get(hits::export))
        .route("/portal/{api}/networks.csv", get(export_networks))
}

async fn revision(Read(reader, _): Read) -> Answer<Value> {
    Ok(Json(json!({"revision": reader.extent().await?.revision})))
}

/// Each limit's current window, peak, headroom, previous period, weekly pattern and trend
///
/// The period is the last hour by default. Sentences are in `lang`, and weekdays and hours in `tz`.
#[utoipa::path(get, path = "/api/v1/{api}/tenants/{tenant}/outlook", params(ApiPath, TenantPath, Filter), responses((status = 200, body = Outlook)))]
pub async fn outlook(Read(reader, filter): TenantRead) -> Answer<Outlook> {
    let (locale, extent) = (Locale::default().asked_by(&filter)?, reader.extent().await?);
    Ok(Json(Outlook::of(&reader, extent, &with_period(filter, extent), locale).await?))
}

/// A tenant's 429s and idempotency errors by cause, each with what to change, in `lang`
#[utoipa::path(get, path = "/api/v1/{api}/tenants/{tenant}/fixes", params(ApiPath, TenantPath, Filter), responses((status = 200, body = Fixes)))]
pub async fn fixes(Read(reader, filter): TenantRead) -> Answer<Fixes> {
    Ok(Json(
        Fixes::of(&reader.of_key(filter.key.as_deref()), filter.period(), Locale::default().asked_by(&filter)?).await?,
    ))
}

/// One of a tenant's hits with its cause and fix, by the `ref` that the tenant's own list gives it
#[utoipa::path(get, path = "/api/v1/{api}/tenants/{tenant}/hits/{ref}", operation_id = "own_hit", params(ApiPath, TenantPath, HitPath, Filter), responses((status = 200, body = OwnHitCase)))]
pub async fn hit(Read(reader, filter): TenantRead, Named(path): Named<HitPath>) -> Answer<OwnHitCase> {
    Ok(Json(OwnHitCase::open(&reader, path.reference, Locale::default().asked_by(&filter)?).await?))
}

/// Every address at which an IP limit refused a tenant, the most refused first, with its share of each
#[utoipa::path(get, path = "/api/v1/{api}/tenants/{tenant}/networks", params(ApiPath, TenantPath, Filter), responses((status = 200, body = Networks)))]
pub async fn networks(Read(reader, filter): TenantRead) -> Answer<Networks> {
    Ok(Json(Networks { items: reader.refused_networks(filter.period()).await? }))
}

/// The same, as CSV
#[utoipa::path(get, path = "/api/v1/{api}/tenants/{tenant}/networks.csv", operation_id = "networks_csv", params(ApiPath, TenantPath, Filter), responses((status = 200, body = String, content_type = "text/csv")))]
pub async fn export_networks(Read(reader, filter): TenantRead) -> Result<Response, Problem> {
    csv::list("networks", &reader.refused_networks(filter.period()).await?)
}
