//! `POST /ingest/{api}`: answers only once the events are committed.

mod body;
mod committer;
mod decoding;
pub mod otlp;

use std::collections::HashMap;
use std::sync::Mutex;

use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use headroom_formats::decoders::Signal;
use headroom_formats::tally::{Reason, Tally};
use headroom_pipeline::ingest;
use headroom_store::access::Scope;
use headroom_store::database::Store;
use serde::Serialize;
use tokio::task::spawn_blocking;

use crate::http::{Problem, Server};
use committer::Committer;
use decoding::{Decoded, decode};

/// In this header a sender says how many events it has dropped since its last post.
const LOST_EVENTS: &str = "headroom-lost-events";

pub struct Ingest {
    store: Store,
    lanes: Mutex<HashMap<String, Lane>>,
}

/// Each API has its own, so that a flood on one cannot use up another's.
#[derive(Clone)]
struct Lane {
    budget: body::Budget,
    committer: Committer,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Receipt {
    accepted: u64,
    rejected: u64,
    /// The first 100 rejected lines. In a JSON array, `line` counts elements.
    errors: Vec<LineError>,
    /// The first 100 optional fields that could not be read. Their lines were accepted without them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<LineError>,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
struct LineError {
    line: u64,
    reason: String,
}

impl Receipt {
    fn of(tally: &Tally) -> Self {
        let described = |lines: Vec<(u64, Reason)>| {
            lines.into_iter().map(|(line, reason)| LineError { line, reason: reason.to_string() }).collect()
        };
        Self {
            accepted: tally.accepted,
            rejected: tally.rejected(),
            errors: described(tally.first_rejections()),
            warnings: described(tally.first_unread_fields()),
        }
    }
}

impl Ingest {
    pub fn new(store: Store) -> Self {
        Self { store, lanes: Mutex::default() }
    }

    fn lane(&self, api: &str) -> Lane {
        let new =
            || Lane { budget: body::Budget::default(), committer: Committer::start(self.store.clone(), api.into()) };
        self.lanes.lock().expect("nothing panics while holding it").entry(api.into()).or_insert_with(new).clone()
    }

    /// With a `signal`, the body is an OTLP request.
    async fn take(
        &self,
        api: String,
        sender: &Scope,
        signal: Option<Signal>,
        request: Request,
    ) -> Result<Receipt, Problem> {
        let source = sender.source().unwrap_or(if signal.is_some() { "otlp" } else { "native" });
        let inlet = self.store.inlet(&api, source, sender).await?;
        let Lane { budget, committer } = self.lane(&api);
        let lost_events = request.headers().get(LOST_EVENTS).and_then(|count| count.to_str().ok()?.parse().ok());
        let (received, reader) = (budget.receive(request).await?, inlet.clone());
        let (is_slight, decoding) = (received.is_slight(), move || decode(received, &reader.source, signal));
        let decoded = if is_slight { decoding() } else { spawn_blocking(decoding).await.map_err(Problem::internal)? };
        let Decoded { blocks, small, tally, likely_format } = decoded?;
        // Notes come first: once the events are committed, no failure may make the sender repeat them.
        self.store.note_rejections(&api, source, &tally).await?;
        self.store.note_post(&inlet, tally.newest).await?;
        if let Some(events @ 1..) = lost_events {
            self.store.note_lost_events(&inlet, events).await?;
        }

        let receipt = Receipt::of(&tally);
        // A sender's test of its destination, or a batch of subrequests, is understood and holds no event.
        let is_understood = tally.understood() > 0 || (signal.is_some() && receipt.rejected == 0);
        match (receipt.accepted, small) {
            (0, _) if is_understood => {}
            (0, _) => return Err(nothing_read(&receipt, source, likely_format)),
            (_, Some(chunk)) => committer.commit(chunk).await?,
            (_, None) => ingest::posted(&self.store, &api, &blocks).await?,
        }
        Ok(receipt)
    }
}

fn nothing_read(receipt: &Receipt, source: &str, likely_format: Option<&str>) -> Problem {
    let first = receipt
        .errors
        .first()
        .map_or("the body is empty".into(), |first| format!("line {}: {}", first.line, first.reason));
    let advice = likely_format
        .map(|likely| format!("; it looks like `{likely}`, which needs a token made with `--source {likely}`"));
    let detail = format!("no line could be read as `{source}`; {first}{}", advice.unwrap_or_default());
    Problem::new(StatusCode::BAD_REQUEST, detail).with(receipt)
}

/// Send events
///
/// The body is in the format of the token's source, plain or compressed with gzip or zstd. A bad
/// line is skipped and reported, and its neighbours are kept.
#[utoipa::path(
    post,
    path = "/ingest/{api}",
    params(("api" = String, Path)),
    request_body(content = String, content_type = "application/x-ndjson"),
    responses(
        (status = 200, body = Receipt, description = "The events are committed"),
        (status = 400, body = Problem, description = "No line could be read"),
        (status = 413, body = Problem, description = "A line, the body or its inflated size is past its cap"),
        (status = 503, body = Problem, description = "Overload or a database outage: try again after `Retry-After`"),
    ),
)]
pub async fn ingest(
    State(server): State<Server>,
    Extension(scope): Extension<Scope>,
    Path(api): Path<String>,
    request: Request,
) -> Result<Json<Receipt>, Problem> {
    Ok(Json(server.ingest.take(api, &scope, None, request).await?))
}
