//! Signs browsers in and out. A secret is traded for a cookie at once, so it never stays in the address bar.

use axum::extract::{Query, State};
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Form, Router};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use headroom_store::Secret;
use serde::Deserialize;

use super::{Problem, Server};

const COOKIE: &str = "headroom_session";

#[derive(Deserialize)]
struct SignIn {
    secret: Secret,
    next: Option<String>,
}

pub fn routes() -> Router<Server> {
    Router::new()
        .route("/sign-in", post(async |state, jar, Form(form)| sign_in(state, jar, form).await))
        // A link checker's HEAD must not use the link up.
        .route("/sign-in/link", get(async |state, jar, Query(link)| sign_in(state, jar, link).await).head(async || ()))
        .route("/sign-out", post(sign_out))
}

pub fn secret(headers: &HeaderMap) -> Option<Secret> {
    CookieJar::from_headers(headers).get(COOKIE).map(|cookie| cookie.value().into())
}

/// The sign-in page, set to come back to `wanted`.
pub fn sign_in_path(wanted: &Uri) -> String {
    match wanted.path_and_query().map(|wanted| wanted.as_str()) {
        None | Some("/") => "/sign-in".into(),
        Some(next) => format!("/sign-in?{}", serde_urlencoded::to_string([("next", next)]).unwrap_or_default()),
    }
}

async fn sign_in(
    State(server): State<Server>,
    jar: CookieJar,
    SignIn { secret, next }: SignIn,
) -> Result<Response, Problem> {
    let Some(session) = server.store.sign_in(&secret).await? else {
        return Ok(Redirect::to("/sign-in?failed").into_response());
    };
    let cookie =
        Cookie::build((COOKIE, session.reveal().to_owned())).path("/").http_only(true).same_site(SameSite::Lax);
    let next = next.as_deref().filter(|next| is_own_path(next)).unwrap_or("/");
    Ok((jar.add(cookie.secure(server.url.is_https())), Redirect::to(next)).into_response())
}

async fn sign_out(
    State(server): State<Server>,
    headers: HeaderMap,
    jar: CookieJar,
) -> Result<impl IntoResponse, Problem> {
    if let Some(session) = secret(&headers) {
        server.store.revoke(&session).await?;
    }
    Ok((jar.remove(Cookie::build(COOKIE).path("/")), Redirect::to("/sign-in")))
}

/// Browsers read `//host` and `/\host` as another site.
fn is_own_path(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}
