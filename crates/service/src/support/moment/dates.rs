//! Finds the days that a ticket names: "3 Jan", "03/01", "ontem", "Monday".

use std::ops::Range;
use std::sync::LazyLock;

use chrono::{Datelike, Days, NaiveDate, Weekday};
use itertools::Itertools;
use regex::{Captures, Regex};

use super::text::{Text, is_one_of};
use crate::support::clues::pattern;
use crate::support::zones::simplified;

const MONTHS: [&str; 12] = [
    "jan january janeiro ene enero",
    "feb february fev fevereiro febrero",
    "mar march marco marzo",
    "apr april abr abril",
    "may mai maio mayo",
    "jun june junho junio",
    "jul july julho julio",
    "aug august ago agosto",
    "sep sept september set setembro septiembre setiembre",
    "oct october out outubro octubre",
    "nov november novembro noviembre",
    "dec december dez dezembro dic diciembre",
];
const WEEKDAYS: [(Weekday, &str); 7] = [
    (Weekday::Mon, "monday segunda-feira lunes"),
    (Weekday::Tue, "tuesday terca terca-feira martes"),
    (Weekday::Wed, "wednesday quarta-feira miercoles"),
    (Weekday::Thu, "thursday quinta-feira jueves"),
    (Weekday::Fri, "friday sexta sexta-feira viernes"),
    (Weekday::Sat, "saturday sabado"),
    (Weekday::Sun, "sunday domingo"),
];
/// The words for one to seven.
const SMALL_NUMBERS: [&str; 7] =
    ["a one um un", "two dois dos", "three tres", "four quatro cuatro", "five cinco", "six seis", "seven sete siete"];
/// From one 31st to the next can be two months.
const MOST_DAYS_BETWEEN_NAMESAKES: u64 = 62;
/// What stands between the two ends of a range, of days or of times.
pub(super) const UNTIL: &str =
    r"[-–—]|(?:to|until|till|through|and|e|y|al?|[àa]s|at[ée]|hasta)(?:\s+(?:las?|[àa]s))?\b";

/// Each way of writing a day, with the function that reads it. The first to fit a place takes it.
type Layout = (Regex, fn(&Captures) -> Option<Day>);

static LAYOUTS: LazyLock<[Layout; 10]> = LazyLock::new(|| {
    let day = r"(?<day>\d\d?)(?:st|nd|rd|th|º)?";
    let year = r"(?:(?:,|\s+del?)?[\s/-]+(?<year>20\d\d)\b)?";
    let months = MONTHS.join(" ").replace("marco", "mar[cç]o").replace(' ', "|");
    let month = format!(r"(?<month>{months})\b");
    [
        (pattern(r"(?<year>\d{4})[-/](?<month>\d\d?)[-/](?<day>\d\d?)T?"), with_month),
        (
            pattern(
                r"(?<first>\d\d?)(?:/(?<second>\d\d?)(?:/(?<year>\d{4}|\d\d))?|[.-](?<other>\d\d?)[.-](?<full_year>\d{4}))",
            ),
            in_figures,
        ),
        (pattern(&format!(r"(?i){day}(?:\s+(?:of|de))?[\s/-]?{month}{year}")), with_month),
        (pattern(&format!(r"(?i)\b{month}\.?\s+{day}\b{year}")), with_month),
        (pattern(r"(?i)(\w+)\s+(?:days?\s+ago|dias?\s+atr[aá]s)|(?:h[aá]|hace)\s+(\w+)\s+d[ií]as?"), days_ago),
        (pattern(r"(?i)\bd[ií]a\s+(\d\d?)º?|\bthe\s+(\d\d?)(?:st|nd|rd|th)"), day_of_month),
        (pattern(r"(?i)day before yesterday|antes de (?:ayer|ontem)|last night"), named_day),
        (pattern(r"(?i)last (?:week|month)|\w+ (?:week|month)s? ago|(?:semana|m[eê]s) pass?ad[ao]"), |_| {
            Some(Day::Unclear)
        }),
        // A month in a language that is not read here, as in "3. Januar" and "3 janv.".
        (
            pattern(
                r"(?i)\d\d?\.?\s(?:jan[uv]|f[eé][bv]r|m[aä]r[sz]|avr|juin|juil|ju[nl]i|ao[uû]t|o[ck]to|d[eé][cz]e)\p{L}*",
            ),
            |_| Some(Day::Unclear),
        ),
        (pattern(r"\p{L}{3,}(?:-[fF]eira)?"), named_day),
    ]
});
/// The first end of "3-5 Jan", which takes its month from the second.
static FIRST_DAY: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i)(?:^|\s)(\d\d?)\s*(?:{UNTIL})\s*$")));

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Day {
    /// Each month and day that it can be read as: 03/01 has two.
    Calendar {
        year: Option<i32>,
        readings: Vec<(u32, u32)>,
    },
    Ago(u64),
    Weekday(Weekday),
    /// As in "the 3rd".
    OfMonth(u32),
    /// Words that speak of a day without saying which, such as "last week".
    Unclear,
}

#[derive(Debug, Clone)]
pub(super) struct WrittenDay {
    pub day: Day,
    pub written: String,
    pub span: Range<usize>,
}

/// Takes every day out of the text, and gives them in its order.
pub(super) fn take_days(text: &mut Text) -> Vec<WrittenDay> {
    let mut days = Vec::new();
    for (layout, read) in &*LAYOUTS {
        let found =
            layout.captures_iter(&text.unread).filter_map(|found| Some((read(&found)?, found.get_match().range())));
        for (day, span) in found.collect_vec() {
            if !ends_date(text, &span) {
                continue;
            }
            let first = first_of_range(text, &day, span.start);
            let follows_date = text.unread[..span.start].ends_with(" -") || first.is_some();
            if text.starts_word(span.start) || follows_date {
                for (day, span) in first.into_iter().chain([(day, span)]) {
                    days.push(WrittenDay { day, written: text.take(span.clone()), span });
                }
            }
        }
    }
    // In "Monday 4 Jan" the weekday adds nothing.
    let has_date = days.iter().any(|each| matches!(each.day, Day::Calendar { .. }));
    days.retain(|each| !has_date || !matches!(each.day, Day::Weekday(_)));
    days.sort_by_key(|each| each.span.start);
    days
}

impl Day {
    /// The dates that it may mean, the likeliest first. `latest` is the last day that the log has.
    pub fn dates(&self, today: NaiveDate, latest: NaiveDate) -> Vec<NaiveDate> {
        let (year, readings) = match self {
            Self::Ago(days) => return vec![today - Days::new(*days)],
            Self::Weekday(weekday) => return vec![today - Days::new(today.weekday().days_since(*weekday).into())],
            Self::OfMonth(day) => {
                let mut days_back = (0..MOST_DAYS_BETWEEN_NAMESAKES).map(|back| latest - Days::new(back));
                return days_back.find(|date| date.day() == *day).into_iter().collect();
            }
            Self::Unclear => return Vec::new(),
            Self::Calendar { year, readings } => (year, readings),
        };
        let unlikeliness = |date: &NaiveDate| (*date > today + Days::new(1), (latest - *date).abs());
        let years = year.map_or(latest.year() - 1..=latest.year() + 1, |year| year..=year);
        let in_likeliest_year = |&(month, day): &(u32, u32)| {
            years.clone().filter_map(|year| NaiveDate::from_ymd_opt(year, month, day)).min_by_key(unlikeliness)
        };
        readings.iter().filter_map(in_likeliest_year).sorted_by_key(unlikeliness).dedup().collect()
    }
}

fn ends_date(text: &Text, span: &Range<usize>) -> bool {
    let (written, after) = (&text.unread[span.clone()], &text.unread[span.end..]);
    let is_share = after.starts_with(" of ") && written.len() <= "10 out".len();
    let runs_into_time = written.ends_with('T') && after.starts_with(|next: char| next.is_ascii_digit());
    // "The 3rd request" counts something else.
    let next_word = after.split_whitespace().next().filter(|word| word.starts_with(char::is_alphabetic));
    let is_ordinal = written.to_lowercase().starts_with("the ")
        && next_word.is_some_and(|word| !is_one_of(word, "at around from between"));
    let starts_range = after.starts_with('-') && written.contains([' ', '/']);
    !is_share && !is_ordinal && written != "24/7" && (text.ends_word(span.end) || runs_into_time || starts_range)
}

fn first_of_range(text: &Text, last: &Day, last_start: usize) -> Option<(Day, Range<usize>)> {
    let Day::Calendar { year, readings } = last else { return None };
    let [(month, last_day)] = readings[..] else { return None };
    let near = text.unread.floor_char_boundary(last_start.saturating_sub(16));
    let number = FIRST_DAY.captures(&text.unread[near..last_start])?.get(1)?;
    let day = number.as_str().parse().ok().filter(|day| *day < last_day)?;
    let span = near + number.start()..near + number.end();
    text.starts_word(span.start).then(|| (Day::Calendar { year: *year, readings: vec![(month, day)] }, span))
}

fn with_month(found: &Captures) -> Option<Day> {
    let by_name = || MONTHS.iter().position(|names| is_one_of(&found["month"], names)).map(|index| index as u32 + 1);
    let month = found["month"].parse().ok().or_else(by_name)?;
    Some(Day::Calendar { year: year(found), readings: vec![(month, found["day"].parse().ok()?)] })
}

fn in_figures(found: &Captures) -> Option<Day> {
    let first: u32 = found["first"].parse().ok()?;
    let second: u32 = found.name("second").or(found.name("other"))?.as_str().parse().ok()?;
    let year = year(found);
    // "25/30" is a count against a limit.
    let may_be_date = year.is_some() || (first.min(second) <= 12 && first.max(second) <= 31);
    may_be_date.then(|| Day::Calendar { year, readings: vec![(second, first), (first, second)] })
}

fn year(found: &Captures) -> Option<i32> {
    let year: i32 = found.name("year").or(found.name("full_year"))?.as_str().parse().ok()?;
    Some(if year < 100 { 2000 + year } else { year })
}

fn days_ago(found: &Captures) -> Option<Day> {
    let count = found.get(1).or(found.get(2))?.as_str();
    let in_figures = count.parse::<u8>().ok().map(u64::from);
    let in_words = SMALL_NUMBERS.iter().zip(1..).find(|(words, _)| is_one_of(count, words)).map(|(_, days)| days);
    Some(in_figures.or(in_words).map_or(Day::Unclear, Day::Ago))
}

fn day_of_month(found: &Captures) -> Option<Day> {
    found.get(1).or(found.get(2))?.as_str().parse().ok().map(Day::OfMonth)
}

fn named_day(found: &Captures) -> Option<Day> {
    match simplified(&found[0]).as_str() {
        "today" | "hoje" | "hoy" => Some(Day::Ago(0)),
        "yesterday" | "ontem" | "ayer" | "last night" | "anoche" => Some(Day::Ago(1)),
        "day before yesterday" | "anteontem" | "antes de ontem" | "anteayer" | "antes de ayer" => Some(Day::Ago(2)),
        word => {
            let weekday = WEEKDAYS.iter().find(|(_, names)| names.split(' ').any(|name| name == word));
            weekday.map(|(weekday, _)| Day::Weekday(*weekday))
        }
    }
}
