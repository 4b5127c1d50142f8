//! `POST /ingest/{api}`: answers only once the events are committed.

mod body;
mod committer;

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use headroom_formats::{Chunks, Reason, Source, Tally};
use headroom_store::{Batch, Block, Scope, Store};
use serde::Serialize;
use tokio::sync::Semaphore;

use crate::http::{Problem, Server};
use committer::Committer;

/// A post with fewer events than this shares a block and a commit with others.
const SMALL_POST_EVENTS: u64 = 100;
/// Senders give up at about ten seconds, and would then send the batch again.
const WAIT_FOR_DECODER: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Ingest {
    committer: Committer,
    memory: body::Budget,
    /// Each may inflate a body, so their number bounds memory as well as CPU.
    decoders: Arc<Semaphore>,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Receipt {
    accepted: u64,
    rejected: u64,
    /// The first 100 rejected lines. In a JSON array, `line` counts elements.
    errors: Vec<LineError>,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
struct LineError {
    line: u64,
    reason: String,
}

#[derive(Default)]
struct Decoded {
    blocks: Vec<Block>,
    /// What is too little to make a block of.
    rest: Batch,
    tally: Tally,
}

impl Ingest {
    pub fn start(store: Store) -> Self {
        let decoders = Arc::new(Semaphore::new(rayon::current_num_threads().max(2)));
        Self { committer: Committer::start(store), memory: body::Budget::default(), decoders }
    }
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
    State(Server { store, ingest, .. }): State<Server>,
    Extension(scope): Extension<Scope>,
    Path(api): Path<String>,
    body: Body,
) -> Result<Json<Receipt>, Problem> {
    // A token for one API was checked against it when it was made.
    if scope.api().is_none() {
        store.require_api(&api).await?;
    }
    let source = scope.source().and_then(Source::preset).unwrap_or_else(Source::native);
    let format = source.name.clone();
    let received = ingest.memory.receive(body).await?;
    let turn = tokio::time::timeout(WAIT_FOR_DECODER, ingest.decoders.acquire_owned())
        .await
        .map_err(|_| Problem::overloaded())?;
    let Decoded { blocks, rest, tally } = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        decode(&received.inflate()?, &source)
    })
    .await
    .map_err(Problem::internal)??;

    let errors = Vec::from_iter(
        tally.first_rejections().into_iter().map(|(line, reason)| LineError { line, reason: reason.to_string() }),
    );
    let receipt = Receipt { accepted: tally.accepted, rejected: tally.rejected(), errors };
    if receipt.accepted == 0 {
        let first = receipt
            .errors
            .first()
            .map_or("the body is empty".into(), |first| format!("line {}: {}", first.line, first.reason));
        return Err(Problem::new(StatusCode::BAD_REQUEST, format!("no line could be read as `{format}`; {first}"))
            .with(&receipt));
    }
    if blocks.is_empty() {
        ingest.committer.commit(api, rest).await?;
    } else {
        store.append_live(&api, &blocks).await?;
    }
    Ok(Json(receipt))
}

fn decode(body: &[u8], source: &Source) -> Result<Decoded, Problem> {
    let mut all = Decoded::default();
    for chunk in Chunks::of_batch(body, source, getrandom::u64().map_err(Problem::internal)?) {
        all.tally.merge(chunk.map_err(Problem::internal)?.decode(|event| all.rest.add(event)));
        if let Some((reason, _, lines)) = all.tally.by_reason().find(|(reason, ..)| *reason == Reason::TooLong) {
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, format!("line {} is {reason}", lines[0])));
        }
        if all.tally.accepted >= SMALL_POST_EVENTS {
            all.blocks.extend(Batch::encode([std::mem::take(&mut all.rest)])?);
        }
    }
    Ok(all)
}
