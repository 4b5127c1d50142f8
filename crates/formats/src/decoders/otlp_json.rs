//! OTLP's JSON, read into the types that protobuf gives.
//!
//! Those types can read JSON themselves, but refuse unknown keys in a value, and the enum names and
//! base64 ids that Tempo and other general protobuf writers use.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::common::v1::{AnyValue, ArrayValue, KeyValue, KeyValueList};
use opentelemetry_proto::tonic::logs::v1::LogRecord;
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::Span;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use serde::Deserialize;
use serde_json::value::RawValue;

/// What is read of a span, a log record or a resource.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct JsonMessage<'a> {
    trace_id: Word<'a>,
    span_id: Word<'a>,
    trace_state: Word<'a>,
    kind: Word<'a>,
    start_time_unix_nano: Word<'a>,
    end_time_unix_nano: Word<'a>,
    time_unix_nano: Word<'a>,
    observed_time_unix_nano: Word<'a>,
    attributes: Option<Vec<Pair<'a>>>,
    body: Option<Any<'a>>,
}

/// A number, a name or an id, with or without quotes.
#[derive(Default, Deserialize)]
#[serde(transparent)]
struct Word<'a>(#[serde(borrow)] Option<&'a RawValue>);

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Pair<'a> {
    key: String,
    value: Option<Any<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Any<'a> {
    string_value: Option<String>,
    bool_value: Option<bool>,
    int_value: Word<'a>,
    double_value: Word<'a>,
    array_value: Option<List<Any<'a>>>,
    kvlist_value: Option<List<Pair<'a>>>,
}

#[derive(Deserialize)]
struct List<T> {
    values: Option<Vec<T>>,
}

impl Word<'_> {
    fn text(&self) -> &str {
        self.0.map_or("", |raw| raw.get().trim_matches('"'))
    }

    fn whole(&self) -> u64 {
        // JavaScript writes a large number with an exponent.
        self.text().parse().unwrap_or_else(|_| self.text().parse::<f64>().unwrap_or_default() as u64)
    }

    fn id(&self) -> Vec<u8> {
        hex::decode(self.text()).or_else(|_| BASE64_STANDARD.decode(self.text())).unwrap_or_default()
    }
}

impl From<JsonMessage<'_>> for Span {
    fn from(json: JsonMessage) -> Self {
        let named = SpanKind::from_str_name(json.kind.text()).map(i32::from);
        Self {
            trace_id: json.trace_id.id(),
            span_id: json.span_id.id(),
            trace_state: json.trace_state.text().into(),
            kind: named.or_else(|| json.kind.whole().try_into().ok()).unwrap_or_default(),
            start_time_unix_nano: json.start_time_unix_nano.whole(),
            end_time_unix_nano: json.end_time_unix_nano.whole(),
            attributes: all(json.attributes),
            ..Self::default()
        }
    }
}

impl From<JsonMessage<'_>> for LogRecord {
    fn from(json: JsonMessage) -> Self {
        Self {
            trace_id: json.trace_id.id(),
            span_id: json.span_id.id(),
            time_unix_nano: json.time_unix_nano.whole(),
            observed_time_unix_nano: json.observed_time_unix_nano.whole(),
            attributes: all(json.attributes),
            body: json.body.map(AnyValue::from),
            ..Self::default()
        }
    }
}

impl From<JsonMessage<'_>> for Resource {
    fn from(json: JsonMessage) -> Self {
        Self { attributes: all(json.attributes), ..Self::default() }
    }
}

impl From<Pair<'_>> for KeyValue {
    fn from(pair: Pair) -> Self {
        Self { key: pair.key, value: pair.value.map(AnyValue::from), ..Self::default() }
    }
}

impl From<Any<'_>> for AnyValue {
    fn from(any: Any) -> Self {
        let value = (any.string_value.map(Value::StringValue))
            .or_else(|| any.int_value.text().parse().ok().map(Value::IntValue))
            .or_else(|| Word(any.double_value.0.or(any.int_value.0)).text().parse().ok().map(Value::DoubleValue))
            .or_else(|| any.bool_value.map(Value::BoolValue))
            .or_else(|| any.array_value.map(|list| Value::ArrayValue(ArrayValue { values: all(list.values) })))
            .or_else(|| any.kvlist_value.map(|list| Value::KvlistValue(KeyValueList { values: all(list.values) })));
        Self { value }
    }
}

fn all<Json, T: From<Json>>(items: Option<Vec<Json>>) -> Vec<T> {
    items.unwrap_or_default().into_iter().map(T::from).collect()
}
