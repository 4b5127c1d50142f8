//! Writes results to standard output.

use std::io::{self, BufWriter, StdoutLock, Write};

use itertools::Itertools;
use serde::Serialize;

/// Takes values where no error can be returned, and reports the first error when it is flushed.
pub struct JsonLines {
    stdout: BufWriter<StdoutLock<'static>>,
    error: Option<io::Error>,
}

impl JsonLines {
    pub fn stdout() -> Self {
        Self { stdout: BufWriter::with_capacity(1 << 16, io::stdout().lock()), error: None }
    }

    pub fn write(&mut self, value: &impl Serialize) {
        if self.error.is_none() {
            let written = serde_json::to_writer(&mut self.stdout, value).map_err(io::Error::from);
            self.error = written.and_then(|()| self.stdout.write_all(b"\n")).err();
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.error.take().map_or_else(|| self.stdout.flush(), Err)
    }
}

pub fn print_table<const COLUMNS: usize>(
    headings: [&str; COLUMNS],
    rows: impl Iterator<Item = [String; COLUMNS]>,
) -> io::Result<()> {
    let mut table = tabwriter::TabWriter::new(io::stdout().lock());
    for row in [headings.map(String::from)].into_iter().chain(rows) {
        writeln!(table, "{}", row.iter().join("\t"))?;
    }
    table.flush()
}

pub fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".into(), |value| value.to_string())
}
