//! Who may call each route. A route that is not listed here refuses everyone.

use axum::extract::{MatchedPath, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::headers::authorization::Bearer;
use axum_extra::headers::{Authorization, HeaderMapExt};
use headroom_store::{Role, Scope};

use super::{Problem, Server, pages, session};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Audience {
    Anyone,
    Senders,
    /// Staff, and tenants for what is their own.
    Readers,
    Staff,
    Nobody,
}

fn audience(route: &str) -> Audience {
    match route {
        "/healthz" | "/readyz" | "/assets/{hash}/{file}" | "/sign-in" | "/sign-in/link" | "/sign-out" => {
            Audience::Anyone
        }

        "/ingest/{api}" => Audience::Senders,

        "/api/v1/openapi.json"
        | "/api/v1/{api}/policy"
        | "/api/v1/{api}/hits"
        | "/api/v1/{api}/hits.csv"
        | "/api/v1/{api}/tenants/{tenant}/usage"
        | "/api/v1/{api}/tenants/{tenant}/usage.csv" => Audience::Readers,

        "/api/v1/search"
        | "/api/v1/{api}/status"
        | "/api/v1/{api}/hits/{ref}"
        | "/api/v1/{api}/hits/{ref}/reply"
        | "/api/v1/{api}/episodes"
        | "/api/v1/{api}/episodes.csv"
        | "/api/v1/{api}/episode"
        | "/api/v1/{api}/episode/reply"
        | "/api/v1/{api}/tenants"
        | "/api/v1/{api}/tenants.csv"
        | "/api/v1/{api}/tenants/{tenant}/diagnosis"
        | "/api/v1/{api}/addresses"
        | "/api/v1/{api}/addresses.csv"
        | "/api/v1/{api}/address"
        | "/api/v1/{api}/journeys/{journey}"
        | "/api/v1/{api}/idempotency-keys/{idempotency_key}"
        | "/"
        | "/search"
        | "/apis/{api}"
        | "/apis/{api}/hits"
        | "/apis/{api}/hit"
        | "/apis/{api}/episodes"
        | "/apis/{api}/episode"
        | "/apis/{api}/tenants"
        | "/apis/{api}/tenant"
        | "/apis/{api}/addresses"
        | "/apis/{api}/address"
        | "/apis/{api}/journey"
        | "/apis/{api}/idempotency-key"
        | "/apis/{api}/policy" => Audience::Staff,

        _ => Audience::Nobody,
    }
}

impl Audience {
    const fn admits(self, role: Role) -> bool {
        match self {
            Self::Anyone => true,
            Self::Senders => matches!(role, Role::Ingest | Role::Admin),
            Self::Readers => !matches!(role, Role::Ingest),
            Self::Staff => role.is_staff(),
            Self::Nobody => false,
        }
    }
}

/// Lets a request through with its [`Scope`], or answers for it.
pub async fn guard(State(server): State<Server>, route: MatchedPath, mut request: Request, next: Next) -> Response {
    let audience = audience(route.as_str());
    if audience == Audience::Anyone {
        return next.run(request).await;
    }
    let problem = match authenticate(&server, request.headers()).await {
        Ok(Some(scope)) if audience.admits(scope.role()) => {
            request.extensions_mut().insert(scope);
            return next.run(request).await;
        }
        Ok(Some(_)) => headroom_store::Error::Forbidden.into(),
        Ok(None) if pages::is_page(request.uri()) => {
            return Redirect::to(&session::sign_in_path(request.uri())).into_response();
        }
        Ok(None) => Problem::new(StatusCode::UNAUTHORIZED, "send a valid token as `Authorization: Bearer TOKEN`"),
        Err(error) => Problem::from(error),
    };
    pages::refuse(server, request, problem).await
}

async fn authenticate(server: &Server, headers: &axum::http::HeaderMap) -> headroom_store::Result<Option<Scope>> {
    match (headers.typed_get::<Authorization<Bearer>>(), session::secret(headers)) {
        (Some(bearer), _) => server.store.authenticate_token(&bearer.token().into()).await,
        (None, Some(session)) => server.store.authenticate_session(&session).await,
        (None, None) => Ok(None),
    }
}
