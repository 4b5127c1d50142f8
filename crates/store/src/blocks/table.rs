//! Events as a Parquet file for other tools: the native format's fields, in the types that people expect.

use std::io::Write;
use std::net::IpAddr;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int64Type, TimestampMicrosecondType, UInt32Type};
use arrow_array::{ArrayRef, BooleanArray, RecordBatch, StringArray, new_null_array};
use headroom_model::event::Event;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::WriterProperties;

use super::columns::{Columns, SCHEMA};
use crate::error::Result;

/// Columns of a block that are no field of an event.
const INTERNAL: [&str; 6] = ["stream", "line", "folded", "source", "identity", "coverage"];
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

fn rows(events: &[Event]) -> Result<RecordBatch> {
    let mut columns = Columns::default();
    events.iter().for_each(|event| columns.push(event));
    let stored = events.first().map(|_| columns.finish()).transpose()?;
    let public = SCHEMA.fields().iter().filter(|field| !INTERNAL.contains(&field.name().as_str())).map(|field| {
        let name = field.name().as_str();
        let column = stored.as_ref().and_then(|stored| stored.column_by_name(name)).cloned();
        let column = column.unwrap_or_else(|| new_null_array(field.data_type(), events.len()));
        let column: ArrayRef = match name {
            "ts" => {
                let micros = column.as_primitive::<Int64Type>();
                Arc::new(micros.reinterpret_cast::<TimestampMicrosecondType>().with_timezone_utc())
            }
            "ip" => addresses_as_text(events.iter().map(|event| event.ip)),
            "client_ip" => addresses_as_text(events.iter().map(|event| event.client_ip)),
            "replayed" => Arc::new(BooleanArray::from_iter(events.iter().map(|event| event.replayed))),
            _ => match column.as_primitive_opt::<UInt32Type>() {
                Some(small) => Arc::new(small.unary::<_, Int64Type>(i64::from)),
                None => column.clone(),
            },
        };
        (name, column, true)
    });
    Ok(RecordBatch::try_from_iter_with_nullable(public)?)
}

fn addresses_as_text(addresses: impl Iterator<Item = Option<IpAddr>>) -> ArrayRef {
    Arc::new(StringArray::from_iter(addresses.map(|ip| Some(ip?.to_string()))))
}
