//! A worker keeps what it read from one pass to the next. That must never show in what it finds.

use headroom_model::time::{MINUTE, Time};
use headroom_pipeline::analyse::{self, Recent, Turn};
use headroom_pipeline::{erase, ingest, roll_up};
use headroom_store::database::Store;
use headroom_store::upkeep::erasure::Target;
use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::arrival::derived_rows;
use crate::harness::{Installation, at, blocks, ndjson, simulated};

/// Takes over from a worker, and leaves nothing pending.
async fn finish(store: &Store, api: &str, recent: &mut Recent) {
    while store.apis_with_pending_minutes().await.unwrap().iter().any(|pending| pending == api) {
        assert_eq!(analyse::pass(store, api, Turn::Wait, recent).await.unwrap().failed_minutes, 0);
    }
    roll_up::pending_minutes(store, api).await.unwrap();
}

#[tokio::test]
async fn two_replicas_that_take_turns_at_a_live_feed_find_what_one_import_does() {
    let (live, imported) = (Installation::with(&["verify", "messaging"]), Installation::with(&["verify", "messaging"]));
    let (store, mut rng) = (live.store().await, Xoshiro256PlusPlus::seed_from_u64(1));
    for api in ["verify", "messaging"] {
        let events = simulated(api, at("12:00:00"), 12, 1);
        // One event in twenty is up to five minutes late.
        let arrival = |event: &&Value| {
            let delay = if rng.random_bool(0.05) { rng.random_range(0..5 * MINUTE) } else { 0 };
            event["ts"].as_str().unwrap().parse::<Time>().unwrap() + delay
        };
        let mut replicas = [Recent::default(), Recent::default()];
        for post in events.iter().sorted_by_cached_key(arrival).collect_vec().chunks(events.len() / 40) {
            ingest::imported(&store, api, &blocks(&ndjson(post.iter().copied()))).await.unwrap();
            analyse::pass(&store, api, Turn::Wait, &mut replicas[usize::from(rng.random_bool(0.4))]).await.unwrap();
        }
        finish(&store, api, &mut replicas[0]).await;
        imported.import(api, ndjson(&events));
        assert!(derived_rows(&live, api).await == derived_rows(&imported, api).await, "{api}");
    }
}

#[tokio::test]
async fn an_erased_tenant_does_not_come_back_from_a_workers_memory() {
    let installation = Installation::with(&["verify"]);
    let (store, mut recent) = (installation.store().await, Recent::default());
    ingest::imported(&store, "verify", &blocks(&ndjson(&simulated("verify", at("12:00:00"), 6, 1)))).await.unwrap();
    finish(&store, "verify", &mut recent).await;
    let is_named = async || derived_rows(&installation, "verify").await.iter().any(|row| row.contains("banco-andino"));
    assert!(is_named().await);

    erase::erase(&store.operator(), "verify", &Target::Tenant("banco-andino".into())).await.unwrap();
    finish(&store, "verify", &mut recent).await;
    assert!(!is_named().await);
}
