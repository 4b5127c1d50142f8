//! Events as Arrow columns, and back. A column that no event uses costs next to nothing.

use std::sync::{Arc, LazyLock};

use arrow_array::RecordBatch;
use arrow_array::builder::ArrayBuilder;
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use headroom_model::event::{Event, Place};
use headroom_model::origin::{Coverage, Identity, SourceId};
use headroom_model::policy::Policy;
use headroom_model::request::{Events, Request};
use headroom_model::time::Time;
use parquet::basic::Encoding;

use super::kinds::{Address, Kind, Large, Rising, Small, Text, Word};
use crate::error::Result;

/// A column comes into being with its first value, after a null for each row before.
#[inline(always)]
fn push<K: Kind>(column: &mut Option<Box<K::Builder>>, rows_before: usize, value: Option<K::Value<'_>>) {
    if column.is_some() || value.is_some() {
        K::push(column.get_or_insert_with(|| nulls::<K>(rows_before)), value);
    }
}

#[cold]
fn nulls<K: Kind>(rows: usize) -> Box<K::Builder> {
    let mut column = Box::new(K::builder());
    (0..rows).for_each(|_| K::push(&mut column, None));
    column
}

fn open<K: Kind>(columns: &RecordBatch, name: &str) -> Result<Option<K::Array>, ArrowError> {
    let other_type = || ArrowError::SchemaError(format!("the column `{name}` has another type"));
    columns.column_by_name(name).map(|column| K::open(column).ok_or_else(other_type)).transpose()
}

/// Each column is its name and kind, how to get it from an `event`, and how to put a `value` back.
macro_rules! columns {
    (|$event:ident, $value:ident| $($name:ident: $kind:ty = $get:expr => $put:expr;)*) => {
        pub(super) static SCHEMA: LazyLock<SchemaRef> =
            LazyLock::new(|| Arc::new(Schema::new(vec![$(Field::new(stringify!($name), <$kind>::TYPE, true)),*])));

        pub(super) const ENCODINGS: &[(&str, Option<Encoding>)] = &[$((stringify!($name), <$kind>::ENCODING)),*];

        pub(super) fn decoded_type(name: &str) -> Option<DataType> {
            match name {
                $(stringify!($name) => Some(<$kind>::decoded_type()),)*
                _ => None,
            }
        }

        /// Events on their way into a block.
        #[derive(Debug, Default)]
        pub(super) struct Columns {
            rows: usize,
            $($name: Option<Box<<$kind as Kind>::Builder>>,)*
        }

        impl Columns {
            pub fn push(&mut self, $event: &Event) {
                $(push::<$kind>(&mut self.$name, self.rows, $get);)*
                self.rows += 1;
            }

            /// Without the columns that no event uses.
            pub fn finish(self) -> Result<RecordBatch> {
                let all = [$(self.$name.map(|mut column| (stringify!($name), ArrayBuilder::finish(&mut *column)))),*];
                Ok(RecordBatch::try_from_iter(all.into_iter().flatten())?)
            }
        }

        /// Some of a decoded block's events.
        #[derive(Debug, Clone)]
        pub(super) struct Rows {
            rows: u32,
            $($name: Option<<$kind as Kind>::Array>,)*
        }

        impl Rows {
            pub fn new(columns: &RecordBatch) -> Result<Self> {
                Ok(Self { rows: columns.num_rows() as u32, $($name: open::<$kind>(columns, stringify!($name))?,)* })
            }
        }

        impl Events for Rows {
            #[inline(always)]
            fn get(&self, row: u32) -> Event<'_> {
                let mut all = Event::default();
                let $event = &mut all;
                $(if let Some($value) = self.$name.as_ref().and_then(|column| <$kind>::get(column, row as usize)) {
                    $put;
                })*
                all
            }

            fn id(&self, row: u32) -> Option<&str> {
                Text::get(self.id.as_ref()?, row as usize)
            }

            fn idempotency_key(&self, row: u32) -> Option<&str> {
                Text::get(self.idempotency_key.as_ref()?, row as usize)
            }

            fn user_agent(&self, row: u32) -> Option<&str> {
                Word::get(self.user_agent.as_ref()?, row as usize)
            }
        }
    };
}

// Stored blocks are read by these names and kinds. A column may be added, but never changed.
columns! { |event, value|
    ts: Rising = Some(event.ts.micros()) => event.ts = Time::from_micros(value);
    id: Text = event.id => event.id = Some(value);
    ip: Address = event.ip => event.ip = Some(value);
    method: Word = event.method => event.method = Some(value);
    path: Text = Some(event.path) => event.path = value;
    status: Small = Some(event.status.into()) => event.status = value as u16;
    stream: Large = event.place.map(|place| place.stream.cast_signed()) => place(event).stream = value.cast_unsigned();
    line: Rising = event.place.map(|place| place.line.cast_signed()) => place(event).line = value.cast_unsigned();
    tenant: Word = event.tenant => event.tenant = Some(value);
    key: Word = event.key => event.key = Some(value);
    journey: Text = event.journey => event.journey = Some(value);
    error: Word = event.error => event.error = Some(value);
    retry_after: Small = event.retry_after => event.retry_after = Some(value);
    limit: Word = event.limit => event.limit = Some(value);
    idempotency_key: Text = event.idempotency_key => event.idempotency_key = Some(value);
    body_hash: Text = event.body_hash => event.body_hash = Some(value);
    replayed: Small = event.replayed.map(u32::from) => event.replayed = Some(value != 0);
    content_type: Word = event.content_type => event.content_type = Some(value);
    duration_ms: Small = event.duration_ms => event.duration_ms = Some(value);
    request_bytes: Large = event.request_bytes.map(u64::cast_signed) => event.request_bytes = Some(value.cast_unsigned());
    user_agent: Word = event.user_agent => event.user_agent = Some(value);
    asn: Small = event.asn => event.asn = Some(value);
    country: Word = event.country => event.country = Some(value);
    refusal_status: Small = event.refusal_status.map(u32::from) => event.refusal_status = Some(value as u16);
    upstream_status: Small = event.upstream_status.map(u32::from) => event.upstream_status = Some(value as u16);
    host: Word = event.host => event.host = Some(value);
    client_ip: Address = event.client_ip => event.client_ip = Some(value);
    // Only in the thinned copy of a flood, which is never stored.
    folded: Small = unless_zero(event.folded) => event.folded = value;
    source: Small = unless_zero(event.origin.source.0) => event.origin.source = SourceId(value);
    identity: Small = unless_zero(event.origin.identity as u32)
        => event.origin.identity = Identity::from_repr(value as usize).unwrap_or_default();
    coverage: Small = unless_zero(event.origin.coverage as u32)
        => event.origin.coverage = Coverage::from_repr(value as usize).unwrap_or_default();
}

impl Rows {
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        (0..self.rows).map(|row| self.get(row))
    }

    pub fn requests<'a>(all: &'a [Self], policy: &'a Policy) -> Vec<Request<'a>> {
        let mut requests = Vec::with_capacity(all.iter().map(|rows| rows.rows as usize).sum());
        all.iter().for_each(|rows| requests.extend((0..rows.rows).map(|row| policy.route_row(rows, row))));
        requests
    }
}

fn place<'a>(event: &'a mut Event) -> &'a mut Place {
    event.place.get_or_insert(Place { stream: 0, line: 0 })
}

/// Leaves a default out, so that its column need not exist.
fn unless_zero(number: u32) -> Option<u32> {
    (number != 0).then_some(number)
}
