//! The HTTP server: ingest, the JSON API and the pages, all behind one table of who may call what.

mod access;
mod api;
mod assets;
mod client_ip;
mod connections;
mod cookies;
mod forms;
mod guard;
mod headers;
mod metrics;
mod oidc;
mod pages;
mod problem;
mod public_url;
mod settings;
mod sign_in;

use std::ops::Deref;
use std::sync::Arc;

use axum::extract::{FromRef, Request, State};
use axum::routing::get;
use axum::{Router, middleware};
use headroom_store::database::Store;
use leptos::config::LeptosOptions;
use tower_http::compression::predicate::{DefaultPredicate, Predicate, SizeAbove};
use tower_http::compression::{CompressionLayer, CompressionLevel};
use tower_http::csrf::CsrfLayer;
use tower_http::timeout::RequestBodyTimeoutLayer;

use crate::ingest::{Ingest, otlp};
use crate::jobs::Activity;
use cookies::Cookies;

pub use assets::has_islands;
pub use connections::serve;
pub use problem::Problem;
pub use public_url::PublicUrl;
pub use settings::{Settings, networks};

/// Every layer clones it for every request, so it is one pointer.
#[derive(Clone)]
pub struct Server(Arc<Services>);

pub struct Services {
    pub store: Store,
    pub(crate) ingest: Ingest,
    pub(crate) settings: Arc<Settings>,
    answers: metrics::Answers,
}

impl Deref for Server {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.0
    }
}

impl Server {
    fn cookies(&self) -> Cookies {
        Cookies { is_https: self.settings.url.is_https() }
    }
}

impl FromRef<Server> for LeptosOptions {
    fn from_ref(_: &Server) -> Self {
        assets::leptos_options()
    }
}

pub fn router(store: Store, settings: Settings, activity: Activity) -> Router {
    let server = Server(Arc::new(Services {
        ingest: Ingest::new(store.clone()),
        store,
        settings: Arc::new(settings),
        answers: metrics::Answers::default(),
    }));
    // What fits in a packet gains nothing, and setting up gzip costs more than a small post does.
    let is_worth_compressing = DefaultPredicate::new().and(SizeAbove::new(1_024));
    Router::new()
        .merge(assets::routes())
        .merge(sign_in::routes())
        .merge(oidc::routes())
        .merge(forms::routes())
        .merge(api::routes())
        .merge(otlp::routes())
        .merge(pages::routes())
        .route_layer(middleware::map_request_with_state(activity, note_activity))
        // Monitors call these at all hours, so they do not count as activity.
        .route("/healthz", get("ok"))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics::scrape))
        .route_layer(middleware::from_fn_with_state(server.clone(), guard::guard))
        .fallback(pages::not_found)
        .layer(CsrfLayer::new())
        .layer(middleware::from_fn_with_state(server.clone(), metrics::observe))
        .layer(RequestBodyTimeoutLayer::new(connections::PATIENCE))
        .layer(middleware::map_response(headers::harden))
        .layer(CompressionLayer::new().quality(CompressionLevel::Precise(4)).compress_when(is_worth_compressing))
        .with_state(server)
}

async fn ready(State(server): State<Server>) -> Result<&'static str, Problem> {
    server.store.ping().await?;
    Ok("ok")
}

async fn note_activity(State(activity): State<Activity>, request: Request) -> Request {
    activity.note();
    request
}
