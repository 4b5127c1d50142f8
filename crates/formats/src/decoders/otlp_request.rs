//! Finds the spans and log records in an OTLP export request, in protobuf or JSON.
//!
//! Each is left encoded until its turn, so that a bad one costs only itself, and a request takes
//! little more memory than its bytes.

use bumpalo::Bump;
use opentelemetry_proto::tonic::logs::v1::LogRecord;
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Entry;
use super::envelope::unwrap_envelope;
use super::otlp_json::JsonMessage;
use crate::chunk::MAX_LINE_BYTES;
use crate::tally::Reason;

/// What an OTLP request holds. Protobuf does not say; the path that it was posted to does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    Logs,
    Traces,
}

pub(crate) struct Request<'a> {
    pub groups: Vec<Group<'a>>,
    is_protobuf: bool,
}

/// The entries of one resource.
pub(crate) struct Group<'a> {
    pub entries: Vec<&'a [u8]>,
    resource: Option<&'a [u8]>,
    signal: Option<Signal>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct JsonRequest<'a> {
    #[serde(alias = "batches")]
    resource_spans: Option<Vec<JsonGroup<'a>>>,
    resource_logs: Option<Vec<JsonGroup<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct JsonGroup<'a> {
    resource: Option<&'a RawValue>,
    #[serde(alias = "scopeSpans", alias = "scopeLogs", alias = "instrumentationLibrarySpans")]
    scopes: Option<Vec<JsonScope<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct JsonScope<'a> {
    #[serde(alias = "spans", alias = "logRecords")]
    entries: Option<Vec<&'a RawValue>>,
}

/// A request opens with its field 1, which is the byte of a line feed. Its field 2 soon follows, and
/// that is a byte which no text has.
pub(crate) fn is_protobuf(head: &[u8]) -> bool {
    head.starts_with(b"\n") && head.iter().take(1_024).any(|&byte| byte == 0x12)
}

impl<'a> Request<'a> {
    /// Logs and traces number their outer fields alike.
    pub fn of_protobuf(bytes: &'a [u8], signal: Option<Signal>) -> Result<Self, Reason> {
        let mut groups = Vec::new();
        for group in fields(bytes, 1) {
            let (group, mut entries) = (group?, Vec::new());
            for scope in fields(group, 2) {
                fields(scope?, 2).try_for_each(|entry| entry.map(|entry| entries.push(entry)))?;
            }
            let resource = fields(group, 1).next().transpose()?;
            groups.extend((!entries.is_empty()).then_some(Group { entries, resource, signal }));
        }
        Ok(Self { groups, is_protobuf: true })
    }

    pub fn of_json(line: &'a str, arena: &'a Bump) -> Result<Self, Reason> {
        let request: JsonRequest = serde_json::from_str(line).map_err(|_| Reason::NotOtlp)?;
        if request.resource_spans.is_none() && request.resource_logs.is_none() && line.trim_ascii() != "{}" {
            let inner = unwrap_envelope(line, arena).filter(|inner| unwrap_envelope(inner, arena).is_none());
            return Self::of_json(inner.ok_or(Reason::NotOtlp)?, arena);
        }
        let bytes = |json: &'a RawValue| json.get().as_bytes();
        let groups = |groups: Option<Vec<JsonGroup<'a>>>, signal| {
            groups.into_iter().flatten().map(move |JsonGroup { resource, scopes }| Group {
                entries: scopes.into_iter().flatten().filter_map(|scope| scope.entries).flatten().map(bytes).collect(),
                resource: resource.map(bytes),
                signal: Some(signal),
            })
        };
        let groups = groups(request.resource_spans, Signal::Traces).chain(groups(request.resource_logs, Signal::Logs));
        Ok(Self { groups: groups.filter(|group| !group.entries.is_empty()).collect(), is_protobuf: false })
    }

    pub fn resource(&self, group: &Group) -> Result<Resource, Reason> {
        group.resource.map_or_else(|| Ok(Resource::default()), |bytes| self.message(bytes))
    }

    pub fn entry(&self, group: &Group, bytes: &[u8]) -> Result<Entry, Reason> {
        let span = || self.message::<Span>(bytes).map(Entry::Span);
        let log = || self.message::<LogRecord>(bytes).map(Entry::Log);
        match group.signal {
            Some(Signal::Traces) => span(),
            Some(Signal::Logs) => log(),
            // Their fields differ in type, so neither reads as the other.
            None => span().or_else(|_| log()),
        }
    }

    fn message<T: Message + Default + for<'json> From<JsonMessage<'json>>>(&self, bytes: &[u8]) -> Result<T, Reason> {
        if bytes.len() > MAX_LINE_BYTES {
            return Err(Reason::TooLong);
        }
        let json = || serde_json::from_str::<JsonMessage>(simdutf8::basic::from_utf8(bytes).ok()?).ok().map(T::from);
        if self.is_protobuf { T::decode(bytes).ok() } else { json() }.ok_or(Reason::NotOtlp)
    }
}

/// The messages that are field `number` of this one.
fn fields(mut message: &[u8], number: u32) -> impl Iterator<Item = Result<&[u8], Reason>> {
    let mut next = move || {
        while !message.is_empty() {
            let (found, wire_type) = decode_key(&mut message).ok()?;
            if (found, wire_type) == (number, WireType::LengthDelimited) {
                let length = decode_varint(&mut message).ok()?.try_into().ok()?;
                return message.split_off(..length).map(Some);
            }
            skip_field(wire_type, found, &mut message, DecodeContext::default()).ok()?;
        }
        Some(None)
    };
    std::iter::from_fn(move || next().ok_or(Reason::NotOtlp).transpose())
}
