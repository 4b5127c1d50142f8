//! Runs the fold over a plan's minutes, in waves and on other threads, so that one wave is stored while the next is made.

use std::mem::take;

use headroom_analysis::draft::Draft;
use headroom_analysis::fold::{Fold, Step};
use headroom_analysis::state::State;
use headroom_model::checkpoint::Checkpoint;
use headroom_model::policy::Versions;
use headroom_model::time::Minute;
use headroom_store::blocks::BlocksByMinute;
use headroom_store::blocks::write::Merged;
use headroom_store::error::Result;
use rayon::prelude::*;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::archive::Archive;
use super::plan::Plan;
use crate::minute::LoadedMinute;
use crate::minute::loaded::Loaded;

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
    pub checkpoints: Vec<Checkpoint>,
}

pub(super) struct Waves {
    waves: mpsc::Receiver<Wave>,
    drafting: JoinHandle<Result<Drafter>>,
}

struct Drafter {
    versions: Versions,
    plan: Plan,
    loaded: Loaded,
    fold: Fold,
}

impl Waves {
    pub async fn start(
        archive: &mut impl Archive,
        versions: &Versions,
        mut plan: Plan,
        mut loaded: Loaded,
    ) -> Result<Self> {
        let minutes = take(&mut plan.minutes);
        if !minutes.is_empty() {
            let read = Loaded::minutes_read_by(minutes.iter().copied());
            let blocks = archive.blocks(&read, take(&mut loaded.blocks)).await?;
            loaded.set_blocks(blocks, archive.damaged_among(&read).await?);
        }
        let mut drafter = Drafter { versions: versions.clone(), plan, loaded, fold: Fold::default() };
        let (sender, waves) = mpsc::channel(WAVES_AHEAD);
        let drafting = tokio::task::spawn_blocking(move || {
            let mut rest = &minutes[..];
            while !rest.is_empty() {
                let wave;
                (wave, rest) = rest.split_at(wave_size(rest, &drafter.loaded.blocks));
                if sender.blocking_send(drafter.draft(wave, rest.is_empty())?).is_err() {
                    break;
                }
            }
            Ok(drafter)
        });
        Ok(Self { waves, drafting })
    }

    pub async fn next(&mut self) -> Option<Wave> {
        self.waves.recv().await
    }

    /// Gives what the last wave had loaded and where it left the fold, or the error that ended the waves early.
    pub async fn finish(self) -> Result<(Loaded, Fold)> {
        let Drafter { loaded, fold, .. } = self.drafting.await??;
        Ok((loaded, fold))
    }
}

fn wave_size(minutes: &[Minute], blocks: &BlocksByMinute) -> usize {
    let mut events = 0;
    let fills_wave = |minute| {
        let own = blocks.get(minute).into_iter().flatten();
        events += own.map(|block| block.events + HIT_WEIGHT * block.refusals).sum::<i64>();
        events >= WAVE_EVENTS
    };
    minutes.iter().position(fills_wave).map_or(minutes.len(), |last| last + 1)
}

impl Drafter {
    fn draft(&mut self, minutes: &[Minute], is_last: bool) -> Result<Wave> {
        self.loaded.advance_to(&self.versions, minutes, is_last)?;
        // Minutes that need no state are all drafted side by side.
        let started = minutes.par_iter().map(|&minute| {
            let alone = self.loaded.around(&self.versions, minute, State::default());
            let draft = (!alone.needs_state()).then(|| Draft::new(alone));
            let merged = self.loaded.blocks.get(&minute).and_then(|blocks| self.own(minute).merge_if_wasteful(blocks));
            ((minute, draft), merged)
        });
        let (started, merged): (Vec<_>, Vec<_>) = started.unzip();
        let mut wave = Wave { merged: merged.into_iter().flatten().collect(), ..Wave::default() };

        // The others take turns, two at a time: a minute does not need the changes of the one just before it.
        let mut started = started.into_iter().peekable();
        while let Some(first @ (minute, _)) = started.next() {
            if let Some(fold) = self.plan.starts.remove(&minute) {
                wave.checkpoints.extend(std::mem::replace(&mut self.fold, fold).take_last_checkpoints());
            }
            let second = started.next_if(|(next, _)| *next == minute.plus(1) && !self.plan.starts.contains_key(next));
            let (first, second) = rayon::join(|| self.complete(first), || second.map(|second| self.complete(second)));
            for mut draft in [first].into_iter().chain(second) {
                self.push(&mut draft);
                wave.drafts.push(draft);
            }
        }
        wave.checkpoints.extend(if is_last { self.fold.take_last_checkpoints() } else { self.fold.take_checkpoints() });
        Ok(wave)
    }

    fn complete(&self, (minute, draft): (Minute, Option<Draft>)) -> Draft {
        let with_state = || Draft::new(self.loaded.around(&self.versions, minute, self.fold.state_for(minute)));
        let mut draft = draft.unwrap_or_else(with_state);
        draft.folded_ids = self.own(minute).folded_ids();
        draft
    }

    fn own(&self, minute: Minute) -> &LoadedMinute {
        let [_, own, _] = self.loaded.with_neighbours(&self.versions, minute);
        own
    }

    fn push(&mut self, draft: &mut Draft) {
        if draft.has_events {
            let minute = draft.minute;
            let step = Step {
                minute,
                policy: self.versions.at(minute).clone(),
                events: draft.volume.events,
                needs_checkpoint: self.plan.checkpoints.contains(&minute),
            };
            self.fold.push(step, take(&mut draft.changes));
        }
    }
}
