//! Errors as RFC 9457 problem documents. Every error becomes HTTP here, and is logged here, once.

use std::fmt::Display;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use headroom_app::visit::status_of;
use headroom_service::text::Locale;
use headroom_store::error::Error;
use serde::Serialize;
use serde_json::Value;

const RETRY_AFTER_SECS: &str = "2";

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct Problem {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    /// Says what went wrong in a word that a program can rely on.
    code: String,
    detail: String,
    #[serde(flatten)]
    #[schema(ignore)]
    extensions: Option<Box<Value>>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        let code = title.to_ascii_lowercase().replace(' ', "_");
        Self { r#type: "about:blank", title, status: status.as_u16(), code, detail: detail.into(), extensions: None }
    }

    /// For a status that has several causes. Any other's code is its name.
    fn with_code(self, code: &str) -> Self {
        Self { code: code.into(), ..self }
    }

    pub fn overloaded() -> Self {
        let detail = "too much is waiting to be stored; nothing of this request was kept";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, detail).with_code("overloaded")
    }

    pub fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "something went wrong; the server's log has the cause")
    }

    /// Adds the fields of `more` to the document.
    pub fn with(self, more: &impl Serialize) -> Self {
        Self { extensions: serde_json::to_value(more).ok().map(Box::new), ..self }
    }

    pub fn detail(&self) -> &str {
        &self.detail
    }

    pub fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or_default()
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Internal(failure) => Self::internal(format_args!("{failure}, at {}", failure.met_at)),
            Error::Unavailable(cause) => {
                tracing::warn!(%cause, "the database is unavailable");
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "the database is unavailable")
                    .with_code("database_unavailable")
            }
            Error::Validation(reason) => {
                Self::new(status_of(&error), Locale::default().error(&error)).with_code(&reason.to_string())
            }
            ref refusal => Self::new(status_of(refusal), Locale::default().error(refusal)),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = self.status();
        let mut response = (status, [(header::CONTENT_TYPE, "application/problem+json")], Json(self)).into_response();
        response.headers_mut().extend(match status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, HeaderValue::from_static(RETRY_AFTER_SECS))),
            _ => None,
        });
        response
    }
}
