//! The paths that OpenTelemetry's exporters add to their endpoint, answered as OTLP asks.

use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Extension, Router};
use headroom_formats::decoders::Signal;
use headroom_store::access::Scope;
use serde_json::{Value, json};

use super::Receipt;
use crate::http::{Problem, Server};

#[derive(Clone, Copy)]
enum Encoding {
    Json,
    Protobuf,
}

/// `Export…ServiceResponse`, whose fields have the same numbers for every signal.
#[derive(prost::Message)]
struct Exported {
    #[prost(message, tag = "1")]
    partial_success: Option<PartialSuccess>,
}

#[derive(prost::Message)]
struct PartialSuccess {
    #[prost(uint64, tag = "1")]
    rejected: u64,
    #[prost(string, tag = "2")]
    error_message: String,
}

/// `google.rpc.Status`.
#[derive(prost::Message)]
struct Status {
    #[prost(string, tag = "2")]
    message: String,
}

pub fn routes() -> Router<Server> {
    let signal = |signal: Signal| post(export).layer(Extension(signal));
    let signals = Router::new()
        .route("/v1/logs", signal(Signal::Logs))
        .route("/v1/traces", signal(Signal::Traces))
        .route("/v1/metrics", post(discard));
    signals.clone().nest("/ingest/{api}", signals)
}

async fn export(
    State(server): State<Server>,
    Extension(scope): Extension<Scope>,
    Extension(signal): Extension<Signal>,
    api: Option<Path<String>>,
    request: Request,
) -> Response {
    let encoding = Encoding::of(request.headers());
    let taken = match api.map(|Path(api)| api).or_else(|| scope.api().map(String::from)) {
        Some(api) => server.ingest.take(api, &scope, Some(signal), request).await,
        None => Err(Problem::new(
            StatusCode::BAD_REQUEST,
            "this token is for every API, so the endpoint must end in /ingest/API",
        )),
    };
    match taken {
        Ok(Receipt { rejected, errors, warnings, .. }) => {
            // In OTLP, a message with a count of zero is a warning.
            let Some(first) = errors.into_iter().chain(warnings).next() else {
                return encoding.answer(json!({}), Exported::default());
            };
            let count = if signal == Signal::Logs { "rejectedLogRecords" } else { "rejectedSpans" };
            let json = json!({"partialSuccess": {count: rejected.to_string(), "errorMessage": first.reason}});
            encoding.answer(
                json,
                Exported { partial_success: Some(PartialSuccess { rejected, error_message: first.reason }) },
            )
        }
        Err(problem) => {
            let message = problem.detail().to_owned();
            // Exporters send a batch again after 503, but drop it after 408 or 500.
            let problem = match problem.status() {
                StatusCode::REQUEST_TIMEOUT | StatusCode::INTERNAL_SERVER_ERROR => {
                    Problem::new(StatusCode::SERVICE_UNAVAILABLE, &message)
                }
                _ => problem,
            };
            let (mut parts, _) = problem.into_response().into_parts();
            parts.headers.remove(header::CONTENT_TYPE);
            (parts, encoding.answer(json!({"message": message}), Status { message })).into_response()
        }
    }
}

/// An SDK sends its metrics to the same endpoint, and would log an error for each batch.
async fn discard(headers: HeaderMap) -> Response {
    Encoding::of(&headers).answer(json!({}), Exported::default())
}

impl Encoding {
    fn of(request: &HeaderMap) -> Self {
        let is_json =
            request.get(header::CONTENT_TYPE).is_some_and(|media| media.as_bytes().starts_with(b"application/json"));
        if is_json { Self::Json } else { Self::Protobuf }
    }

    fn answer(self, json: Value, message: impl prost::Message) -> Response {
        match self {
            Self::Json => axum::Json(json).into_response(),
            Self::Protobuf => {
                ([(header::CONTENT_TYPE, "application/x-protobuf")], message.encode_to_vec()).into_response()
            }
        }
    }
}
