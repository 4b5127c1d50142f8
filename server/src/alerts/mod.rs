//! Sends alerts to their destinations.

mod payload;
mod reach;
mod webhook_sender;

pub use webhook_sender::WebhookSender;
