//! `fixed_from_first`. A log may not show which request opened the window, so every window that is
//! still possible is followed until a pass or a refusal rules it out.

use headroom_model::policy::Limit;
use headroom_model::time::Micros;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Level, Spend, Stamp};

/// Past this, the two windows that are most alike are followed as one.
const MOST_WINDOWS: usize = 16;

/// Never empty: a subject without a window has one that ended long ago.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FixedFromFirst(Vec<Window>);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Window {
    ends_by: Micros,
    ends_from: Micros,
    least: i64,
    most: i64,
    /// A request stamped close to this window's start may have met the one before.
    previous_ends_by: Micros,
    previous_most: i64,
}

impl Default for FixedFromFirst {
    fn default() -> Self {
        Self(vec![Window::default()])
    }
}

impl FixedFromFirst {
    pub fn level(&self, at: Stamp) -> Level {
        let least = self.0.iter().map(|window| if at.latest < window.ends_from { window.least } else { 0 });
        let most = self.0.iter().map(|window| window.most_at(at).max(window.previous_most_at(at)));
        Level { least: least.min().unwrap_or(0), most: most.max().unwrap_or(0) }
    }

    pub fn spend(&mut self, limit: &Limit, at: Stamp, spend: Spend) {
        let mut next = Vec::from_iter(self.0.iter().flat_map(|window| window.after(limit, at, spend)).flatten());
        if next.is_empty() {
            // It passed a window that was full: either that window is misplaced, or the policy is stale.
            next.push(Window::unknown(limit, at));
            next.extend(self.0.iter().flat_map(|window| window.after(limit, at, Spend::Reached)).flatten());
        }
        self.keep(next);
    }

    pub fn allow_for_unseen(&mut self, limit: &Limit, at: Stamp) {
        self.keep(self.0.iter().copied().chain([Window::unknown(limit, at)]).collect());
    }

    pub fn note_refusal(&mut self, enough: i64, at: Stamp) {
        let fitting = Vec::from_iter(self.0.iter().filter_map(|&window| {
            let still_open = Window { ends_from: window.ends_from.max(at.earliest + 1), ..window };
            let met_previous = window.previous_most_at(at) >= enough;
            met_previous.then_some(window).or((window.most_at(at) >= enough).then_some(still_open))
        }));
        if !fitting.is_empty() {
            self.0 = fitting;
        }
    }

    pub fn latest_end(&self) -> Micros {
        self.0.iter().map(|window| window.ends_by).max().unwrap_or(0)
    }

    pub fn align(&mut self, end: Micros, precision: Micros) {
        for window in self.0.iter_mut().filter(|window| (window.ends_by - end).abs() > precision) {
            (window.ends_from, window.ends_by) = (end, end);
        }
    }

    pub fn settle(&mut self, now: Micros) -> usize {
        self.keep(self.0.iter().map(|&window| if window.ends_by > now { window } else { Window::default() }).collect());
        self.0.iter().filter(|window| window.ends_by > now).count()
    }

    fn keep(&mut self, mut windows: Vec<Window>) {
        windows.sort_unstable();
        while let Some((first, gap)) =
            windows.iter().tuple_windows().map(|(a, b)| b.ends_by - a.ends_by).enumerate().min_by_key(|&(_, gap)| gap)
            && (gap == 0 || windows.len() > MOST_WINDOWS)
        {
            let second = windows.remove(first + 1);
            windows[first] = windows[first].or(second);
        }
        self.0 = windows;
    }
}

impl Window {
    /// Opened at any time up to `at`, and spent by any number of requests.
    fn unknown(limit: &Limit, at: Stamp) -> Self {
        Self { ends_by: at.latest + limit.window, most: limit.capacity, ..Self::default() }
    }

    const fn most_at(self, at: Stamp) -> i64 {
        if at.earliest < self.ends_by { self.most } else { 0 }
    }

    const fn previous_most_at(self, at: Stamp) -> i64 {
        if at.earliest < self.previous_ends_by { self.previous_most } else { 0 }
    }

    /// What it becomes if the request joins it, opens the next, or does neither.
    fn after(self, limit: &Limit, at: Stamp, spend: Spend) -> [Option<Self>; 3] {
        let (has_room, is_certain) = match spend {
            Spend::Passed { overtaken } => (self.least - overtaken < limit.capacity, true),
            Spend::Reached => (true, at.earliest >= self.previous_ends_by),
            Spend::Possible => (true, false),
        };
        let joined =
            Self { ends_from: self.ends_from.max(at.earliest + 1), least: self.least + 1, most: self.most + 1, ..self };
        let next = Self {
            ends_by: at.latest + limit.window,
            ends_from: self.ends_from.max(at.earliest) + limit.window,
            least: 1,
            most: 1,
            previous_ends_by: self.ends_by.min(at.latest),
            previous_most: self.most,
        };
        [
            (at.earliest < self.ends_by && has_room).then_some(joined),
            (at.latest >= self.ends_from).then_some(next),
            (!is_certain).then_some(self),
        ]
    }

    fn or(self, other: Self) -> Self {
        Self {
            ends_by: self.ends_by.max(other.ends_by),
            ends_from: self.ends_from.min(other.ends_from),
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            previous_ends_by: self.previous_ends_by.max(other.previous_ends_by),
            previous_most: self.previous_most.max(other.previous_most),
        }
    }
}
