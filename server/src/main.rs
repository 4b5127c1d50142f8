//! The `headroom` command.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::Parser;
use headroom::cli;
use headroom_app::text::Voice;
use tracing_subscriber::EnvFilter;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    let command = cli::Command::parse();
    let filter = EnvFilter::try_from_env("HEADROOM_LOG").unwrap_or_else(|_| "warn,headroom=info".into());
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .init();
    match command.run().await {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads our output, such as `head`, has had enough.
        Err(error)
            if error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let refusal = error.downcast_ref().filter(|error| matches!(error, headroom_store::Error::Objection(_)));
            eprintln!(
                "headroom: {}",
                refusal.map_or_else(|| format!("{error:#}"), |refusal| Voice::default().error(refusal))
            );
            ExitCode::FAILURE
        }
    }
}
