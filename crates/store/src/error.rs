//! What can go wrong in the store, and in the layers above it.

use std::fmt;
use std::panic::Location;

use crate::access::ValidationError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Also for what exists but is someone else's.
    #[error("{0}")]
    NotFound(String),
    #[error("this credential's role may not do that")]
    Forbidden,
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Validation(ValidationError),
    /// Passing trouble, which is worth a retry.
    #[error("the database is unavailable: {0}")]
    Unavailable(sqlx::Error),
    #[error(transparent)]
    Internal(Failure),
}

/// Something that should not have gone wrong.
#[derive(Debug)]
pub struct Failure {
    cause: Box<dyn std::error::Error + Send + Sync>,
    /// The line of Headroom that met it, for the log.
    pub met_at: &'static Location<'static>,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl std::error::Error for Failure {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.source()
    }
}

impl Error {
    pub fn invalid(why: impl ToString) -> Self {
        Self::Invalid(why.to_string())
    }

    #[track_caller]
    pub fn internal(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Internal(Failure { cause: cause.into(), met_at: Location::caller() })
    }

    pub fn no_launch() -> Self {
        Self::NotFound("no such launch".into())
    }

    pub(crate) fn no_api(name: &str) -> Self {
        Self::NotFound(format!("no API is named `{name}`; register one with `headroom policy apply`"))
    }
}

impl From<ValidationError> for Error {
    fn from(objection: ValidationError) -> Self {
        Self::Validation(objection)
    }
}

impl From<sqlx::Error> for Error {
    #[track_caller]
    fn from(error: sqlx::Error) -> Self {
        // SQLSTATE: connection lost, read-only after a failover, rolled back, out of resources, shut down, I/O error, bad page.
        const PASSING: [&str; 7] = ["08", "25006", "40", "53", "57", "58", "XX001"];
        let is_passing = match &error {
            sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed => true,
            sqlx::Error::Database(error) => {
                error.code().is_some_and(|code| PASSING.iter().any(|class| code.starts_with(class)))
            }
            _ => false,
        };
        if is_passing { Self::Unavailable(error) } else { Self::internal(error) }
    }
}

macro_rules! internal {
    ($($source:ty),*) => {$(
        impl From<$source> for Error {
            #[track_caller]
            fn from(error: $source) -> Self {
                Self::internal(error)
            }
        }
    )*};
}

internal!(
    argon2::password_hash::Error,
    arrow_schema::ArrowError,
    getrandom::Error,
    headroom_model::packing::Unreadable,
    headroom_model::policy::PolicyError,
    headroom_formats::source::SourceError,
    parquet::errors::ParquetError,
    serde_json::Error,
    sqlx::migrate::MigrateError,
    std::io::Error,
    tokio::task::JoinError
);
