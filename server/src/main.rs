//! The `headroom` command.

use std::io;
use std::process::ExitCode;

use clap::Parser;
use headroom::cli;
use headroom::logging::Log;
use headroom_service::text::Locale;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    let command = cli::Command::parse();
    let log = match Log::start() {
        Ok(log) => log,
        Err(error) => {
            Log::Text.last_words(&error.to_string());
            return ExitCode::FAILURE;
        }
    };
    match command.run().await {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads our output, such as `head`, has had enough.
        Err(error)
            if error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let refusal =
                error.downcast_ref().filter(|error| matches!(error, headroom_store::error::Error::Validation(_)));
            log.last_words(&refusal.map_or_else(|| format!("{error:#}"), |refusal| Locale::default().error(refusal)));
            ExitCode::FAILURE
        }
    }
}
