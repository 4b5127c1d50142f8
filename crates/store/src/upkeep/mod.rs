//! Looking after an installation: what it keeps, what it forgets, and how it is doing.

pub(crate) mod erasure;
mod export;
mod reanalysis;
pub(crate) mod retention;
mod stored_secrets;
mod vitals;

pub use erasure::{Erased, Target};
pub use retention::Retention;
pub use vitals::{ApiVitals, DatabaseVitals, RECENT_MINUTES, SourceVitals};

pub use crate::blocks::table::ParquetTable;
