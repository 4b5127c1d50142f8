//! What a tenant's developer sees. No page here can hold anything but a tenant's reader.

mod frame;
mod hit;
mod hits;
mod launches;
mod limit;
mod limits;
mod look_up;
mod networks;
mod notices;
mod usage;
mod visit;

pub use frame::{PortalSection, portal_refusal};
pub use hit::hit;
pub use hits::hits;
pub use launches::launches;
pub use limits::limits;
pub use look_up::look_up;
pub use networks::networks;
pub use usage::usage;
use visit::PortalVisit;
pub use visit::portal_page;
