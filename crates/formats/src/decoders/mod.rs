//! The few ways in which a line can hold its values. Each fills a record and knows nothing of events.

mod cells;
mod csv;
mod envelope;
mod json;
mod log_format;
mod otlp;
mod otlp_json;
mod otlp_request;
mod template;

use bumpalo::Bump;
use headroom_model::event::Event;
use memchr::memchr;

use crate::mapping::{Field, Memo};
use crate::record::Record;
use crate::scalar::Scalar;
use crate::source::Source;
use crate::tally::{Ignored, Reason, Skip};
use csv::Rows;
use json::Openings;

pub(crate) use cells::{DELIMITERS, Row, Splitter, value as cell_value};
pub(crate) use csv::Heading;
pub(crate) use log_format::LogFormat;
pub(crate) use otlp::Entry;
pub use otlp_request::Signal;
pub(crate) use otlp_request::{Request, is_protobuf};
pub(crate) use template::Template;

/// A shipper's, around a container runtime's.
const MAX_ENVELOPES: usize = 2;

#[derive(Debug)]
pub(crate) enum Decoder {
    /// Lines that fit one of these templates, or JSON objects.
    Lines(Vec<Template>),
    /// With the heading for rows that come without one.
    Csv(Option<Heading>),
    /// With templates for log records whose body is a line.
    Otlp(Vec<Template>),
}

/// Reads one source's lines, each into `event`.
pub(crate) struct Reader<'a> {
    source: &'a Source,
    record: Record<'a>,
    rows: Option<Rows<'a>>,
    openings: Openings<'a>,
    memo: Memo<'a>,
    /// An event is large, so each is written over the last and never moved.
    pub event: Event<'a>,
    /// Why each optional field that the event's line has was left out of it.
    pub unread: Vec<Reason>,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Source, heading: Option<&'a Heading>, arena: &'a Bump) -> Self {
        let record = Record::new(&source.mapping.names, arena);
        Self {
            source,
            record,
            rows: heading.map(Rows::new),
            openings: Openings::default(),
            memo: Memo::default(),
            event: Event::default(),
            unread: Vec::new(),
        }
    }

    #[inline]
    pub fn read(&mut self, line: &'a str) -> Result<(), Skip> {
        self.record.clear();
        let Some(rows) = &mut self.rows else {
            self.fill(line.trim_ascii_start(), MAX_ENVELOPES)?;
            return self.map();
        };
        rows.fill(&mut self.record, line)?;
        self.map().map_err(|skip| {
            self.rows
                .as_ref()
                .and_then(|rows| rows.as_heading(&self.record, line, &self.source.mapping))
                .unwrap_or(skip)
        })
    }

    /// Fills the record by a template, or as JSON, or with the line that this one is an envelope around.
    #[inline]
    fn fill(&mut self, line: &'a str, envelopes: usize) -> Result<(), Skip> {
        let (mapping, templates) = (&self.source.mapping, self.templates());
        // Whatever follows a template's last field is ignored, and that must not be the rest of the file.
        if !templates.is_empty() && memchr(b'\r', line.as_bytes()).is_some() {
            return Err(Reason::BareCarriageReturn.into());
        }
        for template in templates {
            match template.fill(&mut self.record, line) {
                Some(()) => return Ok(()),
                None => self.record.clear(),
            }
        }
        let mut json = json::fill(&mut self.record, &mut self.openings, line);
        let has_status = mapping.has(Field::Status, &self.record) || mapping.has_blank_status(&self.record);
        if json.is_ok() && has_status && mapping.has(Field::Path, &self.record) {
            return Ok(());
        }
        let inner = (envelopes > 0).then(|| envelope::unwrap_envelope(line, self.record.arena)).flatten();
        // In a JSON log, a `message` that is not JSON is only a message.
        if let Some(inner) = inner.filter(|inner| !templates.is_empty() || inner.starts_with('{')) {
            self.record.clear();
            return self.fill(inner.trim_ascii_start(), envelopes - 1);
        }
        if json.is_err() {
            self.record.push_named("@line", Scalar::of_text(line));
        }
        if !templates.is_empty() {
            json = Err(Reason::OtherLayout);
        }
        json.map_err(|reason| mapping.why_ignored(&self.record).map_or(reason.into(), Skip::from))
    }

    fn templates(&self) -> &'a [Template] {
        match &*self.source.decoder {
            Decoder::Lines(templates) | Decoder::Otlp(templates) => templates,
            Decoder::Csv(_) => &[],
        }
    }

    #[inline]
    fn map(&mut self) -> Result<(), Skip> {
        let Source { mapping, key_table, .. } = self.source;
        if let Some(why) = mapping.why_ignored(&self.record) {
            return Err(why.into());
        }
        self.unread.clear();
        mapping.fill(&mut self.event, &self.record, &mut self.memo, &mut self.unread)?;
        if mapping.is_for_another_host(&self.event) {
            return Err(Ignored::OtherHost.into());
        }
        if let Some(tenant) = key_table.tenant_of(&self.event) {
            self.event.tenant = Some(tenant);
        }
        Ok(())
    }
}
