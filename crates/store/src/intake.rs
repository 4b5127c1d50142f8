//! Stores the events that arrive, without bringing back any that Headroom has forgotten.

use crate::blocks::{self, Arrival, Block};
use crate::database::Store;
use crate::error::Result;
use crate::upkeep::{erasure, retention};

impl Store {
    /// Stores imported events, in one commit.
    pub async fn append(&self, api: &str, blocks: &[Block]) -> Result<()> {
        let blocks = erasure::without_erased(&self.pool, api, blocks.to_vec()).await?;
        blocks::append(&self.pool, api, &blocks, Arrival::Imported).await
    }

    /// The same for events that are reported as they happen.
    pub async fn append_live(&self, api: &str, blocks: &[Block]) -> Result<()> {
        let blocks = retention::without_removed_days(&self.posts, api, blocks).await?;
        let blocks = erasure::without_erased(&self.posts, api, blocks).await?;
        blocks::append(&self.posts, api, &blocks, Arrival::Posted).await
    }
}
