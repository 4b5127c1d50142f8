//! Converts the blocks of release 0.1.0, each of which is a Parquet file inside a zstd frame.

use std::net::IpAddr;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int64Type, UInt32Type};
use arrow_array::{Array, RecordBatch};
use bytes::Bytes;
use headroom_model::batch::Batch;
use headroom_model::event::{Event, Place};
use headroom_model::origin::{Coverage, Identity, Origin, SourceId};
use headroom_model::packing::FORMAT;
use headroom_model::time::{Minute, Time};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use rayon::prelude::*;
use sqlx::PgConnection;

use super::{Block, damage, write};
use crate::compute;
use crate::error::Result;

const BLOCKS_AT_A_TIME: i64 = 64;

/// How many blocks are still to be converted.
pub async fn count(db: &mut PgConnection) -> Result<i64> {
    Ok(sqlx::query_scalar!(r#"SELECT count(*) AS "count!" FROM blocks WHERE format = 1"#).fetch_one(db).await?)
}

/// Converts some of them, and gives how many. Zero means that none is left, even to another process.
pub async fn convert_some(tx: &mut PgConnection) -> Result<usize> {
    sqlx::query!("SELECT FROM pg_advisory_xact_lock(hashtextextended('blocks of format 1', 0))")
        .execute(&mut *tx)
        .await?;
    let rows = sqlx::query!(
        r#"SELECT api, minute AS "minute: Minute", id, events, data FROM blocks WHERE format = 1 ORDER BY api, minute LIMIT $1"#,
        BLOCKS_AT_A_TIME,
    );
    let rows = rows.fetch_all(&mut *tx).await?;
    let converted = compute(move || {
        let converted = rows.into_par_iter().map(|row| {
            let batch = read(&row.data).ok().filter(|batch| i64::from(batch.len()) == row.events);
            let block = batch.map(|batch| Block { id: row.id, ..Block::of(&batch) });
            (block.filter(|block| block.minute() == row.minute), row)
        });
        Ok(converted.collect::<Vec<_>>())
    });
    let converted = converted.await?;
    for (block, row) in &converted {
        let Some(block) = block else {
            sqlx::query!(
                "UPDATE blocks SET format = $4 WHERE api = $1 AND minute = $2 AND id = $3",
                row.api,
                row.minute.start(),
                row.id,
                i16::from(FORMAT),
            )
            .execute(&mut *tx)
            .await?;
            damage::set_aside(tx, &row.api, row.minute, row.id).await?;
            continue;
        };
        write::overwrite(tx, &row.api, std::slice::from_ref(block)).await?;
    }
    Ok(converted.len())
}

fn read(frame: &[u8]) -> Result<Batch> {
    let parquet = Bytes::from(zstd::decode_all(frame)?);
    let mut batch = Batch::default();
    for columns in ParquetRecordBatchReaderBuilder::try_new(parquet)?.build()? {
        let columns = columns?;
        (0..columns.num_rows()).for_each(|row| batch.push(&event(&columns, row)));
    }
    Ok(batch)
}

/// A column that no event used is absent.
fn event(columns: &RecordBatch, row: usize) -> Event<'_> {
    let column = |name: &str| columns.column_by_name(name).filter(|column| column.is_valid(row));
    let text = |name| Some(column(name)?.as_string_opt::<i32>()?.value(row));
    let large = |name| Some(column(name)?.as_primitive_opt::<Int64Type>()?.value(row));
    let small = |name| Some(column(name)?.as_primitive_opt::<UInt32Type>()?.value(row));
    let ip = || {
        let octets = column("ip")?.as_binary_opt::<i32>()?.value(row);
        let v4 = <[u8; 4]>::try_from(octets).map(IpAddr::from);
        v4.or_else(|_| <[u8; 16]>::try_from(octets).map(IpAddr::from)).ok()
    };
    let place = large("stream").zip(large("line"));
    Event {
        ts: Time::from_micros(large("ts").unwrap_or_default()),
        id: text("id"),
        ip: ip(),
        method: text("method"),
        path: text("path").unwrap_or_default(),
        status: small("status").unwrap_or_default() as u16,
        place: place.map(|(stream, line)| Place { stream: stream.cast_unsigned(), line: line.cast_unsigned() }),
        tenant: text("tenant"),
        key: text("key"),
        journey: text("journey"),
        error: text("error"),
        retry_after: small("retry_after"),
        limit: text("limit"),
        idempotency_key: text("idempotency_key"),
        body_hash: text("body_hash"),
        replayed: small("replayed").map(|flag| flag != 0),
        content_type: text("content_type"),
        duration_ms: small("duration_ms"),
        request_bytes: large("request_bytes").map(i64::cast_unsigned),
        user_agent: text("user_agent"),
        asn: small("asn"),
        country: text("country"),
        origin: Origin {
            source: SourceId(small("source").unwrap_or_default()),
            identity: small("identity").and_then(|number| Identity::from_repr(number as usize)).unwrap_or_default(),
            coverage: small("coverage").and_then(|number| Coverage::from_repr(number as usize)).unwrap_or_default(),
        },
        ..Event::default()
    }
}
