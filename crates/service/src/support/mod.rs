//! The answers that support needs, gathered once for both the pages and the JSON API.

mod advice;
mod clues;
mod episode;
mod hit;
mod moment;
mod policy;
mod reply;
mod search;
mod tenant;
pub mod timelines;
mod zones;

pub use advice::Advice;
pub use clues::ErrorBody;
pub use clues::request_id_in;
pub use episode::EpisodeCase;
pub use hit::HitCase;
pub use moment::{Doubt, Moment, Question};
pub use policy::PolicySheet;
pub use reply::Reply;
pub use search::{ApiSearch, Search};
pub use tenant::TenantCase;
pub use zones::{zone_label, zone_named};
