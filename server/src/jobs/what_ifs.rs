//! Runs queued what-ifs, one at a time on each replica.

use std::time::Duration;

use headroom_pipeline::what_if;
use headroom_store::database::Store;

use super::activity::Activity;

const POLL: Duration = Duration::from_millis(500);

pub async fn replay_forever(store: Store, activity: Activity) -> ! {
    loop {
        match store.take_what_if().await {
            Ok(Some(job)) => match what_if::run(&store, &job).await {
                Ok(()) => continue,
                Err(error) => tracing::error!(id = job.id, %error, "a what-if failed"),
            },
            Ok(None) => {}
            Err(error) => tracing::warn!(%error, "could not look for what-ifs"),
        }
        activity.pause(POLL).await;
    }
}
