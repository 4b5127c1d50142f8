//! Keeps a simulation of one preset level with the clock, and stores its events.

use std::time::Duration;

use anyhow::{Context, Result};
use headroom_model::batch::Batches;
use headroom_model::time::{HOUR, Time};
use headroom_pipeline::ingest;
use headroom_simulate::scenarios::preset_traffic;
use headroom_simulate::simulation::Simulation;
use headroom_store::blocks::Block;
use headroom_store::database::Store;
use headroom_store::now;
use tokio::task::block_in_place;

const TICK: Duration = Duration::from_secs(1);

pub struct DemoTraffic {
    store: Store,
    preset: &'static str,
    simulation: Simulation,
    reached: Time,
}

impl DemoTraffic {
    pub fn new(store: Store, preset: &'static str, start: Time) -> Result<Self> {
        let simulation = preset_traffic(preset, start, 1, start.micros().unsigned_abs()).context("no such preset")?;
        Ok(Self { store, preset, simulation, reached: start })
    }

    pub async fn catch_up(&mut self) -> Result<()> {
        let end = now();
        while self.reached < end {
            self.reached = end.min(self.reached + HOUR);
            let blocks = block_in_place(|| self.simulate());
            ingest::posted(&self.store, self.preset, &blocks).await?;
        }
        Ok(())
    }

    pub async fn run_live(mut self) {
        loop {
            if let Err(error) = self.catch_up().await {
                tracing::warn!(%error, "could not store the demo's traffic");
            }
            tokio::time::sleep(TICK).await;
        }
    }

    fn simulate(&mut self) -> Vec<Block> {
        let mut batch = Batches::default();
        self.simulation.run_until(self.reached, |answer| batch.add(&answer.event));
        Block::all_of(batch)
    }
}
