//! Reads a flooded minute a block at a time, so that it is never in memory whole.

use headroom_analysis::dedupe::flood::{FLOOD_REFUSALS, Survey};
use headroom_model::policy::Policy;

use super::{Batch, Block};
use crate::error::Result;

/// How many 429s one minute's blocks hold, if they make a flood.
pub(super) fn refusals(blocks: &[Block]) -> Option<usize> {
    Some(blocks.iter().map(|block| block.refusals as usize).sum()).filter(|&refusals| refusals > FLOOD_REFUSALS)
}

/// Blocks to analyse in place of one minute's, if that is flooded with 429s.
pub(super) fn thinned(policy: &Policy, blocks: &[Block]) -> Result<Option<Vec<Block>>> {
    let Some(refusals) = refusals(blocks) else { return Ok(None) };
    let mut survey = Survey::of_up_to(refusals);
    blocks.iter().try_for_each(|block| block.for_each_event(|event| survey.add(policy, event)))?;
    let Some(thinning) = survey.thinning() else { return Ok(None) };
    let mut kept = Batch::default();
    for block in blocks {
        block.for_each_event(|event| thinning.apply(*event).iter().for_each(|event| kept.add(event)))?;
    }
    kept.encode().map(Some)
}
