//! Reads a flooded minute a block at a time, so that it is never in memory whole.

use std::collections::BTreeMap;

use headroom_analysis::dedupe::flood::{FLOOD_REFUSALS, Survey};
use headroom_model::batch::Batches;
use headroom_model::findings::{FoldedIds, HitRef};
use headroom_model::policy::Policy;
use headroom_model::time::Minute;
use headroom_store::blocks::Block;
use headroom_store::error::Result;

/// How many 429s one minute's blocks hold, if they make a flood.
pub(super) fn refusals(blocks: &[Block]) -> Option<usize> {
    Some(blocks.iter().map(|block| block.refusals as usize).sum()).filter(|&refusals| refusals > FLOOD_REFUSALS)
}

/// What is analysed in place of a minute that is flooded with 429s.
pub(super) struct Thinned {
    pub blocks: Vec<Block>,
    pub folded_ids: Vec<FoldedIds>,
}

/// Nothing, unless the minute is flooded.
pub(super) fn thinned(policy: &Policy, minute: Minute, blocks: &[Block]) -> Result<Option<Thinned>> {
    let Some(refusals) = refusals(blocks) else { return Ok(None) };
    let mut survey = Survey::of_up_to(refusals);
    for block in blocks {
        block.batch()?.events().for_each(|event| survey.add(policy, &event));
    }
    let Some(mut thinning) = survey.thinning() else { return Ok(None) };
    let mut kept = Batches::default();
    let mut stand_ins = BTreeMap::new();
    for block in blocks {
        for event in block.batch()?.events() {
            let Some(event) = thinning.apply(event) else { continue };
            if event.folded > 0 {
                let reference = HitRef { ts: event.ts, fingerprint: event.fingerprint() };
                stand_ins.entry(reference).or_insert_with(|| thinning.take_ids(&event));
            }
            kept.add(&event);
        }
    }
    let folded_ids = FoldedIds::pack(&policy.api, minute, stand_ins.into_iter());
    Ok(Some(Thinned { blocks: Block::all_of(kept), folded_ids }))
}
