use anyhow::Result;
use headroom_store::upkeep::retention::Retention;

use super::database::Database;
use super::output::print_table;

const MAX_DAYS: i32 = 36_500;

#[derive(clap::Subcommand)]
pub enum RetentionCommand {
    /// List how long each API's events are kept
    List,
    /// Set that for one API. A server applies it within the hour
    Set {
        #[arg(long)]
        api: String,
        /// Days after a day's last event, or after it was last imported; or `forever`
        #[arg(value_parser = days)]
        days: Days,
    },
    /// Remove the days that are past it now
    Apply,
}

#[derive(Clone)]
pub struct Days(Option<i32>);

impl RetentionCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::List => {
                let all = Database::administer(async |admin| admin.retentions().await).await?;
                print_table(["API", "KEPT"], all.into_iter().map(|Retention { api, days }| [api, in_words(days)]))?;
            }
            Self::Set { api, days: Days(days) } => {
                let retention = Retention { api, days };
                Database::administer(async |admin| admin.set_retention(&retention).await).await?;
                println!("Events of {} are kept {}.", retention.api, in_words(days));
            }
            Self::Apply => {
                let removed = Database::Main.run_briefly(async |store| Ok(store.remove_expired_days().await?)).await?;
                println!("Days removed: {removed}.");
            }
        }
        Ok(())
    }
}

fn days(text: &str) -> Result<Days, String> {
    let number = text.strip_suffix('d').unwrap_or(text).parse().ok().filter(|days| (1..=MAX_DAYS).contains(days));
    let is_valid = number.is_some() || text == "forever";
    is_valid.then_some(Days(number)).ok_or_else(|| format!("expected 1 to {MAX_DAYS} days, or `forever`"))
}

fn in_words(days: Option<i32>) -> String {
    match days {
        None => "for ever".into(),
        Some(1) => "for 1 day".into(),
        Some(days) => format!("for {days} days"),
    }
}
