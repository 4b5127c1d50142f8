//! Mounts the Leptos app.

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use headroom_app::request::{Chosen, Embedders, Refusal, is_in_portal};
use headroom_app::shell::{App, shell};
use headroom_app::visit::Installation;
use leptos::prelude::provide_context;
use leptos_axum::{LeptosRoutes, generate_route_list, render_app_async_with_context};

use super::cookies::Purpose;
use super::{Problem, Server, assets};

pub const MAX_PASTE_BYTES: usize = 256 * 1024;

pub fn routes() -> Router<Server> {
    Router::new().leptos_routes_with_handler(generate_route_list(App), render)
}

pub fn is_page(uri: &Uri) -> bool {
    !["/api/", "/ingest", "/v1/", "/metrics"].iter().any(|prefix| uri.path().starts_with(prefix))
}

pub async fn not_found(State(server): State<Server>, request: Request) -> Response {
    refuse(server, request, Problem::new(StatusCode::NOT_FOUND, "no such path")).await
}

/// Tells a browser with a page, and any other caller with the problem document.
pub async fn refuse(server: Server, mut request: Request, problem: Problem) -> Response {
    if !is_page(request.uri()) {
        return problem.into_response();
    }
    request.extensions_mut().insert(Refusal(problem.status()));
    render(State(server), request).await
}

pub async fn render(State(server): State<Server>, mut request: Request) -> Response {
    let language =
        server.cookies().get(request.headers(), Purpose::Language).and_then(|language| language.parse().ok());
    if let Some(language) = language {
        request.extensions_mut().insert(Chosen(language));
    }
    if is_in_portal(request.uri().path()) {
        // If the database is away, the page says so and no site may frame it.
        request.extensions_mut().insert(Embedders(server.store.embedding_origins().await.unwrap_or_default()));
    }
    let (store, settings) = (server.store.clone(), &server.settings);
    let installation = Installation { store, url: settings.url.to_string(), has_provider: settings.provider.is_some() };
    let provide = move || provide_context(installation.clone());
    render_app_async_with_context(provide, || shell(assets::leptos_options(), assets::has_islands()))(request).await
}
