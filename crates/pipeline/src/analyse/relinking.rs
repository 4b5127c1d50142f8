//! Links stored hits again, once other minutes have more to say of their journeys.

use headroom_analysis::link::Linked;
use headroom_model::findings::HitPart;
use headroom_model::packing;
use headroom_model::time::Minute;
use headroom_store::compute;
use headroom_store::derived::links::{self, Packed};
use headroom_store::error::Result;
use itertools::Itertools;

use super::archive::Stored;
use super::linking::Indexes;

/// `minutes` must be in order.
pub(super) async fn relink(stored: &mut Stored<'_>, indexes: &mut Indexes, minutes: &[Minute]) -> Result<Vec<Linked>> {
    let inputs = links::inputs(stored.tx, stored.api, minutes).await?;
    let hit_parts = links::hit_parts(stored.tx, stored.api, minutes).await?;
    let addresses = links::refused_addresses(stored.tx, stored.api, minutes).await?;
    let journeys = indexes.journeys_around(stored, minutes.iter().copied()).await?;
    compute(move || {
        let hits: Vec<_> = hit_parts.iter().map(HitPart::hits).flatten_ok().try_collect()?;
        let mut hits = hits.into_iter().into_group_map_by(|hit| hit.ts.minute());
        let mut addresses = addresses.into_iter().into_group_map_by(|address| address.start.minute());
        let linked = inputs.into_iter().map(|Packed { minute, bytes }| {
            let hits = hits.remove(&minute).unwrap_or_default();
            let addresses = addresses.remove(&minute).unwrap_or_default();
            Ok(Linked::new(minute, hits, &addresses, packing::unpack(&bytes)?, &journeys))
        });
        linked.collect()
    })
    .await
}
