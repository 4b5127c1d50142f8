//! The blocks that are still to be drafted, and the minutes around the current wave, decoded.

use std::sync::Arc;

use headroom_analysis::around::Around;
use headroom_analysis::state::State;
use headroom_model::policy::Versions;
use headroom_model::time::Minute;
use headroom_store::blocks::BlocksByMinute;
use headroom_store::error::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::{LoadedMinute, around, keep_decoded};

#[derive(Default)]
pub(crate) struct Loaded {
    pub blocks: BlocksByMinute,
    /// The minutes that have lost events to a damaged block, in order.
    damaged: Vec<Minute>,
    /// In order. A neighbour is routed by the policy of the minute that reads it, so at a change of policy it is
    /// here twice.
    minutes: Vec<LoadedMinute>,
}

impl Loaded {
    /// The minutes whose blocks an analysis of these reads.
    pub fn minutes_read_by(minutes: impl Iterator<Item = Minute>) -> Vec<Minute> {
        minutes.flat_map(Minute::with_neighbours).sorted().dedup().collect()
    }

    /// Takes these blocks in place of its own, and keeps whatever it has loaded that they leave true.
    pub fn set_blocks(&mut self, blocks: BlocksByMinute, damaged: Vec<Minute>) {
        (self.blocks, self.damaged) = (blocks, damaged);
        self.minutes.retain(|minute| minute.is_from(&self.blocks));
    }

    /// Loads the wave's minutes and their neighbours, and lets go of earlier ones.
    pub fn advance_to(&mut self, versions: &Versions, wave: &[Minute], is_last: bool) -> Result<()> {
        let needed = wave.iter().flat_map(|&minute| minute.with_neighbours().map(|read| (read, versions.at(minute))));
        let needed = needed.unique_by(|(minute, policy)| (*minute, Arc::as_ptr(policy))).collect_vec();
        let (Some(&(first, _)), Some(&(last, _))) = (needed.first(), needed.last()) else { return Ok(()) };
        let is_needed = |loaded: &LoadedMinute| needed.iter().any(|&(minute, policy)| loaded.is(minute, policy));
        // While a minute and the one before it both have events coming in, the next pass starts with the earlier.
        let kept = if is_last { first.plus(-1) } else { first }..=last;
        self.minutes.retain(|old| kept.contains(&old.minute()) && (old.minute() < first || is_needed(old)));
        // The first may have reports to pair with those of the minute before it.
        self.blocks = self.blocks.split_off(&first.plus(-1));
        keep_decoded(&mut self.blocks, kept)?;

        let missing =
            needed.par_iter().filter(|&&(minute, policy)| !self.minutes.iter().any(|old| old.is(minute, policy)));
        let fresh = missing.map(|&(minute, policy)| LoadedMinute::new(policy, minute, &self.blocks));
        self.minutes.extend(fresh.collect::<Result<Vec<_>>>()?);
        self.minutes.sort_by_key(LoadedMinute::minute);
        Ok(())
    }

    /// `minute` must be in the current wave.
    pub fn with_neighbours(&self, versions: &Versions, minute: Minute) -> [&LoadedMinute; 3] {
        minute.with_neighbours().map(|read| {
            let from_there = &self.minutes[self.minutes.partition_point(|each| each.minute() < read)..];
            from_there.iter().find(|each| each.is(read, versions.at(minute))).expect("it was loaded for this wave")
        })
    }

    /// What the analysis of a minute of the current wave reads.
    pub fn around<'a>(&'a self, versions: &Versions, minute: Minute, state: State<'a>) -> Around<'a> {
        around(self.with_neighbours(versions, minute), &self.damaged, state)
    }

    pub fn requests(&self) -> usize {
        self.minutes.iter().map(|minute| minute.requests().len()).sum()
    }
}
