//! The HTTP server: ingest, the JSON API and the pages, all behind one table of who may call what.

mod access;
mod api;
mod assets;
mod headers;
mod pages;
mod problem;
mod public_url;
mod session;

use axum::extract::{FromRef, State};
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Router, middleware};
use headroom_store::Store;
use leptos::config::LeptosOptions;
use tower_http::compression::{CompressionLayer, CompressionLevel};
use tower_http::csrf::CsrfLayer;

pub use problem::Problem;
pub use public_url::PublicUrl;

use crate::ingest::Ingest;

#[derive(Clone)]
pub struct Server {
    pub store: Store,
    pub ingest: Ingest,
    url: PublicUrl,
}

impl FromRef<Server> for LeptosOptions {
    fn from_ref(_: &Server) -> Self {
        assets::leptos_options()
    }
}

pub fn router(store: Store, url: PublicUrl) -> Router {
    let server = Server { ingest: Ingest::start(store.clone()), store, url };
    Router::new()
        .route("/healthz", get("ok"))
        .route("/readyz", get(ready))
        .merge(assets::routes())
        .merge(session::routes())
        .merge(api::routes())
        .merge(pages::routes())
        .route_layer(middleware::from_fn_with_state(server.clone(), access::guard))
        .method_not_allowed_fallback(async || {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "this path takes another method")
        })
        .fallback(pages::not_found)
        .layer(CsrfLayer::new())
        .layer(middleware::map_response(headers::harden))
        .layer(CompressionLayer::new().quality(CompressionLevel::Precise(4)))
        .with_state(server)
}

async fn ready(State(server): State<Server>) -> Result<&'static str, Problem> {
    server.store.ping().await?;
    Ok("ok")
}
