//! Receives a body within the caps on its size and on all bodies together, and inflates it as it is read.

use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::body::{BodyDataStream, Bytes};
use axum::extract::Request;
use axum::http::StatusCode;
use axum_extra::headers::{ContentLength, HeaderMapExt};
use futures::{TryStreamExt, stream};
use headroom_formats::compression::inflated;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;
use tokio_util::io::{StreamReader, SyncIoBridge};

use crate::http::Problem;

const MIB: u64 = 1 << 20;
/// The largest batch that Logpush can be set to send.
const MAX_BYTES: u64 = 1024 * MIB;
/// Logs shrink some tens of times. What shrinks this much is refused at an eighth of the cap.
const BOMB_RATIO: u64 = 500;
/// A body up to this size arrives before it takes a decoder, so slow senders cannot hold those up.
const MAX_HEAD_BYTES: usize = 4 << 20;
const SLIGHT_BYTES: usize = 4 << 10;
const MAX_WAITING_BYTES: usize = 64 << 20;
const MAX_STREAMS: usize = 2;
/// Senders give up at about ten seconds, and would then send the batch again.
const WAIT_FOR_TURN: Duration = Duration::from_secs(5);

/// What one API's bodies share. Each turn holds a thread and a few chunks, so they bound memory as well as CPU.
#[derive(Clone)]
pub struct Budget {
    waiting_bytes: Arc<Semaphore>,
    decoders: Arc<Semaphore>,
    streams: Arc<Semaphore>,
}

/// A body whose turn has come.
pub struct Received {
    head: Vec<u8>,
    rest: Option<Box<dyn Read + Send>>,
    _shares: [OwnedSemaphorePermit; 2],
}

/// Tells `check` how many bytes have passed, after each read.
struct Counted<R, Check> {
    inner: R,
    bytes: u64,
    check: Check,
}

impl Default for Budget {
    fn default() -> Self {
        let [waiting_bytes, decoders, streams] = [MAX_WAITING_BYTES, rayon::current_num_threads().max(2), MAX_STREAMS]
            .map(|permits| Arc::new(Semaphore::new(permits)));
        Self { waiting_bytes, decoders, streams }
    }
}

impl Budget {
    pub async fn receive(&self, request: Request) -> Result<Received, Problem> {
        let declared = request.headers().typed_get().map_or(0, |ContentLength(bytes)| bytes);
        require_within(declared, MAX_BYTES).map_err(unreadable)?;
        let (mut head, mut share, mut frames) = (Vec::new(), self.take(0)?, request.into_body().into_data_stream());
        while head.len() <= MAX_HEAD_BYTES
            && let Some(frame) = next_frame(&mut frames).await.map_err(unreadable)?
        {
            share.merge(self.take(frame.len())?);
            head.extend_from_slice(&frame);
        }
        let rest = (head.len() > MAX_HEAD_BYTES).then(|| blocking(frames));
        let turns = if rest.is_some() { &self.streams } else { &self.decoders };
        let turn = timeout(WAIT_FOR_TURN, turns.clone().acquire_owned()).await.map_err(|_| Problem::overloaded())?;
        Ok(Received { head, rest, _shares: [share, turn.map_err(Problem::internal)?] })
    }

    fn take(&self, bytes: usize) -> Result<OwnedSemaphorePermit, Problem> {
        self.waiting_bytes.clone().try_acquire_many_owned(bytes as u32).map_err(|_| Problem::overloaded())
    }
}

impl Received {
    /// Whether decoding it takes less than handing it to another thread would. What is text is not compressed.
    pub fn is_slight(&self) -> bool {
        self.head.len() <= SLIGHT_BYTES && str::from_utf8(&self.head).is_ok()
    }

    /// Reading it blocks.
    pub fn inflated(&mut self) -> io::Result<impl Read> {
        let sent = Arc::new(AtomicU64::new(0));
        let body = Cursor::new(&self.head).chain(self.rest.take().unwrap_or_else(|| Box::new(io::empty())));
        let counter = sent.clone();
        let body = Counted::new(body, move |bytes| {
            counter.store(bytes, Ordering::Relaxed);
            require_within(bytes, MAX_BYTES)
        });
        let cap = move || (BOMB_RATIO * sent.load(Ordering::Relaxed)).clamp(MAX_BYTES / 8, MAX_BYTES);
        Ok(Counted::new(inflated(body)?, move |bytes| require_within(bytes, cap())))
    }
}

impl<R, Check: Fn(u64) -> io::Result<()>> Counted<R, Check> {
    const fn new(inner: R, check: Check) -> Self {
        Self { inner, bytes: 0, check }
    }
}

impl<R: Read, Check: Fn(u64) -> io::Result<()>> Read for Counted<R, Check> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.bytes += read as u64;
        (self.check)(self.bytes).map(|()| read)
    }
}

async fn next_frame(frames: &mut BodyDataStream) -> io::Result<Option<Bytes>> {
    // Unlike a 400, the answer to this makes senders try again.
    frames.try_next().await.map_err(|_| ErrorKind::TimedOut.into())
}

fn blocking(frames: BodyDataStream) -> Box<dyn Read + Send> {
    let next = |mut frames| async move { io::Result::Ok(next_frame(&mut frames).await?.map(|frame| (frame, frames))) };
    Box::new(SyncIoBridge::new(StreamReader::new(Box::pin(stream::try_unfold(frames, next)))))
}

fn require_within(bytes: u64, cap: u64) -> io::Result<()> {
    let too_large = || format!("the body, once inflated, is larger than {} MiB; send smaller batches", cap / MIB);
    (bytes <= cap).ok_or_else(|| io::Error::new(ErrorKind::FileTooLarge, too_large()))
}

pub fn unreadable(error: io::Error) -> Problem {
    match error.kind() {
        ErrorKind::FileTooLarge => Problem::new(StatusCode::PAYLOAD_TOO_LARGE, error.to_string()),
        ErrorKind::TimedOut => Problem::new(StatusCode::REQUEST_TIMEOUT, "the body stopped coming"),
        _ => Problem::new(StatusCode::BAD_REQUEST, format!("the body cannot be read: {error}")),
    }
}
