use std::fs;

use anyhow::{Context, Result};
use headroom_model::policy::Policy;
use headroom_model::time::Time;
use headroom_store::policies::Applied;
use itertools::Itertools;

use super::database::Database;
use super::import::analyse_pending;

#[derive(clap::Subcommand)]
pub enum PolicyCommand {
    /// Register an API, or a new version of its policy
    Apply {
        /// A preset's name, or a TOML file
        policy: String,
        /// When a new version took effect [default: now]. The first version covers all earlier time
        #[arg(long, value_name = "TIME")]
        effective: Option<Time>,
    },
    /// Check a policy and print it; a preset's text is a start for your own. Needs no database
    Show {
        /// A preset's name, or a TOML file
        policy: String,
    },
}

impl PolicyCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Apply { policy, effective } => apply(&load(&policy)?, effective).await?,
            Self::Show { policy } => print!("{}", load(&policy)?.text),
        }
        Ok(())
    }
}

async fn apply(policy: &Policy, effective: Option<Time>) -> Result<()> {
    let api = &policy.api;
    Database::Main
        .run_briefly(async |store| {
            let applied = store.operator().apply_policy(policy, effective).await?;
            match applied {
                Applied::NewApi => println!("Registered {api}."),
                Applied::Unchanged { .. } => println!("{api} has this policy already."),
                Applied::NewVersion { effective, .. } => {
                    analyse_pending(&store, api, 0).await?;
                    println!("{api} follows this policy from {}.", effective.start());
                }
            }
            if let Applied::Unchanged { until: Some(until) } | Applied::NewVersion { until: Some(until), .. } = applied
            {
                let until = until.start();
                println!(
                    "Another version takes over at {until}. To replace it, apply this one with --effective {until}."
                );
            }
            Ok(())
        })
        .await
}

pub fn load(name: &str) -> Result<Policy> {
    if let Some(preset) = Policy::preset(name) {
        return Ok(preset);
    }
    let presets = || Policy::preset_names().join(", ");
    let text = fs::read_to_string(name)
        .with_context(|| format!("`{name}` is neither a preset ({}) nor a readable file", presets()))?;
    text.parse().context(name.to_owned())
}
