//! The planner, and stored launches.

use axum::Json;
use axum::http::StatusCode;
use headroom_model::traffic_profile::TrafficProfile;
use headroom_service::planning::traffic_profile;
use headroom_service::planning::{self, Brief, Entry, LaunchCase, ListedLaunch, OwnLaunch};
use headroom_simulate::planner::{Launch, Plan};
use headroom_store::error::Error;
use headroom_store::filter::Filter;
use headroom_store::now;
use serde::{Deserialize, Serialize};

use super::Answer;
use super::extract::{ApiPath, JsonBody, LaunchPath, Launches, Named, Read, StaffRead, TenantPath, TenantRead};
use crate::http::Problem;

type Created<T> = Result<(StatusCode, Json<T>), Problem>;

#[derive(Serialize, utoipa::ToSchema)]
pub struct LaunchList<T> {
    items: Vec<T>,
}

#[derive(Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Review {
    /// Whether the limits that it needs have been deployed.
    deployed: bool,
}

/// Forecast a launch, under the policy in effect now or `at` a time
#[utoipa::path(post, path = "/api/v1/{api}/plan", params(ApiPath, Filter), request_body = Launch, responses((status = 200, body = Plan)))]
pub async fn plan(Read(reader, filter): StaffRead, JsonBody(launch): JsonBody<Launch>) -> Answer<Plan> {
    let planned = planning::plan(reader.policy_at(filter.at.unwrap_or_else(now)), &launch).await?;
    Ok(Json(planned.map_err(Error::invalid)?))
}

/// A tenant's mix, address concentration and baseline over the last 7 days. Null if none of its users was seen
#[utoipa::path(get, path = "/api/v1/{api}/tenants/{tenant}/habits", params(ApiPath, TenantPath), responses((status = 200, body = Option<TrafficProfile>)))]
pub async fn habits(Read(reader, _): StaffRead, Named(path): Named<TenantPath>) -> Answer<Option<TrafficProfile>> {
    Ok(Json(traffic_profile(&reader, &path.tenant).await?))
}

/// Up to 100 launches, of every tenant or of `tenant`: those to come, and then the latest past ones
#[utoipa::path(get, path = "/api/v1/{api}/launches", operation_id = "launches", params(ApiPath, Filter), responses((status = 200, body = LaunchList<ListedLaunch>)))]
pub async fn list(Read(reader, filter): StaffRead) -> Answer<LaunchList<ListedLaunch>> {
    Ok(Json(LaunchList { items: ListedLaunch::all(&reader, filter.tenant.as_deref()).await? }))
}

/// Enter a launch, as reviewed. `launch.tenant` is required
#[utoipa::path(post, path = "/api/v1/{api}/launches", operation_id = "enter_launch", params(ApiPath), request_body = Entry, responses((status = 201, body = ListedLaunch)))]
pub async fn enter(
    Read(reader, _): StaffRead,
    Launches(admin): Launches,
    JsonBody(entry): JsonBody<Entry>,
) -> Created<ListedLaunch> {
    let id = admin.save(None, &entry.draft(&reader)?).await?;
    Ok((StatusCode::CREATED, Json(ListedLaunch::one(&reader, id).await?)))
}

/// A launch with its plan and, once it has begun, what happened
#[utoipa::path(get, path = "/api/v1/{api}/launches/{id}", operation_id = "launch", params(ApiPath, LaunchPath), responses((status = 200, body = LaunchCase)))]
pub async fn one(Read(reader, _): StaffRead, Named(LaunchPath { id }): Named<LaunchPath>) -> Answer<LaunchCase> {
    Ok(Json(LaunchCase::open(&reader, id).await?))
}

/// Replace a launch, which counts as reviewing it
#[utoipa::path(put, path = "/api/v1/{api}/launches/{id}", operation_id = "replace_launch", params(ApiPath, LaunchPath), request_body = Entry, responses((status = 200, body = ListedLaunch)))]
pub async fn replace(
    Read(reader, _): StaffRead,
    Launches(admin): Launches,
    Named(LaunchPath { id }): Named<LaunchPath>,
    JsonBody(entry): JsonBody<Entry>,
) -> Answer<ListedLaunch> {
    admin.save(Some(id), &entry.draft(&reader)?).await?;
    Ok(Json(ListedLaunch::one(&reader, id).await?))
}

/// Remove a launch
#[utoipa::path(delete, path = "/api/v1/{api}/launches/{id}", operation_id = "remove_launch", params(ApiPath, LaunchPath), responses((status = 204)))]
pub async fn remove(
    Launches(admin): Launches,
    Named(LaunchPath { id }): Named<LaunchPath>,
) -> Result<StatusCode, Problem> {
    admin.remove(id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Accept a launch's figures as they are, and say whether its limits are deployed
#[utoipa::path(put, path = "/api/v1/{api}/launches/{id}/review", params(ApiPath, LaunchPath), request_body = Review, responses((status = 200, body = ListedLaunch)))]
pub async fn review(
    Read(reader, _): StaffRead,
    Launches(admin): Launches,
    Named(LaunchPath { id }): Named<LaunchPath>,
    JsonBody(Review { deployed }): JsonBody<Review>,
) -> Answer<ListedLaunch> {
    admin.review(id, deployed).await?;
    Ok(Json(ListedLaunch::one(&reader, id).await?))
}

/// The policy diff that a launch needs, and the quietest hours to deploy it in
#[utoipa::path(get, path = "/api/v1/{api}/launches/{id}/brief", params(ApiPath, LaunchPath), responses((status = 200, body = Brief)))]
pub async fn brief(Read(reader, _): StaffRead, Named(LaunchPath { id }): Named<LaunchPath>) -> Answer<Brief> {
    Ok(Json(Brief::of(&reader, &LaunchCase::open(&reader, id).await?).await?))
}

/// A tenant's own launches, and where each stands
#[utoipa::path(get, path = "/api/v1/{api}/tenants/{tenant}/launches", params(ApiPath, TenantPath), responses((status = 200, body = LaunchList<OwnLaunch>)))]
pub async fn own_launches(Read(reader, _): TenantRead) -> Answer<LaunchList<OwnLaunch>> {
    Ok(Json(LaunchList { items: OwnLaunch::all(&reader).await? }))
}

/// Announce a launch, for ops to review
#[utoipa::path(post, path = "/api/v1/{api}/tenants/{tenant}/launches", params(ApiPath, TenantPath), request_body = Entry, responses((status = 201, body = OwnLaunch)))]
pub async fn announce(
    Read(reader, _): TenantRead,
    Launches(admin): Launches,
    JsonBody(entry): JsonBody<Entry>,
) -> Created<OwnLaunch> {
    let id = admin.announce(&entry.announcement(&reader)?).await?;
    Ok((StatusCode::CREATED, Json(OwnLaunch::one(&reader, id).await?)))
}
