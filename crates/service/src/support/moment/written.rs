//! All that a ticket says about when something happened, as it was written.

use std::sync::LazyLock;

use headroom_model::time::Time;
use itertools::Itertools;
use regex::Regex;

use super::clocks::{WrittenClock, take_clocks};
use super::dates::{UNTIL, WrittenDay, take_days};
use super::instants::{Instant, take_counted_back, take_stamps};
use super::places::{WrittenZone, starts_with_zone, take_zone};
use super::text::Text;
use crate::support::clues::pattern;

/// A pasted log has a time on every line.
const MOST_CLOCKS_WEIGHED: usize = 10;

static JOINS_RANGE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i)^\s*(?:{UNTIL})\s*$")));

#[derive(Debug, Default)]
pub(super) struct Written {
    /// If there is one, there is no clock or day.
    pub instant: Option<Instant>,
    pub clock: Option<WrittenClock>,
    pub day: Option<WrittenDay>,
    /// The end of a range of days.
    pub last_day: Option<WrittenDay>,
    pub zone: Option<WrittenZone>,
    /// The ticket's other times and days.
    pub others: Vec<String>,
    /// The ticket without all of these.
    pub remainder: String,
}

impl Written {
    pub fn in_ticket(ticket: &str, now: Time) -> Self {
        let mut text = Text::new(ticket);
        let mut stamps = take_stamps(&mut text, now);
        let mut counted_back = take_counted_back(&mut text, now);
        let mut days = take_days(&mut text);
        let mut clocks = take_clocks(&mut text);

        // A program's stamp is the surest, and then a time of day.
        let mut written = Self::default();
        if !stamps.is_empty() {
            written.instant = Some(stamps.remove(0));
        } else if clocks.is_empty() && !counted_back.is_empty() {
            written.instant = Some(counted_back.remove(0));
        } else {
            written.clock = surest(&clocks, &text).map(|index| clocks.remove(index));
            written.choose_days(&mut days, &mut text);
        }

        let clock_end = written.clock.as_ref().map(|clock| clock.span.end);
        let day_end = written.last_day.as_ref().or(written.day.as_ref()).map(|day| day.span.end);
        written.zone = clock_end.or(day_end).and_then(|end| take_zone(&mut text, end));

        let other_instants = stamps.into_iter().chain(counted_back).map(|instant| instant.written);
        let other_clocks = clocks.into_iter().map(|clock| clock.written);
        let other_days = days.into_iter().map(|day| day.written);
        written.others = other_instants.chain(other_clocks).chain(other_days).unique().collect();
        written.remainder = text.remainder();
        written
    }

    /// Takes the day that is nearest to the clock, with the other end of its range if it has one.
    fn choose_days(&mut self, days: &mut Vec<WrittenDay>, text: &mut Text) {
        let clock_start = self.clock.as_ref().map_or(0, |clock| clock.span.start);
        let distance = |day: &WrittenDay| day.span.start.abs_diff(clock_start).min(day.span.end.abs_diff(clock_start));
        let Some(nearest) = days.iter().position_min_by_key(distance) else { return };
        let day = days.remove(nearest);

        if let Some(next) = days.get(nearest) {
            let gap = day.span.end..next.span.start;
            let between = &text.unread[gap.clone()];
            let is_range = match &self.clock {
                Some(clock) => matches!(clock.times, Some((_, Some(_)))) && between.trim().is_empty(),
                None => JOINS_RANGE.is_match(between),
            };
            if is_range {
                text.take(gap);
                self.last_day = Some(days.remove(nearest));
            }
        }
        days.retain(|other| other.day != day.day);
        self.day = Some(day);
    }
}

/// The first time that exists and has a zone of its own, as the second of "14:30 (17:30 UTC)" has.
fn surest(clocks: &[WrittenClock], text: &Text) -> Option<usize> {
    (0..clocks.len().min(MOST_CLOCKS_WEIGHED)).min_by_key(|&index| {
        let next_start = clocks.get(index + 1).map_or(text.unread.len(), |next| next.span.start);
        let has_zone = starts_with_zone(text, clocks[index].span.end..next_start);
        (clocks[index].times.is_none(), !has_zone)
    })
}
