use axum::Json;
use axum::response::Response;
use headroom_store::filter::{Filter, required};
use headroom_store::read::{AddressTotal, AddressTraffic, Buckets};
use serde::Serialize;

use super::extract::{ApiPath, Read, StaffRead};
use super::{Answer, csv};
use crate::http::Problem;

const MOST: usize = 1_000;

#[derive(Serialize, utoipa::ToSchema)]
pub struct Addresses {
    items: Vec<AddressTotal>,
    /// How many there are in all.
    total: i64,
}

/// The 1,000 most refused and busiest addresses, within `ip` if it is given
#[utoipa::path(get, path = "/api/v1/{api}/addresses", operation_id = "addresses", params(ApiPath, Filter), responses((status = 200, body = Addresses)))]
pub async fn list(Read(reader, filter): StaffRead) -> Answer<Addresses> {
    let period = filter.period();
    let (items, count) = reader.addresses_and_count(period, filter.ip, MOST).await?;
    Ok(Json(Addresses { items, total: count.addresses }))
}

/// All of them, as CSV
#[utoipa::path(get, path = "/api/v1/{api}/addresses.csv", operation_id = "addresses_csv", params(ApiPath, Filter), responses((status = 200, body = String, content_type = "text/csv")))]
pub async fn export(Read(reader, filter): StaffRead) -> Result<Response, Problem> {
    csv::list("addresses", &reader.addresses_and_count(filter.period(), filter.ip, usize::MAX).await?.0)
}

/// The users and tenants behind the address `ip`, by minute
#[utoipa::path(get, path = "/api/v1/{api}/address", operation_id = "address", params(ApiPath, Filter), responses((status = 200, body = AddressTraffic)))]
pub async fn one(Read(reader, filter): StaffRead) -> Answer<AddressTraffic> {
    Ok(Json(reader.address_traffic(Buckets::over(filter.period()), required("ip", filter.ip)?).await?))
}
