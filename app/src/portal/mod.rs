//! The answers that a tenant needs, gathered once for both the portal and the JSON API.
//! Everything here reads through a [`TenantReader`](headroom_store::read::TenantReader).

mod binding;
mod fixes;
mod history;
mod hit;
mod outlook;

pub use fixes::Fixes;
pub use history::History;
pub use hit::OwnHitCase;
pub(crate) use hit::spending;
pub use outlook::{LimitOutlook, Outlook};
