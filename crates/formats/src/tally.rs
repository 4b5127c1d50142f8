//! How many lines were read, and why the others were skipped.

use std::collections::BTreeMap;

/// How many line numbers are kept for each reason. Counts are exact.
const LINES_KEPT: usize = 100;

/// A small, fixed set, which never quotes the line: it may hold a secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Reason {
    #[error("longer than 1 MiB")]
    TooLong,
    #[error("not valid UTF-8")]
    NotUtf8,
    #[error("holds a NUL byte")]
    Nul,
    #[error("holds lines that end in CR alone; convert them to LF")]
    BareCarriageReturn,
    #[error("not a JSON object")]
    NotJson,
    #[error("not a line of a combined log")]
    NotCombined,
    #[error("`{0}` is missing")]
    Missing(&'static str),
    #[error("`{field}` is not {expected}")]
    Invalid { field: &'static str, expected: &'static str },
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally {
    pub accepted: u64,
    by_reason: BTreeMap<Reason, (u64, Vec<u64>)>,
}

impl Tally {
    pub(crate) fn reject(&mut self, line: u64, reason: Reason) {
        let (count, lines) = self.by_reason.entry(reason).or_default();
        *count += 1;
        if lines.len() < LINES_KEPT {
            lines.push(line);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.accepted += other.accepted;
        for (reason, (more, more_lines)) in other.by_reason {
            let (count, lines) = self.by_reason.entry(reason).or_default();
            *count += more;
            lines.extend(more_lines);
            lines.sort_unstable();
            lines.truncate(LINES_KEPT);
        }
    }

    pub fn rejected(&self) -> u64 {
        self.by_reason.values().map(|(count, _)| count).sum()
    }

    /// Each reason, how many lines it cost, and the numbers of the first of them.
    pub fn by_reason(&self) -> impl Iterator<Item = (Reason, u64, &[u64])> {
        self.by_reason.iter().map(|(reason, (count, lines))| (*reason, *count, lines.as_slice()))
    }

    /// The first skipped lines, in order.
    pub fn first_rejections(&self) -> Vec<(u64, Reason)> {
        let lines = self.by_reason().flat_map(|(reason, _, lines)| lines.iter().map(move |&line| (line, reason)));
        let mut lines = Vec::from_iter(lines);
        lines.sort_unstable();
        lines.truncate(LINES_KEPT);
        lines
    }
}
