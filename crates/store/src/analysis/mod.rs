//! Feeds the engine: fetches what it needs to analyse some minutes, and stores what it finds.

mod episodes;
mod links;
mod memory;
mod pass;
mod rollups;
mod rows;

use std::collections::BTreeMap;
use std::mem::take;

use headroom_engine::{Draft, Findings, JOURNEY_REACH_MINUTES, JourneyIndex, KeyIndex, Minute, Suspect, Versions};
use itertools::Itertools;
use rayon::prelude::*;

pub(crate) use links::{journey_indexes, key_indexes};
pub use memory::MemoryArchive;
pub use pass::{Pass, Turn};

use crate::blocks::{BlocksByMinute, LoadedMinute, Merged, around};
use crate::{Result, compute};

/// Where an analysis finds its inputs. It is all that differs between the worker and `explain`.
trait Archive {
    async fn blocks(&mut self, minutes: &[Minute]) -> Result<BlocksByMinute>;
    async fn journey_indexes(&mut self, reach: &Reach) -> Result<BTreeMap<Minute, JourneyIndex>>;
    async fn key_indexes(&mut self, reach: &Reach) -> Result<BTreeMap<Minute, KeyIndex>>;
}

/// Runs of minutes, as the two arrays that SQL takes. Both ends of a run are in it.
#[derive(Debug, Default)]
pub(crate) struct Reach {
    firsts: Vec<Minute>,
    lasts: Vec<Minute>,
}

impl Reach {
    /// Every minute within so many of `minutes`, which must be in order.
    pub fn of(minutes: impl IntoIterator<Item = Minute>, before: i64, after: i64) -> Self {
        let runs = minutes.into_iter().map(|minute| (minute.plus(-before), minute.plus(after)));
        let joined = runs.coalesce(|a, b| if b.0 <= a.1.plus(1) { Ok((a.0, b.1)) } else { Err((a, b)) });
        let (firsts, lasts) = joined.unzip();
        Self { firsts, lasts }
    }
}

struct Analysis {
    findings: Vec<Findings>,
    /// These hold the analysed minutes, among others.
    journeys: BTreeMap<Minute, JourneyIndex>,
    keys: BTreeMap<Minute, KeyIndex>,
    merged: Vec<Merged>,
}

/// Analyses those of `minutes`, which must be in order, that have events.
async fn analyse(archive: &mut impl Archive, versions: &Versions, minutes: &[Minute]) -> Result<Analysis> {
    let with_neighbours = minutes.iter().flat_map(|minute| [-1, 0, 1].map(|step| minute.plus(step)));
    let blocks = archive.blocks(&with_neighbours.sorted().dedup().collect_vec()).await?;
    let minutes = minutes.iter().copied().filter(|minute| blocks.contains_key(minute)).collect_vec();
    let (mut drafts, merged) = compute({
        let versions = versions.clone();
        move || draft(&versions, &minutes, &blocks)
    })
    .await?;

    let wanting =
        |wants: fn(&Draft) -> bool| drafts.iter().filter(|draft| wants(draft)).map(|draft| draft.minute).collect_vec();
    let journey_reach = Reach::of(wanting(Draft::needs_journeys), JOURNEY_REACH_MINUTES, JOURNEY_REACH_MINUTES);
    let key_reach = Reach::of(wanting(|draft| !draft.suspects.is_empty()), versions.key_reach_minutes(), 0);
    let mut journeys = archive.journey_indexes(&journey_reach).await?;
    let mut keys = archive.key_indexes(&key_reach).await?;
    for draft in &mut drafts {
        journeys.insert(draft.minute, take(&mut draft.journeys));
        keys.insert(draft.minute, take(&mut draft.keys));
    }
    let drafts = find_distant_first_uses(archive, versions, drafts, &keys).await?;
    compute(move || {
        let findings = drafts.into_par_iter().map(|draft| draft.finish(&journeys)).collect();
        Ok(Analysis { findings, journeys, keys, merged })
    })
    .await
}

/// Each thread rolls through a run of minutes, so that a minute is decoded once and three are held.
fn draft(versions: &Versions, minutes: &[Minute], blocks: &BlocksByMinute) -> Result<(Vec<Draft>, Vec<Merged>)> {
    let runs = minutes.par_chunks(minutes.len().div_ceil(rayon::current_num_threads()).max(1)).map(|run| {
        let (mut drafts, mut merged, mut loaded) = (Vec::new(), Vec::new(), None);
        for &minute in run {
            let three = LoadedMinute::with_neighbours(versions.at(minute), minute, blocks, loaded.take())?;
            drafts.extend(Draft::new(around(&three)));
            merged.extend(three[1].merge_if_wasteful(&blocks[&minute])?);
            loaded = Some(three);
        }
        Ok((drafts, merged))
    });
    let (drafts, merged): (Vec<_>, Vec<_>) = runs.collect::<Result<Vec<_>>>()?.into_iter().unzip();
    Ok((drafts.into_iter().flatten().collect(), merged.into_iter().flatten().collect()))
}

/// Reads the minutes that the indexes point suspects to, earliest first, until none is left to try.
async fn find_distant_first_uses(
    archive: &mut impl Archive,
    versions: &Versions,
    mut drafts: Vec<Draft>,
    keys: &BTreeMap<Minute, KeyIndex>,
) -> Result<Vec<Draft>> {
    let suspects = drafts.iter().flat_map(|draft| &draft.suspects);
    let mut leads = suspects.map(|suspect| suspect.minute_to_search(keys, None)).collect_vec();
    while let Some(&minute) = leads.iter().flatten().min() {
        let blocks = archive.blocks(&[minute]).await?;
        let policy = versions.at(minute).clone();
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
                *lead = suspect.minute_to_search(keys, *lead);
            }
        }
    }
    Ok(drafts)
}
