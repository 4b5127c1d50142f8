//! Blocks of events and the rows derived from them, in Postgres. Every SQL statement is here.
//!
//! This crate fetches, sums and writes, and leaves every decision to the analysis. Each read on a user's behalf goes
//! through [`read`], which needs a [`Scope`](access::Scope). The functions that take a connection are for the pipeline.

pub mod access;
pub mod alerts;
pub mod blocks;
pub mod database;
pub mod derived;
pub mod error;
pub mod filter;
pub mod minute_ranges;
pub mod pending;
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
