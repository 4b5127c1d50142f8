//! Blocks of events and the rows derived from them, in Postgres. Every SQL statement is here.
//!
//! SQL fetches and sums; the engine decides. Every read needs a [`Scope`].

pub mod access;
pub mod alerts;
pub mod analysis;
pub mod blocks;
pub mod database;
pub mod error;
pub mod filter;
mod intake;
mod marks;
pub mod policies;
pub mod read;
mod shared;
pub mod sources;
pub mod upkeep;
pub mod what_if;

use headroom_model::time::Time;

use crate::error::Result;

pub fn now() -> Time {
    chrono::Utc::now().into()
}

/// Runs work that would hold up other tasks on a thread of its own.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}
