//! Splits one row of CSV, and reads its cells as spreadsheets write them.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder, Terminator};

use crate::scalar::Scalar;

pub(crate) const DELIMITERS: [u8; 4] = *b",;\t|";

pub(crate) struct Splitter {
    reader: Reader,
    text: Vec<u8>,
    ends: Vec<usize>,
}

/// A row's cells, run together without their quotes.
#[derive(Clone, Copy)]
pub(crate) struct Row<'text, 'ends> {
    pub text: &'text str,
    pub ends: &'ends [usize],
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).terminator(Terminator::Any(b'\n')).build();
        Self { reader, text: Vec::new(), ends: Vec::new() }
    }

    /// Nothing if a quote is left open.
    pub fn split(&mut self, row: &[u8]) -> Option<Row<'_, '_>> {
        if self.text.len() <= row.len() {
            self.text.resize(row.len() + 1, 0);
            self.ends.resize(row.len() + 2, 0);
        }
        self.reader.reset();
        let (start, _, length, count) = self.reader.read_record(row, &mut self.text, &mut self.ends);
        let (end, .., last) = self.reader.read_record(b"\n", &mut self.text[length..], &mut self.ends[count..]);
        let is_whole = start == ReadRecordResult::InputEmpty && end == ReadRecordResult::Record;
        let text = simdutf8::basic::from_utf8(&self.text[..length]).ok().filter(|_| is_whole)?;
        Some(Row { text, ends: &self.ends[..count + last] })
    }
}

impl<'text> Row<'text, '_> {
    pub fn cells(self) -> impl Iterator<Item = &'text str> {
        let mut start = 0;
        self.ends.iter().map(move |&end| {
            let cell = self.text.get(std::mem::replace(&mut start, end)..end).unwrap_or_default().trim();
            // `="007"` keeps a spreadsheet from reading a number, and a space before a quote hides it from CSV.
            let quoted = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"');
            quoted.and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
        })
    }
}

pub(crate) fn value(cell: &str) -> Option<Scalar<'_>> {
    match cell.as_bytes() {
        b"NULL" | b"null" | b"\\N" | b"NA" | b"N/A" | b"n/a" | b"#N/A" | b"NaN" | b"None" => None,
        [b'1'..=b'9', .., b'E', b'+', _, _] if is_rounded(cell) => Some(Scalar::Rounded),
        // An apostrophe marks a cell as text.
        [b'\'', rest @ ..] if !rest.contains(&b'\'') => Scalar::of_text(&cell[1..]),
        _ => Scalar::of_text(cell),
    }
}

/// Whether a number such as `1.80140E+12` has lost some of its whole digits.
fn is_rounded(cell: &str) -> bool {
    cell.split_once("E+").is_some_and(|(mantissa, exponent)| {
        let digits = mantissa.replacen(['.', ','], "", 1);
        digits.bytes().all(|byte| byte.is_ascii_digit())
            && exponent.parse().is_ok_and(|power: usize| digits.len() <= power)
    })
}
