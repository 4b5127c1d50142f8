//! Finds the stored launches that run at the same time as another, and draw on the same limits.

use headroom_model::time::Period;
use headroom_simulate::planner::{Launch, Overlap};
use headroom_store::error::Result;
use headroom_store::read::{Reader, StoredLaunch};

/// The figures, which are `stored`'s own or a change to them, with the launches that overlap them.
pub async fn with_overlaps(reader: &Reader, stored: &StoredLaunch, launch: Launch) -> Result<Launch> {
    let policy = reader.policy_at(stored.starts_at);
    let mut overlaps = Vec::new();
    for other in reader.launches_of_anyone(Period::starting(stored.starts_at, launch.length())).await? {
        let Ok(figures) = serde_json::from_str::<Launch>(&other.inputs)?.checked(policy) else { continue };
        let shares_addresses = launch.shared_fraction > 0.0 && figures.shared_fraction > 0.0;
        // One tenant's unchecked figures must not change what another has been told.
        let may_weigh = other.reviewed_at.is_some() || stored.reviewed_at.is_none();
        if other.id != stored.id && (figures.tenant == launch.tenant || (shares_addresses && may_weigh)) {
            overlaps.push(Overlap {
                name: other.name,
                starts_after: other.starts_at - stored.starts_at,
                launch: figures,
            });
        }
    }
    Ok(Launch { overlaps, ..launch })
}
