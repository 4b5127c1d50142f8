//! The commands. Results go to standard output; progress and logs go to standard error.

mod accounts;
mod alerts;
mod audit;
mod backup;
mod credentials;
mod database;
mod demo;
mod demo_launches;
mod doctor;
mod erase;
mod explain;
mod export;
mod import;
mod input;
mod inspect;
mod output;
mod plan;
mod policy;
mod portal;
mod reanalyse;
mod retention;
mod serve;
mod simulate;
mod source;
mod span;
mod summary;
mod what_if;

use std::fmt::Display;
use std::io::{self, Write};
use std::str::FromStr;

use anyhow::Result;
use clap::CommandFactory;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

pub use database::setting;

/// Says which limit caused each 429, and how much headroom each tenant has.
///
/// With DATABASE_URL it uses that Postgres. Without it, it runs a private one under HEADROOM_DATA_DIR.
/// HEADROOM_PUBLIC_URL is the address used in links.
#[derive(clap::Parser)]
#[command(name = "headroom", version)]
pub enum Command {
    /// Serve both presets with simulated history and live traffic, in a database of their own
    Demo(demo::Demo),
    /// Serve the pages, the JSON API and the ingest endpoint
    Serve(serve::Serve),
    /// Register an API or change its policy
    #[command(subcommand)]
    Policy(policy::PolicyCommand),
    /// Register a feed of events, or load its key table
    #[command(subcommand)]
    Source(source::SourceCommand),
    /// Create, list or revoke bearer tokens
    #[command(subcommand)]
    Token(credentials::TokenCommand),
    /// Print a link that signs a browser in, as staff or to a tenant's portal
    Link(credentials::Link),
    /// Add, change or remove staff accounts
    #[command(subcommand, alias = "user")]
    Account(accounts::AccountCommand),
    /// Load tenants' display names
    Names(portal::Names),
    /// Choose the sites that may embed the portal
    #[command(subcommand)]
    Embed(portal::EmbedCommand),
    /// Add, test or remove the places that alerts are sent to
    #[command(subcommand)]
    Destination(alerts::DestinationCommand),
    /// See or change the rules for alerts, and see their deliveries
    #[command(subcommand)]
    Alert(alerts::AlertCommand),
    /// Print the audit log, newest first
    Audit(audit::Audit),
    /// Load log files, and return once they are analysed
    Import(import::Import),
    /// Write an API's events as JSON lines or Parquet
    Export(export::Export),
    /// Rebuild an API's hits, episodes and usage from its events
    #[command(alias = "reanalyze")]
    Reanalyse(reanalyse::Reanalyse),
    /// Choose how long events are kept
    #[command(subcommand)]
    Retention(retention::RetentionCommand),
    /// Replace a tenant or an address with random pseudonyms, for good
    Erase(erase::Erase),
    /// Dump the whole database to a file, with pg_dump
    Backup(backup::Backup),
    /// Load a backup into an empty database
    Restore(backup::Restore),
    /// Check the settings, the database and each API, and say what to mend
    Doctor,
    /// Replay stored events under a changed policy, and say which hits vanish, appear or move
    WhatIf(what_if::WhatIf),
    /// Explain the refusals in log files; needs no database
    Explain(explain::Explain),
    /// Print each event as it is understood, one JSON line each; needs no database
    Inspect(inspect::Inspect),
    /// Forecast whether a launch fits, and the limits that it needs; needs no database
    Plan(plan::Plan),
    /// Print simulated traffic for a preset as native events; needs no database
    Simulate(simulate::Simulate),
    /// Print a shell's completion script; needs no database
    Completions { shell: clap_complete::Shell },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Demo(demo) => demo.run().await,
            Self::Serve(serve) => serve.run().await,
            Self::Policy(policy) => policy.run().await,
            Self::Source(source) => source.run().await,
            Self::Token(token) => token.run().await,
            Self::Link(link) => link.run().await,
            Self::Account(account) => account.run().await,
            Self::Names(names) => names.run().await,
            Self::Embed(embed) => embed.run().await,
            Self::Destination(destination) => destination.run().await,
            Self::Alert(alert) => alert.run().await,
            Self::Audit(audit) => audit.run().await,
            Self::Import(import) => import.run().await,
            Self::Export(export) => export.run().await,
            Self::Reanalyse(reanalyse) => reanalyse.run().await,
            Self::Retention(retention) => retention.run().await,
            Self::Erase(erase) => erase.run().await,
            Self::Backup(backup) => backup.run().await,
            Self::Restore(restore) => restore.run().await,
            Self::Doctor => doctor::run().await,
            Self::WhatIf(what_if) => what_if.run().await,
            Self::Explain(explain) => explain.run().await,
            Self::Inspect(inspect) => inspect.run(),
            Self::Plan(plan) => plan.run(),
            Self::Simulate(simulate) => simulate.run(),
            Self::Completions { shell } => print_completions(shell),
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "headroom", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

/// Lets clap list and check the variants of an enum from a crate that knows nothing of clap.
fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Display + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}
