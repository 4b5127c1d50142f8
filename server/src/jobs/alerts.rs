//! Raises alerts, and empties the outbox. Every replica does both.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use headroom_pipeline::watch;
use headroom_store::alerts::{Format, Parcel};
use headroom_store::database::Store;
use tokio::task::{self, JoinSet};
use tokio::time::sleep;

use super::activity::Activity;
use crate::alerts::WebhookSender;

const POLL: Duration = Duration::from_secs(1);
const LONGEST_REST: Duration = Duration::from_secs(30);
/// Watching takes no more than a twentieth of the time.
const REST_FACTOR: u32 = 20;
/// Slack takes one message a second.
const SLACK_PACE: Duration = Duration::from_secs(1);

pub async fn watch_forever(store: Store, activity: Activity) -> ! {
    loop {
        let started = Instant::now();
        if let Err(error) = watch::all_apis(&store).await {
            tracing::warn!(%error, "could not look for alerts");
        }
        activity.pause((started.elapsed() * REST_FACTOR).clamp(POLL, LONGEST_REST)).await;
    }
}

/// Each destination gets one message at a time, so a slow one holds up only itself.
pub async fn deliver_forever(store: Store, activity: Activity, webhook_sender: WebhookSender) -> ! {
    let (mut sending, mut busy) = (JoinSet::new(), HashMap::<task::Id, String>::new());
    loop {
        match store.lease_parcel(&Vec::from_iter(busy.values().cloned())).await {
            Ok(Some(parcel)) => {
                activity.note();
                let destination = parcel.destination.clone();
                busy.insert(sending.spawn(deliver(store.clone(), webhook_sender.clone(), parcel)).id(), destination);
                continue;
            }
            Ok(None) => {}
            Err(error) => tracing::warn!(%error, "could not read the outbox"),
        }
        tokio::select! {
            Some(done) = sending.join_next_with_id() => drop(busy.remove(&done.map_or_else(|panic| panic.id(), |(id, ())| id))),
            () = activity.pause(POLL) => {}
        }
    }
}

async fn deliver(store: Store, webhook_sender: WebhookSender, parcel: Parcel) {
    let outcome = webhook_sender.deliver(&store, &parcel).await;
    if let Some(reason) = outcome.unwrap_or_else(|error| Some(error.to_string())) {
        tracing::warn!(destination = parcel.destination, reason, "an attempt to deliver an alert failed");
    }
    if parcel.format == Format::Slack {
        sleep(SLACK_PACE).await;
    }
}
