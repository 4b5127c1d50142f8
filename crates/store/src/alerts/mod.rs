//! Alerts: their rules, what each rule finds, and the outbox that takes them to destinations.

pub mod corrections;
mod destinations;
pub mod feed;
pub mod outbox;
pub mod rows;
pub mod rules;
pub mod sightings;

pub use destinations::{Destination, Format, NewDestination};
pub use outbox::{Delivery, Failure, Notice, Parcel};
pub use rules::RuleSetting;
