//! Numbers, times and lengths of time.

use chrono::Datelike;
use fluent_templates::fluent_bundle::FluentValue;
use headroom_model::time::{DAY, HOUR, MILLISECOND, MINUTE, Micros, Period, SECOND, Time};
use headroom_store::filter::{Filter, Last};
use itertools::Itertools;

use super::{Language, Locale};

/// Groups the digits of a message's numbers, which Fluent leaves to its host.
pub(super) fn argument(value: &FluentValue, language: Language) -> Option<String> {
    let FluentValue::Number(number) = value else { return None };
    Some(Locale { language, ..Locale::default() }.number(number.value as i64))
}

impl Locale {
    pub fn number(self, number: i64) -> String {
        let separator = if self.language == Language::English { "," } else { "." };
        let digits = number.unsigned_abs().to_string();
        let mut groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
        format!("{}{}", if number < 0 { "−" } else { "" }, groups.join(separator))
    }

    /// With the decimals that it has, up to two.
    pub fn decimal(self, value: f64) -> String {
        let (hundredths, point) =
            ((value * 100.0).round() as i64, if self.language == Language::English { '.' } else { ',' });
        let text = format!("{}{point}{:02}", self.number(hundredths / 100), hundredths % 100);
        text.trim_end_matches('0').trim_end_matches(point).into()
    }

    /// A forecast's percentage, no finer than it is known. Near the 1% that decides a plan, it is not rounded.
    pub fn pct(self, pct: f64) -> String {
        let shown = match pct {
            ..1.1 => pct,
            10.0..99.0 => pct.round(),
            _ => (pct * 10.0).round() / 10.0,
        };
        format!("{}%", self.decimal(shown))
    }

    /// Never rounds a part up to the whole, or down to nothing.
    pub fn share(self, part: i64, whole: i64) -> String {
        match (100 * part).checked_div(whole).unwrap_or(0) {
            0 if part > 0 => "<1%".into(),
            pct => format!("{}%", self.number(pct)),
        }
    }

    pub fn format(self, time: Time, layout: &str) -> String {
        time.utc().with_timezone(&self.zone).format(layout).to_string()
    }

    /// Such as "2 Jan".
    pub fn day(self, time: Time) -> String {
        let local = time.utc().with_timezone(&self.zone);
        say!(self, "day", day = local.day(), month = local.month())
    }

    pub fn date(self, time: Time) -> String {
        format!("{} {}", self.day(time), self.format(time, "%Y"))
    }

    pub fn minute(self, time: Time) -> String {
        format!("{} {}", self.date(time), self.format(time, "%H:%M"))
    }

    pub fn second(self, time: Time) -> String {
        format!("{} {}", self.day(time), self.clock(time))
    }

    pub fn clock(self, time: Time) -> String {
        self.format(time, "%H:%M:%S")
    }

    pub fn instant(self, time: Time) -> String {
        self.format(time, "%H:%M:%S%.3f")
    }

    /// Leaves the date off the end if it is that of the start.
    pub fn period(self, period: Period) -> String {
        let end = if self.date(period.from) == self.date(period.to) {
            self.format(period.to, "%H:%M")
        } else {
            self.minute(period.to)
        };
        format!("{} – {end}", self.minute(period.from))
    }

    /// Such as "in the last hour".
    pub fn when(self, filter: &Filter) -> String {
        match filter.last.filter(|_| filter.from.is_none() && filter.to.is_none()) {
            Some(Last(length)) if length % DAY == 0 && length > DAY => say!(self, "when-days", days = length / DAY),
            Some(Last(length)) if length % HOUR == 0 => say!(self, "when-hours", hours = length / HOUR),
            _ => say!(self, "when-period"),
        }
    }

    /// In its two largest units.
    pub fn length(self, length: Micros) -> String {
        if length < 10 * SECOND && length % SECOND != 0 {
            return match length {
                ..SECOND => format!("{} ms", length / MILLISECOND),
                _ => {
                    say!(self, "seconds-and-tenths", seconds = length / SECOND, tenths = length % SECOND * 10 / SECOND)
                }
            };
        }
        let units = [("d", DAY, Micros::MAX), ("h", HOUR, DAY), ("min", MINUTE, HOUR), ("s", SECOND, MINUTE)];
        let parts = units.into_iter().map(|(name, unit, next)| (length % next / unit, name));
        let mut shown = parts.skip_while(|(count, _)| *count == 0).take(2).filter(|(count, _)| *count > 0).peekable();
        if shown.peek().is_none() {
            "0 s".into()
        } else {
            shown.map(|(count, name)| format!("{count} {name}")).join(" ")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_follow_the_language() {
        let portuguese = Locale { language: Language::Portuguese, ..Locale::default() };
        assert_eq!(Locale::default().number(1_234_567), "1,234,567");
        assert_eq!(portuguese.number(1_234_567), "1.234.567");
        assert_eq!(
            say!(portuguese, "allowance", max = 5_000, each = portuguese.each_window(60)),
            "5.000 requisições por minuto"
        );
    }

    #[test]
    fn shares_keep_clear_of_all_and_nothing() {
        assert_eq!([0, 1, 999, 1_000].map(|part| Locale::default().share(part, 1_000)), ["0%", "<1%", "99%", "100%"]);
    }

    #[test]
    fn lengths_use_their_two_largest_units() {
        let lengths = [0, 40 * MILLISECOND, 1_250 * MILLISECOND, 61 * SECOND, HOUR + 5 * SECOND, 26 * HOUR];
        assert_eq!(
            lengths.map(|length| Locale::default().length(length)),
            ["0 s", "40 ms", "1.2 s", "1 min 1 s", "1 h", "1 d 2 h"]
        );
    }
}
