//! Mounts the Leptos app.

use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::handler::Handler;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Form, Router};
use headroom_app::{App, Installation, Pasted, Refusal, shell};
use leptos::prelude::provide_context;
use leptos_axum::{LeptosRoutes, generate_route_list, render_app_async_with_context};

use super::{Problem, Server, assets};

pub const MAX_PASTE_BYTES: usize = 256 * 1024;

pub fn routes() -> Router<Server> {
    Router::new()
        .leptos_routes_with_handler(generate_route_list(App), render)
        .route("/search", post(search.layer(DefaultBodyLimit::max(MAX_PASTE_BYTES))))
}

pub fn is_page(uri: &Uri) -> bool {
    !["/api/", "/ingest"].iter().any(|prefix| uri.path().starts_with(prefix))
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

/// A ticket is posted, because it may hold a secret that must not reach a URL or a log.
async fn search(State(server): State<Server>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let form = Form::<Pasted>::from_request(Request::from_parts(parts.clone(), body), &()).await;
    let mut request = Request::from_parts(parts, axum::body::Body::empty());
    match form {
        Ok(Form(pasted)) => drop(request.extensions_mut().insert(pasted)),
        Err(rejection) => drop(request.extensions_mut().insert(Refusal(rejection.status()))),
    }
    render(State(server), request).await
}

async fn render(State(server): State<Server>, request: Request) -> Response {
    let installation = Installation { store: server.store, url: server.url.to_string() };
    let provide = move || provide_context(installation.clone());
    render_app_async_with_context(provide, || shell(assets::leptos_options(), assets::has_islands()))(request).await
}
