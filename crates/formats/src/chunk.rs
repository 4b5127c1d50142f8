//! Whole lines, and the events in them.

use std::ops::Range;

use bumpalo::Bump;
use headroom_model::batch::Batches;
use headroom_model::event::{Event, Place};
use memchr::{memchr, memchr_iter};
use xxhash_rust::xxh3::xxh3_64;

use crate::decoders::{Heading, Reader, Request, Signal};
use crate::guess::likely_format;
use crate::source::Source;
use crate::tally::{Ignored, Reason, Tally};

pub const MAX_LINE_BYTES: usize = 1 << 20;
/// An OTLP request is one line, or has none, however many records it holds.
pub const MAX_OTLP_BYTES: usize = 32 << 20;

/// Whole lines, and where they stand in their stream.
#[derive(Debug)]
pub struct Chunk {
    pub(crate) source: Source,
    pub(crate) content: Content,
    pub(crate) bytes: Vec<u8>,
    pub(crate) first_line: u64,
    /// The place of the stream's first line of data.
    pub(crate) origin: Place,
    /// Set if this is all of a posted batch and has one line of data.
    pub(crate) nonce: Option<u64>,
}

#[derive(Debug, Clone)]
pub(crate) enum Content {
    Lines,
    Rows(Heading),
    OtlpJson,
    OtlpProtobuf(Option<Signal>),
    /// No line can be read, and all for one reason.
    Unreadable(Reason),
}

impl Chunk {
    /// Gives each event to `take` while it is still in the processor's cache.
    pub fn decode(&self, mut take: impl FnMut(&Event)) -> Tally {
        let (arena, mut tally) = (Bump::new(), Tally::default());
        let lines = data_lines(&self.bytes, self.first_line);
        match &self.content {
            Content::Lines => self.read_lines(None, &mut tally, take),
            Content::Rows(heading) => self.read_lines(Some(heading), &mut tally, take),
            Content::OtlpJson => lines.for_each(|(line, bytes)| {
                let request =
                    within_otlp_cap(bytes).and_then(utf8).and_then(|text| Request::of_json(trimmed(text), &arena));
                match request {
                    Ok(request) => self.read_request(&request, line, &mut tally, &mut take),
                    Err(reason) => tally.skip(line, reason.into(), || bytes),
                }
            }),
            Content::OtlpProtobuf(signal) => {
                match within_otlp_cap(&self.bytes).and_then(|bytes| Request::of_protobuf(bytes, *signal)) {
                    Ok(request) => self.read_request(&request, self.origin.line, &mut tally, take),
                    Err(reason) => tally.skip(1, reason.into(), || ""),
                }
            }
            Content::Unreadable(reason) => lines.for_each(|(line, bytes)| tally.skip(line, (*reason).into(), || bytes)),
        }
        tally
    }

    /// Its events, by minute and source.
    pub fn batches(&self) -> (Batches, Tally) {
        let mut batches = Batches::default();
        let tally = self.decode(|event| batches.add(event));
        (batches, tally)
    }

    /// What its lines come to, without their events.
    pub fn tally(&self) -> Tally {
        self.decode(|_| ())
    }

    /// In bytes.
    pub const fn size(&self) -> usize {
        self.bytes.len()
    }

    /// What its file or batch is known by.
    pub const fn stream(&self) -> u64 {
        self.origin.stream
    }

    pub const fn first_line(&self) -> u64 {
        self.first_line
    }

    /// A hash of so many of its bytes, or of all if it has fewer.
    pub fn hash_of_first(&self, bytes: usize) -> u64 {
        xxh3_64(&self.bytes[..bytes.min(self.bytes.len())])
    }

    /// The preset that it seems to be in.
    pub fn likely_format(&self) -> Option<&'static str> {
        likely_format(&self.bytes)
    }

    fn read_lines(&self, heading: Option<&Heading>, tally: &mut Tally, mut take: impl FnMut(&Event)) {
        let arena = Bump::new();
        let mut reader = Reader::new(&self.source, heading, &arena);
        let stream = self.nonce.unwrap_or(self.origin.stream);
        // Checking the whole is quicker, and only if that fails need each line be checked.
        let whole = utf8(&self.bytes).ok();
        for (line, range) in data_ranges(&self.bytes, self.first_line) {
            let bytes = &self.bytes[range.clone()];
            let checked = whole.filter(|_| bytes.len() <= MAX_LINE_BYTES).map(|whole| trimmed(&whole[range]));
            let read = match checked.map_or_else(|| text(bytes), Ok) {
                _ if line < self.origin.line => Err(Ignored::Heading.into()),
                Ok(text) => reader.read(text),
                Err(reason) => Err(reason.into()),
            };
            match read {
                Ok(()) => {
                    tally.note_unread(line, &reader.unread, || bytes);
                    accept(&mut reader.event, Place { stream, line: line - self.origin.line }, tally, &mut take);
                }
                Err(skip) => tally.skip(line, skip, || bytes),
            }
        }
    }

    fn read_request(&self, request: &Request, line: u64, tally: &mut Tally, mut take: impl FnMut(&Event)) {
        let count: usize = request.groups.iter().map(|group| group.entries.len()).sum();
        let stream = self.nonce.filter(|_| count == 1).unwrap_or(self.origin.stream);
        // The entries share a line, so the upper half of their place tells them apart.
        let mut places = (0..).map(|entry| Place { stream, line: (entry << 32) + line - self.origin.line });
        let arena = Bump::new();
        for group in &request.groups {
            // A resource only adds detail, so a bad one does not cost its entries.
            let resource = request.resource(group).unwrap_or_default();
            let inherited = Reader::new(&self.source, None, &arena).with_resource(&resource.attributes);
            for (bytes, place) in group.entries.iter().zip(&mut places) {
                let entry = match request.entry(group, bytes) {
                    Ok(entry) => entry,
                    Err(reason) => {
                        tally.skip(line, reason.into(), || bytes);
                        continue;
                    }
                };
                let mut reader = Reader::new(&self.source, None, &arena);
                match reader.read_entry(&entry, &inherited) {
                    Ok(()) => {
                        tally.note_unread(line, &reader.unread, || entry.outline());
                        accept(&mut reader.event, place, tally, &mut take);
                    }
                    Err(skip) => tally.skip(line, skip, || entry.outline()),
                }
            }
        }
    }
}

#[inline]
fn accept(event: &mut Event, place: Place, tally: &mut Tally, mut take: impl FnMut(&Event)) {
    event.place = event.id.is_none().then_some(place);
    tally.accept(event);
    take(event);
}

/// The lines that are not blank, with their numbers.
pub(crate) fn data_lines(bytes: &[u8], first_line: u64) -> impl Iterator<Item = (u64, &[u8])> {
    data_ranges(bytes, first_line).map(|(line, range)| (line, &bytes[range]))
}

fn data_ranges(bytes: &[u8], first_line: u64) -> impl Iterator<Item = (u64, Range<usize>)> {
    let mut start = 0;
    let ends = memchr_iter(b'\n', bytes).chain([bytes.len()]);
    let ranges = (first_line..).zip(ends.map(move |end| std::mem::replace(&mut start, end + 1)..end));
    ranges.filter(|(_, range)| range.len() > MAX_LINE_BYTES || !bytes[range.clone()].trim_ascii().is_empty())
}

fn within_otlp_cap(bytes: &[u8]) -> Result<&[u8], Reason> {
    (bytes.len() <= MAX_OTLP_BYTES).then_some(bytes).ok_or(Reason::OtlpTooLong)
}

pub(crate) fn text(line: &[u8]) -> Result<&str, Reason> {
    if line.len() > MAX_LINE_BYTES { Err(Reason::TooLong) } else { utf8(line).map(trimmed) }
}

fn utf8(bytes: &[u8]) -> Result<&str, Reason> {
    if memchr(0, bytes).is_some() {
        return Err(Reason::Nul);
    }
    simdutf8::basic::from_utf8(bytes).map_err(|_| Reason::NotUtf8)
}

/// Files joined end to end have a byte order mark at each seam. Space at the start is kept: a tab
/// there is an empty cell.
#[inline]
fn trimmed(text: &str) -> &str {
    text.trim_ascii_end().trim_start_matches('\u{feff}')
}
