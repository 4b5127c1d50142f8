use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use headroom_formats::source::Source;
use headroom_pipeline::analyse::{self, Recent, Turn};
use headroom_pipeline::{import, roll_up};
use headroom_service::text::Locale;
use headroom_store::database::Store;
use headroom_store::error::Error;
use tokio::sync::mpsc;

use super::database::Database;
use super::input::{Input, progress_bar};
use super::source;

/// Chunks that may be decoded ahead of the database.
const READ_AHEAD: usize = 8;

#[derive(clap::Args)]
pub struct Import {
    #[arg(long)]
    api: String,
    #[arg(long, default_value = "native")]
    #[arg(help = format!("One of the API's sources, a source file (TOML), an nginx log_format string, or a preset: {}", source::presets()))]
    format: String,
    /// Plain, gzip or zstd; `-` is standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

impl Import {
    pub async fn run(self) -> Result<()> {
        Database::Main.run_briefly(async |store| self.import(&store).await).await
    }

    async fn import(self, store: &Store) -> Result<()> {
        let Self { api, format, files } = self;
        store.require_api(&api).await?;
        let input = Input { format: source_for(store, &api, &format).await?, files };
        let source = input.format.name.clone();
        let started = Instant::now();

        let (sender, mut receiver) = mpsc::channel(READ_AHEAD);
        let (result_sender, read) = tokio::sync::oneshot::channel();
        // Not a runtime thread: an interrupt must not have to wait for standard input to end.
        std::thread::spawn(move || result_sender.send(input.read_blocks(|chunk| Ok(sender.blocking_send(chunk)?))));
        let (mut chunks, mut replaced) = (Vec::new(), 0);
        while receiver.recv_many(&mut chunks, READ_AHEAD).await > 0 {
            replaced += import::store_chunks(store, &api, &chunks).await?;
            chunks.clear();
        }
        // What was read before a file broke off is still worth analysing.
        let read = read.await?;
        analyse_pending(store, &api, read.as_ref().map_or(0, |tally| tally.accepted)).await?;
        let tally = read?;
        store.note_rejections(&api, &source, &tally).await?;

        let events = Locale::default().number(tally.accepted as i64);
        println!("Read and analysed {events} events for {api} in {:.1} s.", started.elapsed().as_secs_f64());
        if replaced > 0 {
            let replaced = Locale::default().number(replaced.cast_signed());
            println!("They replace {replaced} events that an earlier import read from the same lines.");
        }
        Ok(())
    }
}

async fn source_for(store: &Store, api: &str, format: &str) -> Result<Source> {
    match store.source(api, format).await {
        Err(Error::NotFound(_)) => {
            let source = source::load(format)?;
            store.operator().adopt_source(api, &source).await?;
            Ok(source)
        }
        registered => Ok(registered?),
    }
}

pub async fn analyse_pending(store: &Store, api: &str, expected_events: u64) -> Result<()> {
    let progress = progress_bar("Analysing", "{human_pos}/{human_len} events");
    progress.set_length(expected_events);
    progress.tick();
    let (mut recent, mut failed_minutes) = (Recent::default(), 0);
    // The second round is for the relinks that the first leaves. Waiting for none to be left could last as long as a
    // server has traffic.
    for _ in 0..2 {
        let mut has_more = true;
        while has_more {
            let (pass, ()) = tokio::try_join!(
                analyse::pass(store, api, Turn::Wait, &mut recent),
                roll_up::pending_minutes(store, api)
            )?;
            progress.inc(pass.events.unsigned_abs());
            failed_minutes += pass.failed_minutes;
            has_more = pass.has_more;
        }
    }
    roll_up::pending_minutes(store, api).await?;
    ensure!(failed_minutes == 0, "the events are stored, but {failed_minutes} minutes could not be analysed");
    Ok(())
}
