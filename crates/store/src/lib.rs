//! Blocks of events and the rows derived from them, in Postgres. Every SQL statement is here.
//!
//! SQL fetches and sums; the engine decides. Every read needs a [`Scope`].

mod analysis;
mod auth;
mod blocks;
mod database;
mod error;
mod filter;
mod marks;
mod policies;
pub mod read;

pub use analysis::{MemoryArchive, Pass, Turn};
pub use auth::{Grant, Role, Scope, Secret};
pub use blocks::{Batch, Block};
pub use database::{Server, Store};
pub use error::{Error, Result};
pub use filter::{Filter, Group, Last, Network, required};
pub use policies::Applied;

use headroom_engine::Time;

pub fn now() -> Time {
    chrono::Utc::now().into()
}

/// Runs work that would hold up other tasks on a thread of its own.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}
