//! What every other crate shares: time, events, policies, and the findings of an analysis.
//!
//! Nothing here does I/O, reads a clock or is async.

#[macro_use]
mod word;

pub mod alerts;
pub mod batch;
pub mod cause;
pub mod checkpoint;
pub mod event;
pub mod findings;
pub mod origin;
pub mod packing;
pub mod policy;
pub mod pseudonym;
pub mod request;
pub mod request_id;
pub mod route;
pub mod secrets;
#[cfg(feature = "sql")]
mod sql;
pub mod subject;
pub mod time;
pub mod traffic_profile;
pub mod what_if;
