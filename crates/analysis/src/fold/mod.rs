//! The fold: an analysis goes through the minutes in order, and each starts from the state that earlier ones left.
//!
//! ```text
//! let draft = Draft::new(Around { state: fold.state_for(minute), .. });
//! fold.push(Step { minute, .. }, draft.changes);
//! ```
//!
//! The worker, `explain` and a hit's proof all run this. A checkpoint is a fold that has been stored.

mod shards;

use std::sync::Arc;

use headroom_model::checkpoint::Checkpoint;
use headroom_model::packing::Unreadable;
use headroom_model::policy::{Limit, Policy};
use headroom_model::subject::Subject;
use headroom_model::time::{DAY, Minute, Time};

use crate::state::{CLOCK_MARGIN, Layer, RuleId, Running, State};

/// So many of the latest minutes can be undone, for a live feed whose events are still coming in.
const UNMERGED_MINUTES: usize = 4;
/// Checkpoints are at least so many events apart. A proof replays the events since the last one.
const FEWEST_EVENTS_BETWEEN_CHECKPOINTS: i64 = 10_000;
/// Each event pays for so many entries of a checkpoint, so storage follows events and not subjects.
const CHECKPOINT_ENTRIES_PER_EVENT: i64 = 2;
/// Replaying a minute costs as much as so many events, however few it has.
const MINUTE_OVERHEAD_IN_EVENTS: i64 = 20;

/// Cloning one is cheap, since its layers are shared until they change.
#[derive(Debug, Clone)]
pub struct Fold {
    /// First the merged state of all older minutes, and then one for each of `unmerged`.
    layers: Vec<Arc<Layer>>,
    unmerged: Vec<Step>,
    /// The earliest minute that it has the state for, if it has been through any.
    earliest: Option<Minute>,
    /// Events still to be merged before the state is next cleared of idle subjects, and checkpointed.
    events_to_go: i64,
    /// Those that are ready to be taken, or nothing if none is wanted.
    checkpoints: Option<Vec<Checkpoint>>,
}

/// A minute that the fold has been through.
#[derive(Debug, Clone)]
pub struct Step {
    pub minute: Minute,
    pub policy: Arc<Policy>,
    pub events: i64,
    /// Whether there must be a checkpoint at its end, because one is stored there or the work stops there.
    pub needs_checkpoint: bool,
}

impl Step {
    fn day(&self) -> Time {
        self.minute.start().floor(DAY)
    }

    /// A state with no counters costs next to nothing, so each of its minutes has a checkpoint.
    fn must_checkpoint(&self) -> bool {
        self.needs_checkpoint || !self.policy.needs_state()
    }
}

impl Default for Fold {
    /// The start of a log.
    fn default() -> Self {
        Self {
            layers: vec![Arc::default()],
            unmerged: Vec::new(),
            earliest: None,
            events_to_go: FEWEST_EVENTS_BETWEEN_CHECKPOINTS,
            checkpoints: None,
        }
    }
}

impl Fold {
    /// A fold that can go on with any minute after the checkpoint's. `policy` is that of its minute.
    pub fn restore(checkpoint: &Checkpoint, policy: &Arc<Policy>) -> Result<Self, Unreadable> {
        let (layers, entries) = shards::unpack(&checkpoint.shards)?;
        let step = Step { minute: checkpoint.minute, policy: policy.clone(), events: 0, needs_checkpoint: false };
        Ok(Self {
            layers: layers.map(Arc::new).into(),
            unmerged: vec![step],
            earliest: Some(checkpoint.minute.plus(1)),
            events_to_go: events_between_checkpoints(entries),
            checkpoints: None,
        })
    }

    pub fn making_checkpoints(self) -> Self {
        Self { checkpoints: Some(Vec::new()), ..self }
    }

    pub fn without_checkpoints(self) -> Self {
        Self { checkpoints: None, ..self }
    }

    /// The state that the analysis of `minute` starts from. That analysis replays the minute before it, so this is
    /// the state two minutes earlier, and two minutes in a row can be analysed side by side.
    pub fn state_for(&self, minute: Minute) -> State<'_> {
        let earlier = self.unmerged.partition_point(|step| step.minute <= minute.plus(-2));
        State(&self.layers[..=earlier])
    }

    /// The fold with `minute` and all later ones undone, unless that is too long ago. It comes with the minute up to
    /// which it has seen every event.
    pub fn resumed_before(mut self, minute: Minute) -> Option<(Minute, Self)> {
        let reached = self.unmerged.last()?.minute.min(minute.plus(-1));
        let kept = self.unmerged.partition_point(|step| step.minute < minute);
        self.unmerged.truncate(kept);
        self.layers.truncate(kept + 1);
        (self.earliest <= Some(minute)).then_some((reached, self))
    }

    /// Minutes must come in order.
    pub fn push(&mut self, mut step: Step, changes: Layer) {
        // Retention removes whole days, so no day's later minutes may depend on the checkpoints of the day before.
        let begins_day = self.unmerged.last().is_some_and(|last| last.day() != step.day());
        step.needs_checkpoint |= begins_day;
        self.unmerged.push(step);
        self.layers.push(Arc::new(changes));
        if self.unmerged.len() > UNMERGED_MINUTES {
            self.merge_oldest();
        }
    }

    /// Those that have been made since the last call, in order.
    pub fn take_checkpoints(&mut self) -> Vec<Checkpoint> {
        self.checkpoints.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// The same, and also those of the latest minutes, for when the work stops.
    pub fn take_last_checkpoints(&mut self) -> Vec<Checkpoint> {
        let mut checkpoints = self.take_checkpoints();
        // Merging would keep those minutes from being undone, so a copy does it.
        let mut copy = self.clone();
        while copy.unmerged.iter().any(Step::must_checkpoint) {
            copy.merge_oldest();
        }
        self.unmerged.iter_mut().for_each(|step| step.needs_checkpoint = false);
        checkpoints.extend(copy.take_checkpoints());
        checkpoints
    }

    /// A tenant's or key's count at a time after its last request, and when its window ends if it has an end.
    pub fn count(&self, limit: &Limit, name: &str, now: Time) -> (i64, Option<Time>) {
        let state = State(&self.layers).subject(RuleId::of(limit), limit, Subject::Name(name).digest(), now);
        let Running { counter, .. } = state.map_or_else(|| Running::new(limit), |state| state.usage);
        (counter.count(limit, now), counter.window_end(limit, now))
    }

    fn merge_oldest(&mut self) {
        let step = self.unmerged.remove(0);
        let changes = Arc::unwrap_or_clone(self.layers.remove(1));
        let merged = Arc::make_mut(&mut self.layers[0]);
        self.events_to_go -= step.events + MINUTE_OVERHEAD_IN_EVENTS;
        if step.must_checkpoint() || self.events_to_go <= 0 {
            let entries = clear_idle_subjects(merged, &step);
            self.events_to_go = events_between_checkpoints(entries);
            if let Some(checkpoints) = &mut self.checkpoints {
                let shards = shards::pack([merged, &changes], entries);
                checkpoints.push(Checkpoint { minute: step.minute, shards });
            }
        }
        merged.merge(changes);
        self.earliest = Some(step.minute.plus(2));
    }
}

/// Forgets what can no longer matter once `step` begins, and gives how many entries are left.
fn clear_idle_subjects(merged: &mut Layer, step: &Step) -> usize {
    let now = step.minute.start() - CLOCK_MARGIN;
    let mut entries = 0;
    for limit in &step.policy.limits {
        let Some(state) = merged.limits.get_mut(&RuleId::of(limit)) else { continue };
        state.subjects.retain(|_, subject| {
            let own_entries = subject.settle(limit, now);
            entries += own_entries;
            own_entries > 0
        });
    }
    entries
}

fn events_between_checkpoints(entries: usize) -> i64 {
    FEWEST_EVENTS_BETWEEN_CHECKPOINTS.max(entries as i64 / CHECKPOINT_ENTRIES_PER_EVENT)
}
