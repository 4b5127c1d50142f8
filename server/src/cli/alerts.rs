use anyhow::{Result, bail};
use headroom_model::alerts::Rule;
use headroom_model::time::SECOND;
use headroom_service::alerts::Message;
use headroom_service::text::{Language, Locale};
use headroom_store::alerts::{Delivery, Destination, Format, RuleSetting};

use super::database::Database;
use super::one_of;
use super::output::{or_dash, print_table};
use super::serve::Address;
use crate::alerts::WebhookSender;

#[derive(clap::Subcommand)]
pub enum DestinationCommand {
    /// Send alerts to a URL. For a webhook, prints the secret that verifies them
    Add {
        name: String,
        url: String,
        #[arg(long, default_value_t = Format::Webhook, value_parser = one_of::<Format>())]
        format: Format,
        /// Only this API's alerts
        #[arg(long)]
        api: Option<String>,
        /// en, pt-BR or es
        #[arg(long, default_value_t)]
        lang: Language,
        #[command(flatten)]
        address: Address,
    },
    /// List destinations
    List,
    /// Send a test message now, and fail if it is not taken
    Test {
        name: String,
        #[command(flatten)]
        address: Address,
    },
    /// Remove a destination, and whatever is still to be sent to it
    Remove { name: String },
}

#[derive(clap::Subcommand)]
pub enum AlertCommand {
    /// List the rules
    Rules,
    /// Turn a rule on or off, or change its threshold
    #[command(group = clap::ArgGroup::new("change").required(true).multiple(true).args(["on", "off", "threshold"]))]
    Set {
        #[arg(value_parser = one_of::<Rule>())]
        rule: Rule,
        #[arg(long, conflicts_with = "off")]
        on: bool,
        #[arg(long)]
        off: bool,
        #[arg(long)]
        threshold: Option<i64>,
    },
    /// List recent deliveries, newest first
    Deliveries {
        #[arg(long, default_value_t = 50)]
        entries: u32,
    },
    /// Try again a delivery that was given up
    Resend { id: i64 },
}

impl DestinationCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Add { name, url, format, api, lang, address } => {
                let webhook_sender = WebhookSender::from_env(address.public()?)?;
                let add = async |admin| {
                    webhook_sender.add_destination(&admin, (&name, &url), format, api.as_deref(), lang).await
                };
                let secret = Database::administer(add).await?;
                eprintln!("Added {name}. `headroom destination test` sends it a message.");
                secret.iter().for_each(|secret| println!("{}", secret.reveal()));
            }
            Self::List => {
                let row = |Destination { name, format, origin, api, language, is_gone }| {
                    [
                        name,
                        format.to_string(),
                        origin,
                        or_dash(api),
                        language,
                        if is_gone { "gone" } else { "on" }.into(),
                    ]
                };
                let all = Database::administer(async |admin| admin.destinations().await).await?;
                print_table(["NAME", "FORMAT", "HOST", "API", "LANGUAGE", "STATE"], all.into_iter().map(row))?;
            }
            Self::Test { name, address } => {
                let webhook_sender = WebhookSender::from_env(address.public()?)?;
                let test = Database::Main.run_briefly(async |store| {
                    Ok(webhook_sender.deliver(&store, &store.operator().test_parcel(&name).await?).await?)
                });
                if let Some(reason) = test.await? {
                    bail!("the test was not delivered: {reason}");
                }
                println!("Delivered.");
            }
            Self::Remove { name } => {
                Database::administer(async |admin| admin.remove_destination(&name).await).await?;
                println!("Removed.");
            }
        }
        Ok(())
    }
}

impl AlertCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Rules => print_rules(Database::administer(async |admin| admin.alert_rules().await).await?)?,
            Self::Set { rule, on, off, threshold } => {
                let rules = Database::administer(async |admin| {
                    admin.set_alert_rule(rule, (on || off).then_some(on), threshold).await?;
                    admin.alert_rules().await
                });
                print_rules(rules.await?)?;
            }
            Self::Deliveries { entries } => {
                let all = Database::administer(async |admin| admin.deliveries(entries.into()).await).await?;
                let headings = ["ID", "TIME", "DESTINATION", "STATE", "ATTEMPTS", "LAST FAILURE", "MESSAGE"];
                print_table(headings, all.into_iter().map(delivery_row))?;
            }
            Self::Resend { id } => {
                Database::administer(async |admin| admin.resend(id).await).await?;
                println!("A running server will send it.");
            }
        }
        Ok(())
    }
}

fn print_rules(rules: Vec<RuleSetting>) -> std::io::Result<()> {
    let row = |setting @ RuleSetting { rule, is_on, threshold }| {
        [
            rule.to_string(),
            if is_on { "on" } else { "off" }.into(),
            or_dash(threshold),
            Locale::default().alert_rule(setting),
        ]
    };
    print_table(["RULE", "STATE", "THRESHOLD", "ALERTS WHEN"], rules.into_iter().map(row))
}

fn delivery_row(delivery: Delivery) -> [String; 7] {
    let state = delivery.state().into();
    let Delivery { id, created_at, destination, notice, alert, attempts, last_failure, .. } = delivery;
    let text = Locale::default().notice(notice, alert.as_ref(), Message::IN_QUOTES);
    [
        id.to_string(),
        created_at.floor(SECOND).to_string(),
        destination,
        state,
        attempts.to_string(),
        or_dash(last_failure),
        text,
    ]
}
