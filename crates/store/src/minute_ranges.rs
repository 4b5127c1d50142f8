//! Sets of minutes, in the form that SQL takes.

use std::collections::BTreeMap;

use headroom_model::time::Minute;
use itertools::Itertools;

/// Ranges of minutes, in order. Both ends of a range are in it.
#[derive(Debug, Default)]
pub struct MinuteRanges {
    pub(crate) firsts: Vec<Minute>,
    pub(crate) lasts: Vec<Minute>,
}

impl MinuteRanges {
    /// Every minute within so many of `minutes`, which must be in order.
    pub fn of(minutes: impl IntoIterator<Item = Minute>, before: i64, after: i64) -> Self {
        Self::joining(minutes.into_iter().map(|minute| (minute.plus(-before), minute.plus(after))))
    }

    /// The ranges must be in order.
    fn joining(runs: impl Iterator<Item = (Minute, Minute)>) -> Self {
        let joined = runs.coalesce(|a, b| if b.0 <= a.1.plus(1) { Ok((a.0, b.1)) } else { Err((a, b)) });
        let (firsts, lasts) = joined.unzip();
        Self { firsts, lasts }
    }

    pub fn contains(&self, minute: Minute) -> bool {
        let run = self.lasts.partition_point(|&last| last < minute);
        self.firsts.get(run).is_some_and(|&first| first <= minute)
    }

    pub fn without<T>(&self, known: &BTreeMap<Minute, T>) -> Self {
        let runs = self.firsts.iter().zip(&self.lasts);
        let minutes = runs.flat_map(|(&first, last)| (0..=last.since(first)).map(move |step| first.plus(step)));
        Self::joining(minutes.filter(|minute| !known.contains_key(minute)).map(|minute| (minute, minute)))
    }
}
