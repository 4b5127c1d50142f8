use axum::body::Body;
use axum::extract::{RawQuery, State};
use axum::{Extension, Json};
use headroom_service::support::Search;
use headroom_store::access::Scope;
use headroom_store::filter::Filter;

use super::Answer;
use super::extract::body_within;
use crate::http::Server;
use crate::http::pages::MAX_PASTE_BYTES;

/// Search every API for what a ticket holds
///
/// The body is the ticket's text. `at` and `tz` say when it happened, where the text does not.
#[utoipa::path(
    post,
    path = "/api/v1/search",
    params(Filter),
    request_body(content = String, content_type = "text/plain"),
    responses((status = 200, body = Search)),
)]
pub async fn search(
    State(server): State<Server>,
    Extension(scope): Extension<Scope>,
    RawQuery(query): RawQuery,
    body: Body,
) -> Answer<Search> {
    let filter = Filter::from_query(&query.unwrap_or_default())?;
    let ticket = body_within(body, MAX_PASTE_BYTES).await?;
    Ok(Json(Search::run(&server.store, &scope, &String::from_utf8_lossy(&ticket), &filter).await?))
}
