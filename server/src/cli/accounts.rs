use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use headroom_model::time::SECOND;
use headroom_service::text::Locale;
use headroom_store::access::{Account, Admin, Revocations, Role};
use headroom_store::error::Error;
use itertools::Itertools;

use super::database::Database;
use super::output::{or_dash, print_table};
use super::serve::Address;

#[derive(clap::Subcommand)]
pub enum AccountCommand {
    /// Add a member of staff, and print the link with which they choose a password
    Add {
        email: String,
        #[arg(long, value_parser = staff_role())]
        role: Role,
        #[command(flatten)]
        address: Address,
    },
    /// List accounts
    List,
    /// Change an account's role, and revoke the staff tokens that it made and may no longer have
    SetRole {
        /// An e-mail address, or an id in the list
        account: String,
        #[arg(value_parser = staff_role())]
        role: Role,
    },
    /// Forget an account's password, end its sessions, and print a link for a new one
    Reset {
        /// An e-mail address, or an id in the list
        account: String,
        #[command(flatten)]
        address: Address,
    },
    /// Remove an account, with its sessions, the links that it gave out and the tokens that it made, except for ingest and metrics
    Remove {
        /// An e-mail address, or an id in the list
        account: String,
    },
}

impl AccountCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Add { email, role, address } => {
                let url = address.public()?;
                let link = Database::administer(async |admin| admin.add_account(&email, role).await).await?;
                println!("{}", url.sign_in(&link.secret));
            }
            Self::List => {
                let accounts = Database::administer(async |admin| admin.accounts().await).await?;
                print_table(["ID", "E-MAIL", "ROLE", "SIGNS IN WITH", "LAST SIGN-IN"], accounts.into_iter().map(row))?;
            }
            Self::SetRole { account, role } => {
                let revocations =
                    Database::administer(async |admin| admin.set_role(find(&admin, &account).await?, role).await)
                        .await?;
                println!("{account} has the role {role}.");
                print(&revocations);
            }
            Self::Reset { account, address } => {
                let url = address.public()?;
                let link = Database::administer(async |admin| admin.reset_account(find(&admin, &account).await?).await)
                    .await?;
                println!("{}", url.sign_in(&link.secret));
            }
            Self::Remove { account } => {
                let revocations =
                    Database::administer(async |admin| admin.remove_account(find(&admin, &account).await?).await)
                        .await?;
                println!("Removed {account}.");
                print(&revocations);
            }
        }
        Ok(())
    }
}

fn print(revocations: &Revocations) {
    for sentence in Locale::default().revocations(revocations) {
        println!("{sentence}");
    }
}

fn staff_role() -> impl TypedValueParser<Value = Role> {
    PossibleValuesParser::new(Role::STAFF.map(<&str>::from)).try_map(|name| name.parse::<Role>())
}

async fn find(admin: &Admin, name: &str) -> headroom_store::error::Result<i64> {
    let is_named =
        |account: &Account| account.email.eq_ignore_ascii_case(name.trim()) || account.id.to_string() == name;
    match admin.accounts().await?.into_iter().filter(is_named).at_most_one() {
        Ok(Some(account)) => Ok(account.id),
        Ok(None) => Err(Error::NotFound(format!("no account is `{name}`"))),
        Err(_) => {
            Err(Error::Invalid(format!("several accounts are `{name}`; give an id from `headroom account list`")))
        }
    }
}

fn row(Account { id, email, role, issuer, has_password, last_sign_in }: Account) -> [String; 5] {
    let way = issuer.unwrap_or_else(|| if has_password { "password" } else { "invitation" }.into());
    [id.to_string(), email, role.to_string(), way, or_dash(last_sign_in.map(|time| time.floor(SECOND)))]
}
