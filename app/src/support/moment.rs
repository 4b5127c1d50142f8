//! Reads when a ticket says that something happened: "around 14:30 BRT", or an HTTP `Date`.

use std::sync::LazyLock;

use chrono::{DateTime, Days, FixedOffset, NaiveDate, NaiveTime, TimeZone};
use chrono_tz::{America, Tz};
use headroom_engine::{HOUR, Time};
use regex::{Captures, Regex};

use super::clues::pattern;

/// "Around 14:30", said at 14:10, still means today.
const MAY_BE_AHEAD: i64 = HOUR / 2;

/// Abbreviations that name one zone. `CST`, `IST` and their like name several, and are not guessed at.
const ABBREVIATIONS: [(&str, Tz); 14] = [
    ("z", Tz::UTC),
    ("utc", Tz::UTC),
    ("gmt", Tz::UTC),
    ("brt", America::Sao_Paulo),
    ("horário de brasília", America::Sao_Paulo),
    ("horario de brasilia", America::Sao_Paulo),
    ("est", America::New_York),
    ("edt", America::New_York),
    ("pst", America::Los_Angeles),
    ("pdt", America::Los_Angeles),
    ("art", America::Argentina::Buenos_Aires),
    ("clt", America::Santiago),
    ("cot", America::Bogota),
    ("pet", America::Lima),
];

static HTTP_DATE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[A-Z][a-z]{2}, \d{1,2} [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT"));
static YESTERDAY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(yesterday|ontem|ayer)\b"));
static DATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b\d{4}-\d\d-\d\d|\b\d\d?/\d\d?/\d{4}\b"));
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?xi)
        (?: ^ | [\s("~] | \d{4}-\d\d-\d\dT ) (?: (?: around | about | at | near | às | a\s+las ) \s+ )?
        (?<hour>\d{1,2}) (?: [:h] (?<minute>\d\d) (?: :\d\d (?:\.\d+)? )? \s* (?<half>[ap]m\b)? | \s* (?<bare_half>[ap]m\b) )
        (?: \s* \(? (?: (?:utc|gmt)? (?<offset>[+-]\d{1,2} (?: :? \d\d )? ) | (?<zone> [a-z_]+ (?: /[a-z_-]+ )+ | z | utc | gmt | brt | art | clt | cot | pet | [ep][sd]t | hor[aá]rio\ de\ bras[ií]lia ) ) \)? )?
        (?: $ | [^\w:] )"#,
    )
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Moment {
    pub at: Time,
    /// The customer's zone, as far as the ticket shows it.
    pub zone: Tz,
}

/// A time without a date is the latest one before `today`; one without a zone is in `zone`.
pub(super) fn moment(ticket: &str, today: Time, zone: Tz) -> Option<Moment> {
    if let Some(date) = HTTP_DATE.find(ticket).and_then(|date| DateTime::parse_from_rfc2822(date.as_str()).ok()) {
        return Some(Moment { at: date.into(), zone });
    }
    let found = CLOCK.captures(ticket)?;
    let time = time_of_day(&found)?;
    let Some(offset) = found.name("offset").and_then(|offset| utc_offset(offset.as_str())) else {
        let zone = found.name("zone").and_then(|name| named_zone(name.as_str())).unwrap_or(zone);
        return Some(Moment { at: on_its_day(ticket, time, today, &zone)?, zone });
    };
    // These zones' names have their signs the other way round.
    let whole_hours =
        (offset.local_minus_utc() % 3_600 == 0).then(|| format!("Etc/GMT{:+}", offset.utc_minus_local() / 3_600));
    Some(Moment {
        at: on_its_day(ticket, time, today, &offset)?,
        zone: whole_hours.and_then(|name| name.parse().ok()).unwrap_or(zone),
    })
}

pub(super) fn says_yesterday(ticket: &str) -> bool {
    YESTERDAY.is_match(ticket)
}

pub(super) fn without_moment(text: &str) -> String {
    if !CLOCK.is_match(text) {
        return text.into();
    }
    [&CLOCK, &DATE, &YESTERDAY].iter().fold(text.into(), |text: String, part| part.replace(&text, " ").into_owned())
}

fn time_of_day(found: &Captures) -> Option<NaiveTime> {
    let hour: u32 = found["hour"].parse().ok()?;
    let hour = match found.name("half").or(found.name("bare_half")) {
        Some(half) if hour <= 12 => hour % 12 + if half.as_str().eq_ignore_ascii_case("pm") { 12 } else { 0 },
        _ => hour,
    };
    NaiveTime::from_hms_opt(hour, found.name("minute").map_or(Some(0), |minute| minute.as_str().parse().ok())?, 0)
}

fn named_zone(name: &str) -> Option<Tz> {
    let abbreviated = ABBREVIATIONS.iter().find(|(short, _)| *short == name.to_lowercase());
    abbreviated.map(|(_, zone)| *zone).or_else(|| Tz::from_str_insensitive(name).ok())
}

/// Reads `-3`, `-03`, `-0300` and `-03:00`.
fn utc_offset(text: &str) -> Option<FixedOffset> {
    let (sign, digits) = text.split_at(1);
    let digits = digits.replace(':', "");
    let padded = if digits.len() <= 2 { format!("{digits:0>2}00") } else { format!("{digits:0>4}") };
    format!("{sign}{padded}").parse().ok()
}

fn on_its_day(ticket: &str, time: NaiveTime, today: Time, zone: &impl TimeZone) -> Option<Time> {
    let on = |date: NaiveDate| zone.from_local_datetime(&date.and_time(time)).earliest().map(Time::from);
    if let Some(written) = DATE.find(ticket) {
        // Of the two ways to read 01/02/2027, a ticket means the one that has most recently passed.
        let readings =
            ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"].map(|layout| NaiveDate::parse_from_str(written.as_str(), layout));
        return readings
            .into_iter()
            .flatten()
            .filter_map(on)
            .min_by_key(|&at| (at > today + MAY_BE_AHEAD, (today - at).abs()));
    }
    let date = today.utc().with_timezone(zone).date_naive();
    let earlier_today = on(date).filter(|&at| at <= today + MAY_BE_AHEAD && !says_yesterday(ticket));
    earlier_today.or_else(|| on(date - Days::new(1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(ticket: &str) -> Option<String> {
        moment(ticket, "2027-01-02T18:00:00Z".parse().unwrap(), Tz::UTC).map(|moment| moment.at.to_string())
    }

    #[test]
    fn reads_times_as_customers_write_them() {
        for (ticket, expected) in [
            ("acme around 14:30", "2027-01-02T14:30:00Z"),
            ("acme around 14:30 America/Sao_Paulo", "2027-01-02T17:30:00Z"),
            ("acme às 14h30 (BRT)", "2027-01-02T17:30:00Z"),
            ("acme 2:30 pm UTC-3", "2027-01-02T17:30:00Z"),
            ("acme 31/12/2026 às 21h05 horário de Brasília", "2027-01-01T00:05:00Z"),
            ("acme 01/02/2027 around 9:05 EST", "2027-01-02T14:05:00Z"),
            ("acme at 9am", "2027-01-02T09:00:00Z"),
            ("acme 22:00", "2027-01-01T22:00:00Z"),
            ("acme yesterday at 14:30 +05:30", "2027-01-01T09:00:00Z"),
            ("acme 2026-12-24 14:30", "2026-12-24T14:30:00Z"),
            ("\"ts\":\"2026-12-24T14:30:59.123-03:00\"", "2026-12-24T17:30:00Z"),
            ("< date: Fri, 01 Jan 2027 12:04:59 GMT", "2027-01-01T12:04:59Z"),
        ] {
            assert_eq!(read(ticket).as_deref(), Some(expected), "{ticket}");
        }
    }

    #[test]
    fn addresses_and_ports_are_not_times() {
        for ticket in ["2001:db8:12:30::1", "10.0.0.12:30", "12:30::1", "HTTP/2 429"] {
            assert_eq!(read(ticket), None, "{ticket}");
        }
    }
}
