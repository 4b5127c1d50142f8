//! CSV as people export it: any common delimiter, a title above the heading, columns in any order.

use bumpalo::Bump;
use memchr::{memchr, memchr_iter};

use super::cells::{self, DELIMITERS, Row, Splitter};
use super::envelope::unwrap_envelope;
use crate::chunk::{MAX_LINE_BYTES, data_lines, text};
use crate::mapping::{Field, Mapping};
use crate::record::{Record, Slot};
use crate::scalar::Scalar;
use crate::tally::{Ignored, Reason, Skip};

const MAX_TITLE_LINES: usize = 20;
const MAX_COLUMNS: usize = 1_000;
/// A quote that stays open for longer is taken for damage to its own line.
const MAX_LINES_IN_A_ROW: usize = 50;
/// What a spreadsheet leaves in a cell whose formula failed.
const FORMULA_ERRORS: [&str; 7] = ["#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"];

#[derive(Debug, Clone)]
pub(crate) struct Heading {
    /// Where it stands in its file, or 0 if the source gives it.
    pub line: u64,
    delimiter: u8,
    columns: Vec<Option<Slot>>,
}

impl Heading {
    /// The first line of a file that names the columns which an event needs.
    pub fn find(head: &[u8], first_line: u64, mapping: &Mapping) -> Result<Self, Reason> {
        let (arena, mut nearest) = (Bump::new(), Reason::NoHeading(Field::Ts.name()));
        for (line, bytes) in data_lines(head, first_line).take(MAX_TITLE_LINES) {
            let Ok(text) = text(bytes) else { continue };
            match Self::of(unwrap_envelope(text, &arena).unwrap_or(text), mapping) {
                Ok(heading) => return Ok(Self { line, ..heading }),
                Err(Reason::NoHeading("ts")) => {}
                Err(reason) => nearest = reason,
            }
        }
        Err(nearest)
    }

    pub fn of(text: &str, mapping: &Mapping) -> Result<Self, Reason> {
        if text.contains('\r') {
            return Err(Reason::BareCarriageReturn);
        }
        let count = |delimiter: &u8| memchr_iter(*delimiter, text.as_bytes()).count();
        let delimiter = DELIMITERS.into_iter().rev().max_by_key(count).unwrap_or(b',');
        let mut splitter = Splitter::new(delimiter);
        let names = splitter.split(text.as_bytes()).into_iter().flat_map(Row::cells).take(MAX_COLUMNS);
        let columns = Vec::from_iter(names.map(|name| mapping.names.find_heading(name)));
        let is_named =
            |field: &Field| mapping.selectors(*field).iter().any(|found| columns.contains(&Some(found.slot)));
        match Field::REQUIRED.iter().find(|field| !is_named(field)) {
            Some(missing) => Err(Reason::NoHeading(missing.name())),
            None => Ok(Self { line: 0, delimiter, columns }),
        }
    }

    /// Puts each row whose cells span lines on one, with blank lines after it to keep the numbering.
    /// Returns where the rows end that are known to be whole.
    pub fn join_rows(&self, bytes: &mut [u8], is_complete: bool) -> usize {
        let line_end =
            |bytes: &[u8], from: usize| memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |end| from + end + 1);
        let has_odd_quote = |line: &[u8]| memchr_iter(b'"', line).count() % 2 == 1;
        let mut splitter = Splitter::new(self.delimiter);
        let mut is_row =
            |text: &[u8]| splitter.split(text.trim_ascii_end()).is_some_and(|row| row.ends.len() == self.columns.len());
        let mut start = 0;
        while start < bytes.len() {
            let mut end = line_end(bytes, start);
            let is_open = bytes[start] != b'{' && has_odd_quote(&bytes[start..end]);
            let mut next = end;
            for _ in 0..if is_open { MAX_LINES_IN_A_ROW } else { 0 } {
                if next == bytes.len() && !is_complete && next - start < MAX_LINE_BYTES / 2 {
                    return start;
                }
                let line = next..line_end(bytes, next);
                next = line.end;
                if has_odd_quote(&bytes[line.clone()]) {
                    if is_row(&bytes[start..next]) {
                        bytes[start..next].sort_by_key(|&byte| byte == b'\n');
                        end = next;
                    }
                    break;
                }
                if is_row(&bytes[line]) {
                    break;
                }
            }
            start = end;
        }
        bytes.len()
    }
}

pub(super) struct Rows<'a> {
    heading: &'a Heading,
    splitter: Splitter,
}

impl<'a> Rows<'a> {
    pub fn new(heading: &'a Heading) -> Self {
        Self { heading, splitter: Splitter::new(heading.delimiter) }
    }

    pub fn fill(&mut self, record: &mut Record<'a>, line: &'a str) -> Result<(), Skip> {
        let line = unwrap_envelope(line, record.arena).unwrap_or(line);
        let row = self.splitter.split(line.as_bytes()).ok_or(Reason::OtherColumns)?;
        if row.text.trim_ascii().is_empty() {
            return Err(Ignored::Heading.into());
        }
        let mut cells = Row { text: record.arena.alloc_str(row.text), ends: row.ends }.cells();
        for (column, cell) in self.heading.columns.iter().zip(&mut cells) {
            if let Some(slot) = column {
                record.push(
                    *slot,
                    if FORMULA_ERRORS.contains(&cell) { Some(Scalar::FormulaError) } else { cells::value(cell) },
                );
            }
        }
        if cells.all(str::is_empty) { Ok(()) } else { Err(Reason::OtherColumns.into()) }
    }

    /// Files joined end to end repeat their heading. Only a row that gave no event need be asked.
    pub fn as_heading(&self, record: &Record, line: &str, mapping: &Mapping) -> Option<Skip> {
        let status = mapping.selectors(Field::Status).iter().find_map(|selector| record.first(selector.slot));
        mapping.names.find_heading(status?.text("status", record.arena).ok()?)?;
        let again = Heading::of(unwrap_envelope(line, record.arena).unwrap_or(line), mapping).ok()?;
        Some(if again.columns == self.heading.columns { Ignored::Heading.into() } else { Reason::OtherColumns.into() })
    }
}
