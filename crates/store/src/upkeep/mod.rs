//! Looking after an installation: what it keeps, what it forgets, and how it is doing.

pub mod erasure;
mod reanalysis;
pub mod retention;
pub mod stored_secrets;
pub mod vitals;
