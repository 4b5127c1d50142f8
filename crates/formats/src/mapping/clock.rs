//! Reads a source's times. One that could mean two instants is rejected, with the setting that would decide.

use std::sync::LazyLock;

use chrono::format::{Item, Parsed, StrftimeItems};
use chrono::{DateTime, FixedOffset, NaiveDateTime, TimeZone};
use chrono_tz::Tz;
use headroom_model::time::{Micros, SECOND, Time};
use regex::Regex;

use crate::scalar::{Scalar, invalid};
use crate::tally::Reason;

pub(crate) type TimeFormat = Vec<Item<'static>>;

/// Beyond RFC 3339, the spellings that can be read in only one way. An offset may follow each.
static KNOWN_FORMATS: LazyLock<Vec<TimeFormat>> = LazyLock::new(|| {
    let dates =
        ["%d/%b/%Y:", "%Y-%m-%d ", "%Y-%m-%dT", "%Y/%m/%d ", "%d.%m.%Y ", "%d-%b-%Y ", "%d %b %Y ", "%b %d, %Y "];
    let formats =
        ["%H:%M:%S%.f", "%I:%M:%S%.f %p"].into_iter().flat_map(|time| dates.map(|date| [date, time].concat()));
    formats.filter_map(|format| time_format(&format)).collect()
});
static DAY_OR_MONTH_FIRST: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}"));
/// A spreadsheet shows a time as a date alone, without its seconds, or as minutes and seconds.
static CUT_SHORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^([0-9]+[-/.][0-9]+[-/.][0-9]+[ T]?)?([0-9]{1,2}:[0-9]{2}([.,][0-9]| ?[AP]M)?)?$|^#+$"));
/// The years 2000 to 2099 as a spreadsheet counts them, in days and in no zone.
const SPREADSHEET_DAYS: std::ops::Range<f64> = 36_526.0..73_051.0;
const EXPECTED: &str = "an RFC 3339 time, a Unix time or as `time_format` says";

#[derive(Debug, Default)]
pub(crate) struct Clock {
    pub zone: Option<Tz>,
    pub format: Option<TimeFormat>,
    pub marks: Marks,
}

/// Which end of a request its logged time is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Marks {
    #[default]
    Start,
    End,
}

/// The time that was read last. Neighbouring lines mostly share their second, and reading it is much of a line's cost.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LastTime<'a> {
    /// In RFC 3339: all but its fraction, and the start of its second.
    second: Option<((&'a str, &'a str), Time)>,
    /// In any other format.
    other: Option<(&'a str, Time)>,
}

pub(crate) fn time_format(text: &str) -> Option<TimeFormat> {
    StrftimeItems::new(text).parse_to_owned().ok()
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

impl Clock {
    /// When the request arrived.
    #[inline]
    pub fn arrival<'a>(&self, value: &Scalar<'a>, took: Micros, last: &mut LastTime<'a>) -> Result<Time, Reason> {
        let logged = self.time(value, last)?;
        let is_cut_to_seconds =
            || logged.floor(SECOND) == logged && !matches!(value, Scalar::Text(text) if text.contains('.'));
        let ts = match self.marks {
            Marks::Start => logged,
            // The request ended somewhere in that second, so taking 2 ms off would put most in the wrong one.
            Marks::End if is_cut_to_seconds() => logged - (took + SECOND / 2) / SECOND * SECOND,
            Marks::End => logged - took,
        };
        Time::PLAUSIBLE.contains(ts).then_some(ts).ok_or(invalid("ts", "in the years 2000 to 2099"))
    }

    /// The time as it was logged.
    #[inline]
    pub fn time<'a>(&self, value: &Scalar<'a>, last: &mut LastTime<'a>) -> Result<Time, Reason> {
        match value {
            Scalar::Text(text) => self.of_text(text, last),
            _ => unix(value),
        }
    }

    #[inline]
    fn of_text<'a>(&self, text: &'a str, last: &mut LastTime<'a>) -> Result<Time, Reason> {
        let cut = without_fraction(text);
        if let (Some((rest, fraction)), Some((last_rest, second))) = (cut, last.second)
            && rest == last_rest
        {
            return Ok(second + fraction);
        }
        if let Ok(written) = DateTime::parse_from_rfc3339(text) {
            let time = Time::from(written);
            last.second = cut.map(|(rest, fraction)| (rest, time - fraction));
            return Ok(time);
        }
        if let Some((_, time)) = last.other.filter(|(last, _)| *last == text) {
            return Ok(time);
        }
        let time = self.of_other_text(text)?;
        last.other = Some((text, time));
        Ok(time)
    }

    fn of_other_text(&self, text: &str) -> Result<Time, Reason> {
        if let Some(time) = self.format.as_ref().and_then(|format| self.by_format(text, format)) {
            return time;
        }
        if let Some(count) = Scalar::Text(text).unquoted() {
            return unix(&count);
        }
        // Some loggers put a comma before the fraction.
        let comma = text.rfind(',').filter(|comma| text[..*comma].contains(':'));
        let pointed = comma.map(|comma| format!("{}.{}", &text[..comma], &text[comma + 1..]));
        let text = pointed.as_deref().unwrap_or(text);
        KNOWN_FORMATS.iter().find_map(|format| self.by_format(text, format)).unwrap_or_else(|| {
            DateTime::parse_from_rfc2822(text).map(Time::from).map_err(|_| match text {
                _ if CUT_SHORT.is_match(text) => Reason::SpreadsheetDamage("ts"),
                _ if DAY_OR_MONTH_FIRST.is_match(text) && self.format.is_none() => Reason::AmbiguousDate,
                _ => invalid("ts", EXPECTED),
            })
        })
    }

    /// Nothing if the text is not in this format.
    fn by_format(&self, text: &str, format: &TimeFormat) -> Option<Result<Time, Reason>> {
        let mut parsed = Parsed::new();
        let rest = chrono::format::parse_and_remainder(&mut parsed, text, format.iter()).ok()?.trim_ascii();
        let offset = match rest {
            "" => parsed.to_fixed_offset().ok(),
            "Z" | "UTC" | "GMT" => FixedOffset::east_opt(0),
            _ => {
                chrono::format::parse(&mut parsed, rest, StrftimeItems::new("%#z")).ok()?;
                parsed.to_fixed_offset().ok()
            }
        };
        // A two-digit year would pass for `%Y`, and 01/02/27 for a day in the year 1.
        parsed.year().is_none_or(|year| year >= 1_000).then_some(())?;
        parsed.second()?;
        let local = parsed.to_naive_datetime_with_offset(0).ok()?;
        Some(match offset {
            Some(offset) => Ok(offset.from_local_datetime(&local).single()?.into()),
            None => self.in_zone(local),
        })
    }

    fn in_zone(&self, local: NaiveDateTime) -> Result<Time, Reason> {
        let zone = self.zone.ok_or(Reason::NoTimeZone)?;
        zone.from_local_datetime(&local).single().map(Time::from).ok_or(Reason::ClockChange)
    }
}

/// What stands before and after the fraction of an RFC 3339 time, and the fraction. Nothing if it has none.
#[inline]
fn without_fraction(text: &str) -> Option<((&str, &str), Micros)> {
    let (whole_seconds, rest) = text.split_at_checked("2027-01-31T14:30:00".len())?;
    let rest = rest.strip_prefix('.')?;
    let (digits, zone) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let place_values = [100_000, 10_000, 1_000, 100, 10, 1];
    let fraction = digits.bytes().zip(place_values).map(|(digit, value)| Micros::from(digit - b'0') * value).sum();
    (!digits.is_empty()).then_some(((whole_seconds, zone), fraction))
}

/// Plausible times in seconds, milliseconds, microseconds and nanoseconds do not overlap, so size
/// tells the unit.
fn unix(value: &Scalar) -> Result<Time, Reason> {
    let nanos_per_unit = |count: f64| match count {
        ..1e11 => 1_000_000_000,
        ..1e14 => 1_000_000,
        ..1e17 => 1_000,
        _ => 1,
    };
    Ok(Time::from_micros(match *value {
        Scalar::Whole(count) => (count.saturating_mul(nanos_per_unit(count as f64)) / 1_000) as i64,
        Scalar::Real(count) if SPREADSHEET_DAYS.contains(&count) => return Err(Reason::SpreadsheetDamage("ts")),
        Scalar::Real(count) => (count.max(0.0) * (nanos_per_unit(count) as f64 / 1e3)).round() as i64,
        _ => return Err(value.is_not("ts", EXPECTED)),
    }))
}
