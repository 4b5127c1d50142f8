//! Events as Arrow columns, and back.

use std::net::IpAddr;
use std::sync::{Arc, LazyLock};

use arrow_array::builder::{BinaryBuilder, Int64Builder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use arrow_select::concat::concat_batches;
use headroom_engine::{Event, Place, Time};
use itertools::{Itertools, chain};

use super::{Block, codec};
use crate::Result;

// Stored blocks are read by these names. A column may be added, but never renamed.
const TEXTS: [&str; 13] = [
    "id",
    "method",
    "path",
    "tenant",
    "key",
    "journey",
    "error",
    "limit",
    "idempotency_key",
    "body_hash",
    "content_type",
    "user_agent",
    "country",
];
const NUMBERS: [&str; 9] =
    ["ts", "status", "retry_after", "replayed", "duration_ms", "request_bytes", "asn", "stream", "line"];
const IP: &str = "ip";

static SCHEMA: LazyLock<SchemaRef> = LazyLock::new(|| {
    let texts = TEXTS.map(|name| Field::new(name, DataType::Utf8, true));
    let numbers = NUMBERS.map(|name| Field::new(name, DataType::Int64, true));
    Arc::new(Schema::new(chain!(texts, numbers, [Field::new(IP, DataType::Binary, true)]).collect_vec()))
});

/// Some of one minute's events, owning their text, on their way into a block.
#[derive(Debug)]
pub struct Batch {
    since: Time,
    columns: RecordBatch,
}

impl Batch {
    /// One batch for each minute that the events fall in.
    pub fn split<'a>(events: impl IntoIterator<Item = &'a Event<'a>>) -> Result<Vec<Self>> {
        let mut events = Vec::from_iter(events);
        events.sort_by_key(|event| event.ts);
        events.chunk_by(|a, b| a.ts.minute() == b.ts.minute()).map(Self::of_minute).collect()
    }

    /// One block for each minute that the batches fall in.
    pub fn encode_each<'a>(batches: impl IntoIterator<Item = &'a Self>) -> Result<Vec<Block>> {
        let batches = batches.into_iter().sorted_by_key(|batch| batch.since).collect_vec();
        let minutes = batches.chunk_by(|a, b| a.since.minute() == b.since.minute());
        minutes
            .map(|batches| {
                let columns = concat_batches(&SCHEMA, batches.iter().map(|batch| &batch.columns))?;
                Ok(Block {
                    id: 0,
                    since: batches[0].since,
                    events: columns.num_rows() as i64,
                    parquet: codec::encode(&columns)?,
                })
            })
            .collect()
    }

    fn of_minute(events: &[&Event]) -> Result<Self> {
        let mut texts = TEXTS.map(|_| StringBuilder::with_capacity(events.len(), 0));
        let mut numbers = NUMBERS.map(|_| Int64Builder::with_capacity(events.len()));
        let mut ips = BinaryBuilder::with_capacity(events.len(), 0);
        for &&event in events {
            let Event { id, method, path, tenant, key, journey, error, limit, .. } = event;
            let Event { idempotency_key, body_hash, content_type, user_agent, country, .. } = event;
            let path = Some(path);
            let text = [
                id,
                method,
                path,
                tenant,
                key,
                journey,
                error,
                limit,
                idempotency_key,
                body_hash,
                content_type,
                user_agent,
                country,
            ];
            let number = [
                Some(event.ts.micros()),
                Some(event.status.into()),
                event.retry_after.map(i64::from),
                event.replayed.map(i64::from),
                event.duration_ms.map(i64::from),
                event.request_bytes.map(u64::cast_signed),
                event.asn.map(i64::from),
                event.place.map(|place| place.stream.cast_signed()),
                event.place.map(|place| place.line.cast_signed()),
            ];
            texts.iter_mut().zip(text).for_each(|(column, value)| column.append_option(value));
            numbers.iter_mut().zip(number).for_each(|(column, value)| column.append_option(value));
            match event.ip {
                Some(IpAddr::V4(ip)) => ips.append_value(ip.octets()),
                Some(IpAddr::V6(ip)) => ips.append_value(ip.octets()),
                None => ips.append_null(),
            }
        }
        let columns = chain!(
            texts.map(|mut column| Arc::new(column.finish()) as ArrayRef),
            numbers.map(|mut column| Arc::new(column.finish()) as ArrayRef),
            [Arc::new(ips.finish()) as ArrayRef],
        );
        Ok(Self { since: events[0].ts, columns: RecordBatch::try_new(SCHEMA.clone(), columns.collect())? })
    }
}

/// The events of a decoded block, borrowing their text from it.
pub(super) fn events(columns: &RecordBatch) -> impl Iterator<Item = Event<'_>> {
    let texts = TEXTS.map(|name| columns.column_by_name(name).map(AsArray::as_string_view));
    let numbers = NUMBERS.map(|name| columns.column_by_name(name).map(AsArray::as_primitive::<Int64Type>));
    let ips = columns.column_by_name(IP).map(AsArray::as_binary::<i32>);
    (0..columns.num_rows()).map(move |row| {
        macro_rules! value {
            ($column:expr) => {
                $column.filter(|column| column.is_valid(row)).map(|column| column.value(row))
            };
        }
        let [
            id,
            method,
            path,
            tenant,
            key,
            journey,
            error,
            limit,
            idempotency_key,
            body_hash,
            content_type,
            user_agent,
            country,
        ] = std::array::from_fn(|column| value!(texts[column]));
        let [ts, status, retry_after, replayed, duration_ms, request_bytes, asn, stream, line] =
            std::array::from_fn(|column| value!(numbers[column]));
        let narrow = |number: i64| number as u32;
        Event {
            ts: Time::from_micros(ts.unwrap_or_default()),
            id,
            ip: value!(ips).and_then(address),
            method,
            path: path.unwrap_or_default(),
            status: status.unwrap_or_default() as u16,
            place: stream
                .zip(line)
                .map(|(stream, line)| Place { stream: stream.cast_unsigned(), line: line.cast_unsigned() }),
            tenant,
            key,
            journey,
            error,
            retry_after: retry_after.map(narrow),
            limit,
            idempotency_key,
            body_hash,
            replayed: replayed.map(|flag| flag != 0),
            content_type,
            duration_ms: duration_ms.map(narrow),
            request_bytes: request_bytes.map(i64::cast_unsigned),
            user_agent,
            asn: asn.map(narrow),
            country,
        }
    })
}

fn address(octets: &[u8]) -> Option<IpAddr> {
    <[u8; 4]>::try_from(octets).map(IpAddr::from).or_else(|_| <[u8; 16]>::try_from(octets).map(IpAddr::from)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_survives_a_block() {
        let full = Event {
            ts: "2027-01-01T12:04:59.123456Z".parse().unwrap(),
            id: Some("id"),
            ip: "2001:db8::7".parse().ok(),
            method: Some("POST"),
            path: "/caminho/é",
            status: 429,
            place: Some(Place { stream: u64::MAX, line: 7 }),
            tenant: Some("tenant"),
            key: Some("key"),
            journey: Some("journey"),
            error: Some("error"),
            retry_after: Some(60),
            limit: Some("limit"),
            idempotency_key: Some("idempotency key"),
            body_hash: Some("body hash"),
            replayed: Some(false),
            content_type: Some("content type"),
            duration_ms: Some(12),
            request_bytes: Some(u64::MAX),
            user_agent: Some("user agent"),
            asn: Some(u32::MAX),
            country: Some("BR"),
        };
        let bare =
            Event { ts: full.ts + 1, ip: "203.0.113.7".parse().ok(), path: "/", status: 200, ..Event::default() };
        for written in [vec![full, bare], vec![bare]] {
            let block = Batch::encode_each(&Batch::split(&written).unwrap()).unwrap().remove(0);
            let columns = codec::decode(block.parquet).unwrap();
            assert_eq!(columns.iter().flat_map(events).collect_vec(), written);
        }
    }
}
