use std::io;
use std::net::SocketAddr;

use anyhow::{Result, ensure};
use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use headroom_engine::{HOUR, Micros};
use headroom_formats::Source;
use headroom_store::{Grant, Role, Secret};

use super::database::Database;
use super::serve::DEFAULT_ADDRESS;
use super::{Command, one_of};
use crate::http::PublicUrl;

pub const LINK_LIFETIME: Micros = 24 * HOUR;

#[derive(clap::Subcommand)]
pub enum TokenCommand {
    /// Print a new bearer token. It is shown only this once
    Create {
        #[command(flatten)]
        grant: GrantArgs,
        /// The feed that an ingest token sends [default: native]
        #[arg(long, value_parser = PossibleValuesParser::new(Source::preset_names()))]
        source: Option<String>,
    },
    /// Revoke the token on standard input, and the sessions opened with it
    Revoke,
}

#[derive(clap::Args)]
pub struct Link {
    #[command(flatten)]
    grant: GrantArgs,
    /// Where the server listens, unless HEADROOM_PUBLIC_URL is set
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_ADDRESS)]
    listen: SocketAddr,
}

#[derive(clap::Args)]
pub struct GrantArgs {
    #[arg(long, value_parser = one_of::<Role>())]
    role: Role,
    /// The one API that it works for [default: all]
    #[arg(long, required_if_eq("role", "tenant"))]
    api: Option<String>,
    #[arg(long, required_if_eq("role", "tenant"))]
    tenant: Option<String>,
}

impl TokenCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Create { grant, source } => {
                let grant = Grant { source, ..grant.check() };
                require(grant.source.is_none() || grant.role == Role::Ingest, "--source goes only with --role ingest");
                let token = Database::Main.run_briefly(async |store| Ok(store.create_token(&grant).await?)).await?;
                println!("{}", token.reveal());
            }
            Self::Revoke => {
                let token = Secret::from(io::read_to_string(io::stdin())?.as_str());
                ensure!(
                    Database::Main.run_briefly(async |store| Ok(store.revoke(&token).await?)).await?,
                    "no such token"
                );
                println!("Revoked.");
            }
        }
        Ok(())
    }
}

impl Link {
    pub async fn run(self) -> Result<()> {
        let (grant, url) = (self.grant.check(), PublicUrl::new(self.listen)?);
        require(grant.role != Role::Ingest, "the ingest role cannot sign in");
        let secret =
            Database::Main.run_briefly(async |store| Ok(store.create_link(&grant, LINK_LIFETIME).await?)).await?;
        println!("{}", url.sign_in(&secret));
        Ok(())
    }
}

impl GrantArgs {
    fn check(self) -> Grant {
        // Ignoring it would hand out far more than was asked for.
        require(self.tenant.is_none() || self.role == Role::Tenant, "--tenant goes only with --role tenant");
        Grant { api: self.api, tenant: self.tenant, ..Grant::of(self.role) }
    }
}

fn require(is_met: bool, usage: &str) {
    if !is_met {
        Command::command().error(ErrorKind::ArgumentConflict, usage).exit();
    }
}
