//! Alerts: their rules, the watch that raises them, and the outbox that takes them to destinations.

mod corrections;
mod destinations;
mod feed;
mod outbox;
mod rows;
mod rules;
mod sightings;
mod watch;

pub use destinations::{Destination, Format, NewDestination};
pub(crate) use feed::live_among;
pub use outbox::{Delivery, Failure, Notice, Parcel};
pub use rules::RuleSetting;
