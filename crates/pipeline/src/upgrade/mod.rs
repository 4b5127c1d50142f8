//! Opens a database, and finishes what the migrations of an upgrade cannot do in SQL.

mod secrets;

use headroom_store::blocks::format_1;
use headroom_store::database::{Server, Store};
use headroom_store::error::Result;

/// `progress` is told how many blocks have been converted and how many there are, if there are any.
pub async fn open(server: Server, progress: impl FnMut(u64, u64)) -> Result<Store> {
    let store = server.open().await?;
    convert_blocks(&store, progress).await?;
    secrets::fingerprint_stored(&store).await?;
    Ok(store)
}

/// Each few blocks are one transaction, so a conversion that is killed goes on from where it was.
async fn convert_blocks(store: &Store, mut progress: impl FnMut(u64, u64)) -> Result<()> {
    let total = format_1::count(&mut *store.connection().await?).await?.unsigned_abs();
    let mut done = 0;
    while done < total {
        progress(done, total);
        let mut tx = store.begin().await?;
        let converted = format_1::convert_some(&mut tx).await?;
        tx.commit().await?;
        // Another process may have converted the rest.
        done = if converted == 0 { total } else { done + converted as u64 };
    }
    Ok(())
}
