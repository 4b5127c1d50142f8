//! Sums a judged minute: usage, addresses, each source's events, and where the log contradicts the policy.

pub(crate) mod addresses;
pub(crate) mod counts;
pub(crate) mod drift;
pub(crate) mod feeds;
pub(crate) mod misfits;
mod names;
pub(crate) mod owners;
mod servers;
pub(crate) mod usage;
