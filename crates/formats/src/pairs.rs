//! Reads a table of two columns, as people type it and spreadsheets save it.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::decoders::{DELIMITERS, Row, Splitter, cell_value};
use crate::mapping::MAX_NAME_BYTES;
use crate::scalar::Scalar;
use crate::secrets::squashed;

const MAX_TITLE_LINES: usize = 20;
pub(crate) const TENANT_HEADINGS: &[&str] = &["tenant", "tenantid", "customerid", "accountid", "customer", "account"];

/// It never quotes the file, which may hold secrets.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct TableError {
    pub line: usize,
    pub message: &'static str,
}

pub(crate) struct Pair<'a> {
    pub cells: [Option<&'a str>; 2],
    /// Without one, the columns are only assumed to be in order.
    pub has_heading: bool,
}

/// Gives `take` each row's cells under `headings`, or its only two if the table has no heading.
pub(crate) fn read_pairs(
    file: &[u8],
    headings: [&[&str]; 2],
    mut take: impl FnMut(Pair) -> Result<(), &'static str>,
) -> Result<(), TableError> {
    let text = text_of(file)?.replace("\r\n", "\n").replace('\r', "\n");
    let lines = (1..).zip(text.lines()).filter(|(_, row)| !row.trim().is_empty() && !row.starts_with("sep="));
    let head = || lines.clone().take(MAX_TITLE_LINES);
    let count = |delimiter: &u8| head().filter(|(_, row)| row.contains(char::from(*delimiter))).count();
    let mut splitter = Splitter::new(DELIMITERS.into_iter().rev().max_by_key(count).unwrap_or(b','));
    let heading = head().find_map(|(line, row)| {
        let row = splitter.split(row.as_bytes())?;
        Some((line, columns(row, headings)?, row.ends.len()))
    });
    let (heading_line, wanted, width) = heading.unwrap_or((0, [0, 1], 2));

    let mut read = |row: &str| {
        let row = splitter.split(row.as_bytes()).ok_or("a quote is not closed")?;
        if row.text.trim().is_empty() || columns(row, headings).is_some() {
            return Ok(());
        }
        if row.cells().skip(width).any(|cell| !cell.is_empty()) {
            return Err(match heading {
                Some(_) => "there are more cells than headings; quote a cell that holds the delimiter",
                None => "there are more than two columns; name them in a heading row, or quote the cell",
            });
        }
        let [first, second] = wanted.map(|column| text_in(row.cells().nth(column).ok_or("a column is missing")?));
        take(Pair { cells: [first?, second?], has_heading: heading.is_some() })
    };
    if head().next().is_none() {
        return Err(TableError { line: 1, message: "the file is empty" });
    }
    let mut rows = lines.skip_while(|(line, _)| *line <= heading_line);
    rows.try_for_each(|(line, row)| read(row).map_err(|message| TableError { line, message }))
}

pub(crate) fn check_name(name: &str) -> Result<&str, &'static str> {
    let is_plain = name.len() <= MAX_NAME_BYTES && !name.contains(char::is_control);
    is_plain.then_some(name).ok_or("a tenant or name has up to 256 bytes and no control characters")
}

fn text_of(file: &[u8]) -> Result<String, TableError> {
    let mut bytes = Vec::new();
    let mut decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    decoder.read_to_end(&mut bytes).expect("a slice can be read");
    String::from_utf8(bytes).map_err(|error| TableError {
        line: error.as_bytes()[..error.utf8_error().valid_up_to()].split(|byte| *byte == b'\n').count(),
        message: "the text is not UTF-8; save the file as CSV UTF-8",
    })
}

fn text_in(cell: &str) -> Result<Option<&str>, &'static str> {
    match cell_value(cell) {
        Some(Scalar::Text(text)) => Ok(Some(text)),
        Some(_) => Err("a spreadsheet has rounded a long number; export it again as text"),
        None => Ok(None),
    }
}

/// Where the two columns are, if this row is their heading.
fn columns(row: Row, headings: [&[&str]; 2]) -> Option<[usize; 2]> {
    let column = |names: &[&str]| names.iter().find_map(|name| row.cells().position(|cell| squashed(cell) == *name));
    let [first, second] = headings.map(column);
    Some([first?, second?])
}
