//! Finds the minutes whose look-ups new indexes would answer differently.

use std::collections::BTreeMap;
use std::sync::Arc;

use headroom_analysis::draft::Findings;
use headroom_analysis::link::{JourneyIndex, KeyIndex, Lookups};
use headroom_model::findings::JOURNEY_REACH_MINUTES;
use headroom_model::policy::Versions;
use headroom_model::time::Minute;
use sqlx::PgConnection;

use super::Reach;
use super::linking::Indexes;
use super::links::{journey_indexes, key_indexes};
use crate::compute;
use crate::error::Result;
use crate::marks::Work;

/// Must come before the findings' old indexes are replaced, but the future that it gives need not. The minutes in
/// `unwritten` are about to get new links anyway.
pub(super) async fn find(
    tx: &mut PgConnection,
    versions: &Versions,
    findings: &[Findings],
    indexes: &Indexes,
    unwritten: &[Minute],
) -> Result<impl Future<Output = Result<Work>> + use<>> {
    let (api, analysed) = (versions.api(), findings.iter().map(|found| found.minute));
    let reach =
        Reach::of(analysed.clone(), JOURNEY_REACH_MINUTES, versions.key_reach_minutes().max(JOURNEY_REACH_MINUTES));
    let askers = sqlx::query!(
        r#"SELECT minute AS "minute: Minute", lookups AS "lookups!"
           FROM unnest($2::timestamptz[], $3::timestamptz[]) AS run (first, last)
           JOIN links ON api = $1 AND minute BETWEEN first AND last
           WHERE lookups IS NOT NULL AND minute <> ALL($4) ORDER BY minute"#,
        api,
        reach.firsts as _,
        reach.lasts as _,
        unwritten as _,
    );
    let (askers, replaced) = (askers.fetch_all(&mut *tx).await?, Reach::of(analysed.clone(), 0, 0));
    let (old_journeys, old_keys) =
        (journey_indexes(&mut *tx, api, &replaced).await?, key_indexes(tx, api, &replaced).await?);
    let (journeys, keys) =
        (pair(analysed.clone(), &indexes.journeys, old_journeys), pair(analysed, &indexes.keys, old_keys));

    Ok(compute(move || {
        let (journeys, keys) = (compare(journeys, JourneyIndex::retracts), compare(keys, KeyIndex::retracts));
        let mut outdated = Work::default();
        for asker in askers {
            let (lookups, after) =
                (postcard::from_bytes::<Lookups>(&asker.lookups)?, |other: Minute| other.since(asker.minute));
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
