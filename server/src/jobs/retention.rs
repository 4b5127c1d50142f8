//! Applies retention on starting, and then every hour.

use std::time::Duration;

use headroom_store::database::Store;

const INTERVAL: Duration = Duration::from_secs(3_600);

pub async fn expire_forever(store: Store) -> ! {
    loop {
        if let Err(error) = store.remove_expired_days().await {
            tracing::warn!(%error, "retention is put off for an hour");
        }
        tokio::time::sleep(INTERVAL).await;
    }
}
