//! Accepts connections, and drops those that stall. `axum::serve` sets no timeouts.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ConnectInfo;
use axum::serve::Listener;
use axum::{Extension, Router};
use futures::FutureExt;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use nix::sys::resource::{Resource, getrlimit};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutStream;
use tower_layer::Layer;

/// It also ends an idle connection, so it outlasts the minute for which load balancers keep one.
const WAIT_FOR_HEADERS: Duration = Duration::from_secs(65);
/// For the next bytes of a body, and for room to write the answer.
pub const PATIENCE: Duration = Duration::from_secs(30);
/// Within the 30 s that Kubernetes allows before it kills.
const WAIT_FOR_REQUESTS: Duration = Duration::from_secs(25);
/// It bounds the headers too.
const BUFFER_BYTES: usize = 64 << 10;
const MAX_CONNECTIONS: u64 = 4_096;
/// Files that clients must leave for Postgres, webhooks and the runtime.
const OWN_FILES: u64 = 96;

/// Serves until `stop`, and then finishes the requests under way.
pub async fn serve(mut listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let (open, mut stop, mut http) = (GracefulShutdown::new(), pin!(stop), http1::Builder::new());
    http.timer(TokioTimer::new()).header_read_timeout(WAIT_FOR_HEADERS).max_buf_size(BUFFER_BYTES);
    let places = Arc::new(Semaphore::new(most_connections()));
    loop {
        let next = async { (places.clone().acquire_owned().await, Listener::accept(&mut listener).await) };
        let (place, (socket, peer)) = tokio::select! {
            accepted = next => accepted,
            () = &mut stop => break,
        };
        socket.set_nodelay(true).ok();
        let mut socket = TimeoutStream::new(socket);
        socket.set_write_timeout(Some(PATIENCE));
        let service = TowerToHyperService::new(Extension(ConnectInfo(peer)).layer(router.clone()));
        let connection = open.watch(http.serve_connection(TokioIo::new(Box::pin(socket)), service));
        tokio::spawn(connection.map(|_| drop(place)));
    }
    drop(listener);
    if tokio::time::timeout(WAIT_FOR_REQUESTS, open.shutdown()).await.is_err() {
        tracing::warn!("stopping with requests unanswered; their senders will try again");
    }
}

fn most_connections() -> usize {
    let files = getrlimit(Resource::RLIMIT_NOFILE).map_or(u64::MAX, |(soft, _)| soft);
    files.saturating_sub(OWN_FILES).clamp(1, MAX_CONNECTIONS) as usize
}
