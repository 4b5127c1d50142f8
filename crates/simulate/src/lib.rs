//! Simulated clients calling an API that enforces a policy with the limiter that what-ifs use.
//!
//! It is pure: the same seed and start give the same events.

pub mod api;
pub mod call;
pub mod clients;
pub mod planner;
pub mod scenarios;
pub mod simulation;
