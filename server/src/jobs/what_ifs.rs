//! Runs queued what-ifs, one at a time on each replica.

use std::time::Duration;

use headroom_store::database::Store;

const POLL: Duration = Duration::from_millis(500);

pub async fn replay_forever(store: Store) -> ! {
    loop {
        match store.take_what_if().await {
            Ok(Some(job)) => match store.run_what_if(&job).await {
                Ok(()) => continue,
                Err(error) => tracing::error!(id = job.id, %error, "a what-if failed"),
            },
            Ok(None) => {}
            Err(error) => tracing::warn!(%error, "could not look for what-ifs"),
        }
        tokio::time::sleep(POLL).await;
    }
}
