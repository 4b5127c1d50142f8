//! Adds whole rows to a table with `COPY`, which costs Postgres far less than an `INSERT` of an array does.

use bytes::{Buf, BufMut};
use sqlx::postgres::PgArgumentBuffer;
use sqlx::{Encode, PgConnection, Postgres, Type, TypeInfo};

use crate::error::{Error, Result};

/// The signature, then no flags and no extension.
const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const TRAILER: i16 = -1;
/// Postgres stores these while the next are encoded.
const BYTES_AT_A_TIME: usize = 64 << 10;

/// The table is the one whose row type `Row` is.
pub(super) async fn copy<Row>(tx: &mut PgConnection, rows: Vec<&Row>) -> Result<()>
where
    Row: Type<Postgres> + for<'q> Encode<'q, Postgres> + Sync,
{
    if rows.is_empty() {
        return Ok(());
    }
    let mut copying = tx.copy_in_raw(&format!("COPY {} FROM STDIN (FORMAT binary)", Row::type_info().name())).await?;
    let (mut tuples, mut record) = (HEADER.to_vec(), PgArgumentBuffer::default());
    for row in rows {
        record.clear();
        let _ = row.encode_by_ref(&mut record).map_err(Error::internal)?;
        put_tuple(&mut tuples, &record);
        if tuples.len() >= BYTES_AT_A_TIME {
            copying.send(&tuples[..]).await?;
            tuples.clear();
            // Clearing it keeps the note that sqlx makes of each field of our own types.
            record = PgArgumentBuffer::default();
        }
    }
    tuples.put_i16(TRAILER);
    copying.send(tuples).await?;
    copying.finish().await?;
    Ok(())
}

/// A tuple is a record without the types of its fields. Within a field, sqlx leaves the ids of our own types
/// at zero, which Postgres allows.
fn put_tuple(tuples: &mut Vec<u8>, mut record: &[u8]) {
    tuples.put_i16(record.get_i32() as i16);
    while record.has_remaining() {
        let (_type, length) = (record.get_u32(), record.get_i32());
        tuples.put_i32(length);
        tuples.put((&mut record).take(length.max(0) as usize));
    }
}
