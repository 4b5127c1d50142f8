//! Ties journeys to tenants, and sees whether they finished.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use headroom_model::findings::{Hit, JOURNEY_REACH_MINUTES, JourneyOutcome};
use headroom_model::route::Role;
use headroom_model::subject::Per;
use headroom_model::time::Minute;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::cursor::Cursor;
use super::journey_refusals::JourneyRefusal;
use crate::around::Around;

pub type JourneyIndexes = BTreeMap<Minute, Arc<JourneyIndex>>;

/// As bytes, which are stored at a fixed width and need no padding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct JourneyHash([u8; 8]);

impl JourneyHash {
    pub fn of(journey: &str) -> Self {
        Self(xxh3_64(journey.as_bytes()).to_le_bytes())
    }
}

/// One comparison, where that of arrays is a call.
impl Ord for JourneyHash {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        u64::from_le_bytes(self.0).cmp(&u64::from_le_bytes(other.0))
    }
}

impl PartialOrd for JourneyHash {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// The tenants that have had a 2xx on a journey. Any other status ties nothing, or a tenant could
/// adopt a neighbour's journey by asking for it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Tie<Tenant> {
    #[default]
    None,
    One(Tenant),
    Conflicting,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Story<Tenant = String> {
    tie: Tie<Tenant>,
    finished: bool,
}

impl Story<&str> {
    fn with(self, more: Self) -> Self {
        let tie = match (self.tie, more.tie) {
            (known, Tie::None) | (Tie::None, known) => known,
            (known, other) if known == other => known,
            _ => Tie::Conflicting,
        };
        Self { tie, finished: self.finished || more.finished }
    }

    fn owned(self) -> Story {
        self.map(|&tenant| tenant.into())
    }
}

impl Story {
    fn borrowed(&self) -> Story<&str> {
        self.map(String::as_str)
    }

    fn would_learn_from(&self, more: &Self) -> bool {
        self.borrowed().with(more.borrowed()) != self.borrowed()
    }
}

impl<Tenant> Story<Tenant> {
    fn map<'a, Other>(&'a self, convert: impl FnOnce(&'a Tenant) -> Other) -> Story<Other> {
        let tie = match &self.tie {
            Tie::None => Tie::None,
            Tie::One(tenant) => Tie::One(convert(tenant)),
            Tie::Conflicting => Tie::Conflicting,
        };
        Story { tie, finished: self.finished }
    }
}

/// The journeys that one minute mentions.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct JourneyIndex {
    /// In order, each with a position in `stories`.
    journeys: Vec<(JourneyHash, u32)>,
    stories: Vec<Story>,
    /// Whether a journey finished that the log does not name, or may have finished among events that have been lost.
    has_unnamed_finish: bool,
    /// In order.
    pub(super) journey_refusals: Vec<JourneyRefusal>,
}

impl JourneyIndex {
    pub(crate) fn of(around: &Around) -> Self {
        let mut index = Self { has_unnamed_finish: around.is_damaged(around.minute), ..Self::default() };
        let mut stories = HashMap::<JourneyHash, Story<&str>>::default();
        for request in around.current {
            let finished = request.is_success() && request.role() == Some(Role::Finish);
            let Some(journey) = request.journey else {
                index.has_unnamed_finish |= finished;
                continue;
            };
            let tie = request.tenant.filter(|_| request.is_success()).map_or(Tie::None, Tie::One);
            let story = stories.entry(JourneyHash::of(journey)).or_default();
            *story = story.with(Story { tie, finished });
        }
        let mut positions = HashMap::default();
        for (journey, story) in stories.into_iter().sorted_unstable_by_key(|(journey, _)| *journey) {
            let position = *positions.entry(story).or_insert_with(|| {
                index.stories.push(story.owned());
                index.stories.len() as u32 - 1
            });
            index.journeys.push((journey, position));
        }
        index.journeys.shrink_to_fit();
        index
    }

    pub(crate) fn with_refusals(self, hits: &[Hit]) -> Self {
        Self { journey_refusals: JourneyRefusal::all_in(hits), ..self }
    }

    pub fn mentions(&self, journey: &str) -> bool {
        self.stories_in_order()(JourneyHash::of(journey)).is_some()
    }

    /// The one tenant that this minute ties the journey to.
    pub(crate) fn tenant_of(&self, journey: &str) -> Option<&str> {
        let Tie::One(tenant) = &self.stories_in_order()(JourneyHash::of(journey))?.tie else { return None };
        Some(tenant)
    }

    /// Whether it no longer says something that `old` did, as when a second source corrects the first.
    pub fn retracts(&self, old: &Self) -> bool {
        let (mut story_of, nothing) = (self.stories_in_order(), Story::default());
        let is_retracted = |&(journey, before): &(JourneyHash, u32)| {
            story_of(journey).unwrap_or(&nothing).would_learn_from(&old.stories[before as usize])
        };
        (old.has_unnamed_finish && !self.has_unnamed_finish) || old.journeys.iter().any(is_retracted)
    }

    /// Finds the stories of journeys, which must be asked for in order.
    fn stories_in_order<'a>(&'a self) -> impl FnMut(JourneyHash) -> Option<&'a Story> {
        let mut cursor = Cursor(&self.journeys);
        move |sought| cursor.seek(sought, |(journey, _)| *journey).map(|&(_, story)| &self.stories[story as usize])
    }
}

/// All that the minutes within reach say of the journeys of one minute's hits.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stories {
    /// In order.
    by_journey: Vec<(JourneyHash, Story)>,
    has_unnamed_finish: bool,
}

impl Stories {
    pub fn gather(hits: &[Hit], minute: Minute, indexes: &JourneyIndexes) -> Self {
        let journeys = hits.iter().filter_map(|hit| hit.journey.as_deref()).map(JourneyHash::of);
        let mut known = Vec::from_iter(journeys.sorted_unstable().dedup().map(|journey| (journey, Story::default())));
        let mut has_unnamed_finish = false;
        for (_, index) in indexes.range(minute.plus(-JOURNEY_REACH_MINUTES)..=minute.plus(JOURNEY_REACH_MINUTES)) {
            has_unnamed_finish |= index.has_unnamed_finish && !known.is_empty();
            let mut story_of = index.stories_in_order();
            for (journey, story) in &mut known {
                *story = story_of(*journey).map_or(*story, |more| story.with(more.borrowed()));
            }
        }
        let by_journey = known.into_iter().map(|(journey, story)| (journey, story.owned())).collect();
        Self { by_journey, has_unnamed_finish }
    }

    pub fn is_empty(&self) -> bool {
        self.by_journey.is_empty()
    }

    /// An index that retracts nothing and teaches nothing new cannot change a link.
    pub fn would_learn_from(&self, index: &JourneyIndex) -> bool {
        let mut story_of = index.stories_in_order();
        let is_news =
            |(journey, known): &(_, Story)| story_of(*journey).is_some_and(|more| known.would_learn_from(more));
        (index.has_unnamed_finish && !self.has_unnamed_finish && !self.is_empty())
            || self.by_journey.iter().any(is_news)
    }

    /// Says whom a 429 hurt, and what became of its journey, whatever it said before.
    pub fn link(&self, hit: &mut Hit, is_feed_complete: bool) {
        let find = |sought| self.by_journey.binary_search_by_key(&sought, |(journey, _)| *journey).ok();
        let position = hit.journey.as_deref().map(JourneyHash::of).and_then(find);
        let Story { tie, finished } = position.map_or(Story::default(), |at| self.by_journey[at].1.borrowed());
        let would_show_finish = is_feed_complete && !self.has_unnamed_finish && hit.journey.is_some();
        hit.journey_outcome = hit.journey_outcome.map(|_| match finished {
            true => JourneyOutcome::Recovered,
            false if would_show_finish => JourneyOutcome::Lost,
            false => JourneyOutcome::Unknown,
        });

        let tied = if let Tie::One(tenant) = tie { Some(tenant) } else { None };
        let hurt = match (hit.scope, hit.claimed_tenant.as_deref()) {
            (Some(Per::Ip), claimed) if tie == Tie::None => claimed,
            // Whatever refused a request that names nobody, it hurt the tenant of its journey.
            (Some(Per::Ip), _) | (_, None) => tied,
            (_, Some(_)) => None,
        };
        hit.affected_tenant = hurt.map(String::from);
        hit.journey_tenant = tied.map(String::from);
    }
}
