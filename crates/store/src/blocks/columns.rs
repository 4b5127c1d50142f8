//! Events as Arrow columns, and back. A column that no event uses costs next to nothing.

use std::net::IpAddr;
use std::sync::{Arc, LazyLock};

use arrow_array::builder::{ArrayBuilder, BinaryBuilder, Int64Builder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, RecordBatch, new_null_array};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use headroom_engine::{Coverage, Event, Identity, Place, SourceId, Time};

use crate::Result;

/// One of the three kinds of column that a block has.
trait Column: ArrayBuilder {
    type Value<'a>;
    const TYPE: DataType;

    fn empty() -> Self;
    fn push(&mut self, value: Option<Self::Value<'_>>);
    fn read(column: &ArrayRef) -> impl Iterator<Item = Option<Self::Value<'_>>>;
}

type Text = StringBuilder;
type Number = Int64Builder;
type Address = BinaryBuilder;

impl Column for Text {
    type Value<'a> = &'a str;
    const TYPE: DataType = DataType::Utf8;

    fn empty() -> Self {
        Self::with_capacity(0, 0)
    }

    #[inline]
    fn push(&mut self, text: Option<&str>) {
        self.append_option(text);
    }

    fn read(column: &ArrayRef) -> impl Iterator<Item = Option<&str>> {
        column.as_string_view().iter()
    }
}

impl Column for Number {
    type Value<'a> = i64;
    const TYPE: DataType = DataType::Int64;

    fn empty() -> Self {
        Self::with_capacity(0)
    }

    #[inline]
    fn push(&mut self, number: Option<i64>) {
        self.append_option(number);
    }

    fn read(column: &ArrayRef) -> impl Iterator<Item = Option<i64>> {
        column.as_primitive::<Int64Type>().iter()
    }
}

impl Column for Address {
    type Value<'a> = IpAddr;
    const TYPE: DataType = DataType::Binary;

    fn empty() -> Self {
        Self::with_capacity(0, 0)
    }

    #[inline]
    fn push(&mut self, ip: Option<IpAddr>) {
        match ip {
            Some(IpAddr::V4(ip)) => self.append_value(ip.octets()),
            Some(IpAddr::V6(ip)) => self.append_value(ip.octets()),
            None => self.append_null(),
        }
    }

    fn read(column: &ArrayRef) -> impl Iterator<Item = Option<IpAddr>> {
        let v4 = |octets: &[u8]| <[u8; 4]>::try_from(octets).ok().map(IpAddr::from);
        let v6 = |octets: &[u8]| <[u8; 16]>::try_from(octets).ok().map(IpAddr::from);
        column.as_binary::<i32>().iter().map(move |octets| v4(octets?).or_else(|| v6(octets?)))
    }
}

/// A column comes into being with its first value, after a null for each row before.
#[inline]
fn push<C: Column>(column: &mut Option<Box<C>>, rows_before: usize, value: Option<C::Value<'_>>) {
    if column.is_some() || value.is_some() {
        let column = column.get_or_insert_with(|| {
            let mut column = Box::new(C::empty());
            (0..rows_before).for_each(|_| column.push(None));
            column
        });
        column.push(value);
    }
}

/// Each column is its name and kind, how to get it from an `event`, and how to put a `value` back.
macro_rules! columns {
    (|$event:ident, $value:ident| $($name:ident: $type:ty = $get:expr => $put:expr;)*) => {
        pub(super) static SCHEMA: LazyLock<SchemaRef> =
            LazyLock::new(|| Arc::new(Schema::new(vec![$(Field::new(stringify!($name), <$type>::TYPE, true)),*])));

        #[derive(Debug, Default)]
        pub(super) struct Columns {
            rows: usize,
            $($name: Option<Box<$type>>,)*
        }

        impl Columns {
            pub fn push(&mut self, $event: &Event) {
                $(push(&mut self.$name, self.rows, $get);)*
                self.rows += 1;
            }

            pub fn finish(self) -> Result<RecordBatch> {
                let columns = vec![$(match self.$name {
                    Some(mut column) => ArrayBuilder::finish(&mut *column),
                    None => new_null_array(&<$type>::TYPE, self.rows),
                }),*];
                Ok(RecordBatch::try_new(SCHEMA.clone(), columns)?)
            }
        }

        /// The events of a decoded block, borrowing their text from it.
        pub(super) fn to_events(columns: &RecordBatch) -> Vec<Event<'_>> {
            let mut events = vec![Event::default(); columns.num_rows()];
            $(if let Some(column) = columns.column_by_name(stringify!($name)) {
                for ($event, value) in events.iter_mut().zip(<$type>::read(column)) {
                    if let Some($value) = value {
                        $put;
                    }
                }
            })*
            events
        }
    };
}

// Stored blocks are read by these names. A column may be added, but never renamed.
columns! { |event, value|
    ts: Number = Some(event.ts.micros()) => event.ts = Time::from_micros(value);
    id: Text = event.id => event.id = Some(value);
    ip: Address = event.ip => event.ip = Some(value);
    method: Text = event.method => event.method = Some(value);
    path: Text = Some(event.path) => event.path = value;
    status: Number = Some(i64::from(event.status)) => event.status = value as u16;
    stream: Number = event.place.map(|place| place.stream.cast_signed()) => place(event).stream = value.cast_unsigned();
    line: Number = event.place.map(|place| place.line.cast_signed()) => place(event).line = value.cast_unsigned();
    tenant: Text = event.tenant => event.tenant = Some(value);
    key: Text = event.key => event.key = Some(value);
    journey: Text = event.journey => event.journey = Some(value);
    error: Text = event.error => event.error = Some(value);
    retry_after: Number = event.retry_after.map(i64::from) => event.retry_after = Some(value as u32);
    limit: Text = event.limit => event.limit = Some(value);
    idempotency_key: Text = event.idempotency_key => event.idempotency_key = Some(value);
    body_hash: Text = event.body_hash => event.body_hash = Some(value);
    replayed: Number = event.replayed.map(i64::from) => event.replayed = Some(value != 0);
    content_type: Text = event.content_type => event.content_type = Some(value);
    duration_ms: Number = event.duration_ms.map(i64::from) => event.duration_ms = Some(value as u32);
    request_bytes: Number = event.request_bytes.map(u64::cast_signed) => event.request_bytes = Some(value.cast_unsigned());
    user_agent: Text = event.user_agent => event.user_agent = Some(value);
    asn: Number = event.asn.map(i64::from) => event.asn = Some(value as u32);
    country: Text = event.country => event.country = Some(value);
    // Only in the thinned copy of a flood, which is never stored.
    folded: Number = unless_zero(event.folded.into()) => event.folded = value as u32;
    source: Number = unless_zero(event.origin.source.0.into()) => event.origin.source = SourceId(value as u32);
    identity: Number = unless_zero(event.origin.identity as i64)
        => event.origin.identity = Identity::from_repr(value as usize).unwrap_or_default();
    coverage: Number = unless_zero(event.origin.coverage as i64)
        => event.origin.coverage = Coverage::from_repr(value as usize).unwrap_or_default();
}

fn place<'a>(event: &'a mut Event) -> &'a mut Place {
    event.place.get_or_insert(Place { stream: 0, line: 0 })
}

/// Leaves a default out, so that its column need not exist.
fn unless_zero(number: i64) -> Option<i64> {
    (number != 0).then_some(number)
}
