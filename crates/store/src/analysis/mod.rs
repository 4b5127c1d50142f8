//! Feeds the engine: fetches what it needs to analyse some minutes, and stores what it finds.

mod carries;
mod copy;
mod drafting;
mod episodes;
mod linking;
mod links;
mod loaded;
mod memory;
mod outdating;
mod pass;
mod recent;
mod relinking;
pub(crate) mod reset;
pub(crate) mod rollups;
mod rows;
mod stored;
mod written;

use std::collections::BTreeMap;

use headroom_analysis::link::{JourneyIndex, KeyIndex};
use headroom_model::time::Minute;
use itertools::Itertools;

use crate::blocks::BlocksByMinute;
use crate::error::Result;

pub(crate) use carries::Carries;
pub(crate) use links::{journey_indexes, key_indexes};
pub use memory::MemoryArchive;
pub use pass::{Pass, Turn};
pub use recent::Recent;

/// Where an analysis finds its inputs. It is all that differs between the worker and `explain`.
trait Archive {
    /// Those that are `known` need not be read again.
    async fn blocks(&mut self, minutes: &[Minute], known: BlocksByMinute) -> Result<BlocksByMinute>;
    async fn carries(&mut self, minutes: &[Minute]) -> Result<Carries>;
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
        Self::joining(minutes.into_iter().map(|minute| (minute.plus(-before), minute.plus(after))))
    }

    /// The runs must be in order.
    fn joining(runs: impl Iterator<Item = (Minute, Minute)>) -> Self {
        let joined = runs.coalesce(|a, b| if b.0 <= a.1.plus(1) { Ok((a.0, b.1)) } else { Err((a, b)) });
        let (firsts, lasts) = joined.unzip();
        Self { firsts, lasts }
    }

    fn contains(&self, minute: Minute) -> bool {
        let run = self.lasts.partition_point(|&last| last < minute);
        self.firsts.get(run).is_some_and(|&first| first <= minute)
    }

    fn without<T>(&self, known: &BTreeMap<Minute, T>) -> Self {
        let runs = self.firsts.iter().zip(&self.lasts);
        let minutes = runs.flat_map(|(&first, last)| (0..=last.since(first)).map(move |step| first.plus(step)));
        Self::joining(minutes.filter(|minute| !known.contains_key(minute)).map(|minute| (minute, minute)))
    }
}
