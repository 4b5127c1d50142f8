//! The answers that a tenant needs, gathered once for both the portal and the JSON API.
//! Everything here reads through a [`TenantReader`](headroom_store::read::TenantReader).

mod binding;
mod current;
mod fixes;
mod history;
mod hit;
mod outlook;
mod refusal;
mod split;

pub use current::CurrentWindow;
pub use fixes::Fixes;
pub use history::History;
pub use hit::OwnHitCase;
pub use outlook::{AddressLimit, LimitOutlook, Outlook};
pub use refusal::Refusal;
pub use split::HitSplit;
