//! Analyses one minute in two steps: what its neighbours show, then what only other minutes know.

use headroom_model::findings::{AddressUse, Drift, Feed, Hit, Misfit, Tally, Usage, Volume};
use headroom_model::time::{Grain, Minute};
use rayon::join;

use crate::around::Around;
use crate::carry::Carry;
use crate::cause::hits;
use crate::link::{JourneyIndex, JourneyIndexes, KeyIndex, LinkInputs, Linked, SoughtKeys, Suspect, suspects};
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
    pub carry: Carry,
    /// Possible idempotency hits, waiting for the first use of their keys.
    pub suspects: Vec<Suspect>,
    volume: Volume,
    rate_limited: Vec<Hit>,
    link_inputs: LinkInputs,
    usage: Vec<Usage>,
    addresses: Vec<AddressUse>,
    tallies: Vec<Tally>,
    feeds: Vec<Feed>,
    drift: Vec<Drift>,
    misfits: Vec<Misfit>,
}

impl Draft {
    /// Gives nothing for a minute without events.
    pub fn new(around: Around) -> Option<Self> {
        let Around { policy, minute, current, .. } = around;
        // A minute whose every report went to a neighbour's request still has rows to replace.
        let last_event = current.last().or(around.reports.last())?.ts;
        // A live minute is analysed alone, so its parts share out the cores.
        let (judgement, (journeys, keys, suspects, tallies)) = join(
            || Judgement::of(around),
            || {
                (
                    JourneyIndex::of(current),
                    KeyIndex::of(policy, current),
                    suspects(&around),
                    counts::tallies(&policy.api, minute, current),
                )
            },
        );
        let ((addresses, feeds), (usage, (rate_limited, windows))) = join(
            || join(|| addresses::busiest(&judgement), || feeds::measure(&judgement)),
            || join(|| usage::measure(&judgement), || hits::rate_limited(&judgement)),
        );
        Some(Self {
            minute,
            journeys: journeys.with_refusals(&rate_limited),
            keys,
            carry: Carry::after(&judgement),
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
            rate_limited,
            drift: drift::find(&judgement, &usage, &addresses),
            misfits: misfits::count(&judgement),
            usage,
            addresses,
            tallies,
            feeds,
        })
    }

    /// Whether [`finish`](Self::finish) has any use for other minutes' journeys.
    pub fn needs_journeys(&self) -> bool {
        self.rate_limited.iter().any(|hit| hit.journey.is_some())
    }

    /// Links the hits. `journeys` must hold every minute within reach, this one too.
    pub fn finish(self, journeys: &JourneyIndexes) -> Findings {
        let Self { minute, volume, rate_limited: mut hits, usage, addresses, tallies, feeds, drift, misfits, .. } =
            self;
        hits.extend(self.suspects.into_iter().filter_map(Suspect::into_hit));
        let volume = Volume { hits: hits.iter().map(|hit| hit.weight).sum(), ..volume };
        let linked = Linked::new(minute, hits, &addresses, self.link_inputs, journeys);
        Findings { minute, volume, usage, addresses, tallies, feeds, drift, misfits, linked }
    }
}

/// Everything that is derived from one minute.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Findings {
    pub minute: Minute,
    pub volume: Volume,
    pub usage: Vec<Usage>,
    pub addresses: Vec<AddressUse>,
    pub tallies: Vec<Tally>,
    pub feeds: Vec<Feed>,
    pub drift: Vec<Drift>,
    pub misfits: Vec<Misfit>,
    pub linked: Linked,
}
