//! Sums analysed minutes into hours and days. Pages are right without it, only slower.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use headroom_store::{Result, Store};
use tokio::time::sleep;

const POLL: Duration = Duration::from_secs(1);
const LONGEST_REST: Duration = Duration::from_secs(120);
/// Summing takes no more than a fiftieth of the time.
const REST_FACTOR: u32 = 50;

pub async fn roll_up_forever(store: Store) -> Infallible {
    loop {
        let started = Instant::now();
        let rest = match roll_up(&store).await {
            Ok(()) => (started.elapsed() * REST_FACTOR).clamp(POLL, LONGEST_REST),
            Err(error) => {
                tracing::warn!(%error, "could not sum hours and days");
                POLL
            }
        };
        sleep(rest).await;
    }
}

/// An API that fails does not hold up the rest.
async fn roll_up(store: &Store) -> Result<()> {
    let mut outcome = Ok(());
    for api in store.apis_with_unsummed_minutes().await? {
        outcome = outcome.and(store.roll_up(&api).await);
    }
    outcome
}
