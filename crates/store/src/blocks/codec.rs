//! Arrow columns as zstd Parquet, and back.

use std::sync::{Arc, LazyLock};

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Schema};
use bytes::Bytes;
use itertools::Itertools;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::file::properties::{EnabledStatistics, WriterProperties};

use crate::Result;

/// Few enough that the events made from them stay in the processor's cache.
const ROWS_AT_A_TIME: usize = 1_024;

static PROPERTIES: LazyLock<WriterProperties> = LazyLock::new(|| {
    // A block is always read whole, so statistics and indexes would only take up room.
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true);
    // These rarely repeat, so a dictionary would cost time and save nothing.
    let rising = ["ts", "line"].map(|column| (column, Encoding::DELTA_BINARY_PACKED));
    let unique = ["id", "path", "journey", "idempotency_key", "body_hash"]
        .map(|column| (column, Encoding::DELTA_LENGTH_BYTE_ARRAY));
    for (column, encoding) in rising.into_iter().chain(unique) {
        properties =
            properties.set_column_dictionary_enabled(column.into(), false).set_column_encoding(column.into(), encoding);
    }
    properties.build()
});

/// Columns without a value are left out.
pub(super) fn encode(columns: &RecordBatch) -> Result<Bytes> {
    let used = columns.columns().iter().positions(|column| column.null_count() < column.len());
    let columns = columns.project(&used.collect_vec())?;
    let options = ArrowWriterOptions::new().with_properties(PROPERTIES.clone()).with_skip_arrow_metadata(true);
    let mut writer = ArrowWriter::try_new_with_options(Vec::new(), columns.schema(), options)?;
    writer.write(&columns)?;
    Ok(writer.into_inner()?.into())
}

/// Text comes back as views, which point into a dictionary instead of copying from it.
pub(super) fn decode(parquet: Bytes) -> Result<Vec<RecordBatch>> {
    let stored = ArrowReaderMetadata::load(&parquet, ArrowReaderOptions::new())?;
    let fields = stored.schema().fields().iter().map(|field| match field.data_type() {
        DataType::Utf8 => Arc::new(field.as_ref().clone().with_data_type(DataType::Utf8View)),
        _ => field.clone(),
    });
    let as_views = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields.collect_vec())));
    let metadata = ArrowReaderMetadata::try_new(stored.metadata().clone(), as_views)?;
    let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(parquet, metadata).with_batch_size(ROWS_AT_A_TIME);
    Ok(reader.build()?.try_collect()?)
}
