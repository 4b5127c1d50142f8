//! A logged value read as the type that a field needs. Loggers quote numbers, and number tenants.

use std::sync::LazyLock;

use bumpalo::Bump;
use regex::Regex;

use crate::tally::Reason;

/// Its tag is a whole word, so that copying one just written does not stall the processor.
#[derive(Debug, Clone, Copy)]
#[repr(u64)]
pub(crate) enum Scalar<'a> {
    Flag(bool),
    Whole(u64),
    Real(f64),
    Text(&'a str),
    Compound,
    /// Text with an escaped NUL, which Postgres would refuse.
    HoldsNul,
    /// A long number that a spreadsheet has cut to a few digits.
    Rounded,
    /// A spreadsheet's error, such as `#N/A`.
    FormulaError,
}

pub(crate) const fn invalid(field: &'static str, expected: &'static str) -> Reason {
    Reason::Invalid { field, expected }
}

impl<'a> Scalar<'a> {
    /// Logs write an absent value as nothing or as a dash. One that they hid is as good as absent,
    /// or all callers would merge into one.
    #[inline(always)]
    pub fn of_text(text: &'a str) -> Option<Self> {
        let text = text.trim_ascii();
        (!matches!(text, "" | "-" | "\"\"" | "REDACTED" | "[REDACTED]")).then_some(Self::Text(text))
    }

    /// For text that has had its escapes undone, which can smuggle a NUL past the check on the line.
    pub fn of_unescaped(text: &'a str) -> Option<Self> {
        if text.contains('\0') { Some(Self::HoldsNul) } else { Self::of_text(text) }
    }

    pub fn of_integer(number: i64) -> Self {
        u64::try_from(number).map_or(Self::Real(number as f64), Self::Whole)
    }

    #[inline(always)]
    pub fn text(&self, field: &'static str, arena: &'a Bump) -> Result<&'a str, Reason> {
        match *self {
            Self::Text(text) => Ok(text),
            Self::Whole(number) => Ok(arena.alloc_str(&number.to_string())),
            _ => Err(self.is_not(field, "text")),
        }
    }

    #[cold]
    pub fn is_not(&self, field: &'static str, expected: &'static str) -> Reason {
        match self {
            Self::HoldsNul => Reason::Nul,
            Self::Rounded => Reason::SpreadsheetDamage(field),
            _ => invalid(field, expected),
        }
    }

    /// The number that some text spells.
    pub fn unquoted(&self) -> Option<Self> {
        let Self::Text(text) = self else { return None };
        let real = || text.parse().ok().or_else(|| unlocalised(text)?.parse().ok());
        text.parse().map(Self::Whole).ok().or_else(|| real().map(Self::Real))
    }

    /// The value times `scale`, rounded up. A negative number is how some gateways say that they have none.
    #[inline]
    pub fn amount<T: TryFrom<u64>>(&self, field: &'static str, scale: u64) -> Result<Option<T>, Reason> {
        let not_a_number = || self.is_not(field, "a plain number in range");
        let whole = match *self {
            Self::Real(..0.0) => return Ok(None),
            Self::Whole(whole) => whole.saturating_mul(scale),
            // In binary, 1.1 × 1000 is a hair over 1100.
            Self::Real(real) if real.is_finite() => (real * scale as f64 * (1.0 - 2.0 * f64::EPSILON)).ceil() as u64,
            _ => return self.unquoted().ok_or_else(not_a_number)?.amount(field, scale),
        };
        T::try_from(whole).map(Some).map_err(|_| not_a_number())
    }

    pub fn flag(&self, field: &'static str) -> Result<Option<bool>, Reason> {
        let is_any = |text: &str, words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        match *self {
            Self::Flag(flag) => Ok(Some(flag)),
            Self::Text(text) if is_any(text, ["true", "t", "yes"]) => Ok(Some(true)),
            Self::Text(text) if is_any(text, ["false", "f", "no"]) => Ok(Some(false)),
            _ => match self.amount::<u8>(field, 1) {
                Ok(bit @ (None | Some(0 | 1))) => Ok(bit.map(|bit| bit == 1)),
                _ => Err(invalid(field, "true or false")),
            },
        }
    }
}

/// Undoes a decimal comma and grouped thousands. Nothing for `1,250`, which could be either.
fn unlocalised(text: &str) -> Option<String> {
    static SPELLINGS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"^([1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.([0-9]+))?$",
            r"^([0-9]+|[0-9]{1,3}(?:[.\s][0-9]{3})+)(?:,([0-9]+(?:E[-+][0-9]+)?))?$",
        ]
        .map(|spelling| Regex::new(spelling).expect("the pattern is valid"))
    });
    let mut readings = SPELLINGS.iter().filter_map(|spelling| spelling.captures(text));
    let reading = readings.next().filter(|_| readings.next().is_none())?;
    let whole = reading[1].replace(|mark: char| !mark.is_ascii_digit(), "");
    Some(format!("{whole}.{}", reading.get(2).map_or("0", |fraction| fraction.as_str())))
}
