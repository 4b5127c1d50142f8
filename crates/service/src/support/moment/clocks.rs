//! Finds the times of day that a ticket names: "14:30", "14h", "2-3 pm", "das 14h30 às 14h45".

use std::ops::Range;
use std::sync::LazyLock;

use chrono::{NaiveTime, TimeDelta, Timelike};
use regex::{Captures, Regex};

use super::dates::UNTIL;
use super::places::starts_with_zone;
use super::text::{Text, is_one_of};
use crate::support::clues::pattern;
use crate::support::zones::{simplified, utc_offset};

const CLOCK: &str = r"(?xi:
      (?<hour> \d\d? )
      (?: (?<separator> [:h.] ) (?<minute> \d\d ) (?<seconds> :\d\d (?: \.\d+ )? )? )?
      (?: \x20? (?<unit> horas | hrs? | hs | h ) \b | min \b )?
      (?: \x20? (?<half> [ap]\.?m\b\.?
          | d[ae] \x20 (?: la \x20 )? (?: tarde | noite | noche | manh[aã] | ma[nñ]ana | madrugada )
          | in \x20 the \x20 (?: morning | afternoon | evening ) ) )?
    | (?<noon> noon | midday | meio[-\x20]dia | mediod[ií]a )
    | (?<midnight> midnight | meia[-\x20]noite | medianoche ) )";
/// Words after which "2h" is a length of time.
const BEFORE_A_LENGTH: &str = "after apos cada durante em en every for in of per por than tras within";
/// "22:00-03:00" is a range, and "14:30-03:00" has an offset.
const LONGEST_NIGHT_RANGE: TimeDelta = TimeDelta::hours(6);

/// "1430 UTC". Without a zone after them, four digits are more likely a count.
static FOUR_DIGITS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?<hour>[0-2]\d)(?<minute>[0-5]\d)\b"));
/// Words anywhere in a ticket that put its times after noon.
static LATE_IN_THE_DAY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(?:last night|tonight|evening|afternoon|anoche|(?:[àa]|esta|por la) (?:noite|noche|tarde))\b")
});
static GREETING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\bgood (?:evening|afternoon)"));
static START: LazyLock<Regex> = LazyLock::new(|| pattern(CLOCK));
static END: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i)^\s*(?<until>{UNTIL})\s*{CLOCK}")));

/// A time of day, or a range from one to another.
#[derive(Debug, Clone)]
pub(super) struct WrittenClock {
    /// `None` if there is no such time, as with 25:70.
    pub times: Option<(NaiveTime, Option<NaiveTime>)>,
    pub written: String,
    pub span: Range<usize>,
}

#[derive(Debug, Clone, Copy)]
struct Clock {
    hour: u32,
    minute: u32,
    is_afternoon: Option<bool>,
    form: Form,
    has_seconds: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    /// "14:30", "2 pm" or "noon", which can be nothing but a time.
    Certain,
    /// "14h", which may be a length of time.
    Hours,
    /// "14.30"
    Decimal,
    /// "14"
    Number,
}

/// Takes every time out of the text, and gives them in its order.
pub(super) fn take_clocks(text: &mut Text) -> Vec<WrittenClock> {
    let is_late_in_the_day = LATE_IN_THE_DAY.is_match(&GREETING.replace_all(text.original, ""));
    let (mut clocks, mut position) = (take_four_digit_clocks(text), 0);
    while let Some(found) = START.captures_at(&text.unread, position) {
        let (start, mut span) = (Clock::of(&found), found.get_match().range());
        position = span.end;
        if !text.starts_word(span.start) {
            continue;
        }
        let times = if let Some((end, end_position)) = end_of_range(text, start, &span) {
            span.end = end_position;
            range(start, end).map(|(start, end)| (start, Some(end)))
        } else if is_time(text, start, &span) {
            start.time().map(|time| (time, None))
        } else {
            continue;
        };
        let needs_half = is_late_in_the_day && start.is_afternoon.is_none() && !start.has_seconds;
        let times = if needs_half { times.map(|(start, end)| (after_noon(start), end.map(after_noon))) } else { times };
        clocks.push(WrittenClock { times, written: text.take(span.clone()), span });
    }
    clocks.sort_by_key(|clock| clock.span.start);
    clocks
}

fn take_four_digit_clocks(text: &mut Text) -> Vec<WrittenClock> {
    let found = FOUR_DIGITS.captures_iter(&text.unread).filter_map(|found| {
        let time = NaiveTime::from_hms_opt(found["hour"].parse().ok()?, found["minute"].parse().ok()?, 0)?;
        let span = found.get_match().range();
        let is_announced = text.follows(span.start, "at around as las");
        (is_announced && starts_with_zone(text, span.end..text.unread.len())).then_some((time, span))
    });
    let found = Vec::from_iter(found);
    let take = |(time, span): (NaiveTime, Range<usize>)| WrittenClock {
        times: Some((time, None)),
        written: text.take(span.clone()),
        span,
    };
    found.into_iter().map(take).collect()
}

/// "8:15" in the evening is 20:15.
fn after_noon(time: NaiveTime) -> NaiveTime {
    if (1..12).contains(&time.hour()) { time + TimeDelta::hours(12) } else { time }
}

fn is_time(text: &Text, clock: Clock, span: &Range<usize>) -> bool {
    let after = &text.unread[span.end..];
    let before = text.unread[..span.start].trim_end();
    // These come only before a time, while "at" and "around" come before any number.
    let is_announced = before.ends_with("às") || before.ends_with("a las");
    let may_be_announced = text.follows(span.start, "at around");
    let ends_sentence = after.trim_start_matches(' ').chars().next().is_none_or(|next| ".,;!?\n".contains(next));
    match clock.form {
        // A zone may follow without a space: "14:30Z", "14:30-03:00".
        Form::Certain => text.ends_word(span.end) || after.starts_with(|next: char| next.is_uppercase() || next == '-'),
        _ if !text.ends_word(span.end) || clock.time().is_none() => false,
        Form::Hours => !text.follows(span.start, BEFORE_A_LENGTH),
        Form::Decimal => is_announced || may_be_announced || starts_with_zone(text, span.end..text.unread.len()),
        Form::Number => is_announced || (may_be_announced && ends_sentence),
    }
}

/// The second end of a range, and the position after it.
fn end_of_range(text: &Text, start: Clock, span: &Range<usize>) -> Option<(Clock, usize)> {
    let found = END.captures(&text.unread[span.end..])?;
    let (end, end_position) = (Clock::of(&found), span.end + found.get_match().end());
    let after = &text.unread[end_position..];
    let is_whole = text.ends_word(end_position) || after.starts_with(char::is_uppercase);
    if !is_whole || !matches!(end.form, Form::Certain | Form::Hours) {
        return None;
    }
    // "14:30 and 16:10" are two times, unless they follow "between".
    let is_list = is_one_of(found["until"].split_whitespace().next()?, "and e y");
    let mut words_before = text.unread[..span.start].split_whitespace().rev().take(2);
    if is_list && !words_before.any(|word| is_one_of(word, "between entre")) {
        return None;
    }
    (!is_offset(text, start, end, span, &found[0])).then_some((end, end_position))
}

/// Whether `tail`, such as "-03:00", is the offset of the time before it and not the end of a range.
fn is_offset(text: &Text, start: Clock, end: Clock, span: &Range<usize>, tail: &str) -> bool {
    if !tail.contains(':') || !end.minute.is_multiple_of(30) || end.hour > 12 || utc_offset(tail.trim_start()).is_none()
    {
        return false;
    }
    let is_timestamp = start.has_seconds || text.original[..span.start].ends_with('T');
    let is_set_apart = tail.starts_with(' ');
    let is_long_night =
        |(start, end): (NaiveTime, NaiveTime)| end <= start && TimeDelta::days(1) - (start - end) > LONGEST_NIGHT_RANGE;
    is_timestamp || is_set_apart || range(start, end).is_some_and(is_long_night)
}

/// In "2-3 pm" both ends are in the afternoon, and in "11-1 pm" only the second is.
fn range(start: Clock, end: Clock) -> Option<(NaiveTime, NaiveTime)> {
    let end_time = end.time()?;
    let in_same_half = Clock { is_afternoon: start.is_afternoon.or(end.is_afternoon), ..start }.time()?;
    Some((if in_same_half <= end_time { in_same_half } else { start.time()? }, end_time))
}

impl Clock {
    fn of(found: &Captures) -> Self {
        let number = |name| found.name(name).and_then(|digits| digits.as_str().parse().ok());
        let half = found.name("half").map(|half| simplified(half.as_str()));
        let is_morning = |half: &str| {
            half.starts_with('a') || ["manha", "manana", "madrugada", "morning"].iter().any(|word| half.ends_with(word))
        };
        let separator = found.name("separator").map(|separator| separator.as_str());
        let form = match (separator, found.name("unit")) {
            _ if half.is_some() || found.name("hour").is_none() => Form::Certain,
            (Some("."), None) => Form::Decimal,
            (Some(_), _) => Form::Certain,
            (None, Some(_)) => Form::Hours,
            (None, None) => Form::Number,
        };
        Self {
            hour: number("hour").unwrap_or(if found.name("noon").is_some() { 12 } else { 0 }),
            minute: number("minute").unwrap_or(0),
            is_afternoon: half.map(|half| !is_morning(&half)),
            form,
            has_seconds: found.name("seconds").is_some(),
        }
    }

    fn time(self) -> Option<NaiveTime> {
        let hour = match self.is_afternoon {
            Some(is_afternoon) if self.hour <= 12 => self.hour % 12 + if is_afternoon { 12 } else { 0 },
            _ => self.hour,
        };
        NaiveTime::from_hms_opt(hour, self.minute, 0)
    }
}
