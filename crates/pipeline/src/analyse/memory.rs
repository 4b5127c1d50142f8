//! Analyses blocks held in memory, for commands that need no database.

use std::sync::Arc;

use headroom_analysis::draft::Findings;
use headroom_model::policy::{Policy, Versions};
use headroom_store::blocks::{Block, by_minute};
use headroom_store::error::Result;

use super::archive::InMemory;
use super::drafting::Waves;
use super::linking::Indexes;
use super::plan::Plan;
use crate::minute::loaded::Loaded;

/// The findings of every minute, in order.
pub async fn in_memory(policy: Arc<Policy>, blocks: Vec<Block>) -> Result<Vec<Findings>> {
    let mut archive = InMemory(by_minute(blocks));
    let versions = Versions::new(policy, Vec::new());
    let plan = Plan::from_the_start(archive.0.keys().copied());
    let mut waves = Waves::start(&mut archive, &versions, plan, Loaded::default()).await?;
    let mut drafts = Vec::new();
    while let Some(wave) = waves.next().await {
        drafts.extend(wave.drafts);
    }
    waves.finish().await?;
    let mut indexes = Indexes::default();
    indexes.take_from(&mut drafts);
    indexes.link(&mut archive, &versions, drafts).await?.await
}
