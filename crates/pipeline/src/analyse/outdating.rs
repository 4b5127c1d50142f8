//! Finds the minutes whose look-ups new indexes would answer differently.

use std::collections::BTreeMap;
use std::sync::Arc;

use headroom_analysis::draft::Findings;
use headroom_analysis::link::{JourneyIndex, KeyIndex, Lookups};
use headroom_model::findings::JOURNEY_REACH_MINUTES;
use headroom_model::packing;
use headroom_model::policy::Versions;
use headroom_model::time::Minute;
use headroom_store::compute;
use headroom_store::database::Connection;
use headroom_store::derived::links;
use headroom_store::error::Result;
use headroom_store::minute_ranges::MinuteRanges;

use super::linking::Indexes;
use super::work::Work;
use crate::indexes;

/// Must come before the findings' old indexes are replaced, but the future that it gives need not. The minutes in
/// `unwritten` are about to get new links anyway.
pub(super) async fn find(
    tx: &mut Connection,
    versions: &Versions,
    findings: &[Findings],
    new: &Indexes,
    unwritten: &[Minute],
) -> Result<impl Future<Output = Result<Work>> + use<>> {
    let (api, analysed) = (versions.api(), findings.iter().map(|found| found.minute));
    let reach = MinuteRanges::of(
        analysed.clone(),
        JOURNEY_REACH_MINUTES,
        versions.key_reach_minutes().max(JOURNEY_REACH_MINUTES),
    );
    let askers = links::lookups(tx, api, &reach, unwritten).await?;
    // With no one to tell, there is no need to know what the old indexes said.
    let replaced = MinuteRanges::of(analysed.clone().filter(|_| !askers.is_empty()), 0, 0);
    let old_journeys = indexes::journeys(tx, api, &replaced).await?;
    let old_keys = indexes::keys(tx, api, &replaced).await?;
    let (journeys, keys) = (pair(analysed.clone(), &new.journeys, old_journeys), pair(analysed, &new.keys, old_keys));

    Ok(compute(move || {
        let (journeys, keys) = (compare(journeys, JourneyIndex::retracts), compare(keys, KeyIndex::retracts));
        let mut outdated = Work::default();
        for asker in askers {
            let (lookups, after) =
                (packing::unpack::<Lookups>(&asker.bytes)?, |other: Minute| other.since(asker.minute));
            if keys.iter().any(|(minute, index, retracts)| lookups.has_outdated_keys(after(*minute), index, *retracts))
            {
                outdated.analyses.push(asker.minute);
            } else if journeys
                .iter()
                .any(|(minute, index, retracts)| lookups.has_outdated_journeys(after(*minute), index, *retracts))
            {
                outdated.relinks.push(asker.minute);
            }
        }
        Ok(outdated)
    }))
}

/// Each minute's new index, and its old one if it had any.
fn pair<Index>(
    minutes: impl Iterator<Item = Minute>,
    new: &BTreeMap<Minute, Arc<Index>>,
    mut old: BTreeMap<Minute, Index>,
) -> Vec<(Minute, Arc<Index>, Option<Index>)> {
    minutes.map(|minute| (minute, new[&minute].clone(), old.remove(&minute))).collect()
}

/// Each minute's new index, and whether it takes back something that the old one said.
fn compare<Index>(
    pairs: Vec<(Minute, Arc<Index>, Option<Index>)>,
    retracts: fn(&Index, &Index) -> bool,
) -> Vec<(Minute, Arc<Index>, bool)> {
    pairs
        .into_iter()
        .map(|(minute, new, old)| (minute, new.clone(), old.is_some_and(|old| retracts(&new, &old))))
        .collect()
}
