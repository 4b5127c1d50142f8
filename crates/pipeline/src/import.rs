//! Stores a file's events in place of those that an earlier import read from the same bytes.
//!
//! A corrected source may read any field otherwise, the time included. So the earlier events are known by the
//! bytes that they came from, and not by what they say.

use headroom_formats::chunk::Chunk;
use headroom_formats::tally::Tally;
use headroom_store::blocks::imports::{self, ImportedPart};
use headroom_store::blocks::{Block, FilePart, damage};
use headroom_store::database::Store;
use headroom_store::derived::reset;
use headroom_store::error::Result;
use headroom_store::{pending, policies};

use crate::ingest;

/// A chunk of a file, and the blocks that its events make.
#[derive(Debug)]
pub struct DecodedChunk {
    pub blocks: Vec<Block>,
    pub tally: Tally,
    part: FilePart,
    chunk: Chunk,
}

impl DecodedChunk {
    pub fn new(chunk: Chunk) -> Self {
        let (batches, tally) = chunk.batches();
        let part = FilePart {
            file: chunk.stream(),
            first_line: chunk.first_line(),
            bytes: chunk.size(),
            hash: chunk.hash_of_first(chunk.size()),
        };
        let mut blocks = Block::all_of(batches);
        blocks.iter_mut().for_each(|block| block.part = Some(part));
        Self { blocks, tally, part, chunk }
    }

    /// Whether it has read the bytes of `earlier` again. A log that has grown since starts with them.
    /// A source that rejects lines which were read before is no correction, and must not cost their events.
    fn replaces(&self, earlier: &ImportedPart) -> bool {
        let FilePart { file, first_line, bytes, hash } = earlier.part;
        let starts_alike = (self.part.file, self.part.first_line) == (file, first_line);
        let reads_as_much = self.tally.rejected() == 0 || self.tally.understood() >= earlier.events;
        starts_alike && self.chunk.hash_of_first(bytes) == hash && self.tally.accepted > 0 && reads_as_much
    }
}

/// Stores the chunks' blocks, and gives how many events of earlier imports they replaced. The new are stored
/// before the old are removed, so an interruption loses nothing.
pub async fn store_chunks(store: &Store, api: &str, chunks: &[DecodedChunk]) -> Result<u64> {
    let blocks = Vec::from_iter(chunks.iter().flat_map(|chunk| &chunk.blocks).cloned());
    let parts = Vec::from_iter(chunks.iter().map(|chunk| chunk.part));
    let mut earlier = imports::starting_like(&mut *store.connection().await?, api, &parts).await?;
    earlier.retain(|earlier| chunks.iter().any(|chunk| chunk.replaces(earlier)));
    ingest::imported(store, api, &blocks).await?;
    damage::remove_repaired(&mut *store.connection().await?, api, &blocks).await?;
    if earlier.is_empty() {
        return Ok(0);
    }

    let mut tx = store.begin().await?;
    pending::wait_for_turn(&mut tx, api).await?;
    let block_ids = Vec::from_iter(earlier.into_iter().flat_map(|earlier| earlier.block_ids));
    let removed = imports::remove(&mut tx, api, &block_ids).await?;
    let versions = policies::versions(&mut *tx, api).await?;
    reset::queue_linked(&mut tx, &versions, &Vec::from_iter(removed.iter().map(|stored| stored.minute))).await?;
    tx.commit().await?;
    Ok(removed.iter().map(|stored| stored.events.cast_unsigned()).sum())
}
