//! How many lines were read, and why the others were skipped.

use std::collections::BTreeMap;

use crate::sample::scrubbed;

/// How many line numbers are kept for each reason. Counts are exact.
const LINES_KEPT: usize = 100;
const SAMPLES_KEPT: usize = 3;

/// Why a line was rejected. A small, fixed set, which never quotes the line: it may hold a secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    #[error("longer than 1 MiB")]
    TooLong,
    #[error("an OTLP request longer than 32 MiB")]
    OtlpTooLong,
    #[error("not valid UTF-8")]
    NotUtf8,
    #[error("holds a NUL byte")]
    Nul,
    #[error("holds lines that end in CR alone; convert them to LF")]
    BareCarriageReturn,
    #[error("MessagePack; set Fluent Bit's `format` to `json_lines`")]
    MessagePack,
    #[error("not a JSON object")]
    NotJson,
    #[error("not laid out as the format's lines are")]
    OtherLayout,
    #[error("not OTLP logs or traces")]
    NotOtlp,
    #[error("no heading row names a column for `{0}`")]
    NoHeading(&'static str),
    #[error("its cells do not line up with the first heading row")]
    OtherColumns,
    #[error("`{0}` is missing")]
    Missing(&'static str),
    #[error("`{field}` is not {expected}")]
    Invalid { field: &'static str, expected: &'static str },
    #[error("`ts` has no UTC offset; set `time_zone` in a source file")]
    NoTimeZone,
    #[error("`ts` is in an hour that `time_zone` repeats or skips; log UTC or an offset")]
    ClockChange,
    #[error("`ts` may have its day or its month first; set `time_format` in a source file")]
    AmbiguousDate,
    #[error("`{0}` was rounded or reformatted, as spreadsheets do; export it again as text")]
    SpreadsheetDamage(&'static str),
}

/// Why a line that has nothing wrong with it is no event.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, thiserror::Error, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Ignored {
    #[error("a subrequest, not a client's request")]
    Subrequest,
    #[error("the sender's test of its destination")]
    Validation,
    #[error("not an HTTP request that was served")]
    NotHttp,
    #[error("a title, a heading or an empty row")]
    Heading,
    #[error("filtered out by the source")]
    Filtered,
}

#[derive(Debug, Clone, Copy, thiserror::Error)]
#[error(transparent)]
pub(crate) enum Skip {
    Rejected(#[from] Reason),
    Ignored(#[from] Ignored),
}

/// A rejected line, cut short, with all but its outline blanked.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sample {
    pub line: u64,
    pub text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally {
    pub accepted: u64,
    rejected: BTreeMap<Reason, Rejected>,
    ignored: BTreeMap<Ignored, u64>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Rejected {
    count: u64,
    lines: Vec<u64>,
    samples: Vec<Sample>,
}

impl Reason {
    /// A stable name, such as `not_json`. Reasons that differ only in their field share one.
    pub fn code(self) -> &'static str {
        self.into()
    }

    pub(crate) fn is_ambiguity(self) -> bool {
        matches!(self, Self::NoTimeZone | Self::ClockChange | Self::AmbiguousDate | Self::SpreadsheetDamage(_))
    }
}

impl Ignored {
    /// A stable name, such as `subrequest`.
    pub fn code(self) -> &'static str {
        self.into()
    }
}

impl Tally {
    pub(crate) fn skip<Text: AsRef<[u8]>>(&mut self, line: u64, skip: Skip, text: impl FnOnce() -> Text) {
        let rejected = match skip {
            Skip::Rejected(reason) => self.rejected.entry(reason).or_default(),
            Skip::Ignored(why) => return *self.ignored.entry(why).or_default() += 1,
        };
        rejected.count += 1;
        if rejected.lines.len() < LINES_KEPT {
            rejected.lines.push(line);
        }
        if rejected.samples.len() < SAMPLES_KEPT {
            rejected.samples.push(Sample { line, text: scrubbed(text().as_ref()) });
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.accepted += other.accepted;
        for (reason, more) in other.rejected {
            let rejected = self.rejected.entry(reason).or_default();
            rejected.count += more.count;
            keep_first(&mut rejected.lines, more.lines, LINES_KEPT);
            keep_first(&mut rejected.samples, more.samples, SAMPLES_KEPT);
        }
        for (why, more) in other.ignored {
            *self.ignored.entry(why).or_default() += more;
        }
    }

    pub fn rejected(&self) -> u64 {
        self.rejected.values().map(|rejected| rejected.count).sum()
    }

    /// Records that were read, whether or not they are events. A heading alone shows nothing.
    pub fn understood(&self) -> u64 {
        self.accepted + self.ignored() - self.ignored.get(&Ignored::Heading).unwrap_or(&0)
    }

    pub fn ignored(&self) -> u64 {
        self.ignored.values().sum()
    }

    /// Each reason, how many lines it cost, and the numbers of the first of them.
    pub fn by_reason(&self) -> impl Iterator<Item = (Reason, u64, &[u64])> {
        self.rejected.iter().map(|(reason, rejected)| (*reason, rejected.count, rejected.lines.as_slice()))
    }

    pub fn samples(&self, reason: Reason) -> &[Sample] {
        self.rejected.get(&reason).map_or(&[], |rejected| &rejected.samples)
    }

    pub fn ignored_by_reason(&self) -> impl Iterator<Item = (Ignored, u64)> {
        self.ignored.iter().map(|(why, count)| (*why, *count))
    }

    /// The first rejected lines, in order.
    pub fn first_rejections(&self) -> Vec<(u64, Reason)> {
        let lines = self.by_reason().flat_map(|(reason, _, lines)| lines.iter().map(move |&line| (line, reason)));
        let mut first = Vec::new();
        keep_first(&mut first, lines, LINES_KEPT);
        first
    }
}

fn keep_first<T: Ord>(kept: &mut Vec<T>, more: impl IntoIterator<Item = T>, most: usize) {
    kept.extend(more);
    kept.sort_unstable();
    kept.truncate(most);
}
