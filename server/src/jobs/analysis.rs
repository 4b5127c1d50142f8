//! The worker: analyses pending minutes, a pass at a time for each API.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use headroom_store::{Recent, Store, Turn};
use tokio::sync::Semaphore;
use tokio::time::{MissedTickBehavior, interval, sleep};

/// Marks may come from any replica or command, so the database is asked for them.
const POLL: Duration = Duration::from_millis(200);
const LONGEST_REST: Duration = Duration::from_secs(1);
/// With two, one API's flood does not hold up the others. More would only add memory.
const PASSES_AT_ONCE: usize = 2;
/// How long an API with nothing to analyse keeps what its last pass read.
const RECENT_FOR: Duration = Duration::from_secs(20);

pub async fn analyse_forever(store: Store) -> Infallible {
    let (turns, mut busy, mut working) = (Semaphore::new(PASSES_AT_ONCE), HashSet::new(), FuturesUnordered::new());
    let mut idle = HashMap::<String, (Recent, Instant)>::new();
    let mut polls = interval(POLL);
    polls.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let pending = futures::stream::unfold(polls, |mut polls| async {
        polls.tick().await;
        Some((store.apis_with_pending_minutes().await, polls))
    });
    let mut pending = std::pin::pin!(pending);
    loop {
        tokio::select! {
            Some((api, recent)) = working.next() => {
                busy.remove(&api);
                idle.insert(api, (recent, Instant::now()));
            }
            Some(apis) = pending.next() => {
                idle.retain(|_, (_, since)| since.elapsed() < RECENT_FOR);
                let apis = apis.inspect_err(|error| tracing::warn!(%error, "analysis is paused")).unwrap_or_default();
                for api in apis.into_iter().filter(|api| busy.insert(api.clone())) {
                    let recent = idle.remove(&api).map(|(recent, _)| recent);
                    working.push(catch_up(&store, &turns, api, recent.unwrap_or_default()));
                }
            }
        }
    }
}

/// Gives the API back once it has no backlog, and has rested.
async fn catch_up(store: &Store, turns: &Semaphore, api: String, mut recent: Recent) -> (String, Recent) {
    let rest = loop {
        let _turn = turns.acquire().await;
        let started = Instant::now();
        match store.analyse(&api, Turn::Skip, &mut recent).await {
            Ok(pass) if pass.has_more => {}
            // A live minute is pending again at once. A rest in proportion to its pass leaves time to ingest.
            Ok(_) => break (started.elapsed() / 4).min(LONGEST_REST),
            Err(error) => {
                tracing::warn!(api, %error, "analysis is paused");
                break LONGEST_REST;
            }
        }
    };
    sleep(rest).await;
    (api, recent)
}
