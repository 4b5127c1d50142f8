//! The worker: analyses pending minutes, a pass at a time for each API.

use std::collections::HashSet;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use headroom_store::{Store, Turn};
use tokio::sync::Semaphore;
use tokio::time::{MissedTickBehavior, interval, sleep};

/// Marks may come from any replica or command, so the database is asked for them.
const POLL: Duration = Duration::from_millis(200);
const LONGEST_REST: Duration = Duration::from_secs(1);
/// With two, one API's flood does not hold up the others. More would only add memory.
const PASSES_AT_ONCE: usize = 2;

pub async fn analyse_forever(store: Store) -> Infallible {
    let (turns, mut busy, mut working) = (Semaphore::new(PASSES_AT_ONCE), HashSet::new(), FuturesUnordered::new());
    let mut polls = interval(POLL);
    polls.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let pending = futures::stream::unfold(polls, |mut polls| async {
        polls.tick().await;
        Some((store.apis_with_pending_minutes().await, polls))
    });
    let mut pending = std::pin::pin!(pending);
    loop {
        tokio::select! {
            Some(api) = working.next() => drop(busy.remove(&api)),
            Some(apis) = pending.next() => match apis {
                Ok(apis) => working.extend(apis.into_iter().filter(|api| busy.insert(api.clone())).map(|api| catch_up(&store, &turns, api))),
                Err(error) => tracing::warn!(%error, "analysis is paused"),
            },
        }
    }
}

/// Gives the API back once it has no backlog, and has rested.
async fn catch_up(store: &Store, turns: &Semaphore, api: String) -> String {
    let rest = loop {
        let _turn = turns.acquire().await;
        let started = Instant::now();
        match store.analyse(&api, Turn::Skip).await {
            Ok(pass) if pass.has_more => {}
            // A live minute is pending again at once. Resting half as long as its pass took leaves time to ingest.
            Ok(_) => break (started.elapsed() / 2).min(LONGEST_REST),
            Err(error) => {
                tracing::warn!(api, %error, "analysis is paused");
                break LONGEST_REST;
            }
        }
    };
    sleep(rest).await;
    api
}
