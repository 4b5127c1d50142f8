//! Analyses one minute in two steps: what its neighbours show, then what only other minutes know.

use std::sync::Arc;

use headroom_model::findings::{
    AddressPart, AddressUse, Drift, Feed, FoldedIds, Hit, Misfit, Tally, Usage, UsagePart, Volume,
};
use headroom_model::time::{Grain, Minute};
use rayon::join;

use crate::around::Around;
use crate::cause::hits;
use crate::changes;
use crate::link::{JourneyIndex, JourneyIndexes, KeyIndex, LinkInputs, Linked, SoughtKeys, Suspect, suspects};
use crate::state::Layer;
use crate::summary::{addresses, counts, drift, feeds, misfits, usage};
use crate::verdict::Judgement;

/// A minute's findings before its hits are linked to journeys and idempotency keys further away.
/// It borrows nothing, so the minute's events need not stay in memory.
#[derive(Debug)]
pub struct Draft {
    pub minute: Minute,
    /// What this minute can tell others.
    pub journeys: JourneyIndex,
    pub keys: KeyIndex,
    pub changes: Layer,
    /// Possible idempotency hits, waiting for the first use of their keys.
    pub suspects: Vec<Suspect>,
    pub volume: Volume,
    /// Whether any source reported an event in the minute. One whose blocks have been removed has none.
    pub has_events: bool,
    /// For whoever has thinned a flood to fill in, since the analysis never sees those refusals.
    pub folded_ids: Arc<[FoldedIds]>,
    rate_limited: Vec<Hit>,
    link_inputs: LinkInputs,
    usage: Vec<UsagePart>,
    addresses: Vec<AddressUse>,
    address_parts: Vec<AddressPart>,
    tallies: Vec<Tally>,
    feeds: Vec<Feed>,
    drift: Vec<Drift>,
    misfits: Vec<Misfit>,
}

impl Draft {
    /// A minute without events has empty findings, which replace any that it had.
    pub fn new(around: Around) -> Self {
        let Around { policy, minute, current, .. } = around;
        let last_event = current.last().or(around.reports.last()).map_or(minute.start(), |last| last.ts);
        // A live minute is analysed alone, so its parts share out the cores.
        let (judgement, (journeys, keys, suspects, tallies)) = join(
            || Judgement::of(around),
            || {
                (
                    JourneyIndex::of(&around),
                    KeyIndex::of(policy, current),
                    suspects(&around),
                    counts::tallies(&policy.api, minute, current),
                )
            },
        );
        let ((addresses, feeds), (usage, (rate_limited, windows))) = join(
            || join(|| addresses::measure(&judgement), || feeds::measure(&judgement)),
            || join(|| usage::measure(&judgement), || hits::rate_limited(&judgement)),
        );
        Self {
            minute,
            journeys: journeys.with_refusals(&rate_limited),
            keys,
            changes: changes::of(&judgement),
            link_inputs: LinkInputs {
                windows,
                is_feed_complete: judgement.is_complete,
                keys: SoughtKeys::of(&suspects),
            },
            suspects,
            volume: Volume {
                api: policy.api.clone(),
                grain: Grain::Minute,
                start: minute.start(),
                events: current.iter().map(|request| request.weight()).sum(),
                hits: 0,
                partial_minutes: i64::from(judgement.is_partial()),
                last_event,
            },
            has_events: around.has_events(),
            folded_ids: Arc::default(),
            rate_limited,
            drift: drift::find(&judgement, &usage, &addresses),
            misfits: misfits::count(&judgement),
            usage,
            addresses: addresses.with_hits,
            address_parts: addresses.parts,
            tallies,
            feeds,
        }
    }

    /// The minute's changes to the state, for when its findings are not wanted.
    pub fn changes_of(around: Around) -> Layer {
        changes::of(&Judgement::of(around))
    }

    /// Whether [`finish`](Self::finish) has any use for other minutes' journeys.
    pub fn needs_journeys(&self) -> bool {
        self.rate_limited.iter().any(|hit| hit.journey.is_some())
    }

    /// Links the hits. `journeys` must hold every minute within reach, this one too.
    pub fn finish(self, journeys: &JourneyIndexes) -> Findings {
        let Self {
            minute,
            has_events,
            volume,
            rate_limited: mut hits,
            usage,
            addresses,
            address_parts,
            tallies,
            feeds,
            drift,
            misfits,
            folded_ids,
            ..
        } = self;
        hits.extend(self.suspects.into_iter().filter_map(Suspect::into_hit));
        let volume = Volume { hits: hits.iter().map(|hit| hit.weight).sum(), ..volume };
        let linked = Linked::new(minute, hits, &addresses, self.link_inputs, journeys);
        Findings {
            minute,
            has_events,
            volume,
            usage,
            addresses,
            address_parts,
            tallies,
            feeds,
            drift,
            misfits,
            folded_ids,
            linked,
        }
    }
}

/// Everything that is derived from one minute.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Findings {
    pub minute: Minute,
    pub has_events: bool,
    pub volume: Volume,
    pub usage: Vec<UsagePart>,
    /// Those that met a hit.
    pub addresses: Vec<AddressUse>,
    pub address_parts: Vec<AddressPart>,
    pub tallies: Vec<Tally>,
    pub feeds: Vec<Feed>,
    pub drift: Vec<Drift>,
    pub misfits: Vec<Misfit>,
    pub folded_ids: Arc<[FoldedIds]>,
    pub linked: Linked,
}

impl Findings {
    pub fn usage(&self) -> impl Iterator<Item = Usage<'_>> {
        self.usage.iter().flat_map(UsagePart::entries)
    }
}
