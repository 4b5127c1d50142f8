//! Simulated clients calling an API that enforces a policy with the engine's own limiter.
//!
//! It is pure: the same seed and start give the same events.

mod api;
mod call;
mod casts;
mod clients;
pub mod planner;
mod simulation;

pub use api::{Answer, Api, RetryAfter};
pub use call::{Call, Caller};
pub use casts::{MAX_SCALE, Size, preset_traffic};
pub use clients::{Pace, Patience, Repeat, Schedule, Script, User};
pub use simulation::{Client, Simulation, Stage};
