//! Finishes drafts with what other minutes know of their journeys and idempotency keys.

use std::collections::BTreeMap;
use std::mem::take;

use headroom_engine::{Draft, Findings, JOURNEY_REACH_MINUTES, JourneyIndex, KeyIndex, Minute, Suspect, Versions};
use itertools::Itertools;
use rayon::prelude::*;

use super::{Archive, Reach};
use crate::blocks::LoadedMinute;
use crate::{Result, compute};

/// The indexes of the minutes drafted so far, and of the others that have been needed.
#[derive(Debug, Default)]
pub(super) struct Indexes {
    pub journeys: BTreeMap<Minute, JourneyIndex>,
    pub keys: BTreeMap<Minute, KeyIndex>,
}

impl Indexes {
    pub fn take_from(&mut self, drafts: &mut [Draft]) {
        for draft in drafts {
            self.journeys.insert(draft.minute, take(&mut draft.journeys));
            self.keys.insert(draft.minute, take(&mut draft.keys));
        }
    }

    pub async fn link(
        &mut self,
        archive: &mut impl Archive,
        versions: &Versions,
        drafts: Vec<Draft>,
    ) -> Result<Vec<Findings>> {
        let wanting =
            |wants: fn(&Draft) -> bool| drafts.iter().filter(move |draft| wants(draft)).map(|draft| draft.minute);
        let journeys = Reach::of(wanting(Draft::needs_journeys), JOURNEY_REACH_MINUTES, JOURNEY_REACH_MINUTES);
        let keys = Reach::of(wanting(|draft| !draft.suspects.is_empty()), versions.key_reach_minutes(), 0);
        self.journeys.extend(archive.journey_indexes(&journeys.without(&self.journeys)).await?);
        self.keys.extend(archive.key_indexes(&keys.without(&self.keys)).await?);

        let (drafts, journeys) =
            (self.find_distant_first_uses(archive, versions, drafts).await?, take(&mut self.journeys));
        let findings;
        (findings, self.journeys) =
            compute(|| Ok((drafts.into_par_iter().map(|draft| draft.finish(&journeys)).collect(), journeys))).await?;
        Ok(findings)
    }

    /// Reads the minutes that the indexes point suspects to, earliest first, until none is left to try.
    async fn find_distant_first_uses(
        &self,
        archive: &mut impl Archive,
        versions: &Versions,
        mut drafts: Vec<Draft>,
    ) -> Result<Vec<Draft>> {
        let suspects = drafts.iter().flat_map(|draft| &draft.suspects);
        let mut leads = suspects.map(|suspect| suspect.minute_to_search(&self.keys, None)).collect_vec();
        while let Some(&minute) = leads.iter().flatten().min() {
            let (blocks, policy) = (archive.blocks(&[minute]).await?, versions.at(minute).clone());
            (drafts, leads) = compute(move || {
                let suspects = drafts.iter_mut().flat_map(|draft| &mut draft.suspects).zip(&leads);
                let mut led_here =
                    suspects.filter_map(|(suspect, lead)| (*lead == Some(minute)).then_some(suspect)).collect_vec();
                if let Some(rules) = &policy.idempotency {
                    Suspect::find_first_uses(
                        &mut led_here,
                        rules,
                        LoadedMinute::new(&policy, minute, &blocks)?.requests().iter(),
                    );
                }
                Ok((drafts, leads))
            })
            .await?;
            for (suspect, lead) in drafts.iter().flat_map(|draft| &draft.suspects).zip(&mut leads) {
                if *lead == Some(minute) {
                    *lead = suspect.minute_to_search(&self.keys, *lead);
                }
            }
        }
        Ok(drafts)
    }
}
