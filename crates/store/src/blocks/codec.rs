//! Arrow columns as a Parquet file inside a zstd frame, and back.
//!
//! Parquet's own compression sets up zstd anew for each column, which costs a small block more than all else.

use std::cell::RefCell;
use std::io::{self, Write};
use std::sync::{Arc, LazyLock};

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use bytes::Bytes;
use itertools::Itertools;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use zstd::bulk::Decompressor;
use zstd::zstd_safe::{CCtx, CParameter, get_frame_content_size};

use super::columns::{ENCODINGS, Rows, decoded_type};
use crate::error::Result;

/// Few enough that the allocator reuses their buffers.
const ROWS_AT_A_TIME: usize = 8_192;
const ZSTD_LEVEL: i32 = 1;
/// A shorter column does not repay an entropy table of its own.
const LONG_COLUMN_BYTES: u64 = 256;

thread_local! {
    static COMPRESSOR: RefCell<CCtx<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

static PROPERTIES: LazyLock<WriterProperties> = LazyLock::new(|| {
    // A block is always read whole, so statistics and indexes would only take up room.
    let mut properties =
        WriterProperties::builder().set_statistics_enabled(EnabledStatistics::None).set_offset_index_disabled(true);
    for (column, encoding) in ENCODINGS.iter().filter_map(|&(column, encoding)| Some((column, encoding?))) {
        properties =
            properties.set_column_dictionary_enabled(column.into(), false).set_column_encoding(column.into(), encoding);
    }
    properties.build()
});

pub(super) fn encode(columns: &RecordBatch) -> Result<Bytes> {
    let options = ArrowWriterOptions::new().with_properties(PROPERTIES.clone()).with_skip_arrow_metadata(true);
    let mut writer = ArrowWriter::try_new_with_options(Vec::new(), columns.schema(), options)?;
    writer.write(columns)?;
    let metadata = writer.finish()?;
    let ranges = metadata.row_groups().iter().flat_map(|group| group.columns()).map(|column| column.byte_range());
    let ends =
        ranges.filter(|&(_, length)| length >= LONG_COLUMN_BYTES).map(|(start, length)| (start + length) as usize);
    Ok(COMPRESSOR.with_borrow_mut(|context| compress(context, writer.inner(), ends))?.into())
}

/// zstd starts afresh at each of `ends`, since one column's bytes say nothing of the next one's.
fn compress(context: &mut CCtx<'static>, file: &[u8], ends: impl Iterator<Item = usize>) -> io::Result<Vec<u8>> {
    let mut frame = zstd::Encoder::with_context(Vec::new(), context);
    frame.set_parameter(CParameter::CompressionLevel(ZSTD_LEVEL))?;
    frame.set_pledged_src_size(Some(file.len() as u64))?;
    for (start, end) in [0].into_iter().chain(ends).chain([file.len()]).tuple_windows() {
        frame.write_all(&file[start..end])?;
        frame.flush()?;
    }
    frame.finish()
}

fn decompress(frame: &[u8]) -> io::Result<Bytes> {
    let size = get_frame_content_size(frame).ok().flatten().ok_or_else(|| io::Error::other("a block is damaged"))?;
    Ok(DECOMPRESSOR.with_borrow_mut(|context| context.decompress(frame, size as usize))?.into())
}

pub(super) fn decode(frame: &[u8]) -> Result<Vec<Rows>> {
    let parquet = decompress(frame)?;
    let stored = ArrowReaderMetadata::load(&parquet, ArrowReaderOptions::new())?;
    let fields = stored.schema().fields().iter().map(|field| {
        field.as_ref().clone().with_data_type(decoded_type(field.name()).unwrap_or(field.data_type().clone()))
    });
    let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields.collect_vec())));
    let metadata = ArrowReaderMetadata::try_new(stored.metadata().clone(), options)?;
    let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(parquet, metadata).with_batch_size(ROWS_AT_A_TIME);
    reader.build()?.map(|columns| Rows::new(&columns?)).collect()
}
