//! Rate-limiting algorithms: a counter for each, and a limiter that enforces a policy with them.
//!
//! Nothing here does I/O, reads a clock or is async.

pub mod counter;
pub mod limiter;
