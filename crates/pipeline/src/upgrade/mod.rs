//! Opens a database, and finishes what the migrations of an upgrade cannot do in SQL.

mod secrets;

use headroom_store::blocks::format_1;
use headroom_store::database::Connection;
use headroom_store::database::{Server, Store};
use headroom_store::derived::hits_of_format_1;
use headroom_store::error::Result;

/// `progress` is told how many rows have been converted and how many there are, if there are any.
/// It is told first of blocks, and then of hits.
pub async fn open(server: Server, mut progress: impl FnMut(u64, u64)) -> Result<Store> {
    let store = server.open().await?;
    let blocks = format_1::count(&mut *store.connection().await?).await?;
    convert(&store, blocks, format_1::convert_some, &mut progress).await?;
    // This also changes the hits, and must do so while they are rows.
    secrets::fingerprint_stored(&store).await?;
    let hits = hits_of_format_1::count(&mut *store.connection().await?).await?;
    convert(&store, hits, hits_of_format_1::convert_some, &mut progress).await?;
    Ok(store)
}

/// Each call of `convert_some` is one transaction, so a conversion that is killed goes on from where it was.
async fn convert(
    store: &Store,
    rows: i64,
    convert_some: impl AsyncFn(&mut Connection) -> Result<usize>,
    mut progress: impl FnMut(u64, u64),
) -> Result<()> {
    let (mut done, total) = (0, rows.unsigned_abs());
    while done < total {
        progress(done, total);
        let mut tx = store.begin().await?;
        let converted = convert_some(&mut tx).await?;
        tx.commit().await?;
        // Another process may have converted the rest.
        done = if converted == 0 { total } else { done + converted as u64 };
    }
    Ok(())
}
