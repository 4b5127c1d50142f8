//! What a tenant's developer sees. No page here can hold anything but a tenant's reader.

mod frame;
mod hit;
mod hits;
mod launches;
mod limit;
mod look_up;
mod networks;
mod usage;
mod visit;

use headroom_engine::Per;
use headroom_store::{Result, now};

pub use frame::{PortalSection, portal_refusal};
pub use hit::hit;
pub use hits::hits;
pub use launches::launches;
pub use look_up::look_up;
pub use networks::networks;
pub use usage::usage;
pub use visit::portal_page;

use crate::components::Content;
use visit::PortalVisit;

/// What are my limits, and can they be raised?
pub async fn limits(PortalVisit { reader, .. }: PortalVisit) -> Result<Content> {
    let policy = reader.policy_at(now());
    let answer = t!(if policy.fixed { "own-policy-fixed" } else { "own-policy-adjustable" });
    // The first table has the tenant's own values already, which leaves those of its keys.
    let mut overrides = reader.overrides(policy).await?;
    overrides.retain(|each| each.per == Per::Key);
    let tables = super::policy::policy_tables(&policy.for_caller(Some(reader.id()), None), &overrides);
    Ok(Content::new(t!("section-policy"), answer, tables).timeless())
}
