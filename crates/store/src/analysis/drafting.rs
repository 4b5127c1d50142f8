//! Decodes and drafts minutes in waves, on other threads, so that one wave is stored while the next is made.

use std::sync::Arc;

use headroom_engine::{Carry, Draft, Minute, Versions};
use itertools::Itertools;
use rayon::prelude::*;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::{Archive, Carries};
use crate::Result;
use crate::blocks::{BlocksByMinute, LoadedMinute, Merged, around, keep_decoded};

/// Enough to keep every thread busy. A wave's requests are all in memory at once.
const WAVE_EVENTS: i64 = 100_000;
/// A hit takes as much memory as so many requests.
const HIT_WEIGHT: i64 = 4;
const WAVES_AHEAD: usize = 2;

#[derive(Debug, Default)]
pub(super) struct Wave {
    /// In order of time.
    pub drafts: Vec<Draft>,
    pub merged: Vec<Merged>,
}

/// The blocks around the last wave, decoded, and the minutes that were made of them.
#[derive(Default)]
pub(super) struct Loaded {
    blocks: BlocksByMinute,
    minutes: Vec<LoadedMinute>,
}

pub(super) struct Waves {
    waves: mpsc::Receiver<Wave>,
    drafting: JoinHandle<Result<Loaded>>,
}

impl Waves {
    /// Starts on those of `minutes`, which must be in order, that have events.
    pub async fn start(
        archive: &mut impl Archive,
        versions: &Versions,
        minutes: &[Minute],
        earlier: Loaded,
    ) -> Result<Self> {
        let with_neighbours = minutes.iter().flat_map(|minute| minute.with_neighbours());
        let mut blocks = match minutes {
            [] => earlier.blocks,
            _ => archive.blocks(&with_neighbours.sorted().dedup().collect_vec(), earlier.blocks).await?,
        };
        let mut minutes = minutes.iter().copied().filter(|minute| blocks.contains_key(minute)).collect_vec();
        let mut carries = match versions.carry_reach_minutes() {
            Some(_) => Some(archive.carries(&minutes).await?),
            None => None,
        };
        let (versions, (sender, waves)) = (versions.clone(), mpsc::channel(WAVES_AHEAD));
        let drafting = tokio::task::spawn_blocking(move || {
            let mut loaded = earlier.minutes;
            loaded.retain(|minute| minute.is_from(&blocks));
            while !minutes.is_empty() {
                let wave = minutes.drain(..wave_size(&minutes, &blocks)).collect_vec();
                // While a minute and the one before it both have events coming in, each pass starts with the earlier.
                let kept = wave[0].plus(if minutes.is_empty() { -2 } else { -1 })..=wave[wave.len() - 1].plus(1);
                loaded.retain(|old| kept.contains(&old.minute()));
                // The minute before the wave may have to be paired with the one before that.
                blocks = blocks.split_off(&wave[0].plus(-2));
                keep_decoded(&mut blocks, kept)?;
                loaded = load(&versions, &wave, &blocks, loaded)?;
                if sender.blocking_send(draft(&versions, &wave, &blocks, &loaded, carries.as_mut())?).is_err() {
                    break;
                }
            }
            Ok(Loaded { blocks, minutes: loaded })
        });
        Ok(Self { waves, drafting })
    }

    pub async fn next(&mut self) -> Option<Wave> {
        self.waves.recv().await
    }

    /// Says whether the waves ended in an error.
    pub async fn finish(self) -> Result<Loaded> {
        self.drafting.await?
    }
}

fn wave_size(minutes: &[Minute], blocks: &BlocksByMinute) -> usize {
    let mut events = 0;
    let fills_wave = |minute| {
        events += blocks[minute].iter().map(|block| block.events + HIT_WEIGHT * block.refusals).sum::<i64>();
        events >= WAVE_EVENTS
    };
    minutes.iter().position(fills_wave).map_or(minutes.len(), |last| last + 1)
}

/// The wave's minutes and their neighbours, in order. A neighbour is routed by the policy of the
/// minute that reads it, so at a change of policy it is there twice.
fn load(
    versions: &Versions,
    wave: &[Minute],
    blocks: &BlocksByMinute,
    mut loaded: Vec<LoadedMinute>,
) -> Result<Vec<LoadedMinute>> {
    let needed = wave.iter().flat_map(|&minute| minute.with_neighbours().map(|read| (read, versions.at(minute))));
    let needed = needed.unique_by(|(minute, policy)| (*minute, Arc::as_ptr(policy))).collect_vec();
    loaded.retain(|old| old.minute() < needed[0].0 || needed.iter().any(|&(minute, policy)| old.is(minute, policy)));
    let missing = needed.par_iter().filter(|&&(minute, policy)| !loaded.iter().any(|old| old.is(minute, policy)));
    let fresh =
        missing.map(|&(minute, policy)| LoadedMinute::new(policy, minute, blocks)).collect::<Result<Vec<_>>>()?;
    loaded.extend(fresh);
    loaded.sort_by_key(LoadedMinute::minute);
    Ok(loaded)
}

/// With `carries`, each minute needs earlier ones' drafts, so they take turns.
fn draft(
    versions: &Versions,
    wave: &[Minute],
    blocks: &BlocksByMinute,
    loaded: &[LoadedMinute],
    carries: Option<&mut Carries>,
) -> Result<Wave> {
    let draft = |minute: Minute, carry: &Carry| {
        let three = minute.with_neighbours().map(|read| {
            let from_there = &loaded[loaded.partition_point(|each| each.minute() < read)..];
            from_there.iter().find(|each| each.is(read, versions.at(minute))).expect("it was loaded for this wave")
        });
        Ok((Draft::new(around(three, carry)), three[1].merge_if_wasteful(&blocks[&minute])?))
    };
    let drafted: Result<Vec<_>> = match carries {
        None => wave.par_iter().map(|&minute| draft(minute, Carry::NONE)).collect(),
        Some(carries) => Result::from_iter(wave.iter().map(|&minute| {
            draft(minute, carries.before(minute))
                .inspect(|(draft, _)| draft.iter().for_each(|draft| carries.add(draft)))
        })),
    };
    let (drafts, merged): (Vec<_>, Vec<_>) = drafted?.into_iter().unzip();
    Ok(Wave { drafts: drafts.into_iter().flatten().collect(), merged: merged.into_iter().flatten().collect() })
}
