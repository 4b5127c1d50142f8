//! Events as a Parquet file for other tools: the native format's fields, in the types that people expect.

use std::io::Write;
use std::net::IpAddr;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Int64Array, RecordBatch, StringArray, TimestampMicrosecondArray};
use headroom_model::event::Event;
use headroom_store::error::Result;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::WriterProperties;

const ROW_GROUP_BYTES: usize = 32 << 20;

pub struct ParquetTable<W: Write>(ArrowWriter<W>);

impl<W: Write + Send> ParquetTable<W> {
    pub fn new(file: W) -> Result<Self> {
        let properties = WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default()));
        Ok(Self(ArrowWriter::try_new(file, rows(&[])?.schema(), Some(properties.build()))?))
    }

    pub fn write(&mut self, events: &[Event]) -> Result<()> {
        self.0.write(&rows(events)?)?;
        if self.0.memory_size() > ROW_GROUP_BYTES {
            self.0.flush()?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.0.close()?;
        Ok(())
    }
}

fn rows<'a>(events: &[Event<'a>]) -> Result<RecordBatch> {
    let text = |field: fn(&Event<'a>) -> Option<&'a str>| -> ArrayRef {
        Arc::new(StringArray::from_iter(events.iter().map(field)))
    };
    let number =
        |field: fn(&Event) -> Option<i64>| -> ArrayRef { Arc::new(Int64Array::from_iter(events.iter().map(field))) };
    let address = |field: fn(&Event) -> Option<IpAddr>| -> ArrayRef {
        Arc::new(StringArray::from_iter(events.iter().map(|event| Some(field(event)?.to_string()))))
    };
    let times = TimestampMicrosecondArray::from_iter_values(events.iter().map(|event| event.ts.micros()));
    let columns: [(&str, ArrayRef); _] = [
        ("ts", Arc::new(times.with_timezone_utc())),
        ("id", text(|event| event.id)),
        ("ip", address(|event| event.ip)),
        ("method", text(|event| event.method)),
        ("path", text(|event| Some(event.path))),
        ("status", number(|event| Some(event.status.into()))),
        ("tenant", text(|event| event.tenant)),
        ("key", text(|event| event.key)),
        ("journey", text(|event| event.journey)),
        ("error", text(|event| event.error)),
        ("retry_after", number(|event| event.retry_after.map(i64::from))),
        ("limit", text(|event| event.limit)),
        ("idempotency_key", text(|event| event.idempotency_key)),
        ("body_hash", text(|event| event.body_hash)),
        ("replayed", Arc::new(BooleanArray::from_iter(events.iter().map(|event| event.replayed)))),
        ("content_type", text(|event| event.content_type)),
        ("duration_ms", number(|event| event.duration_ms.map(i64::from))),
        ("request_bytes", number(|event| event.request_bytes.map(u64::cast_signed))),
        ("user_agent", text(|event| event.user_agent)),
        ("asn", number(|event| event.asn.map(i64::from))),
        ("country", text(|event| event.country)),
        ("refusal_status", number(|event| event.refusal_status.map(i64::from))),
        ("upstream_status", number(|event| event.upstream_status.map(i64::from))),
        ("host", text(|event| event.host)),
        ("client_ip", address(|event| event.client_ip)),
    ];
    Ok(RecordBatch::try_from_iter_with_nullable(columns.map(|(name, column)| (name, column, true)))?)
}
