//! Reads a flooded minute a block at a time, so that it is never in memory whole.

use headroom_analysis::dedupe::flood::{FLOOD_REFUSALS, Survey};
use headroom_model::batch::Batches;
use headroom_model::policy::Policy;
use headroom_store::blocks::Block;
use headroom_store::error::Result;

/// How many 429s one minute's blocks hold, if they make a flood.
pub(super) fn refusals(blocks: &[Block]) -> Option<usize> {
    Some(blocks.iter().map(|block| block.refusals as usize).sum()).filter(|&refusals| refusals > FLOOD_REFUSALS)
}

/// Blocks to analyse in place of one minute's, if that is flooded with 429s.
pub(super) fn thinned(policy: &Policy, blocks: &[Block]) -> Result<Option<Vec<Block>>> {
    let Some(refusals) = refusals(blocks) else { return Ok(None) };
    let mut survey = Survey::of_up_to(refusals);
    for block in blocks {
        block.batch()?.events().for_each(|event| survey.add(policy, &event));
    }
    let Some(thinning) = survey.thinning() else { return Ok(None) };
    let mut kept = Batches::default();
    for block in blocks {
        block.batch()?.events().filter_map(|event| thinning.apply(event)).for_each(|event| kept.add(&event));
    }
    Ok(Some(Block::all_of(kept)))
}
