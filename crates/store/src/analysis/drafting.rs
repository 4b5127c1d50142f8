//! Decodes and drafts minutes in waves, on other threads, so that one wave is stored while the next is made.

use headroom_analysis::carry::Carry;
use headroom_analysis::draft::Draft;
use headroom_model::policy::Versions;
use headroom_model::time::Minute;
use itertools::Itertools;
use rayon::prelude::*;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::loaded::Loaded;
use super::{Archive, Carries};
use crate::blocks::{BlocksByMinute, Merged, around};
use crate::error::Result;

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
        let mut carries = archive.carries(&minutes).await?;
        let (versions, (sender, waves)) = (versions.clone(), mpsc::channel(WAVES_AHEAD));
        let drafting = tokio::task::spawn_blocking(move || {
            while !minutes.is_empty() {
                let wave = minutes.drain(..wave_size(&minutes, &loaded.blocks)).collect_vec();
                loaded.advance_to(&versions, &wave, minutes.is_empty())?;
                if sender.blocking_send(draft(&versions, &wave, &loaded, &mut carries)?).is_err() {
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

/// Minutes that need no carry are drafted side by side. The others need earlier drafts, so they take turns.
fn draft(versions: &Versions, minutes: &[Minute], loaded: &Loaded, carries: &mut Carries) -> Result<Wave> {
    let started = minutes.par_iter().map(|&minute| {
        let three = loaded.with_neighbours(versions, minute);
        let alone = around(three, Carry::NONE);
        let draft = if alone.needs_carry() { None } else { Draft::new(alone) };
        Ok((draft, three[1].merge_if_wasteful(&loaded.blocks[&minute])?))
    });
    let mut wave = Wave::default();
    for (&minute, (draft, merged)) in minutes.iter().zip(started.collect::<Result<Vec<_>>>()?) {
        let in_turn = || Draft::new(around(loaded.with_neighbours(versions, minute), carries.before(minute)));
        if let Some(draft) = draft.or_else(in_turn) {
            carries.add(&draft);
            wave.drafts.push(draft);
        }
        wave.merged.extend(merged);
    }
    Ok(wave)
}
