//! Finds and removes the blocks that earlier imports read from the same parts of files.

use headroom_model::time::Minute;
use sqlx::PgConnection;

use super::FilePart;
use super::read::StoredMinute;
use crate::error::Result;

/// The blocks that one import made of one part of a file.
#[derive(Debug)]
pub struct ImportedPart {
    pub part: FilePart,
    pub events: u64,
    pub block_ids: Vec<i64>,
}

/// Those that start where one of `parts` does.
pub async fn starting_like(db: &mut PgConnection, api: &str, parts: &[FilePart]) -> Result<Vec<ImportedPart>> {
    let stored = sqlx::query!(
        r#"SELECT file, first_line, part_bytes, part_hash, sum(events)::bigint AS "events!", array_agg(id) AS "ids!"
           FROM blocks WHERE api = $1 AND file = ANY($2) AND first_line = ANY($3) GROUP BY 1, 2, 3, 4
           -- Erased requests are not stored again, so the blocks that have them must stay.
           HAVING NOT bool_or(minute IN (SELECT minute FROM erased_requests WHERE api = $1))"#,
        api,
        &Vec::from_iter(parts.iter().map(|part| part.file.cast_signed())),
        &Vec::from_iter(parts.iter().map(|part| part.first_line.cast_signed())),
    );
    Ok(Vec::from_iter(stored.fetch_all(db).await?.into_iter().filter_map(|row| {
        let part = FilePart::stored([row.file, row.first_line, row.part_bytes, row.part_hash])?;
        Some(ImportedPart { part, events: row.events.cast_unsigned(), block_ids: row.ids })
    })))
}

/// Gives the minutes that lost blocks, in order, and how many events those held.
pub async fn remove(tx: &mut PgConnection, api: &str, block_ids: &[i64]) -> Result<Vec<StoredMinute>> {
    let removed = sqlx::query_as!(
        StoredMinute,
        r#"WITH removed AS (DELETE FROM blocks WHERE api = $1 AND file IS NOT NULL AND id = ANY($2) RETURNING minute, events)
           SELECT minute AS "minute!: Minute", sum(events)::bigint AS "events!" FROM removed GROUP BY 1 ORDER BY 1"#,
        api,
        block_ids,
    );
    Ok(removed.fetch_all(tx).await?)
}
