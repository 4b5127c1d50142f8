//! Plans which minutes the fold must go through.
//!
//! A pending minute means: run the fold again from the checkpoint before it to the checkpoint after it. If that one
//! comes out changed, the minute after it becomes pending in turn. So a change goes on for just as long as it matters.

use std::collections::{BTreeMap, BTreeSet};

use headroom_analysis::fold::Fold;
use headroom_model::policy::Versions;
use headroom_model::time::Minute;
use headroom_store::database::Connection;
use headroom_store::derived::checkpoints::{self, KnownMinute, Segment};
use headroom_store::error::Result;
use headroom_store::pending::{self, Stage};
use itertools::Itertools;

use super::work::{MOST_EVENTS, MOST_MINUTES};

/// The minutes of one pass, in runs. A run is one or more segments in a row, which the fold goes through without a gap.
#[derive(Debug, Default)]
pub(super) struct Plan {
    /// In order.
    pub minutes: Vec<Minute>,
    /// The first minute of each run, and the fold that it starts from.
    pub starts: BTreeMap<Minute, Fold>,
    /// The last minute of each run.
    pub ends: Vec<Minute>,
    /// The minutes that must have a checkpoint.
    pub checkpoints: BTreeSet<Minute>,
    /// Whether it stops short for want of room. The rest is pending again.
    pub is_cut: bool,
}

impl Plan {
    /// For a whole log, of which nothing is stored.
    pub fn from_the_start(minutes: impl Iterator<Item = Minute>) -> Self {
        Self { minutes: minutes.collect(), ..Self::default() }
    }

    /// `pending` have been taken off the queue. `skipped` are still on it, and are passed over until their own turn.
    /// Both must be in order. `latest` is where the last pass left the fold, if nothing has changed since.
    pub async fn new(
        tx: &mut Connection,
        versions: &Versions,
        pending: &[Minute],
        skipped: &[Minute],
        latest: Option<Fold>,
    ) -> Result<Self> {
        let api = versions.api();
        let runs = runs_for(tx, versions, pending, skipped, latest).await?;
        let segments = Vec::from_iter(runs.iter().map(|(segment, _)| *segment));
        let mut known = checkpoints::minutes_in(tx, api, &segments, (MOST_MINUTES + skipped.len() + 1) as i64).await?;
        known.retain(|known| skipped.binary_search(&known.minute).is_err());

        let mut plan = Self::default();
        let left_out = known.split_off(count_that_fits(&known));
        if let (Some(last), Some(next)) = (known.last(), left_out.first()) {
            let later = pending.iter().copied().filter(|&minute| minute > next.minute);
            pending::add(tx, api, Stage::Analyse, &Vec::from_iter(later.chain([next.minute]))).await?;
            plan.checkpoints.insert(last.minute);
            plan.is_cut = true;
        }
        plan.minutes = known.iter().map(|known| known.minute).collect();
        plan.checkpoints.extend(known.iter().filter(|known| known.has_checkpoint).map(|known| known.minute));
        for (Segment { after, through }, fold) in runs {
            let rest = &plan.minutes[plan.minutes.partition_point(|&minute| Some(minute) <= after)..];
            let own = &rest[..rest.partition_point(|&minute| through.is_none_or(|through| minute <= through))];
            if let (Some(&first), Some(&last)) = (own.first(), own.last()) {
                plan.starts.insert(first, fold.making_checkpoints());
                plan.ends.push(last);
            }
        }

        // The checkpoint at a run's end stays: comparing it with the new one shows whether later minutes are affected.
        let mut unwanted = crowded_checkpoints(&known, versions);
        unwanted.retain(|minute| plan.ends.binary_search(minute).is_err());
        if !unwanted.is_empty() {
            checkpoints::remove(tx, api, &unwanted).await?;
            plan.checkpoints.retain(|minute| unwanted.binary_search(minute).is_err());
        }
        Ok(plan)
    }
}

/// The runs that hold the pending minutes, each with the fold at its start.
async fn runs_for(
    tx: &mut Connection,
    versions: &Versions,
    pending: &[Minute],
    skipped: &[Minute],
    latest: Option<Fold>,
) -> Result<Vec<(Segment, Fold)>> {
    let api = versions.api();
    'plan: loop {
        let found = checkpoints::segments_of(tx, api, pending).await?;
        let mut segments = joined(found.iter().map(|(segment, _)| *segment), skipped);
        let mut runs = Vec::new();
        if let Some(&(first, first_pending)) = found.first()
            && let Some((reached, fold)) = latest.clone().and_then(|fold| fold.resumed_before(first_pending))
            && Some(reached) >= first.after
        {
            runs.push((Segment { after: Some(reached), ..segments.remove(0) }, fold));
        }
        let starts = Vec::from_iter(segments.iter().filter_map(|segment| segment.after));
        let stored = checkpoints::fetch(tx, api, &starts).await?;
        for segment in segments {
            let Some(checkpoint) = segment.after.and_then(|after| stored.get(&after)) else {
                runs.push((segment, Fold::default()));
                continue;
            };
            match Fold::restore(checkpoint, versions.at(checkpoint.minute)) {
                Ok(fold) => runs.push((segment, fold)),
                Err(error) => {
                    tracing::warn!(api, minute = %checkpoint.minute.start(), %error, "a checkpoint is made again");
                    checkpoints::remove(tx, api, &[checkpoint.minute]).await?;
                    continue 'plan;
                }
            }
        }
        return Ok(runs);
    }
}

/// Joins segments that meet, since the earlier may change the checkpoint that the later starts from.
/// A skipped minute's checkpoint is the exception: the fold would leave out its events, so a new run starts from it.
fn joined(segments: impl Iterator<Item = Segment>, skipped: &[Minute]) -> Vec<Segment> {
    let join = |earlier: Segment, later: Segment| {
        let is_skipped = later.after.is_some_and(|minute| skipped.binary_search(&minute).is_ok());
        if earlier.through == later.after && !is_skipped {
            Ok(Segment { after: earlier.after, through: later.through })
        } else {
            Err((earlier, later))
        }
    };
    segments.coalesce(join).collect()
}

/// The minutes whose checkpoint directly follows another, under a policy that needs state.
/// A policy without state leaves a tiny checkpoint at every minute. A backdated policy must not fill each with counters.
fn crowded_checkpoints(known: &[KnownMinute], versions: &Versions) -> Vec<Minute> {
    let pairs = known.array_windows().filter(|[before, own]| before.has_checkpoint && own.has_checkpoint);
    pairs.map(|[_, own]| own.minute).filter(|&minute| versions.at(minute).needs_state()).collect()
}

/// How many of the first minutes fit in one pass. At least one does.
fn count_that_fits(known: &[KnownMinute]) -> usize {
    let mut room = MOST_EVENTS;
    let has_room = |known: &&KnownMinute| {
        let had_room = room > 0;
        room -= known.events;
        had_room
    };
    known.iter().take(MOST_MINUTES).take_while(has_room).count()
}

#[cfg(test)]
mod tests {
    use headroom_model::time::Time;

    use super::*;

    fn minute(number: i64) -> Minute {
        Time::default().minute().plus(number)
    }

    fn segment(after: i64, through: i64) -> Segment {
        Segment { after: Some(minute(after)), through: Some(minute(through)) }
    }

    #[test]
    fn segments_that_meet_are_one_run_unless_the_minute_between_them_is_skipped() {
        let segments = [segment(0, 10), segment(10, 20), segment(30, 40)];
        assert_eq!(joined(segments.into_iter(), &[minute(5)]), [segment(0, 20), segment(30, 40)]);
        assert_eq!(joined(segments.into_iter(), &[minute(10)]), segments);
    }
}
