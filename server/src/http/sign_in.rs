//! Signs browsers in and out. A link's secret is traded for a cookie, so it does not stay in the address bar.

use std::net::IpAddr;

use axum::extract::{Query, RawQuery, Request, State};
use axum::http::{HeaderMap, Method, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use headroom_app::request::LinkPrompt;
use headroom_service::links::with_query;
use headroom_service::text::Language;
use headroom_store::access::{Grant, Scope, Secret, Session, ValidationError};
use headroom_store::error::Error;
use headroom_store::filter::Filter;
use serde::Deserialize;

use super::api::{ApiPath, Named};
use super::client_ip::ClientIp;
use super::cookies::{Framing, Purpose, removal, setting};
use super::forms::{Done, Submission};
use super::{Problem, Server, pages};

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum SignIn {
    Password { email: String, password: Secret },
    Token { secret: Secret },
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Parameters {
    secret: Secret,
    pub next: Option<String>,
    lang: Option<String>,
    tz: Option<String>,
    tenant: Option<String>,
    /// What the request for a link's page told, which the form on that page passes on.
    framing: Option<Framing>,
}

pub fn routes() -> Router<Server> {
    // A link checker's HEAD must not open a session.
    Router::new()
        .route("/sign-in", post(by_form))
        .route("/sign-in/link", get(by_link).post(by_link).head(async || ()))
        .route("/portal/{api}/enter", get(into_portal).post(into_portal).head(async || ()))
        .route("/sign-out", post(sign_out))
        .route("/portal/{api}/sign-out", post(leave_portal))
        .route("/language", get(choose_language))
}

/// The sign-in page, set to come back to `next`.
pub fn path(next: Option<&str>, failed: Option<ValidationError>) -> String {
    let (next, failed) = (next.filter(|next| *next != "/"), failed.map(|why| why.to_string()));
    match serde_urlencoded::to_string([("next", next), ("failed", failed.as_deref())]).unwrap_or_default() {
        query if query.is_empty() => "/sign-in".into(),
        query => format!("/sign-in?{query}"),
    }
}

impl Parameters {
    fn of(query: Option<&str>) -> Self {
        serde_urlencoded::from_str(query.unwrap_or_default()).unwrap_or_default()
    }

    pub fn then(next: Option<String>) -> Self {
        Self { next, ..Self::default() }
    }

    /// Where a new session begins.
    pub fn landing(&self, session: &Session) -> String {
        match &session.grant {
            Grant { api: Some(api), tenant: Some(tenant), .. } => self.portal(api, Some(tenant)),
            _ if session.needs_password => "/account".into(),
            _ => self.next().into(),
        }
    }

    fn portal(&self, api: &str, tenant: Option<&str>) -> String {
        let lang = self.language().map(|language| language.to_string());
        let tz = self.tz.as_deref().and_then(|zone| zone.parse().ok());
        with_query(
            &format!("/portal/{api}"),
            &Filter { tenant: tenant.map(String::from), lang, tz, ..Filter::default() },
        )
    }

    fn language(&self) -> Option<Language> {
        Language::accepted(self.lang.as_deref()?)
    }

    /// Browsers read `//host` and `/\host` as another site.
    fn next(&self) -> &str {
        let is_plain = |path: &str| path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
        let own =
            self.next.as_deref().filter(|path| path.starts_with('/') && !path.starts_with("//") && is_plain(path));
        own.unwrap_or("/")
    }
}

async fn by_form(ClientIp(ip): ClientIp, Submission(page, form): Submission<SignIn>) -> Response {
    let session = match form {
        SignIn::Password { email, password } => page.server.store.sign_in_with_password(&email, password, ip).await,
        SignIn::Token { secret } => page.server.store.sign_in(&secret, ip).await,
    };
    let parameters = Parameters::of(page.parts.uri.query());
    page.answer(session.map(|session| Done::SignedIn { to: parameters.landing(&session), session })).await
}

async fn by_link(State(server): State<Server>, ClientIp(ip): ClientIp, request: Request) -> Result<Response, Problem> {
    let link = Parameters::of(request.uri().query());
    open_link(server, ip, request, &link, |why| path(None, Some(why))).await
}

/// A spent link goes on to the portal, which shows this browser's session if it has one for that
/// tenant. So reloading a frame, or going back, is no error.
async fn into_portal(
    State(server): State<Server>,
    ClientIp(ip): ClientIp,
    Named(ApiPath { api }): Named<ApiPath>,
    request: Request,
) -> Result<Response, Problem> {
    let link = Parameters::of(request.uri().query());
    let api = api.replace(|next: char| !next.is_ascii_alphanumeric() && !"-_.".contains(next), "");
    open_link(server, ip, request, &link, |_| link.portal(&api, link.tenant.as_deref())).await
}

/// Chat and mail programs fetch the links that they show. So a GET never spends a single-use link: it gets a page
/// whose form posts the link back.
async fn open_link(
    server: Server,
    ip: IpAddr,
    mut request: Request,
    link: &Parameters,
    failed: impl FnOnce(ValidationError) -> String,
) -> Result<Response, Problem> {
    if request.method() != Method::POST
        && let Some(unused) = server.store.unused_link(&link.secret).await?
    {
        let action = match Framing::of(request.headers()) {
            Framing::CrossSite if link.framing.is_none() => format!("{}&framing=cross_site", request.uri()),
            _ => request.uri().to_string(),
        };
        request.extensions_mut().insert(LinkPrompt { link: unused, action });
        let page = pages::render(State(server), request).await;
        // The page's address holds the secret, and must not reach a proxy's log as the referrer of its stylesheet.
        return Ok(([(header::REFERRER_POLICY, "strict-origin")], page).into_response());
    }
    let session = server.store.sign_in(&link.secret, ip).await;
    land(&server, request.headers(), session, link, failed)
}

pub fn land(
    server: &Server,
    request: &HeaderMap,
    session: headroom_store::error::Result<Session>,
    parameters: &Parameters,
    failed: impl FnOnce(ValidationError) -> String,
) -> Result<Response, Problem> {
    let framing = parameters.framing.unwrap_or_else(|| Framing::of(request));
    match session {
        Ok(session) => Ok(signed_in(server, framing, &session, &parameters.landing(&session))),
        Err(Error::Validation(why)) => Ok(Redirect::to(&failed(why)).into_response()),
        Err(error) => Err(error.into()),
    }
}

pub fn signed_in(server: &Server, framing: Framing, session: &Session, to: &str) -> Response {
    (setting(server.cookies().of_session(session, framing)), Redirect::to(to)).into_response()
}

async fn sign_out(State(server): State<Server>, Extension(scope): Extension<Scope>) -> Result<Response, Problem> {
    server.store.sign_out(&scope).await?;
    Ok((setting(removal(server.cookies().make(Purpose::Staff, ""))), Redirect::to("/sign-in")).into_response())
}

async fn leave_portal(
    State(server): State<Server>,
    Extension(scope): Extension<Scope>,
    Named(ApiPath { api }): Named<ApiPath>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    server.store.sign_out(&scope).await?;
    let tenant = Filter { tenant: scope.tenant().map(String::from), ..Filter::default() };
    let to = match scope.is_view_as() {
        true => with_query(&format!("/apis/{api}/tenant"), &tenant),
        false => Parameters::of(query.as_deref()).portal(&api, None),
    };
    Ok((setting(removal(server.cookies().of_portal(&api, "", Framing::of(&headers)))), Redirect::to(&to))
        .into_response())
}

async fn choose_language(State(server): State<Server>, Query(choice): Query<Parameters>) -> impl IntoResponse {
    let mut cookie = server.cookies().make(Purpose::Language, &choice.language().unwrap_or_default().to_string());
    cookie.make_permanent();
    (setting(cookie), Redirect::to(choice.next()))
}
