//! Receives and inflates a body, within the caps on its size and on all bodies together.

use std::io::Read;
use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use futures::TryStreamExt;
use headroom_formats::inflated;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::http::Problem;

const MIB: usize = 1 << 20;
const MAX_BODY_BYTES: usize = 64 * MIB;
const MAX_INFLATED_BYTES: usize = 128 * MIB;
const MAX_WAITING_BYTES: usize = 256 * MIB;

/// The bytes that bodies may hold between them while they wait to be decoded.
#[derive(Clone)]
pub struct Budget(Arc<Semaphore>);

pub struct Received {
    bytes: Vec<u8>,
    _share: OwnedSemaphorePermit,
}

impl Default for Budget {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(MAX_WAITING_BYTES)))
    }
}

impl Budget {
    pub async fn receive(&self, body: Body) -> Result<Received, Problem> {
        let declared = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        require_within(declared, MAX_BODY_BYTES, "the body")?;
        let (mut bytes, mut share) = (Vec::new(), self.take(0)?);
        let mut frames = body.into_data_stream();
        let broken = |_| Problem::new(StatusCode::BAD_REQUEST, "the body broke off");
        while let Some(frame) = frames.try_next().await.map_err(broken)? {
            require_within(bytes.len() + frame.len(), MAX_BODY_BYTES, "the body")?;
            share.merge(self.take(frame.len())?);
            bytes.extend_from_slice(&frame);
        }
        Ok(Received { bytes, _share: share })
    }

    fn take(&self, bytes: usize) -> Result<OwnedSemaphorePermit, Problem> {
        self.0.clone().try_acquire_many_owned(bytes as u32).map_err(|_| Problem::overloaded())
    }
}

impl Received {
    /// It is inflated whole before any of it is parsed, so that a bomb costs little to refuse.
    pub fn inflate(self) -> Result<Vec<u8>, Problem> {
        let mut plain = Vec::with_capacity(self.bytes.len());
        inflated(&self.bytes[..])
            .and_then(|reader| reader.take(MAX_INFLATED_BYTES as u64 + 1).read_to_end(&mut plain))
            .map_err(|error| Problem::new(StatusCode::BAD_REQUEST, format!("the body cannot be inflated: {error}")))?;
        require_within(plain.len(), MAX_INFLATED_BYTES, "the inflated body")?;
        Ok(plain)
    }
}

fn require_within(bytes: usize, cap: usize, what: &str) -> Result<(), Problem> {
    let too_large = || format!("{what} is larger than {} MiB; send smaller batches", cap / MIB);
    (bytes <= cap).then_some(()).ok_or_else(|| Problem::new(StatusCode::PAYLOAD_TOO_LARGE, too_large()))
}
