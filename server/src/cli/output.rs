//! Writes results to standard output.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::os::fd::AsFd;
use std::path::Path;

use anyhow::{Context, Result, ensure};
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

/// Has `write` fill the file at `path`, or standard output for `-`. The file is open to its owner alone, and takes its
/// name only once it is whole, so a failure leaves any earlier one as it was.
pub async fn write_whole<T>(path: &Path, write: impl AsyncFnOnce(File) -> Result<T>) -> Result<T> {
    let cannot = || format!("cannot write {}", path.display());
    if path == "-" {
        return write(io::stdout().as_fd().try_clone_to_owned()?.into()).await;
    }
    // A link is followed, and a device or a pipe must not be replaced.
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return write(File::options().write(true).open(path).with_context(cannot)?).await;
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let draft = tempfile::NamedTempFile::new_in(target.parent().with_context(cannot)?).with_context(cannot)?;
    let written = write(draft.as_file().try_clone()?).await?;
    draft.as_file().sync_all()?;
    draft.persist(target).with_context(cannot)?;
    Ok(written)
}

pub fn require_no_terminal(path: &Path) -> Result<()> {
    ensure!(path != "-" || !io::stdout().is_terminal(), "this is not text; name a file, or redirect the output");
    Ok(())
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
