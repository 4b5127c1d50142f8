use std::io;

use anyhow::Result;
use clap::CommandFactory;
use clap::error::ErrorKind;
use headroom_service::text::Locale;
use headroom_store::access::{Credential, Grant, Role, Secret, Validity};
use headroom_store::filter::{Filter, Last};

use super::database::Database;
use super::output::{or_dash, print_table};
use super::serve::Address;
use super::{Command, one_of};

#[derive(clap::Subcommand)]
pub enum TokenCommand {
    /// Print a new bearer token. It is shown only this once
    Create {
        #[command(flatten)]
        grant: GrantArgs,
        /// What an ingest token sends: one of the API's sources, or a preset [default: native]
        #[arg(long)]
        source: Option<String>,
    },
    /// List tokens and links, with their last use
    List,
    /// Revoke a token or link, and every session and link that came of it
    Revoke {
        /// Its id in the list [default: the secret on standard input]
        id: Option<i64>,
    },
}

#[derive(clap::Args)]
pub struct Link {
    #[command(flatten)]
    grant: GrantArgs,
    /// Up to 90d
    #[arg(long, value_name = "LENGTH", default_value = "24h")]
    expires_in: Last,
    /// Let it work until it expires, and not only once
    #[arg(long)]
    reusable: bool,
    #[command(flatten)]
    address: Address,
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
    /// What it is for, as lists and the audit log will name it
    #[arg(long)]
    label: Option<String>,
}

impl TokenCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Create { grant, source } => {
                let (label, grant) = (grant.label.clone(), grant.checked(source));
                let token =
                    Database::administer(async |admin| admin.create_token(&grant, label.as_deref()).await).await?;
                println!("{}", token.secret.reveal());
            }
            Self::List => {
                let headings = ["ID", "KIND", "ROLE", "API", "FOR", "LABEL", "CREATED BY", "EXPIRES", "LAST USE"];
                print_table(
                    headings,
                    Database::administer(async |admin| admin.credentials().await).await?.into_iter().map(row),
                )?;
            }
            Self::Revoke { id: Some(id) } => {
                Database::administer(async |admin| admin.revoke(id).await).await?;
                println!("Revoked.");
            }
            Self::Revoke { id: None } => {
                let secret = Secret::from(io::read_to_string(io::stdin())?.as_str());
                Database::administer(async |admin| admin.revoke_secret(&secret).await).await?;
                println!("Revoked.");
            }
        }
        Ok(())
    }
}

impl Link {
    pub async fn run(self) -> Result<()> {
        let (url, label, grant) = (self.address.public()?, self.grant.label.clone(), self.grant.checked(None));
        let validity = Validity { lifetime: self.expires_in.0, is_reusable: self.reusable };
        let link =
            Database::administer(async |admin| admin.create_link(&grant, validity, label.as_deref()).await).await?;
        match grant.api.zip(grant.tenant) {
            Some((api, tenant)) => println!("{}", url.portal(&api, &tenant, &link.secret, &Filter::default())),
            None => println!("{}", url.sign_in(&link.secret)),
        }
        Ok(())
    }
}

impl GrantArgs {
    /// Exits as for any other mistake of usage.
    fn checked(self, source: Option<String>) -> Grant {
        let grant = Grant { role: self.role, api: self.api, tenant: self.tenant, source };
        if let Err(mistake) = grant.check() {
            Command::command().error(ErrorKind::ArgumentConflict, Locale::default().error(&mistake)).exit();
        }
        grant
    }
}

fn row(credential: Credential) -> [String; 9] {
    let Credential { id, kind, role, api, tenant, source, label, created_by, .. } = credential;
    let [expires, last_use] = [credential.expires_at, credential.last_used_at]
        .map(|time| or_dash(time.map(|time| time.floor(headroom_model::time::SECOND))));
    [
        id.to_string(),
        kind.to_string(),
        role.to_string(),
        or_dash(api),
        or_dash(tenant.or(source)),
        or_dash(label),
        created_by,
        expires,
        last_use,
    ]
}
