//! The worker: analyses pending minutes, a pass at a time for each API.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use headroom_pipeline::analyse::{self, Recent, Turn};
use headroom_store::database::Store;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::sleep;

use super::activity::Activity;

/// Pending minutes may come from any replica or command, so the database is asked for them.
const POLL: Duration = Duration::from_millis(200);
const LONGEST_REST: Duration = Duration::from_secs(1);
/// With two, one API's flood does not hold up the others. More would only add memory.
const PASSES_AT_ONCE: usize = 2;
/// What an API's last pass read is kept for so long, if there is room for its requests among these.
const KEPT_FOR: Duration = Duration::from_secs(20);
const MOST_REQUESTS_KEPT: usize = 4_000_000;

struct Kept<'room> {
    recent: Recent,
    since: Instant,
    room: Option<SemaphorePermit<'room>>,
}

pub async fn analyse_forever(store: Store, activity: Activity) -> ! {
    let (turns, room) = (Semaphore::new(PASSES_AT_ONCE), Semaphore::new(MOST_REQUESTS_KEPT));
    let (mut busy, mut idle, mut working) = (HashSet::new(), HashMap::<String, Kept>::new(), FuturesUnordered::new());
    let pending = futures::stream::repeat(()).then(|()| async {
        activity.pause(POLL).await;
        store.apis_with_pending_minutes().await
    });
    let mut pending = std::pin::pin!(pending);
    loop {
        tokio::select! {
            Some((api, kept)) = working.next() => {
                busy.remove(&api);
                idle.insert(api, kept);
            }
            Some(apis) = pending.next() => {
                idle.retain(|_, kept| kept.since.elapsed() < KEPT_FOR);
                let apis = apis.inspect_err(|error| tracing::warn!(%error, "analysis is paused")).unwrap_or_default();
                for api in apis.into_iter().filter(|api| busy.insert(api.clone())) {
                    activity.note();
                    let kept = idle.remove(&api).unwrap_or_else(Kept::nothing);
                    working.push(catch_up(&store, &turns, &room, api, kept));
                }
            }
        }
    }
}

/// Gives the API back once it has no backlog, and has rested.
async fn catch_up<'room>(
    store: &Store,
    turns: &Semaphore,
    room: &'room Semaphore,
    api: String,
    mut kept: Kept<'room>,
) -> (String, Kept<'room>) {
    let rest = loop {
        let _turn = turns.acquire().await;
        let started = Instant::now();
        let pass = analyse::pass(store, &api, Turn::Skip, &mut kept.recent).await;
        if pass.as_ref().is_ok_and(|pass| pass.events > 0) {
            kept = kept.renewed(room);
        }
        match pass {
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
    (api, kept)
}

impl<'room> Kept<'room> {
    fn nothing() -> Self {
        Self { recent: Recent::default(), since: Instant::now(), room: None }
    }

    fn renewed(self, room: &'room Semaphore) -> Self {
        drop(self.room);
        let taken = room.try_acquire_many(self.recent.requests().try_into().unwrap_or(u32::MAX));
        taken.map_or_else(
            |_| Self::nothing(),
            |taken| Self { recent: self.recent, since: Instant::now(), room: Some(taken) },
        )
    }
}
