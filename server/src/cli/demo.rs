use anyhow::{Context, Result};
use headroom_engine::{DAY, HOUR, Policy};
use headroom_store::{Grant, Role, Store, now};
use tokio::task::JoinSet;

use super::database::{Database, unless_interrupted};
use super::import::analyse_pending;
use super::serve::Serve;
use crate::jobs::DemoTraffic;

#[derive(clap::Args)]
pub struct Demo {
    #[command(flatten)]
    serve: Serve,
    /// Hours of history to start with
    #[arg(long, default_value_t = 24, value_parser = clap::value_parser!(i64).range(0..=2_160))]
    hours: i64,
}

impl Demo {
    pub async fn run(self) -> Result<()> {
        let listening = self.serve.listen().await?;
        Database::Demo
            .run(async |store| {
                let mut live = JoinSet::new();
                for preset in Policy::preset_names() {
                    eprintln!("Simulating {} h of {preset}…", self.hours);
                    live.spawn(unless_interrupted(self.with_history(&store, preset)).await?.run_live());
                }
                // The data is made up, so these may be passed around.
                let link = store.create_reusable_link(&Grant::of(Role::Admin), 7 * DAY).await?;
                println!("The demo is at {}\nSign in: {}", listening.url, listening.url.sign_in(&link));
                listening.serve(store).await
            })
            .await
    }

    async fn with_history(&self, store: &Store, preset: &'static str) -> Result<DemoTraffic> {
        store.apply_policy(&Policy::preset(preset).context("no such preset")?, None).await?;
        let mut traffic = DemoTraffic::new(store.clone(), preset, now() - self.hours * HOUR)?;
        traffic.catch_up().await?;
        analyse_pending(store, preset, 0).await?;
        Ok(traffic)
    }
}
