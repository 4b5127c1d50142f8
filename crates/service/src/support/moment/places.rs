//! Finds the time zone that a ticket names: "CET", "São Paulo time", "horário de Brasília", "UTC-3".

use std::ops::Range;
use std::sync::LazyLock;

use chrono::FixedOffset;
use chrono_tz::Tz;
use itertools::Itertools;
use regex::{Match, Regex};

use super::text::{Text, is_one_of};
use crate::support::clues::pattern;
use crate::support::zones::{AREAS, utc_offset, zones_named};

const MOST_WORDS_IN_A_NAME: usize = 4;
/// How far from a name the words that mark it as a zone are sought, in bytes.
const MARKER_REACH: usize = 48;
/// They end in T, as most zones' abbreviations do. German ones end in Z.
const NOT_ABBREVIATIONS: &str = "at but connect get it jwt not post put rest test";

/// What comes before a zone's name, and says that it is one.
const MARKER_BEFORE: &str =
    r"(?:fuso(?:\s+hor[aá]rio)?|zona\s+horaria|hor[aá]rio|hora|time\s?zone)(?:\s+(?:de\s+la|del?|d[ao]|is)\b|\s*:)?";
const MARKER_AFTER: &str = r"(?:(?:standard|daylight|summer|local)\s+)?time(?:\s?zone)?\b";
/// What may stand between a time and its zone.
const GAP: &str = r"(?:[ \t,(\[]|\b(?:on|in|em|en|n[ao]|del?|d[ao]|pelo|seg[uú]n|la|el)\b)*";

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{L}[\w/+-]*"));
static ENDS_WITH_MARKER: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i)\b{MARKER_BEFORE}\s*$")));
static STARTS_WITH_MARKER: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i)^\s+{MARKER_AFTER}")));
static LEADS_TO_ZONE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i)^{GAP}(?:{MARKER_BEFORE}\s+)?")));
static OFFSET_AFTER_TIME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:Z|[ (]*[-+−]\d\d?(?::?\d\d)?)\b"));
static OFFSET_FROM_UTC: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(?:utc|gmt) ?[-+−]\d\d?(?::?\d\d)?\b"));
/// A name that is marked as a zone's, whatever the name is.
static MARKED_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"\p{L}+(?: \p{Lu}\p{L}*){0,2}";
    pattern(&format!(r"^(?i:{GAP})((?i:{MARKER_BEFORE}) +{name}|{name} +(?i:{MARKER_AFTER}))"))
});
/// Words with capitals that follow "in", or that end the ticket.
static PLACE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+){0,2}";
    pattern(&format!(r"^[ ,]*(?:(?:in|em|en) +({name})|\(?({name})[)\s.]*$)"))
});

#[derive(Debug, Clone)]
pub(super) struct WrittenZone {
    pub meaning: Meaning,
    pub written: String,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Meaning {
    Offset(FixedOffset),
    /// The zones that it may be. There is none if the name is not known.
    Zones(&'static [Tz]),
}

/// Takes out the zone that follows the time which ends at `time_end`, or else one that the text names elsewhere.
pub(super) fn take_zone(text: &mut Text, time_end: usize) -> Option<WrittenZone> {
    let found = offset_after(text, time_end)
        .or_else(|| name_after(text, time_end))
        .or_else(|| unknown_after(text, time_end))
        .or_else(|| anywhere(text));
    if let Some((meaning, span)) = found {
        return Some(WrittenZone { meaning, written: text.take(span) });
    }
    // This may be a tenant's name instead, so it stays in the text.
    let place = PLACE_NAME.captures(&text.unread[time_end..])?;
    Some(WrittenZone { meaning: Meaning::Zones(&[]), written: place.get(1).or(place.get(2))?.as_str().into() })
}

/// Whether a zone is named in this span, at its very start.
pub(super) fn starts_with_zone(text: &Text, span: Range<usize>) -> bool {
    let found = offset_after(text, span.start).or_else(|| name_after(text, span.start));
    found.is_some_and(|(_, zone)| zone.end <= span.end)
}

type Found = (Meaning, Range<usize>);

fn offset_after(text: &Text, time_end: usize) -> Option<Found> {
    let found = OFFSET_AFTER_TIME.find(&text.unread[time_end..])?;
    let written = found.as_str().trim_start_matches([' ', '(']);
    Some((offset(if written == "Z" { "+0" } else { written }), time_end..time_end + found.end()))
}

fn name_after(text: &Text, time_end: usize) -> Option<Found> {
    let gap_end = time_end + LEADS_TO_ZONE.find(&text.unread[time_end..])?.end();
    if let Some(found) = OFFSET_FROM_UTC.find_at(&text.unread, gap_end).filter(|found| found.start() == gap_end) {
        return Some((offset(found.as_str()), found.range()));
    }
    // The name may begin with a word that could be part of the gap, as La Paz does.
    let mut words = words_from(text, time_end).take_while(|word| word.start() <= gap_end);
    let (zones, name) = words.find_map(|word| name_at(text, word.start()))?;
    Some((Meaning::Zones(zones), with_markers(text, name)))
}

fn unknown_after(text: &Text, time_end: usize) -> Option<Found> {
    let after = &text.unread[time_end..];
    if let Some(name) = MARKED_NAME.captures(after).and_then(|found| found.get(1)) {
        return Some((Meaning::Zones(&[]), time_end + name.start()..time_end + name.end()));
    }
    let gap_end = time_end + LEADS_TO_ZONE.find(after)?.end();
    let word = words_from(text, gap_end).next().filter(|word| word.start() == gap_end)?;
    let looks_like_abbreviation = is_abbreviation(word.as_str()) && word.as_str().ends_with(['T', 'Z']);
    let may_be_zone = looks_like_abbreviation && !is_one_of(word.as_str(), NOT_ABBREVIATIONS);
    may_be_zone.then(|| (Meaning::Zones(&[]), word.range()))
}

/// Away from the time, a place may be just where the users are. So its name must be marked as a zone's.
fn anywhere(text: &Text) -> Option<Found> {
    if let Some(found) = OFFSET_FROM_UTC.find(&text.unread) {
        return Some((offset(found.as_str()), found.range()));
    }
    words_from(text, 0).find_map(|word| {
        let is_iana_name = AREAS.iter().any(|area| word.as_str().starts_with(area));
        let Some((zones, name)) = name_at(text, word.start()) else {
            return is_iana_name.then(|| (Meaning::Zones(&[]), word.range()));
        };
        let marked = with_markers(text, name.clone());
        let is_in_abbreviation = is_abbreviation(word.as_str()) && text.follows(word.start(), "in em en are");
        (is_iana_name || is_in_abbreviation || marked != name).then_some((Meaning::Zones(zones), marked))
    })
}

/// The longest known name that starts here.
fn name_at(text: &Text, start: usize) -> Option<(&'static [Tz], Range<usize>)> {
    let ends = words_from(text, start).take(MOST_WORDS_IN_A_NAME).map(|word| word.end()).collect_vec();
    let mut names = ends.into_iter().rev().map(|end| (zones_named(&text.unread[start..end]), start..end));
    names.find(|(zones, _)| !zones.is_empty())
}

fn with_markers(text: &Text, name: Range<usize>) -> Range<usize> {
    let near = text.unread.floor_char_boundary(name.start.saturating_sub(MARKER_REACH));
    let before = ENDS_WITH_MARKER.find(&text.unread[near..name.start]);
    let after = STARTS_WITH_MARKER.find(&text.unread[name.end..]);
    before.map_or(name.start, |marker| near + marker.start())..name.end + after.map_or(0, |marker| marker.end())
}

fn words_from<'a>(text: &'a Text, start: usize) -> impl Iterator<Item = Match<'a>> {
    std::iter::successors(WORD.find_at(&text.unread, start), |word| WORD.find_at(&text.unread, word.end()))
}

fn is_abbreviation(word: &str) -> bool {
    (2..=5).contains(&word.len()) && word.chars().all(|letter| letter.is_ascii_uppercase())
}

fn offset(written: &str) -> Meaning {
    utc_offset(written).map_or(Meaning::Zones(&[]), Meaning::Offset)
}
