//! Stands before every route: authenticates the caller, and holds it to the table in [`access`](super::access).

use std::net::IpAddr;

use axum::extract::{MatchedPath, RawPathParams, Request, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::headers::authorization::Bearer;
use axum_extra::headers::{Authorization, HeaderMapExt};
use headroom_app::request::is_in_portal;
use headroom_store::access::Scope;
use headroom_store::error::Error;

use super::access::Audience;
use super::client_ip::ClientIp;
use super::cookies::Purpose;
use super::{Problem, Server, pages, sign_in};

/// Lets a request through with its [`Scope`], or answers for it.
pub async fn guard(
    State(server): State<Server>,
    route: MatchedPath,
    segments: RawPathParams,
    ClientIp(ip): ClientIp,
    mut request: Request,
    next: Next,
) -> Response {
    let audience = match Audience::of(request.method(), route.as_str()) {
        Some(Audience::Anyone) => return next.run(request).await,
        Some(audience) => audience,
        None => return Problem::new(StatusCode::METHOD_NOT_ALLOWED, "this path takes another method").into_response(),
    };
    let in_portal = is_in_portal(route.as_str());
    let problem = match authenticate(&server, request.headers(), in_portal, ip).await {
        Ok(Some(scope)) => {
            let admission = admit(audience, &scope, &segments);
            request.extensions_mut().insert(scope);
            match admission {
                Ok(()) => return next.run(request).await,
                Err(refusal) => refusal.into(),
            }
        }
        Ok(None) if pages::is_page(request.uri()) && !in_portal => {
            let wanted = request.uri().path_and_query().filter(|_| request.method() == Method::GET);
            return Redirect::to(&sign_in::path(wanted.map(|wanted| wanted.as_str()), None)).into_response();
        }
        Ok(None) => Problem::new(StatusCode::UNAUTHORIZED, "send a valid token as `Authorization: Bearer TOKEN`"),
        Err(error) => Problem::from(error),
    };
    pages::refuse(server, request, problem).await
}

fn admit(audience: Audience, scope: &Scope, segments: &RawPathParams) -> headroom_store::error::Result<()> {
    if !audience.admits(scope) {
        return Err(Error::Forbidden);
    }
    segments.iter().filter(|(name, _)| *name == "api").try_for_each(|(_, api)| scope.require_api(api))
}

/// The portal has a cookie of its own, so that staff can look into it and stay signed in.
async fn authenticate(
    server: &Server,
    headers: &HeaderMap,
    in_portal: bool,
    ip: IpAddr,
) -> headroom_store::error::Result<Option<Scope>> {
    if let Some(bearer) = headers.typed_get::<Authorization<Bearer>>() {
        return server.store.authenticate_token(&bearer.token().into(), ip).await;
    }
    match server.cookies().get(headers, if in_portal { Purpose::Portal } else { Purpose::Staff }) {
        Some(session) => server.store.authenticate_session(&session.as_str().into(), ip).await,
        None => Ok(None),
    }
}
