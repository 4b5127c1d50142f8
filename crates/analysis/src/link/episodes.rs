//! Makes a part of an episode from one window's hits.

use foldhash::HashMap;
use headroom_model::findings::{AddressUse, EPISODE_GAP, Episode, Figures, Hit};
use headroom_model::subject::Per;
use itertools::Itertools;

/// The episode that one window's hits would make alone. `addresses` are by subject.
pub(crate) fn of_window(hits: &[&Hit], figures: Figures, addresses: &HashMap<String, &AddressUse>) -> Option<Episode> {
    let (first, last) = (hits.first()?, hits.last()?);
    let untied_hits = hits.iter().filter(|hit| hit.party().is_none()).map(|hit| hit.weight).sum();
    let address = first.subject.as_ref().filter(|_| untied_hits > 0 && first.scope == Some(Per::Ip));
    let last_reset = hits.iter().filter_map(|hit| hit.reset_at).max().unwrap_or_default();
    Some(Episode {
        open_until: last_reset.max(last.ts + EPISODE_GAP),
        api: first.api.clone(),
        limit: first.limit.clone()?,
        scope: first.scope?,
        subject: first.subject.clone().unwrap_or_default(),
        first_hit: first.ts,
        last_hit: last.ts,
        hits: hits.iter().map(|hit| hit.weight).sum(),
        cause: first.cause,
        factors: first.factors.clone().unwrap_or_default(),
        figures,
        untied_hits,
        bystanders: address.and_then(|address| addresses.get(address)).map_or(Vec::new(), |used| used.tenants.clone()),
        example_ts: first.ts,
        example_fingerprint: first.fingerprint,
        tenants: hits.iter().filter_map(|hit| hit.party()).sorted().dedup().map(String::from).collect(),
    })
}
