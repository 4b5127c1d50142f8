//! Sends alerts to their destinations.

mod courier;
mod payload;
mod reach;

pub use courier::Courier;
