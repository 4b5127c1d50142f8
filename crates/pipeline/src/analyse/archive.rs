//! Where an analysis finds its inputs. It is all that differs between the worker and `explain`.

use std::collections::BTreeMap;

use headroom_analysis::link::{JourneyIndex, KeyIndex};
use headroom_model::time::Minute;
use headroom_store::blocks::{self, BlocksByMinute};
use headroom_store::database::Connection;
use headroom_store::error::Result;
use headroom_store::minute_ranges::MinuteRanges;

use crate::indexes;

pub(super) trait Archive {
    /// Those that are `known` need not be read again.
    async fn blocks(&mut self, minutes: &[Minute], known: BlocksByMinute) -> Result<BlocksByMinute>;
    /// Those of the minutes that have a damaged block. Reading their blocks finds such damage, so that must come first.
    async fn damaged_among(&mut self, minutes: &[Minute]) -> Result<Vec<Minute>>;
    async fn journey_indexes(&mut self, ranges: &MinuteRanges) -> Result<BTreeMap<Minute, JourneyIndex>>;
    async fn key_indexes(&mut self, ranges: &MinuteRanges) -> Result<BTreeMap<Minute, KeyIndex>>;
}

/// An API's inputs as they are in Postgres.
pub(super) struct Stored<'a> {
    pub tx: &'a mut Connection,
    pub api: &'a str,
}

impl Archive for Stored<'_> {
    async fn blocks(&mut self, minutes: &[Minute], known: BlocksByMinute) -> Result<BlocksByMinute> {
        blocks::read::fetch_reusing(self.tx, self.api, minutes, known).await
    }

    async fn damaged_among(&mut self, minutes: &[Minute]) -> Result<Vec<Minute>> {
        blocks::damage::among(self.tx, self.api, minutes).await
    }

    async fn journey_indexes(&mut self, ranges: &MinuteRanges) -> Result<BTreeMap<Minute, JourneyIndex>> {
        indexes::journeys(self.tx, self.api, ranges).await
    }

    async fn key_indexes(&mut self, ranges: &MinuteRanges) -> Result<BTreeMap<Minute, KeyIndex>> {
        indexes::keys(self.tx, self.api, ranges).await
    }
}

/// All its minutes are analysed together, so there are no others whose indexes could be wanted.
pub(super) struct InMemory(pub BlocksByMinute);

impl Archive for InMemory {
    async fn blocks(&mut self, minutes: &[Minute], _: BlocksByMinute) -> Result<BlocksByMinute> {
        Ok(minutes.iter().filter_map(|minute| Some((*minute, self.0.get(minute)?.clone()))).collect())
    }

    async fn damaged_among(&mut self, _: &[Minute]) -> Result<Vec<Minute>> {
        Ok(Vec::new())
    }

    async fn journey_indexes(&mut self, _: &MinuteRanges) -> Result<BTreeMap<Minute, JourneyIndex>> {
        Ok(BTreeMap::new())
    }

    async fn key_indexes(&mut self, _: &MinuteRanges) -> Result<BTreeMap<Minute, KeyIndex>> {
        Ok(BTreeMap::new())
    }
}
