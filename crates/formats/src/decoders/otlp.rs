//! Fills a record from an OTLP server span or log record: its attributes, its body, and its resource's attributes.

use headroom_model::origin::Coverage;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue};
use opentelemetry_proto::tonic::logs::v1::LogRecord;
use opentelemetry_proto::tonic::trace::v1::Span;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;

use super::{Reader, json};
use crate::chunk::text;
use crate::mapping::Field;
use crate::record::{ROOT, Record, Slot};
use crate::scalar::Scalar;
use crate::tally::{Ignored, Skip};

pub(crate) enum Entry {
    Span(Span),
    Log(LogRecord),
}

impl Entry {
    /// Its attributes as a JSON object, to show of one that was rejected.
    pub fn outline(&self) -> String {
        let (Self::Span(Span { attributes, .. }) | Self::Log(LogRecord { attributes, .. })) = self;
        let pairs = attributes.iter().map(|pair| match value(&pair.value) {
            Some(Value::StringValue(text)) => (pair.key.clone(), text.as_str().into()),
            Some(Value::IntValue(number)) => (pair.key.clone(), (*number).into()),
            _ => (pair.key.clone(), "…".into()),
        });
        serde_json::Value::Object(pairs.collect()).to_string()
    }
}

impl<'a> Reader<'a> {
    /// A reader that holds a resource's attributes, for its entries to inherit.
    pub fn with_resource(mut self, attributes: &'a [KeyValue]) -> Self {
        push_all(&mut self.record, ROOT, attributes);
        self
    }

    pub fn read_entry(&mut self, entry: &'a Entry, resource: &Reader<'a>) -> Result<(), Skip> {
        let mapping = &self.source.mapping;
        match entry {
            // To a source of another format, a log record is one more envelope.
            Entry::Log(log) if !self.source.is_otlp() => match value(&log.body) {
                Some(Value::StringValue(line)) => return self.read(text(line.as_bytes())?),
                _ => self.fill_from_log(log),
            },
            Entry::Log(log) => self.fill_from_log(log),
            // A client span repeats the attributes of the request that it made.
            Entry::Span(span) if span.kind != SpanKind::Server as i32 => return Err(Ignored::NotHttp.into()),
            Entry::Span(span) => self.fill_from_span(span),
        }
        let [has_status, has_path] = [Field::Status, Field::Path].map(|field| mapping.has(field, &self.record));
        // Applications log a request's path on lines that are not about its answer.
        let is_request = if matches!(entry, Entry::Log(_)) { has_status && has_path } else { has_status || has_path };
        if !is_request {
            return Err(Ignored::NotHttp.into());
        }
        self.record.inherit(&resource.record);
        self.map()?;
        if let Entry::Span(span) = entry {
            self.event.origin.coverage = coverage_of(span, mapping.declared_coverage);
        }
        Ok(())
    }

    fn fill_from_span(&mut self, span: &'a Span) {
        push_all(&mut self.record, ROOT, &span.attributes);
        let took = span.end_time_unix_nano.checked_sub(span.start_time_unix_nano);
        self.record.push_named("@duration", took.map(Scalar::Whole));
        self.push_context(span.start_time_unix_nano, &span.trace_id, &span.span_id);
    }

    fn fill_from_log(&mut self, log: &'a LogRecord) {
        match value(&log.body) {
            Some(Value::KvlistValue(body)) => push_all(&mut self.record, ROOT, &body.values),
            // Most bodies are prose, and the attributes then tell the request.
            Some(Value::StringValue(body)) => drop(text(body.as_bytes()).map(|line| self.fill(line, 0))),
            _ => {}
        }
        push_all(&mut self.record, ROOT, &log.attributes);
        let time = if log.time_unix_nano == 0 { log.observed_time_unix_nano } else { log.time_unix_nano };
        self.push_context(time, &log.trace_id, &log.span_id);
    }

    fn push_context(&mut self, unix_nanos: u64, trace: &[u8], span: &[u8]) {
        self.record.push_named("@time", (unix_nanos > 0).then_some(Scalar::Whole(unix_nanos)));
        let mut id = [b'-'; 49];
        let is_valid = span.iter().any(|&byte| byte != 0)
            && hex::encode_to_slice(trace, &mut id[..32]).and(hex::encode_to_slice(span, &mut id[33..])).is_ok();
        if let Some(id) = str::from_utf8(&id).ok().filter(|_| is_valid) {
            let id = &*self.record.arena.alloc_str(id);
            self.record.push_named("@id", Some(Scalar::Text(id)));
            self.record.push_named("@trace_id", Some(Scalar::Text(&id[..32])));
        }
    }
}

/// Traces are often sampled, and most samplers leave no mark. So spans are taken for a sample,
/// unless their source or their sampler says that all are kept.
fn coverage_of(span: &Span, declared: Option<Coverage>) -> Coverage {
    match (declared, rejection_threshold(&span.trace_state)) {
        (Some(Coverage::RefusalsOnly), _) => Coverage::RefusalsOnly,
        (_, Some(threshold)) if threshold.bytes().any(|digit| digit != b'0') => Coverage::Sampled,
        (Some(declared), _) => declared,
        (None, Some(_)) => Coverage::Complete,
        (None, None) => Coverage::Sampled,
    }
}

/// The share of spans that a probability sampler drops, in hex digits: `c` in the trace state `ot=th:c;rv:1a`.
fn rejection_threshold(trace_state: &str) -> Option<&str> {
    let open_telemetry = trace_state.split(',').find_map(|entry| entry.trim_ascii().strip_prefix("ot="))?;
    open_telemetry.split(';').find_map(|setting| setting.strip_prefix("th:"))
}

fn value(any: &Option<AnyValue>) -> Option<&Value> {
    any.as_ref()?.value.as_ref()
}

fn push_all<'a>(record: &mut Record<'a>, parent: Slot, attributes: &'a [KeyValue]) {
    for attribute in attributes {
        if let Some((slot, value)) = record.names.find(parent, &attribute.key).zip(value(&attribute.value)) {
            push(record, slot, value);
        }
    }
}

fn push<'a>(record: &mut Record<'a>, slot: Slot, value: &'a Value) {
    match value {
        Value::StringValue(text) => {
            json::push_text(record, &mut json::Openings::default(), slot, Scalar::of_unescaped(text));
        }
        Value::BoolValue(flag) => record.push(slot, Some(Scalar::Flag(*flag))),
        Value::IntValue(number) => record.push(slot, Some(Scalar::of_integer(*number))),
        Value::DoubleValue(number) => record.push(slot, Some(Scalar::Real(*number))),
        Value::ArrayValue(list) => {
            list.values.iter().flat_map(|item| &item.value).for_each(|item| push(record, slot, item));
        }
        Value::KvlistValue(pairs) => push_all(record, slot, &pairs.values),
        _ => {}
    }
}
