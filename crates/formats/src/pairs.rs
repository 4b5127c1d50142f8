//! Reads a table of two columns, as people type it and spreadsheets save it.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::decoders::{DELIMITERS, Row, Splitter, cell_value};
use crate::mapping::MAX_NAME_BYTES;
use crate::scalar::Scalar;
use crate::secrets::squashed;

const MAX_TITLE_LINES: usize = 20;
const OPEN_QUOTE: &str = "a quote is not closed";

// What each column may be headed, without spaces and punctuation. Where a file has several, the first listed wins.
pub(crate) const TENANT_HEADINGS: &[&str] =
    &["tenant", "tenantid", "customerid", "accountid", "customer", "account", "cliente"];
pub(crate) const KEY_HEADINGS: &[&str] =
    &["key", "apikey", "keyid", "apikeyid", "fingerprint", "secret", "token", "chave", "clave"];
pub(crate) const NAME_HEADINGS: &[&str] =
    &["displayname", "name", "tenantname", "customername", "accountname", "company", "companyname", "nome", "nombre"];
/// Columns of the tables that are picked by mistake.
const OTHER_HEADINGS: &[&str] = &["id", "email", "plan", "owner", "org", "organization", "label", "country", "value"];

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

/// The two columns that are wanted of a table.
pub(crate) struct Columns<'a> {
    /// What each of them may be headed.
    pub headings: [&'a [&'a str]; 2],
    /// What is said of a file that has other columns.
    pub if_others: &'static str,
    /// What is said of a file that has a heading and nothing else.
    pub if_no_rows: &'static str,
}

/// Gives `take` each row's cells in the wanted columns, or its only two if the table has no heading.
pub(crate) fn read_pairs(
    file: &[u8],
    wanted: &Columns,
    mut take: impl FnMut(Pair) -> Result<(), &'static str>,
) -> Result<(), TableError> {
    let text = text_of(file)?.replace("\r\n", "\n").replace('\r', "\n");
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty() && !line.starts_with("sep="));
    let mut splitter = Splitter::new(commonest_delimiter(lines.clone().map(|(_, line)| line)));
    let rows = join_quoted_lines(lines, &mut splitter)?;
    if rows.is_empty() {
        return Err(TableError { line: 1, message: "the file is empty" });
    }

    let heading = rows.iter().take(MAX_TITLE_LINES).find_map(|(line, row)| {
        let row = splitter.split(row.as_bytes())?;
        Some((*line, positions(row, wanted.headings)?, row.ends.len()))
    });
    let has_heading = heading.is_some();
    let (heading_line, positions_wanted, width) = heading.unwrap_or((0, [0, 1], 2));

    let mut rows_taken = 0;
    let mut read = |row: &str| {
        let row = splitter.split(row.as_bytes()).ok_or(OPEN_QUOTE)?;
        // Files that are joined end to end repeat their heading.
        if row.text.trim().is_empty() || positions(row, wanted.headings).is_some() {
            return Ok(());
        }
        if !has_heading && rows_taken == 0 && row.cells().any(is_some_heading) {
            return Err(wanted.if_others);
        }
        if row.cells().skip(width).any(|cell| !cell.is_empty()) {
            return Err(match has_heading {
                true => "there are more cells than headings; quote a cell that holds the delimiter",
                false => "there are more than two columns; name them in a heading row, or quote the cell",
            });
        }
        let [first, second] =
            positions_wanted.map(|position| text_in(row.cells().nth(position).ok_or("a column is missing")?));
        rows_taken += 1;
        take(Pair { cells: [first?, second?], has_heading })
    };
    for (line, row) in rows.iter().filter(|(line, _)| *line > heading_line) {
        read(row).map_err(|message| TableError { line: *line, message })?;
    }
    match rows_taken {
        0 => Err(TableError { line: heading_line.max(1), message: wanted.if_no_rows }),
        _ => Ok(()),
    }
}

fn commonest_delimiter<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> u8 {
    let head = lines.take(MAX_TITLE_LINES);
    let lines_with = |delimiter: &u8| head.clone().filter(|line| line.contains(char::from(*delimiter))).count();
    DELIMITERS.into_iter().rev().max_by_key(lines_with).unwrap_or(b',')
}

/// Gives each row with the number of its first line. A quoted cell may hold line breaks.
fn join_quoted_lines<'a>(
    mut lines: impl Iterator<Item = (usize, &'a str)>,
    splitter: &mut Splitter,
) -> Result<Vec<(usize, String)>, TableError> {
    let quotes_in = |line: &str| line.matches('"').count();
    let mut rows = Vec::new();
    while let Some((number, line)) = lines.next() {
        let mut row = line.to_owned();
        if splitter.split(line.as_bytes()).is_none() {
            // Counting the quotes keeps a stray one from swallowing the rows up to the next quoted cell.
            let mut quotes = quotes_in(line);
            while quotes % 2 == 1 {
                let (_, next) = lines.next().ok_or(TableError { line: number, message: OPEN_QUOTE })?;
                quotes += quotes_in(next);
                row.extend(["\n", next]);
            }
        }
        rows.push((number, row));
    }
    Ok(rows)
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

fn is_some_heading(cell: &str) -> bool {
    let mut headings = [TENANT_HEADINGS, KEY_HEADINGS, NAME_HEADINGS, OTHER_HEADINGS].into_iter().flatten();
    headings.any(|heading| squashed(cell) == *heading)
}

/// Where the two columns are, if this row is their heading.
fn positions(row: Row, headings: [&[&str]; 2]) -> Option<[usize; 2]> {
    let column = |names: &[&str]| names.iter().find_map(|name| row.cells().position(|cell| squashed(cell) == *name));
    let [first, second] = headings.map(column);
    Some([first?, second?])
}
