//! Cuts a stream into chunks of whole lines, which can be decoded in parallel.

use std::io::{self, Read};

use bumpalo::Bump;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use headroom_engine::{Event, Place};
use memchr::{memchr, memchr_iter, memrchr};
use xxhash_rust::xxh3::xxh3_64;

use crate::documents::Documents;
use crate::{Format, Reason, Tally, combined, native};

pub const MAX_LINE_BYTES: usize = 1 << 20;
/// Large enough to make blocks that compress well, small enough to keep a few in memory.
const CHUNK_BYTES: u64 = 4 << 20;

/// The chunks of one file or posted body. After a read error it yields nothing more.
pub struct Chunks<R> {
    input: Option<DecodeReaderBytes<R, Vec<u8>>>,
    error: Option<io::Error>,
    format: Format,
    layout: Layout,
    /// The start of a line whose end is still to be read.
    unfinished: Vec<u8>,
    /// How much one read will give, as far as is known.
    expected_bytes: usize,
    next_line: u64,
    /// The place of the first line with anything on it.
    origin: Option<Place>,
    batch: Option<Batch>,
}

#[derive(Clone, Copy)]
struct Batch {
    hash: u64,
    nonce: u64,
}

enum Layout {
    Undecided,
    Lines,
    Documents(Documents),
}

/// Whole lines, and where they stand in their stream.
#[derive(Debug)]
pub struct Chunk {
    format: Format,
    bytes: Vec<u8>,
    first_line: u64,
    origin: Place,
}

impl<R: Read> Chunks<R> {
    /// A file is known by its first line, which stays the same as it grows or is renamed.
    pub fn of_file(input: R, format: Format) -> Self {
        Self {
            input: Some(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)),
            error: None,
            format,
            layout: if format == Format::Native { Layout::Undecided } else { Layout::Lines },
            unfinished: Vec::new(),
            expected_bytes: CHUNK_BYTES as usize,
            next_line: 1,
            origin: None,
            batch: None,
        }
    }

    /// Appends the next bytes of the input to `bytes`, as lines.
    fn read_into(&mut self, bytes: &mut Vec<u8>) {
        let Some(input) = &mut self.input else { return };
        let known = bytes.len();
        bytes.reserve_exact(self.expected_bytes);
        match input.take(CHUNK_BYTES).read_to_end(bytes) {
            Ok(read) if read as u64 == CHUNK_BYTES => {}
            ended => (self.input, self.error) = (None, ended.err()),
        }
        if matches!(self.layout, Layout::Undecided) {
            self.layout = Documents::detect(bytes).map_or(Layout::Lines, Layout::Documents);
        }
        if let Layout::Documents(documents) = &mut self.layout {
            let fresh = bytes.split_off(known);
            documents.write_lines(&fresh, bytes);
        }
    }
}

impl<'a> Chunks<&'a [u8]> {
    /// A posted batch is known by all of its bytes, so only sending it again repeats it. But two
    /// identical requests can each be posted alone, so a lone event is known by `nonce`.
    pub fn of_batch(body: &'a [u8], format: Format, nonce: u64) -> Self {
        Self {
            batch: Some(Batch { hash: xxh3_64(body), nonce }),
            expected_bytes: body.len().min(CHUNK_BYTES as usize),
            ..Self::of_file(body, format)
        }
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = io::Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.input.is_some() {
            let mut bytes = std::mem::take(&mut self.unfinished);
            self.read_into(&mut bytes);
            if self.input.is_some() || self.error.is_some() {
                self.unfinished = bytes.split_off(memrchr(b'\n', &bytes).map_or(0, |end| end + 1));
                // Enough is kept of an endless line for the decoder to see that it is too long.
                self.unfinished.truncate(MAX_LINE_BYTES + 1);
            }
            let first_line = self.next_line;
            self.next_line += memchr_iter(b'\n', &bytes).count() as u64;
            self.origin = self.origin.or_else(|| {
                let mut lines = data_lines(&bytes, first_line);
                let (line, text) = lines.next()?;
                let stream = match self.batch {
                    Some(batch) if lines.next().is_none() && self.input.is_none() => batch.nonce,
                    Some(batch) => batch.hash,
                    None => xxh3_64(text.trim_ascii()),
                };
                Some(Place { stream, line })
            });
            if let Some(origin) = self.origin.filter(|_| !bytes.is_empty()) {
                return Some(Ok(Chunk { format: self.format, bytes, first_line, origin }));
            }
        }
        self.error.take().map(Err)
    }
}

impl Chunk {
    /// Gives each event to `take` while it is still in the processor's cache.
    pub fn decode(&self, mut take: impl FnMut(&Event)) -> Tally {
        // Holds the few texts that are not in the chunk word for word.
        let arena = Bump::new();
        let (mut tally, mut combined) = (Tally::default(), combined::Decoder::default());
        for (line, bytes) in data_lines(&self.bytes, self.first_line) {
            let mut decoded = text(bytes).and_then(|text| match self.format {
                Format::Native => native::decode(text, &arena),
                Format::Combined => combined.decode(text, &arena),
            });
            match &mut decoded {
                Ok(event) => {
                    event.place = event.id.is_none().then(|| Place { line: line - self.origin.line, ..self.origin });
                    tally.accepted += 1;
                    take(event);
                }
                Err(reason) => tally.reject(line, *reason),
            }
        }
        tally
    }
}

/// The lines that are not blank, with their numbers.
fn data_lines(bytes: &[u8], first_line: u64) -> impl Iterator<Item = (u64, &[u8])> {
    let mut start = 0;
    let ends = memchr_iter(b'\n', bytes).chain([bytes.len()]);
    let lines = ends.map(move |end| &bytes[std::mem::replace(&mut start, end + 1)..end]);
    (first_line..).zip(lines).filter(|(_, line)| line.len() > MAX_LINE_BYTES || !line.trim_ascii().is_empty())
}

fn text(line: &[u8]) -> Result<&str, Reason> {
    if line.len() > MAX_LINE_BYTES {
        return Err(Reason::TooLong);
    }
    if memchr(0, line).is_some() {
        return Err(Reason::Nul);
    }
    // Files joined end to end have a byte order mark at each seam.
    let text = simdutf8::basic::from_utf8(line.trim_ascii()).map_err(|_| Reason::NotUtf8)?;
    Ok(text.trim_start_matches('\u{feff}'))
}
