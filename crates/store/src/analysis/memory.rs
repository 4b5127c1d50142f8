//! Analyses blocks held in memory, for commands that need no database.

use std::collections::BTreeMap;
use std::sync::Arc;

use headroom_analysis::carry::Carry;
use headroom_analysis::draft::Findings;
use headroom_analysis::link::{JourneyIndex, KeyIndex};
use headroom_model::policy::{Policy, Versions};
use headroom_model::time::Minute;

use super::drafting::Waves;
use super::linking::Indexes;
use super::loaded::Loaded;
use super::{Archive, Carries, Reach};
use crate::blocks::{Block, BlocksByMinute, by_minute};
use crate::error::Result;

#[derive(Debug)]
pub struct MemoryArchive(BlocksByMinute);

impl MemoryArchive {
    pub fn new(blocks: Vec<Block>) -> Self {
        Self(by_minute(blocks.into_iter()))
    }

    /// The findings of every minute, in order.
    pub async fn analyse(mut self, policy: Arc<Policy>) -> Result<Vec<Findings>> {
        let (minutes, versions) = (Vec::from_iter(self.0.keys().copied()), Versions::new(policy, Vec::new()));
        let mut waves = Waves::start(&mut self, &versions, &minutes, Loaded::default()).await?;
        let (mut drafts, mut indexes) = (Vec::new(), Indexes::default());
        while let Some(mut wave) = waves.next().await {
            // Only a database has a use for them, and they can be large.
            wave.drafts.iter_mut().for_each(|draft| draft.carry = Carry::default());
            drafts.extend(wave.drafts);
        }
        waves.finish().await?;
        indexes.take_from(&mut drafts);
        indexes.link(&mut self, &versions, drafts).await?.await
    }
}

/// All minutes are analysed together, so there are no others whose carries or indexes could be wanted.
impl Archive for MemoryArchive {
    async fn blocks(&mut self, minutes: &[Minute], _: BlocksByMinute) -> Result<BlocksByMinute> {
        Ok(minutes.iter().filter_map(|minute| Some((*minute, self.0.get(minute)?.clone()))).collect())
    }

    async fn carries(&mut self, _: &[Minute]) -> Result<Carries> {
        Ok(Carries::default())
    }

    async fn journey_indexes(&mut self, _: &Reach) -> Result<BTreeMap<Minute, JourneyIndex>> {
        Ok(BTreeMap::new())
    }

    async fn key_indexes(&mut self, _: &Reach) -> Result<BTreeMap<Minute, KeyIndex>> {
        Ok(BTreeMap::new())
    }
}
