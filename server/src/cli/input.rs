//! Reads log files into events, with a progress bar, and reports the lines that it skipped.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use headroom_formats::{Chunk, Chunks, Format, Tally, inflated};
use headroom_store::{Batch, Block};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::one_of;

const LINES_SHOWN: usize = 10;

#[derive(Debug, Clone, clap::Args)]
pub struct Input {
    #[arg(long, default_value_t, value_parser = one_of::<Format>())]
    format: Format,
    /// Plain, gzip or zstd; `-` is standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

/// What came of reading some chunks.
#[derive(Default)]
struct Outcome {
    tally: Tally,
    /// Why the rest of the file could not be read.
    cut_short: Option<io::Error>,
}

impl Input {
    /// Gives every chunk to `decode`, in the order of the files. Returns how many events there were.
    pub fn read_in_order(&self, mut decode: impl FnMut(Chunk) -> Result<Tally>) -> Result<u64> {
        self.each_file(&ProgressBar::hidden(), |mut chunks| {
            chunks.try_fold(Outcome::default(), |all, chunk| Ok(all.plus(Outcome::of(chunk, &mut decode)?)))
        })
    }

    /// Gives every event to `take` as blocks, from several threads. Returns how many there were.
    pub fn read_blocks(&self, take: impl Fn(Vec<Block>) -> Result<()> + Sync) -> Result<u64> {
        let encode = |chunk: Chunk| {
            let mut batch = Batch::default();
            let tally = chunk.decode(|event| batch.add(event));
            take(Batch::encode([batch])?).map(|()| tally)
        };
        self.each_file(&progress_bar("Reading", "{bytes}/{total_bytes}"), |chunks| {
            chunks
                .par_bridge()
                .map(|chunk| Outcome::of(chunk, encode))
                .try_reduce(Outcome::default, |a, b| Ok(a.plus(b)))
        })
    }

    fn each_file(
        &self,
        progress: &ProgressBar,
        mut read: impl FnMut(Chunks<Box<dyn Read + Send>>) -> Result<Outcome>,
    ) -> Result<u64> {
        // A mistyped name should fail before any work is done.
        let sizes = self
            .files
            .iter()
            .filter(|path| !is_stdin(path))
            .map(|path| Ok(path.metadata().with_context(|| format!("cannot open {}", path.display()))?.len()));
        progress.set_length(sizes.sum::<Result<u64>>()?);
        let mut events = 0;
        for path in &self.files {
            let unreadable = || format!("cannot read all of {}", path.display());
            let file = open(path).and_then(|file| inflated(progress.wrap_read(file))).with_context(unreadable)?;
            let outcome = read(Chunks::of_file(file, self.format))?;
            progress.suspend(|| report(path, &outcome.tally));
            outcome.cut_short.map_or(Ok(()), Err).with_context(unreadable)?;
            events += outcome.tally.accepted;
        }
        progress.finish_and_clear();
        ensure!(events > 0, "no event could be read as `{}`; `--format` chooses another format", self.format);
        Ok(events)
    }
}

impl Outcome {
    fn of(chunk: io::Result<Chunk>, decode: impl FnOnce(Chunk) -> Result<Tally>) -> Result<Self> {
        Ok(match chunk {
            Ok(chunk) => Self { tally: decode(chunk)?, cut_short: None },
            Err(error) => Self { tally: Tally::default(), cut_short: Some(error) },
        })
    }

    fn plus(mut self, other: Self) -> Self {
        self.tally.merge(other.tally);
        Self { cut_short: self.cut_short.or(other.cut_short), ..self }
    }
}

/// Drawn on standard error, and only if that is a terminal.
pub fn progress_bar(doing: &'static str, amount: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{msg:9}} {{wide_bar}} {amount}, {{eta}} left"));
    let bar = ProgressBar::new(0).with_style(style.expect("the template is valid")).with_message(doing);
    bar.with_finish(indicatif::ProgressFinish::AndClear)
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

fn report(path: &Path, tally: &Tally) {
    for (reason, count, lines) in tally.by_reason() {
        let more = if count > LINES_SHOWN as u64 { ", …" } else { "" };
        let noun = if count == 1 { "line" } else { "lines" };
        let lines = lines.iter().take(LINES_SHOWN).join(", ");
        eprintln!("{}: skipped {count} {noun}: {reason} ({noun} {lines}{more})", path.display());
    }
}
