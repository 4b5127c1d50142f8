//! Stores a file's events in place of those that an earlier import read from the same bytes.
//!
//! A corrected source may read any field otherwise, the time included. So the earlier events are known by the
//! bytes that they came from, and not by what they say.

use headroom_formats::chunk::Chunk;
use headroom_formats::tally::Tally;
use headroom_model::time::{DAY, Minute, Period, Time};
use itertools::Itertools;
use sqlx::{PgConnection, PgPool};

use super::{Batch, Block};
use crate::analysis::reset;
use crate::database::Store;
use crate::error::Result;
use crate::{marks, policies};

/// The lines of a file that a block was read from. A file is always cut into parts at the same places.
#[derive(Debug, Clone, Copy)]
pub(super) struct FilePart {
    /// A hash of the file's first line of data.
    pub file: u64,
    pub first_line: u64,
    pub bytes: usize,
    pub hash: u64,
}

/// A chunk of a file, and the blocks that its events make.
#[derive(Debug)]
pub struct DecodedChunk {
    pub blocks: Vec<Block>,
    pub tally: Tally,
    chunk: Chunk,
}

impl FilePart {
    /// From a block's columns `file`, `first_line`, `part_bytes` and `part_hash`.
    pub fn stored(columns: [Option<i64>; 4]) -> Option<Self> {
        let [file, first_line, bytes, hash] = columns.map(|column| column.map(i64::cast_unsigned));
        Some(Self { file: file?, first_line: first_line?, bytes: bytes? as usize, hash: hash? })
    }
}

impl DecodedChunk {
    pub fn new(chunk: Chunk) -> Result<Self> {
        let mut batch = Batch::default();
        let tally = batch.add_chunk(&chunk);
        let part = FilePart {
            file: chunk.stream(),
            first_line: chunk.first_line(),
            bytes: chunk.size(),
            hash: chunk.hash_of_first(chunk.size()),
        };
        let blocks = batch.encode()?.into_iter().map(|block| Block { part: Some(part), ..block });
        Ok(Self { blocks: blocks.collect(), tally, chunk })
    }

    /// Whether it has read the bytes of `earlier` again. A log that has grown since starts with them.
    /// A source that rejects lines which were read before is no correction, and must not cost their events.
    fn replaces(&self, earlier: FilePart, earlier_events: u64) -> bool {
        let has_same_bytes = (self.chunk.stream(), self.chunk.first_line()) == (earlier.file, earlier.first_line)
            && self.chunk.hash_of_first(earlier.bytes) == earlier.hash;
        let reads_as_much = self.tally.rejected() == 0 || self.tally.understood() >= earlier_events;
        has_same_bytes && self.tally.accepted > 0 && reads_as_much
    }
}

impl Store {
    /// Stores the chunks' blocks, and gives how many events of earlier imports they replaced. The new are stored
    /// before the old are removed, so an interruption loses nothing.
    pub async fn import(&self, api: &str, chunks: &[DecodedChunk]) -> Result<u64> {
        let blocks = Vec::from_iter(chunks.iter().flat_map(|chunk| &chunk.blocks).cloned());
        let outdated = outdated_blocks(&self.pool, api, chunks).await?;
        self.append(api, &blocks).await?;
        if outdated.is_empty() {
            return Ok(0);
        }
        let mut tx = self.pool.begin().await?;
        let replaced = remove(&mut tx, api, &outdated).await?;
        tx.commit().await?;
        Ok(replaced)
    }
}

/// The ids of the stored blocks whose parts of files `chunks` have read again.
async fn outdated_blocks(pool: &PgPool, api: &str, chunks: &[DecodedChunk]) -> Result<Vec<i64>> {
    let files = Vec::from_iter(chunks.iter().map(|decoded| decoded.chunk.stream().cast_signed()));
    let first_lines = Vec::from_iter(chunks.iter().map(|decoded| decoded.chunk.first_line().cast_signed()));
    let stored = sqlx::query!(
        r#"SELECT file, first_line, part_bytes, part_hash, sum(events)::bigint AS "events!", array_agg(id) AS "ids!"
           FROM blocks WHERE api = $1 AND file = ANY($2) AND first_line = ANY($3) GROUP BY 1, 2, 3, 4
           -- Erased requests are not stored again, so the blocks that have them must stay.
           HAVING NOT bool_or(minute IN (SELECT minute FROM erased_requests WHERE api = $1))"#,
        api,
        &files,
        &first_lines,
    );
    let mut outdated = Vec::new();
    for row in stored.fetch_all(pool).await? {
        if let Some(part) = FilePart::stored([row.file, row.first_line, row.part_bytes, row.part_hash])
            && chunks.iter().any(|chunk| chunk.replaces(part, row.events.cast_unsigned()))
        {
            outdated.extend(row.ids);
        }
    }
    Ok(outdated)
}

/// Deletes blocks, and has all that was derived from them made again. Gives how many events they held.
async fn remove(tx: &mut PgConnection, api: &str, ids: &[i64]) -> Result<u64> {
    marks::wait_for_turn(tx, api).await?;
    let removed = sqlx::query!(
        r#"DELETE FROM blocks WHERE api = $1 AND file IS NOT NULL AND id = ANY($2)
           RETURNING minute AS "minute: Minute", events"#,
        api,
        ids,
    );
    let removed = removed.fetch_all(&mut *tx).await?;
    let minutes = removed.iter().map(|row| row.minute).sorted().dedup().collect_vec();

    // An analysis passes over a minute that has no events, and so would leave its rows standing.
    let emptied = sqlx::query_scalar!(
        r#"SELECT start AS "start!: Time" FROM unnest($2::timestamptz[]) AS start
           WHERE NOT EXISTS (SELECT FROM blocks WHERE api = $1 AND minute = start)"#,
        api,
        minutes as _,
    );
    let emptied = emptied.fetch_all(&mut *tx).await?;
    for day in emptied.into_iter().map(|start| start.floor(DAY)).unique() {
        reset::forget_day(tx, api, Period::starting(day, DAY)).await?;
        reset::mark_afresh(tx, api, Period::starting(day, DAY)).await?;
    }
    let versions = policies::versions(&mut *tx, api).await?;
    reset::mark_linked(tx, &versions, &minutes).await?;
    Ok(removed.iter().map(|row| row.events.cast_unsigned()).sum())
}
