//! Reads when a ticket says that something happened: "around 14:30 São Paulo time", "3 Jan, 14h-15h".
//!
//! Whatever looks like a time, a day or a zone is either understood or becomes a [`Question`].

mod clocks;
mod dates;
mod instants;
mod places;
mod text;
mod written;

use chrono::{Days, FixedOffset, MappedLocalTime, NaiveDate, NaiveDateTime, NaiveTime};
use chrono_tz::Tz;
use headroom_model::time::{HOUR, MINUTE, Micros, Period, Time};
use itertools::Itertools;
use serde::Serialize;

use super::zones::zone_at;
use places::Meaning;
use written::Written;

/// "Around 14:30", said at 14:10, still means today.
const MAY_BE_AHEAD: Micros = HOUR / 2;
/// How far either way "around" reaches.
const AROUND: Micros = 30 * MINUTE;
const MOST_OTHER_TIMES: usize = 5;
const LAST_MINUTE: NaiveTime = NaiveTime::from_hms_opt(23, 59, 0).unwrap();

/// A time, or a range of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Moment {
    pub at: Time,
    /// The last minute of a range.
    pub to: Option<Time>,
    /// The zone to show it in.
    #[schema(value_type = String)]
    pub zone: Tz,
}

/// Something in a ticket that whoever searches should settle.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Question {
    pub about: Doubt,
    /// The ticket's own words.
    pub written: String,
    /// What they may mean.
    pub choices: Vec<Moment>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, utoipa::ToSchema, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Doubt {
    UnknownZone,
    AmbiguousZone,
    /// The day and the month can be swapped. The likelier reading was searched.
    AmbiguousDate,
    /// The clocks went back, so the time came twice. The first was searched.
    RepeatedTime,
    /// No calendar or clock has it, the clocks went forward over it, or the words do not say which day it is.
    NoSuchTime,
    /// The ticket has more than one time, and these were not searched.
    OtherTimes,
}

/// What a ticket's time comes to.
#[derive(Debug, Default)]
pub(super) struct Reading {
    /// `None` if the ticket names no time, or if a question must be answered first.
    pub moment: Option<Moment>,
    /// Whether the ticket gives a time of day or a day, and no zone for it.
    pub is_zone_assumed: bool,
    pub questions: Vec<Question>,
}

/// What a ticket leaves unsaid.
#[derive(Debug, Clone, Copy)]
pub(super) struct Defaults {
    pub now: Time,
    /// A time without a day is the last such time before this: now, or the end of an old log.
    pub latest: Time,
    pub zone: Tz,
}

/// The clock on which a ticket's times are read.
#[derive(Debug, Clone, Copy)]
struct WallClock {
    zone: Tz,
    /// It takes the zone's place, which then only shows the result.
    offset: Option<FixedOffset>,
}

impl Moment {
    /// The range, or half an hour either side of the time.
    pub fn period(self) -> Period {
        match self.to {
            Some(last_minute) => Period { from: self.at, to: last_minute + MINUTE },
            None => Period::starting(self.at, 1).widened(AROUND),
        }
    }
}

pub(super) fn without_moment(ticket: &str) -> String {
    Written::in_ticket(ticket, Time::PLAUSIBLE.from).remainder
}

impl Reading {
    pub fn of(ticket: &str, defaults: Defaults) -> Self {
        let written = Written::in_ticket(ticket, defaults.now);
        let mut reading = match &written.instant {
            Some(instant) => {
                let moment = Moment { at: instant.at, to: instant.until, zone: defaults.zone };
                Self { moment: Some(moment), ..Self::default() }
            }
            None if written.clock.is_none() && written.day.is_none() => Self::default(),
            None => Self::in_written_zone(&written, defaults),
        };
        if !written.others.is_empty() {
            reading.ask(Doubt::OtherTimes, written.others.iter().take(MOST_OTHER_TIMES).join(", "), Vec::new());
        }
        reading
    }

    fn in_written_zone(written: &Written, defaults: Defaults) -> Self {
        let in_zone = |zone| Self::on(WallClock { zone, offset: None }, written, defaults);
        let Some(zone) = &written.zone else {
            return Self { is_zone_assumed: true, ..in_zone(defaults.zone) };
        };
        let (doubt, candidates) = match zone.meaning {
            Meaning::Offset(offset) => {
                let clock = WallClock { zone: zone_at(offset).unwrap_or(defaults.zone), offset: Some(offset) };
                return Self::on(clock, written, defaults);
            }
            Meaning::Zones([]) => (Doubt::UnknownZone, vec![defaults.zone]),
            Meaning::Zones(zones) if zones.contains(&defaults.zone) => return in_zone(defaults.zone),
            Meaning::Zones(zones) => (Doubt::AmbiguousZone, zones.to_vec()),
        };
        let choices = candidates.iter().filter_map(|&zone| in_zone(zone).moment).collect_vec();
        let zones_agree = doubt == Doubt::AmbiguousZone && choices.iter().map(|choice| choice.at).all_equal();
        if zones_agree {
            return in_zone(candidates[0]);
        }
        let mut reading = Self::default();
        reading.ask(doubt, zone.written.clone(), choices);
        reading
    }

    fn on(clock: WallClock, written: &Written, defaults: Defaults) -> Self {
        let mut reading = Self::default();
        let day_words = written.day.iter().chain(&written.last_day).map(|day| &day.written).join(" – ");
        let clock_words = written.clock.as_ref().map_or("", |clock| &clock.written);

        let by_date = clock.date_ranges(written, defaults).into_iter().map(|dates| clock.moments(written, dates));
        let by_date = by_date.filter(|moments| !moments.is_empty()).collect_vec();
        let Some((likeliest, other_dates)) = by_date.split_first() else {
            reading.ask(Doubt::NoSuchTime, format!("{day_words} {clock_words}").trim().into(), Vec::new());
            return reading;
        };
        reading.moment = Some(likeliest[0]);
        if let [_, repeated] = likeliest[..] {
            reading.ask(Doubt::RepeatedTime, clock_words.into(), vec![repeated]);
        }
        let others =
            other_dates.iter().map(|moments| moments[0]).filter(|other| other.at <= defaults.now).collect_vec();
        if !others.is_empty() {
            reading.ask(Doubt::AmbiguousDate, day_words, others);
        }
        reading
    }

    fn ask(&mut self, about: Doubt, written: String, choices: Vec<Moment>) {
        self.questions.push(Question { about, written, choices });
    }
}

impl WallClock {
    /// Each first and last date that the ticket may mean, the likeliest first.
    fn date_ranges(self, written: &Written, defaults: Defaults) -> Vec<(NaiveDate, NaiveDate)> {
        let (today, latest) = (self.local(defaults.now).date(), self.local(defaults.latest).date());
        let Some(day) = &written.day else {
            let horizon = self.local(defaults.latest + MAY_BE_AHEAD);
            let start = written.clock.as_ref().and_then(|clock| clock.times).map(|(start, _)| start);
            let is_still_to_come = start.is_some_and(|start| start > horizon.time());
            let date = horizon.date() - Days::new(is_still_to_come.into());
            return vec![(date, date)];
        };
        let with_last_date = |first: NaiveDate| match &written.last_day {
            Some(last) => Some((first, last.day.dates(today, latest).into_iter().filter(|last| *last >= first).min()?)),
            None => Some((first, first)),
        };
        day.day.dates(today, latest).into_iter().filter_map(with_last_date).collect()
    }

    /// The ticket's time on these dates. There are two when the clocks went back over it, and none if there is no such time.
    fn moments(self, written: &Written, (first, last): (NaiveDate, NaiveDate)) -> Vec<Moment> {
        let (starts, end_time) = match written.clock.as_ref().map(|clock| clock.times) {
            Some(Some((start, end))) => (self.instants(first.and_time(start)), end),
            Some(None) => return Vec::new(),
            None => (Vec::from_iter(self.start_of(first)), Some(LAST_MINUTE)),
        };
        let moment = |at: Time| {
            let Some(end_time) = end_time else { return Some(Moment { at, to: None, zone: self.zone }) };
            // A range such as 23:50-00:10 ends on the next day.
            let ends = [last, last + Days::new(1)].into_iter().flat_map(|date| self.instants(date.and_time(end_time)));
            Some(Moment { at, to: Some(ends.filter(|end| *end >= at).min()?), zone: self.zone })
        };
        starts.into_iter().filter(|at| Time::PLAUSIBLE.contains(*at)).filter_map(moment).collect()
    }

    /// Where the clocks go forward at midnight, that day starts at 01:00.
    fn start_of(self, date: NaiveDate) -> Option<Time> {
        (0..=1).filter_map(|hour| date.and_hms_opt(hour, 0, 0)).flat_map(|local| self.instants(local)).next()
    }

    fn instants(self, local: NaiveDateTime) -> Vec<Time> {
        let mapped = match self.offset {
            Some(offset) => local.and_local_timezone(offset).map(Time::from),
            None => local.and_local_timezone(self.zone).map(Time::from),
        };
        match mapped {
            MappedLocalTime::Single(only) => vec![only],
            MappedLocalTime::Ambiguous(first, second) => vec![first, second],
            MappedLocalTime::None => Vec::new(),
        }
    }

    fn local(self, time: Time) -> NaiveDateTime {
        match self.offset {
            Some(offset) => time.utc().with_timezone(&offset).naive_local(),
            None => time.utc().with_timezone(&self.zone).naive_local(),
        }
    }
}

#[cfg(test)]
mod tests;
