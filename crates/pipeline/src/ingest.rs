//! Stores the events that arrive, without bringing back any that Headroom has forgotten.

use headroom_analysis::around::Around;
use headroom_store::blocks::Block;
use headroom_store::blocks::write::{self, Arrival};
use headroom_store::database::{Connection, Store};
use headroom_store::error::Result;
use headroom_store::upkeep::retention;
use itertools::Itertools;

use crate::erase::repeats;

/// Stores events that were read from a file, in one commit.
pub async fn imported(store: &Store, api: &str, blocks: &[Block]) -> Result<()> {
    append(&mut *store.connection().await?, api, blocks.to_vec(), Arrival::Imported).await
}

/// The same for events that are reported as they happen.
pub async fn posted(store: &Store, api: &str, blocks: &[Block]) -> Result<()> {
    let mut db = store.connection_for_posts().await?;
    let blocks = retention::without_removed_days(&mut db, api, blocks).await?;
    append(&mut db, api, blocks, Arrival::Posted).await
}

async fn append(db: &mut Connection, api: &str, blocks: Vec<Block>, arrival: Arrival) -> Result<()> {
    let blocks = repeats::without_erased(db, api, blocks).await?;
    let readers = blocks.iter().flat_map(|block| Around::minutes_reading(block.since));
    write::append(db, api, &blocks, arrival, &readers.sorted().dedup().collect_vec()).await
}
