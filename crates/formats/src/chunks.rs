//! Cuts a stream into chunks of whole lines, which can be decoded in parallel.

use std::io::{self, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use headroom_model::event::Place;
use memchr::{memchr, memchr_iter, memrchr};
use xxhash_rust::xxh3::xxh3_64;

use crate::chunk::{Chunk, Content, MAX_LINE_BYTES, MAX_OTLP_BYTES, data_lines};
use crate::decoders::{Decoder, Heading, Signal, is_protobuf};
use crate::documents::Documents;
use crate::source::Source;
use crate::tally::Reason;

/// Large enough to make blocks that compress well, small enough to keep a few in memory.
const CHUNK_BYTES: u64 = 4 << 20;

/// The chunks of one file or posted body. After a read error it yields nothing more.
pub struct Chunks<R> {
    input: Option<DecodeReaderBytes<R, Vec<u8>>>,
    error: Option<io::Error>,
    source: Source,
    signal: Option<Signal>,
    /// Known once the first bytes are read.
    content: Option<Content>,
    documents: Option<Documents>,
    /// Whether lines end in CR alone, as spreadsheets on a Mac can save them.
    has_bare_returns: bool,
    /// The start of a line whose end is still to be read.
    unfinished: Vec<u8>,
    next_line: u64,
    /// The place of the first line of data.
    origin: Option<Place>,
    /// Set for a posted batch.
    nonce: Option<u64>,
}

impl<R: Read> Chunks<R> {
    /// A file is known by its first line of data, which stays the same as it grows or is renamed.
    pub fn of_file(input: R, source: &Source) -> Self {
        Self {
            input: Some(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)),
            error: None,
            source: source.clone(),
            signal: None,
            content: None,
            documents: None,
            has_bare_returns: false,
            unfinished: Vec::new(),
            next_line: 1,
            origin: None,
            nonce: None,
        }
    }

    /// A posted batch is known by its first 4 MiB, so only sending it again repeats it. But two
    /// identical requests can each be posted alone, so a lone event is known by `nonce`.
    pub fn of_batch(body: R, source: &Source, nonce: u64) -> Self {
        Self { nonce: Some(nonce), ..Self::of_file(body, source) }
    }

    /// Says that the input is an OTLP request. If the source has another format, each log record's
    /// body is read as one of its lines.
    pub fn with_signal(self, signal: Signal) -> Self {
        Self { signal: Some(signal), ..self }
    }

    fn is_otlp(&self) -> bool {
        self.signal.is_some() || self.source.is_otlp()
    }

    /// Appends the next bytes of the input to `bytes`, as lines.
    fn read_into(&mut self, bytes: &mut Vec<u8>) {
        let Some(input) = &mut self.input else { return };
        let known = bytes.len();
        // Most posts are small.
        if self.nonce.is_none() || self.content.is_some() {
            bytes.reserve_exact(CHUNK_BYTES as usize);
        }
        match input.take(CHUNK_BYTES).read_to_end(bytes) {
            Ok(read) if read as u64 == CHUNK_BYTES => {}
            ended => (self.input, self.error) = (None, ended.err()),
        }
        let is_head = self.content.is_none();
        self.has_bare_returns |= is_head && memchr(b'\n', bytes).is_none() && memchr(b'\r', bytes).is_some();
        if self.has_bare_returns {
            bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        if is_head {
            self.documents = Documents::detect(bytes).filter(|_| !is_protobuf(bytes));
        }
        if let Some(documents) = &mut self.documents {
            let fresh = bytes.split_off(known);
            documents.write_lines(&fresh, bytes);
        }
    }

    fn content_of(&self, head: &[u8]) -> Content {
        match (&*self.source.decoder, head) {
            _ if self.is_otlp() && is_protobuf(head) => Content::OtlpProtobuf(self.signal),
            _ if self.is_otlp() => Content::OtlpJson,
            // Fluent Bit's records open with an array of two: a time, or a time and metadata, then the fields.
            (_, [0x92, 0x92 | 0xd7 | 0xce | 0xcb, ..]) => Content::Unreadable(Reason::MessagePack),
            (Decoder::Csv(given), _) => Heading::find(head, self.next_line, &self.source.mapping)
                .or_else(|reason| given.clone().ok_or(reason))
                .map_or_else(Content::Unreadable, Content::Rows),
            _ => Content::Lines,
        }
    }

    /// Moves what is not yet whole from the end of `bytes` to the next chunk.
    fn cut(&mut self, content: &Content, bytes: &mut Vec<u8>) {
        let is_complete = self.input.is_none() && self.error.is_none();
        let mut whole = match content {
            _ if is_complete => bytes.len(),
            Content::OtlpProtobuf(_) => 0,
            _ => memrchr(b'\n', bytes).map_or(0, |end| end + 1),
        };
        if let Content::Rows(heading) = content {
            whole = heading.join_rows(&mut bytes[..whole], is_complete);
        }
        self.unfinished = if whole == 0 { std::mem::take(bytes) } else { bytes.split_off(whole) };
        // Enough is kept of an endless line for the decoder to see that it is too long.
        self.unfinished.truncate(1 + if self.is_otlp() { MAX_OTLP_BYTES } else { MAX_LINE_BYTES });
    }

    /// The place of the first line of data, and the nonce if it is alone in a batch.
    fn origin_in(&self, content: &Content, bytes: &[u8], first_line: u64) -> Option<(Place, Option<u64>)> {
        let heading_line = match content {
            Content::OtlpProtobuf(_) => {
                return (!bytes.is_empty()).then(|| (Place { stream: xxh3_64(bytes), line: 1 }, self.nonce));
            }
            Content::Rows(heading) => heading.line,
            _ => 0,
        };
        let mut lines = data_lines(bytes, first_line).skip_while(|(line, _)| *line <= heading_line);
        let (line, text) = lines.next()?;
        let stream = xxh3_64(if self.nonce.is_some() { bytes } else { text.trim_ascii() });
        Some((Place { stream, line }, self.nonce.filter(|_| lines.next().is_none() && self.input.is_none())))
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = io::Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.input.is_some() {
            let mut bytes = std::mem::take(&mut self.unfinished);
            self.read_into(&mut bytes);
            let content = self.content.take().unwrap_or_else(|| self.content_of(&bytes));
            self.content = Some(content.clone());
            self.cut(&content, &mut bytes);
            let first_line = self.next_line;
            self.next_line += memchr_iter(b'\n', &bytes).count() as u64;
            let known = self.origin.map(|origin| (origin, None));
            let Some((origin, nonce)) = known.or_else(|| self.origin_in(&content, &bytes, first_line)) else {
                continue;
            };
            self.origin = Some(origin);
            if !bytes.is_empty() {
                return Some(Ok(Chunk { source: self.source.clone(), content, bytes, first_line, origin, nonce }));
            }
        }
        self.error.take().map(Err)
    }
}
