//! The JSON API, and the OpenAPI document that is generated from it.

mod addresses;
mod alerts;
mod csv;
mod episodes;
mod extract;
mod hits;
mod launches;
mod overview;
mod parameters;
mod portal;
mod search;
mod sources;
mod tenant_admin;
mod tenants;
mod timelines;
mod what_ifs;

use axum::routing::get;
use axum::{Json, Router, middleware};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(super) use extract::{ApiPath, LaunchPath, Named};

use super::{Problem, Server};

type Answer<T> = Result<Json<T>, Problem>;

#[derive(OpenApi)]
#[openapi(
    info(title = "Headroom", description = "Errors are RFC 9457 problem documents. Another tenant's data answers 404."),
    security(("token" = [])),
)]
struct Document;

pub fn routes() -> Router<Server> {
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(crate::ingest::ingest))
        .routes(routes!(search::search))
        .routes(routes!(overview::status))
        .routes(routes!(overview::policy))
        .routes(routes!(sources::list))
        .routes(routes!(sources::load_keys))
        .routes(routes!(hits::list))
        .routes(routes!(hits::export))
        .routes(routes!(hits::one))
        .routes(routes!(hits::reply))
        .routes(routes!(episodes::list))
        .routes(routes!(episodes::export))
        .routes(routes!(episodes::one))
        .routes(routes!(episodes::reply))
        .routes(routes!(tenants::list))
        .routes(routes!(tenants::export))
        .routes(routes!(tenants::usage))
        .routes(routes!(tenants::export_usage))
        .routes(routes!(tenants::key_usage))
        .routes(routes!(tenants::diagnosis))
        .routes(routes!(portal::outlook))
        .routes(routes!(portal::fixes))
        .routes(routes!(portal::hit))
        .routes(routes!(portal::networks))
        .routes(routes!(portal::export_networks))
        .routes(routes!(tenant_admin::create_link))
        .routes(routes!(tenant_admin::revoke_link))
        .routes(routes!(tenant_admin::set_name))
        .routes(routes!(tenant_admin::load_names))
        .routes(routes!(addresses::list))
        .routes(routes!(addresses::export))
        .routes(routes!(addresses::one))
        .routes(routes!(launches::plan))
        .routes(routes!(launches::habits))
        .routes(routes!(launches::list, launches::enter))
        .routes(routes!(launches::one, launches::replace, launches::remove))
        .routes(routes!(launches::review))
        .routes(routes!(launches::brief))
        .routes(routes!(launches::own_launches, launches::announce))
        .routes(routes!(timelines::journey))
        .routes(routes!(timelines::idempotency_key))
        .routes(routes!(alerts::list))
        .routes(routes!(what_ifs::list, what_ifs::start))
        .routes(routes!(what_ifs::one))
        .routes(routes!(what_ifs::cancel))
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    parameters::describe_in(&mut document);
    router
        .route("/api/v1/openapi.json", get(Json(document)))
        .route_layer(middleware::from_fn(parameters::refuse_others))
        .merge(portal::routes_for_browsers())
}
