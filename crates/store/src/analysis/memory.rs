//! Analyses blocks held in memory, for commands that need no database.

use std::collections::BTreeMap;
use std::sync::Arc;

use headroom_engine::{Findings, JourneyIndex, KeyIndex, Minute, Policy, Versions};

use super::{Archive, Reach, analyse};
use crate::blocks::{BlocksByMinute, by_minute};
use crate::{Block, Result};

#[derive(Debug)]
pub struct MemoryArchive(BlocksByMinute);

impl MemoryArchive {
    pub fn new(blocks: Vec<Block>) -> Self {
        Self(by_minute(blocks.into_iter()))
    }

    /// The findings of every minute, in order.
    pub async fn analyse(mut self, policy: Arc<Policy>) -> Result<Vec<Findings>> {
        let minutes = Vec::from_iter(self.0.keys().copied());
        Ok(analyse(&mut self, &Versions::new(policy, []), &minutes).await?.findings)
    }
}

/// All minutes are analysed together, so there are no others whose indexes could be wanted.
impl Archive for MemoryArchive {
    async fn blocks(&mut self, minutes: &[Minute]) -> Result<BlocksByMinute> {
        Ok(minutes.iter().filter_map(|minute| Some((*minute, self.0.get(minute)?.clone()))).collect())
    }

    async fn journey_indexes(&mut self, _: &Reach) -> Result<BTreeMap<Minute, JourneyIndex>> {
        Ok(BTreeMap::new())
    }

    async fn key_indexes(&mut self, _: &Reach) -> Result<BTreeMap<Minute, KeyIndex>> {
        Ok(BTreeMap::new())
    }
}
