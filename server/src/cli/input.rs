//! Reads log files into events, with a progress bar, and reports the lines that it skipped.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use headroom_formats::chunk::Chunk;
use headroom_formats::chunks::Chunks;
use headroom_formats::compression::inflated;
use headroom_formats::guess::{SAMPLE_BYTES, likely_format};
use headroom_formats::source::Source;
use headroom_formats::tally::{Ignored, Reason, Tally};
use headroom_pipeline::import::DecodedChunk;
use headroom_store::sources::is_in_the_future;
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::source;

const LINES_SHOWN: usize = 10;

#[derive(Debug, Clone, clap::Args)]
pub struct Input {
    #[arg(long, default_value = "native", value_parser = |format: &str| source::load(format).map_err(|error| format!("{error:#}")))]
    #[arg(help = format!("A source file (TOML), an nginx log_format string, or a preset: {}", source::presets()))]
    pub format: Source,
    /// Plain, gzip or zstd; `-` is standard input
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
}

/// What came of reading some chunks.
#[derive(Default)]
struct Outcome {
    tally: Tally,
    /// Why the rest of the file could not be read.
    cut_short: Option<io::Error>,
}

impl Input {
    /// Gives every chunk to `decode`, in the order of the files.
    pub fn read_in_order(&self, mut decode: impl FnMut(Chunk) -> Result<Tally>) -> Result<Tally> {
        self.each_file(&ProgressBar::hidden(), |mut chunks| {
            chunks.try_fold(Outcome::default(), |all, chunk| Ok(all.plus(Outcome::of(chunk, &mut decode)?)))
        })
    }

    /// Gives every event to `take` as blocks, from several threads.
    pub fn read_blocks(&self, take: impl Fn(DecodedChunk) -> Result<()> + Sync) -> Result<Tally> {
        let encode = |chunk: Chunk| {
            let decoded = DecodedChunk::new(chunk);
            let tally = decoded.tally.clone();
            take(decoded).map(|()| tally)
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
    ) -> Result<Tally> {
        // A mistyped name should fail before any work is done.
        let sizes = self
            .files
            .iter()
            .filter(|path| !is_stdin(path))
            .map(|path| Ok(path.metadata().with_context(|| format!("cannot open {}", path.display()))?.len()));
        progress.set_length(sizes.sum::<Result<u64>>()?);
        let (mut all, mut advice) = (Tally::default(), None);
        for path in &self.files {
            let unreadable = || format!("cannot read all of {}", path.display());
            let file = open(path).and_then(|file| inflated(progress.wrap_read(file))).with_context(unreadable)?;
            let (head, file) = peek(file);
            let outcome = read(Chunks::of_file(file, &self.format))?;
            progress.suspend(|| report(path, &outcome.tally));
            advice = advice.or_else(|| self.other_format(path, &head, &outcome.tally));
            outcome.cut_short.map_or(Ok(()), Err).with_context(unreadable)?;
            all.merge(outcome.tally);
        }
        progress.finish_and_clear();
        if all.accepted == 0 {
            let advice = advice.as_deref().unwrap_or_else(|| why_nothing(&all));
            bail!("no event could be read as `{}`; {advice}", self.format.name);
        }
        advice.inspect(|advice| eprintln!("{advice}"));
        self.warn(&all);
        Ok(all)
    }

    /// Says what is doubtful about events that were read without an error.
    fn warn(&self, tally: &Tally) {
        if let Some(newest) = tally.newest.filter(|newest| is_in_the_future(*newest)) {
            eprintln!("warning: events are dated in the future, up to {newest}; check the log's clock and time zone");
        }
        if tally.hosts.are_several() && !self.format.names_its_hosts() {
            eprintln!(
                "warning: requests to several hosts are counted together, among them {}; \
                 if they do not share their limits, list the API's under `hosts` in a source file",
                tally.hosts.names().join(", ")
            );
        }
    }

    /// Names a better format for a file that this one mostly failed to read.
    fn other_format(&self, path: &Path, head: &[u8], tally: &Tally) -> Option<String> {
        let likely = (tally.accepted <= tally.rejected()).then(|| likely_format(head))??;
        (likely != self.format.format)
            .then(|| format!("{} looks like `{likely}`: try `--format {likely}`", path.display()))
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

fn why_nothing(tally: &Tally) -> &'static str {
    match (tally.rejected(), tally.ignored()) {
        (0, 0) => "the input holds no records",
        (0, _) if tally.ignored_by_reason().all(|(why, _)| why == Ignored::NotHttp) => "no record is an HTTP request",
        (0, _) => "every record is of a kind that it ignores",
        _ => "`--format` chooses another format, or a source file that describes this one",
    }
}

/// The start of a stream, and all of the stream again.
fn peek(mut input: Box<dyn Read + Send>) -> (Vec<u8>, Box<dyn Read + Send>) {
    let mut head = Vec::new();
    // What came before an error is still to be decoded, so the error keeps its place.
    let rest = match input.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut head) {
        Ok(_) => input,
        Err(error) => Box::new(Failing(Some(error))),
    };
    (head.clone(), Box::new(Cursor::new(head).chain(rest)))
}

struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

/// Drawn on standard error, and only if that is a terminal.
pub fn progress_bar(doing: &'static str, amount: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{msg:9}} {{wide_bar}} {amount}, {{eta}} left"));
    let bar = ProgressBar::new(0).with_style(style.expect("the template is valid")).with_message(doing);
    bar.with_finish(indicatif::ProgressFinish::AndClear)
}

/// For files that are tables and not logs. `-` is standard input.
pub fn read_whole(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)
        .and_then(|mut file| file.read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

fn report(path: &Path, tally: &Tally) {
    for (reason, count, lines) in tally.by_reason() {
        eprintln!("{}: skipped {}", path.display(), describe_lines(reason, count, lines));
    }
    for (reason, lines) in tally.unread_fields() {
        eprintln!("{}: left a field out of {}", path.display(), describe_lines(reason, lines.count, &lines.numbers));
    }
    for (why, count) in tally.ignored_by_reason().filter(|(why, _)| *why != Ignored::Heading) {
        eprintln!("{}: ignored {count} {}: {why}", path.display(), if count == 1 { "record" } else { "records" });
    }
}

/// Such as "2 lines: not a JSON object (lines 4, 6)".
fn describe_lines(reason: Reason, count: u64, numbers: &[u64]) -> String {
    let more = if count > LINES_SHOWN as u64 { ", …" } else { "" };
    let noun = if count == 1 { "line" } else { "lines" };
    let numbers = numbers.iter().take(LINES_SHOWN).join(", ");
    format!("{count} {noun}: {reason} ({noun} {numbers}{more})")
}
