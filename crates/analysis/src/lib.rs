//! Replays an API's limits over its requests and explains each refusal.
//!
//! A minute goes through these stages, each in its own module:
//!
//! 1. [`dedupe`] makes distinct requests of what the sources reported.
//! 2. [`verdict`] says which limit refused each 429.
//! 3. `cause` says why that limit was full.
//! 4. `summary` sums usage, addresses and the rest.
//! 5. [`link`] ties hits to journeys and idempotency keys in other minutes.
//!
//! [`draft`] runs stages 2 to 5, and [`fold`] hands the [`state`] from one minute to the next.
//! Nothing here does I/O, reads a clock or is async.

pub mod around;
mod cause;
mod changes;
pub mod dedupe;
pub mod draft;
pub mod fold;
pub mod link;
pub mod proof;
pub mod request_line;
pub mod state;
mod summary;
pub mod traffic_profile;
pub mod trend;
pub mod verdict;
pub mod what_if;
