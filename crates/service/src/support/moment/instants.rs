//! Finds the times in a ticket that need no zone: a header's date, a log line's, or "20 minutes ago".

use std::sync::LazyLock;

use chrono::DateTime;
use headroom_model::time::{HOUR, MINUTE, Time};
use itertools::Itertools;
use regex::{Captures, Regex};

use super::text::Text;
use crate::support::clues::pattern;

type Layout = (Regex, fn(&Captures, Time) -> Option<(Time, Option<Time>)>);

static STAMPS: LazyLock<[Layout; 2]> = LazyLock::new(|| {
    [
        (pattern(r"[A-Z][a-z]{2}, \d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT"), |found, _| {
            Some((DateTime::parse_from_rfc2822(&found[0]).ok()?.into(), None))
        }),
        (pattern(r"\d\d/[A-Z][a-z]{2}/\d{4}:\d\d:\d\d:\d\d [+-]\d{4}"), |found, _| {
            Some((DateTime::parse_from_str(&found[0], "%d/%b/%Y:%H:%M:%S %z").ok()?.into(), None))
        }),
    ]
});
static COUNTED_BACK: LazyLock<[Layout; 4]> = LazyLock::new(|| {
    let length = r"(?:(?<count>\d{1,3})\s?|(?:an?|uma?|una?)\s)(?:(?<hours>hours?|horas?|hrs?|h)|minut[eo]s?|mins?)";
    [
        (pattern(&format!(r"(?i)\b{length}\s+(?:ago|atr[aá]s)\b")), |found, now| Some((back(found, now), None))),
        (pattern(&format!(r"(?i)\b(?:h[aá]|faz|hace)\s+{length}\b")), |found, now| Some((back(found, now), None))),
        (pattern(&format!(r"(?i)\b(?:last|past|[uú]ltim[ao]s)\s+{length}\b")), |found, now| {
            Some((back(found, now), Some(now)))
        }),
        (pattern(r"(?i)\b(?:last|past|[uú]ltima)\s+(?<hours>hour|hora)\b"), |found, now| {
            Some((back(found, now), Some(now)))
        }),
    ]
});

#[derive(Debug, Clone)]
pub(super) struct Instant {
    pub at: Time,
    pub until: Option<Time>,
    pub written: String,
}

/// Takes out the times that a program wrote.
pub(super) fn take_stamps(text: &mut Text, now: Time) -> Vec<Instant> {
    take(text, &*STAMPS, now)
}

/// Takes out the times that are counted back from `now`.
pub(super) fn take_counted_back(text: &mut Text, now: Time) -> Vec<Instant> {
    take(text, &*COUNTED_BACK, now)
}

fn take(text: &mut Text, layouts: &[Layout], now: Time) -> Vec<Instant> {
    let mut instants = Vec::new();
    for (layout, read) in layouts {
        let found = layout
            .captures_iter(&text.unread)
            .filter_map(|found| Some((read(&found, now)?, found.get_match().range())));
        for ((at, until), span) in found.collect_vec() {
            instants.push(Instant { at, until, written: text.take(span) });
        }
    }
    instants
}

fn back(found: &Captures, now: Time) -> Time {
    let count = found.name("count").and_then(|count| count.as_str().parse().ok()).unwrap_or(1);
    now - count * if found.name("hours").is_some() { HOUR } else { MINUTE }
}
