//! The worker: analyses pending minutes, giving each API a pass in turn.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use headroom_store::{Result, Store, Turn};

/// Marks may come from any replica or command, so the database is asked for them.
const POLL: Duration = Duration::from_millis(200);
const LONGEST_REST: Duration = Duration::from_secs(1);

pub async fn analyse_forever(store: Store) -> Infallible {
    loop {
        let started = Instant::now();
        match round(&store).await {
            Ok(true) => {}
            // A live minute is pending again at once. Resting as long as its pass took leaves time to ingest.
            Ok(false) => tokio::time::sleep(started.elapsed().clamp(POLL, LONGEST_REST)).await,
            Err(error) => {
                tracing::warn!(%error, "analysis is paused");
                tokio::time::sleep(LONGEST_REST).await;
            }
        }
    }
}

/// Gives whether any API has a backlog.
async fn round(store: &Store) -> Result<bool> {
    let mut has_more = false;
    for api in store.apis_with_pending_minutes().await? {
        has_more |= store.analyse(&api, Turn::Skip).await?.has_more;
    }
    Ok(has_more)
}
