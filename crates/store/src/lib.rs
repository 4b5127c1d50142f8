//! Blocks of events and the rows derived from them, in Postgres. Every SQL statement is here.
//!
//! SQL fetches and sums; the engine decides. Every read needs a [`Scope`].

mod access;
pub mod alerts;
mod analysis;
mod blocks;
mod database;
mod error;
mod filter;
mod intake;
mod marks;
mod policies;
mod pseudonym;
pub mod read;
mod shared;
mod sources;
pub mod upkeep;
pub mod what_if;

pub use access::{
    Account, Action, Admin, AuditEntry, AuditQuery, Credential, CredentialKind, Grant, Identity, Issued, LINK_LIFETIME,
    LaunchDesk, LaunchDraft, LoadedNames, MIN_PASSWORD_CHARS, Objection, Revocations, Role, Scope, Secret, Session,
    TenantDesk, UnusedLink, Validity,
};
pub use analysis::{MemoryArchive, Pass, Recent, Turn};
pub use blocks::{Batch, Block, DecodedChunk};
pub use database::{Server, Store};
pub use error::{Error, Result};
pub use filter::{Filter, Group, Last, Network, local_time, required};
pub use policies::Applied;
pub use sources::{Inlet, SourceWarning, is_in_the_future};

use headroom_engine::Time;

pub fn now() -> Time {
    chrono::Utc::now().into()
}

/// Runs work that would hold up other tasks on a thread of its own.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}
