//! Decodes and drafts minutes in waves, on other threads, so that one wave is stored while the next is made.

use headroom_engine::{Carry, Draft, Minute, Versions};
use itertools::Itertools;
use rayon::prelude::*;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::loaded::Loaded;
use super::{Archive, Carries};
use crate::Result;
use crate::blocks::{BlocksByMinute, Merged, around};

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
        mut loaded: Loaded,
    ) -> Result<Self> {
        loaded.fetch(archive, minutes).await?;
        let mut minutes = minutes.iter().copied().filter(|minute| loaded.blocks.contains_key(minute)).collect_vec();
        let mut carries = match versions.carry_reach_minutes() {
            Some(_) => Some(archive.carries(&minutes).await?),
            None => None,
        };
        let (versions, (sender, waves)) = (versions.clone(), mpsc::channel(WAVES_AHEAD));
        let drafting = tokio::task::spawn_blocking(move || {
            while !minutes.is_empty() {
                let wave = minutes.drain(..wave_size(&minutes, &loaded.blocks)).collect_vec();
                loaded.advance_to(&versions, &wave, minutes.is_empty())?;
                if sender.blocking_send(draft(&versions, &wave, &loaded, carries.as_mut())?).is_err() {
                    break;
                }
            }
            Ok(loaded)
        });
        Ok(Self { waves, drafting })
    }

    pub async fn next(&mut self) -> Option<Wave> {
        self.waves.recv().await
    }

    /// Gives what the last wave had loaded, or the error that ended the waves early.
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

/// With `carries`, each minute needs earlier ones' drafts, so they take turns.
fn draft(versions: &Versions, wave: &[Minute], loaded: &Loaded, carries: Option<&mut Carries>) -> Result<Wave> {
    let draft = |minute: Minute, carry: &Carry| {
        let three = loaded.with_neighbours(versions, minute);
        Ok((Draft::new(around(three, carry)), three[1].merge_if_wasteful(&loaded.blocks[&minute])?))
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
