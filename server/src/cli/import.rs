use std::time::Instant;

use anyhow::{Result, ensure};
use headroom_app::text::Voice;
use headroom_store::{Store, Turn};
use tokio::sync::mpsc;

use super::database::Database;
use super::input::{Input, progress_bar};

/// Chunks that may be decoded ahead of the database.
const READ_AHEAD: usize = 16;

#[derive(clap::Args)]
pub struct Import {
    #[arg(long)]
    api: String,
    #[command(flatten)]
    input: Input,
}

impl Import {
    pub async fn run(self) -> Result<()> {
        Database::Main.run_briefly(async |store| self.import(&store).await).await
    }

    async fn import(self, store: &Store) -> Result<()> {
        let Self { api, input } = self;
        store.require_api(&api).await?;
        let started = Instant::now();

        let (sender, mut receiver) = mpsc::channel(READ_AHEAD);
        let (result_sender, read) = tokio::sync::oneshot::channel();
        // Not a runtime thread: an interrupt must not have to wait for standard input to end.
        std::thread::spawn(move || result_sender.send(input.read_blocks(|blocks| Ok(sender.blocking_send(blocks)?))));
        let mut chunks = Vec::new();
        while receiver.recv_many(&mut chunks, READ_AHEAD).await > 0 {
            store.append(&api, &Vec::from_iter(chunks.drain(..).flatten())).await?;
        }
        // What was read before a file broke off is still worth analysing.
        let read = read.await?;
        analyse_pending(store, &api, *read.as_ref().unwrap_or(&0)).await?;

        let events = Voice::default().number(read? as i64);
        println!("Read and analysed {events} events for {api} in {:.1} s.", started.elapsed().as_secs_f64());
        Ok(())
    }
}

pub async fn analyse_pending(store: &Store, api: &str, expected_events: u64) -> Result<()> {
    let progress = progress_bar("Analysing", "{human_pos}/{human_len} events");
    progress.set_length(expected_events);
    progress.tick();
    let mut failed_minutes = 0;
    loop {
        let pass = store.analyse(api, Turn::Wait).await?;
        progress.inc(pass.events.unsigned_abs());
        failed_minutes += pass.failed_minutes;
        if !pass.has_more {
            ensure!(failed_minutes == 0, "the events are stored, but {failed_minutes} minutes could not be analysed");
            return Ok(());
        }
    }
}
