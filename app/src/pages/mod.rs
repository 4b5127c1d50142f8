//! Each page answers one question, and says the answer in a sentence before any chart.

mod account;
mod address;
pub mod admin;
mod episode;
mod getting_started;
mod hit;
mod hit_evidence;
mod home;
mod list_filter;
mod lists;
mod overview;
pub mod planning;
mod policy;
pub mod portal;
mod refusal;
mod search;
mod sign_in;
mod tenant;
mod tenant_access;
mod tenant_usage;
mod timelines;

pub use account::account;
pub use address::address;
pub use episode::episode;
pub use hit::hit;
pub use home::home;
pub use lists::{addresses, episodes, hits, tenants};
pub use overview::overview;
pub use policy::policy;
pub use refusal::refusal;
pub use search::search;
pub use sign_in::sign_in;
pub use tenant::tenant;
pub use tenant_access::tenant_access;
pub use timelines::{idempotency_key, journey};
