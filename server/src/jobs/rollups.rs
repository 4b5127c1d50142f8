//! Sums analysed minutes into hours and days. Pages are right without it, only slower.

use std::time::{Duration, Instant};

use headroom_pipeline::roll_up;
use headroom_store::database::Store;
use headroom_store::error::Result;

use super::activity::Activity;

const POLL: Duration = Duration::from_secs(1);
const LONGEST_REST: Duration = Duration::from_secs(120);
/// Summing live traffic takes no more than a fiftieth of the time.
const REST_FACTOR: u32 = 50;
/// More than live traffic changes during a rest. Pages would be slow to read so many by the minute.
const BACKLOG_MINUTES: i64 = 120;

pub async fn roll_up_forever(store: Store, activity: Activity) -> ! {
    let mut rested_at = Instant::now();
    loop {
        let started = Instant::now();
        match roll_up(&store, if started < rested_at { BACKLOG_MINUTES } else { 0 }).await {
            Ok(()) if started < rested_at => {}
            Ok(()) => rested_at = Instant::now() + (started.elapsed() * REST_FACTOR).min(LONGEST_REST),
            Err(error) => tracing::warn!(%error, "could not sum hours and days"),
        }
        activity.pause(POLL.max(started.elapsed())).await;
    }
}

/// An API that fails does not hold up the rest.
async fn roll_up(store: &Store, more_than_minutes: i64) -> Result<()> {
    let mut outcome = Ok(());
    for api in store.apis_with_unsummed_minutes(more_than_minutes).await? {
        outcome = outcome.and(roll_up::pending_minutes(store, &api).await);
    }
    outcome
}
