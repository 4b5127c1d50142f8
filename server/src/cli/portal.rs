use std::path::PathBuf;

use anyhow::{Context, Result};
use headroom_formats::tenant_names::TenantNames;

use super::database::Database;
use super::input::read_whole;

#[derive(clap::Args)]
pub struct Names {
    #[arg(long)]
    api: String,
    /// CSV of `tenant,name`; `-` is standard input. Other tenants keep their names
    file: PathBuf,
}

#[derive(clap::Subcommand)]
pub enum EmbedCommand {
    /// Let a site show the portal in a frame
    Allow {
        /// Such as https://app.example.com
        origin: String,
    },
    /// List the sites that may
    List,
    /// Stop a site from doing so
    Remove { origin: String },
}

impl Names {
    pub async fn run(self) -> Result<()> {
        let names = TenantNames::from_csv(&read_whole(&self.file)?).with_context(|| self.file.display().to_string())?;
        let loaded =
            Database::administer(async |admin| admin.tenant_admin(&self.api).await?.load_names(&names).await).await?;
        println!("Names loaded for {}: {}.", self.api, loaded.names);
        if loaded.unseen > 0 {
            eprintln!("Tenants among them with no usage on record: {}.", loaded.unseen);
        }
        Ok(())
    }
}

impl EmbedCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Allow { origin } => {
                println!(
                    "{} may embed the portal.",
                    Database::administer(async |admin| admin.allow_origin(&origin).await).await?
                );
            }
            Self::List => {
                let origins = Database::Main.run_briefly(async |store| Ok(store.embedding_origins().await?)).await?;
                origins.iter().for_each(|origin| println!("{origin}"));
            }
            Self::Remove { origin } => {
                Database::administer(async |admin| admin.remove_origin(&origin).await).await?;
                println!("Removed.");
            }
        }
        Ok(())
    }
}
