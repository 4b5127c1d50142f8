//! Finishes drafts with what other minutes know of their journeys and idempotency keys.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use headroom_analysis::draft::{Draft, Findings};
use headroom_analysis::link::{FirstUses, JourneyIndexes, KeyIndex};
use headroom_model::findings::JOURNEY_REACH_MINUTES;
use headroom_model::policy::Versions;
use headroom_model::time::Minute;
use headroom_store::blocks::BlocksByMinute;
use headroom_store::compute;
use headroom_store::error::Result;
use headroom_store::minute_ranges::MinuteRanges;
use itertools::Itertools;
use rayon::prelude::*;

use super::archive::Archive;
use crate::minute::LoadedMinute;

/// The indexes of the minutes drafted so far, and of the others that have been needed.
#[derive(Debug, Default)]
pub(super) struct Indexes {
    pub journeys: JourneyIndexes,
    pub keys: BTreeMap<Minute, Arc<KeyIndex>>,
    /// For some of the minutes in `keys`.
    first_uses: BTreeMap<Minute, FirstUses>,
}

impl Indexes {
    pub fn take_from(&mut self, drafts: &mut [Draft]) {
        for draft in drafts {
            self.journeys.insert(draft.minute, take(&mut draft.journeys).into());
            self.keys.insert(draft.minute, take(&mut draft.keys).into());
            self.first_uses.remove(&draft.minute);
        }
    }

    fn retain(&mut self, is_wanted: impl Fn(Minute) -> bool) {
        self.journeys.retain(|&minute, _| is_wanted(minute));
        self.keys.retain(|&minute, _| is_wanted(minute));
        self.first_uses.retain(|&minute, _| is_wanted(minute));
    }

    /// Keeps only what `minutes`, which must be in order, can look up.
    pub fn narrow_to(&mut self, minutes: &[Minute], versions: &Versions) {
        let journeys = journey_reach(minutes.iter().copied());
        let keys = MinuteRanges::of(minutes.iter().copied(), versions.key_reach_minutes(), 0);
        self.retain(|minute| journeys.contains(minute) || keys.contains(minute));
        self.journeys.retain(|&minute, _| journeys.contains(minute));
    }

    /// Has every index within reach of `minutes`, which must be in order.
    pub async fn journeys_around(
        &mut self,
        archive: &mut impl Archive,
        minutes: impl Iterator<Item = Minute>,
    ) -> Result<JourneyIndexes> {
        let fetched = archive.journey_indexes(&journey_reach(minutes).without(&self.journeys)).await?;
        self.journeys.extend(fetched.into_iter().map(|(minute, index)| (minute, Arc::new(index))));
        Ok(self.journeys.clone())
    }

    /// Fetches what the drafts need. The rest of the work has no use for the archive, and is left to the future that it gives.
    pub async fn link<A: Archive>(
        &mut self,
        archive: &mut A,
        versions: &Versions,
        mut drafts: Vec<Draft>,
    ) -> Result<impl Future<Output = Result<Vec<Findings>>> + use<A>> {
        let with_journeys =
            drafts.iter().filter(|draft| draft.needs_journeys()).map(|draft| draft.minute).collect_vec();
        let journeys = self.journeys_around(archive, with_journeys.into_iter()).await?;
        self.find_distant_first_uses(archive, versions, &mut drafts).await?;
        Ok(compute(move || Ok(drafts.into_par_iter().map(|draft| draft.finish(&journeys)).collect())))
    }

    /// Goes to the minutes that the indexes point suspects to, earliest first, until none is left to try.
    async fn find_distant_first_uses(
        &mut self,
        archive: &mut impl Archive,
        versions: &Versions,
        drafts: &mut [Draft],
    ) -> Result<()> {
        let with_suspects = drafts.iter().filter(|draft| !draft.suspects.is_empty()).map(|draft| draft.minute);
        let reach = MinuteRanges::of(with_suspects, versions.key_reach_minutes(), 0).without(&self.keys);
        self.keys
            .extend(archive.key_indexes(&reach).await?.into_iter().map(|(minute, index)| (minute, Arc::new(index))));

        let mut leads = BTreeMap::<Minute, Vec<_>>::new();
        for suspect in drafts.iter_mut().flat_map(|draft| &mut draft.suspects) {
            if let Some(minute) = suspect.minute_to_search(&self.keys, None) {
                leads.entry(minute).or_default().push(suspect);
            }
        }
        while let Some((minute, suspects)) = leads.pop_first() {
            let mut uses = self.first_uses.remove(&minute).unwrap_or_default();
            let unknown = suspects.iter().filter_map(|suspect| suspect.key()).filter(|key| !uses.has(key));
            let unknown = unknown.map(String::from).collect_vec();
            if !unknown.is_empty() {
                let (blocks, policy) =
                    (archive.blocks(&[minute], BlocksByMinute::new()).await?, versions.at(minute).clone());
                uses = compute(move || {
                    if let Some(rules) = &policy.idempotency {
                        uses.learn(unknown, rules, LoadedMinute::new(&policy, minute, &blocks)?.requests());
                    }
                    Ok(uses)
                })
                .await?;
            }
            for suspect in suspects {
                suspect.find_first_use(&uses);
                if let Some(next) = suspect.minute_to_search(&self.keys, Some(minute)) {
                    leads.entry(next).or_default().push(suspect);
                }
            }
            self.first_uses.insert(minute, uses);
        }
        Ok(())
    }
}

fn journey_reach(minutes: impl Iterator<Item = Minute>) -> MinuteRanges {
    MinuteRanges::of(minutes, JOURNEY_REACH_MINUTES, JOURNEY_REACH_MINUTES)
}
