//! Forms. Each posts to its own page, which is shown again if it has something to say.

mod account;
mod admin;
mod alerts;
mod launches;
mod sources;
mod tenant_access;
mod upload;
mod what_ifs;

use axum::Router;
use axum::body::Body;
use axum::extract::{DefaultBodyLimit, FromRequest, RawForm, Request, State};
use axum::handler::Handler;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::post;
use headroom_app::request::{Outcome, Pasted, Typed};
use headroom_app::visit::status_of;
use headroom_store::access::{Admin, Scope, Session};
use headroom_store::error::Error;
use serde::de::DeserializeOwned;

use super::cookies::Framing;
use super::pages::{self, MAX_PASTE_BYTES};
use super::{Problem, Server, sign_in};
use upload::Upload;

pub const MAX_TABLE_BYTES: usize = 16 << 20;

/// A form, and the page that it was posted to.
pub struct Submission<Form>(pub FormPage, pub Form);

pub struct FormPage {
    pub server: Server,
    pub parts: Parts,
}

pub enum Done {
    Saved,
    /// The result is on another page.
    Moved(String),
    /// The page is shown again, with this to say.
    Shown(Outcome),
    SignedIn {
        session: Session,
        to: String,
    },
}

pub fn routes() -> Router<Server> {
    let paste = || post(paste.layer(DefaultBodyLimit::max(MAX_PASTE_BYTES)));
    Router::new()
        .route("/search", paste())
        .route("/portal/{api}/look-up", paste())
        .route("/account", post(account::account))
        .route("/apis/{api}/tenant-access", post(tenant_access::tenant_access))
        .route("/portal/{api}/launches", post(launches::announce))
        .route("/apis/{api}/planner", post(launches::save))
        .route("/apis/{api}/launches/{id}", post(launches::change))
        .route("/apis/{api}/sources", post(sources::sources.layer(DefaultBodyLimit::max(MAX_PASTE_BYTES))))
        .route("/apis/{api}/source", post(sources::key_table.layer(DefaultBodyLimit::max(MAX_TABLE_BYTES))))
        .route("/apis/{api}/what-ifs", post(what_ifs::start.layer(DefaultBodyLimit::max(MAX_PASTE_BYTES))))
        .route("/apis/{api}/what-if", post(what_ifs::cancel))
        .route("/admin/alerts", post(alerts::alerts))
        .route("/admin/accounts", post(admin::accounts))
        .route("/admin/tokens", post(admin::tokens))
        .route("/admin/embedding", post(admin::embedding))
        .route("/admin/names", post(admin::names.layer(DefaultBodyLimit::max(MAX_TABLE_BYTES))))
}

/// A ticket is posted, because it may hold a secret that must not reach a URL or a log.
async fn paste(Submission(page, pasted): Submission<Pasted>) -> Response {
    page.show(pasted).await
}

impl<Form: DeserializeOwned> FromRequest<Server> for Submission<Form> {
    type Rejection = Response;

    async fn from_request(request: Request, server: &Server) -> Result<Self, Response> {
        let (parts, body) = request.into_parts();
        let raw = RawForm::from_request(Request::from_parts(parts.clone(), body), &()).await;
        let mut page = FormPage { server: server.clone(), parts };
        let bytes = match raw {
            Ok(RawForm(bytes)) => bytes,
            Err(rejection) => return Err(page.refuse(Problem::new(rejection.status(), rejection.body_text())).await),
        };
        let Ok(form) = serde_urlencoded::from_bytes(&bytes) else {
            return Err(page.refuse(Problem::new(StatusCode::BAD_REQUEST, "the form lacks a field")).await);
        };
        let mut typed: Vec<(String, String)> = serde_urlencoded::from_bytes(&bytes).unwrap_or_default();
        typed.retain(|(name, _)| !name.ends_with("password") && name != "secret");
        page.parts.extensions.insert(Typed(typed));
        Ok(Self(page, form))
    }
}

impl FormPage {
    pub fn scope(&self) -> headroom_store::error::Result<&Scope> {
        self.parts.extensions.get().ok_or(Error::Forbidden)
    }

    pub fn admin(&self) -> headroom_store::error::Result<Admin> {
        self.server.store.admin(self.scope()?)
    }

    pub async fn answer(mut self, done: headroom_store::error::Result<Done>) -> Response {
        match done {
            Ok(Done::Saved) => {
                let query = self.parts.uri.query().map(|query| format!("{query}&")).unwrap_or_default();
                Redirect::to(&format!("{}?{query}saved", self.parts.uri.path())).into_response()
            }
            Ok(Done::Moved(to)) => Redirect::to(&to).into_response(),
            Ok(Done::Shown(outcome @ (Outcome::NotStarted(_) | Outcome::Mistake(_)))) => {
                (StatusCode::BAD_REQUEST, self.show(outcome).await).into_response()
            }
            Ok(Done::Shown(outcome @ Outcome::Revealed { .. })) => {
                self.parts.extensions.remove::<Typed>();
                self.show(outcome).await
            }
            Ok(Done::Shown(outcome)) => self.show(outcome).await,
            Ok(Done::SignedIn { session, to }) => {
                sign_in::signed_in(&self.server, Framing::of(&self.parts.headers), &session, &to)
            }
            Err(ref error @ Error::Validation(why)) => {
                (status_of(error), self.show(Outcome::Validation(why)).await).into_response()
            }
            Err(Error::Invalid(why)) => {
                (StatusCode::BAD_REQUEST, self.show(Outcome::Unreadable(why)).await).into_response()
            }
            Err(error) => self.refuse(error.into()).await,
        }
    }

    async fn show(mut self, note: impl Clone + Send + Sync + 'static) -> Response {
        self.parts.extensions.insert(note);
        pages::render(State(self.server), Request::from_parts(self.parts, Body::empty())).await
    }

    async fn refuse(self, problem: Problem) -> Response {
        pages::refuse(self.server, Request::from_parts(self.parts, Body::empty()), problem).await
    }
}

/// A row's id. The fields of a tagged form reach serde as text.
#[derive(serde::Deserialize)]
#[serde(try_from = "String")]
struct Id(i64);

impl TryFrom<String> for Id {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

/// A form sends its empty fields too.
fn filled(field: &str) -> Option<&str> {
    Some(field.trim()).filter(|field| !field.is_empty())
}
