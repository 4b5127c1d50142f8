//! Errors as RFC 9457 problem documents. Every error becomes HTTP here, and is logged here, once.

use std::fmt::Display;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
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
    detail: String,
    #[serde(flatten)]
    #[schema(ignore)]
    extensions: Option<Box<Value>>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self { r#type: "about:blank", title, status: status.as_u16(), detail: detail.into(), extensions: None }
    }

    pub fn overloaded() -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "too much is waiting to be stored; nothing of this request was kept")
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
            Error::Internal(cause) => Self::internal(cause),
            Error::Unavailable(cause) => {
                tracing::warn!(%cause, "the database is unavailable");
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "the database is unavailable")
            }
            ref refusal => Self::new(headroom_app::visit::status_of(refusal), Locale::default().error(refusal)),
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
