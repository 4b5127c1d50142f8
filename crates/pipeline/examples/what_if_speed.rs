//! Stores an hour of each preset's traffic in a private Postgres, and times what-ifs over it, reading included.
//!
//! `cargo run --release -p headroom-pipeline --example what_if_speed`

use std::error::Error;
use std::time::Instant;

use headroom_model::batch::Batches;
use headroom_model::policy::Policy;
use headroom_model::time::{MINUTE, Time};
use headroom_pipeline::analyse::{self, Turn};
use headroom_pipeline::ingest;
use headroom_pipeline::what_if::{Replay, Step};
use headroom_postgres::Postgres;
use headroom_simulate::scenarios::preset_traffic;
use headroom_store::blocks::Block;
use headroom_store::database::{Server, Store};
use headroom_store::read::StaffReader;
use headroom_store::what_if::Change;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RUNS: usize = 5;
/// Each scale gives about three million events.
const CASES: [(&str, u16, [&str; 3]); 2] = [
    ("verify", 72, ["ip.max=200", "ip.max=20", "ip.algorithm=sliding_log"]),
    ("messaging", 100, ["key-second.max=40", "key-second.max=5", "key-second.algorithm=token_bucket"]),
];

#[tokio::main]
async fn main() -> Result<()> {
    let dir = tempfile::tempdir_in("/tmp")?;
    let postgres = Postgres::join(dir.path())?;
    let store = Server::at(&postgres.url("postgres"))?.open().await?;
    for (preset, scale, settings) in CASES {
        fill(&store, preset, scale).await?;
        let reader = store.operator().reader(preset).await?;
        for setting in settings {
            measure(&reader, setting).await?;
        }
    }
    store.close().await;
    Ok(())
}

async fn fill(store: &Store, preset: &str, scale: u16) -> Result<()> {
    store.operator().apply_policy(&Policy::preset(preset).ok_or("no such preset")?, None).await?;
    let start: Time = "2027-01-01T12:00:00Z".parse()?;
    let mut traffic = preset_traffic(preset, start, scale, 0).ok_or("no such preset")?;
    for minute in 1..=60 {
        let mut batch = Batches::default();
        traffic.run_until(start + minute * MINUTE, |answer| batch.add(&answer.event));
        ingest::imported(store, preset, &Block::all_of(batch)).await?;
    }
    while analyse::pass(store, preset, Turn::Wait, &mut Default::default()).await?.has_more {}
    Ok(())
}

async fn measure(reader: &StaffReader, setting: &str) -> Result<()> {
    let (change, mut runs) = (Change { toml: None, settings: vec![setting.parse()?] }, Vec::new());
    for _ in 0..RUNS {
        let started = Instant::now();
        let mut replay = Replay::start(reader, &reader.question(Time::PLAUSIBLE, &change).await?).await?;
        let report = loop {
            match replay.advance().await? {
                Step::Going(rest) => replay = rest,
                Step::Done(report) => break report,
            }
        };
        runs.push((started.elapsed(), report));
    }
    runs.sort_by_key(|(took, _)| *took);
    let (took, report) = &runs[RUNS / 2];
    println!(
        "{:10} {setting:34} {} events, {:6} → {:7} hits, {} unreproduced {:5.2} s {:5.2} M events/s",
        reader.api(),
        report.events,
        report.total.before,
        report.total.after,
        report.unreproduced,
        took.as_secs_f64(),
        report.events as f64 / took.as_secs_f64() / 1e6,
    );
    Ok(())
}
