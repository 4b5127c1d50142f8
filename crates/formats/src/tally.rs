//! How many lines were read, and why the others were skipped.

use std::collections::BTreeMap;

use headroom_model::event::Event;
use headroom_model::time::Time;

use crate::hosts::Hosts;
use crate::sample::scrubbed;

/// How many line numbers are kept for each reason. Counts are exact.
const LINES_KEPT: usize = 100;
const SAMPLES_KEPT: usize = 3;

/// Why a line was rejected, or a field of it left out. A small, fixed set, which never quotes the line: it may hold a secret.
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
    #[error("stopped by the firewall before it reached a rate limit")]
    Blocked,
    #[error("for a host that the source does not list")]
    OtherHost,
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
    /// The time of the latest event.
    pub newest: Option<Time>,
    pub hosts: Hosts,
    rejected: BTreeMap<Reason, Lines>,
    /// Lines that were accepted without an optional field, which could not be read.
    unread: BTreeMap<Reason, Lines>,
    ignored: BTreeMap<Ignored, u64>,
}

/// The lines that have one thing wrong with them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Lines {
    pub count: u64,
    /// The numbers of the first of them.
    pub numbers: Vec<u64>,
    pub samples: Vec<Sample>,
}

impl Reason {
    /// A stable name, such as `not_json`. Reasons that differ only in their field share one.
    pub fn code(self) -> &'static str {
        self.into()
    }

    /// Makes it name the field, for when only that is lost.
    pub(crate) const fn in_field(self, field: &'static str) -> Self {
        match self {
            Self::Nul => Self::Invalid { field, expected: "free of NUL bytes" },
            named => named,
        }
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

impl Lines {
    fn add<Text: AsRef<[u8]>>(&mut self, line: u64, text: impl FnOnce() -> Text) {
        self.count += 1;
        if self.numbers.len() < LINES_KEPT {
            self.numbers.push(line);
        }
        if self.samples.len() < SAMPLES_KEPT {
            self.samples.push(Sample { line, text: scrubbed(text().as_ref()) });
        }
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        keep_first(&mut self.numbers, other.numbers, LINES_KEPT);
        keep_first(&mut self.samples, other.samples, SAMPLES_KEPT);
    }
}

impl Tally {
    #[inline]
    pub(crate) fn accept(&mut self, event: &Event) {
        self.accepted += 1;
        self.newest = self.newest.max(Some(event.ts));
        self.hosts.add(event);
    }

    pub(crate) fn skip<Text: AsRef<[u8]>>(&mut self, line: u64, skip: Skip, text: impl FnOnce() -> Text) {
        match skip {
            Skip::Rejected(reason) => self.rejected.entry(reason).or_default().add(line, text),
            Skip::Ignored(why) => *self.ignored.entry(why).or_default() += 1,
        }
    }

    #[inline]
    pub(crate) fn note_unread<Text: AsRef<[u8]>>(&mut self, line: u64, reasons: &[Reason], text: impl Fn() -> Text) {
        for reason in reasons {
            self.unread.entry(*reason).or_default().add(line, &text);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.accepted += other.accepted;
        self.newest = self.newest.max(other.newest);
        self.hosts.merge(&other.hosts);
        for (reason, more) in other.rejected {
            self.rejected.entry(reason).or_default().merge(more);
        }
        for (reason, more) in other.unread {
            self.unread.entry(reason).or_default().merge(more);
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
        self.rejected.iter().map(|(reason, rejected)| (*reason, rejected.count, rejected.numbers.as_slice()))
    }

    pub fn samples(&self, reason: Reason) -> &[Sample] {
        self.rejected.get(&reason).map_or(&[], |rejected| &rejected.samples)
    }

    pub fn ignored_by_reason(&self) -> impl Iterator<Item = (Ignored, u64)> {
        self.ignored.iter().map(|(why, count)| (*why, *count))
    }

    /// The first rejected lines, in order.
    pub fn first_rejections(&self) -> Vec<(u64, Reason)> {
        first_lines(&self.rejected)
    }

    /// Each reason for which lines were rejected, and those lines.
    pub fn rejected_lines(&self) -> impl Iterator<Item = (Reason, &Lines)> {
        self.rejected.iter().map(|(reason, lines)| (*reason, lines))
    }

    /// Each reason for which a field was left out of an event, and the lines that it happened on.
    pub fn unread_fields(&self) -> impl Iterator<Item = (Reason, &Lines)> {
        self.unread.iter().map(|(reason, lines)| (*reason, lines))
    }

    /// The first lines that were accepted without a field, in order.
    pub fn first_unread_fields(&self) -> Vec<(u64, Reason)> {
        first_lines(&self.unread)
    }
}

fn first_lines(by_reason: &BTreeMap<Reason, Lines>) -> Vec<(u64, Reason)> {
    let all = by_reason.iter().flat_map(|(reason, lines)| lines.numbers.iter().map(|line| (*line, *reason)));
    let mut first = Vec::new();
    keep_first(&mut first, all, LINES_KEPT);
    first
}

fn keep_first<T: Ord>(kept: &mut Vec<T>, more: impl IntoIterator<Item = T>, most: usize) {
    kept.extend(more);
    kept.sort_unstable();
    kept.truncate(most);
}
