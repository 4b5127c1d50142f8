use anyhow::{Context, Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use headroom_pipeline::erase;
use headroom_service::text::Locale;
use headroom_store::database::Store;
use headroom_store::filter::Network;
use headroom_store::upkeep::erasure::Target;

use super::database::Database;
use super::import::analyse_pending;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true))]
pub struct Erase {
    /// A tenant, as events name it. Its keys, links, tokens and display name go too
    #[arg(long, group = "target", requires = "api", value_parser = NonEmptyStringValueParser::new())]
    tenant: Option<String>,
    /// An address, or a network such as 2001:db8:1:2::/64
    #[arg(long, group = "target", value_name = "ADDRESS")]
    ip: Option<Network>,
    /// [default for an address: every API]
    #[arg(long)]
    api: Option<String>,
    /// Do it. Without this, the events are only counted
    #[arg(long)]
    yes: bool,
}

impl Erase {
    pub async fn run(self) -> Result<()> {
        let target = self.tenant.map(Target::Tenant).or(self.ip.map(Target::Address)).context("erase what?")?;
        Database::Main
            .run_briefly(async |store| {
                let apis = match self.api {
                    Some(api) => vec![api],
                    None => store.operator().retentions().await?.into_iter().map(|kept| kept.api).collect(),
                };
                for api in apis {
                    if self.yes {
                        erase(&store, &api, &target).await?;
                    } else {
                        let events = erase::count_events_of(&store.operator(), &api, &target).await?;
                        println!("Events to erase in {api}: {}.", number(events));
                    }
                }
                ensure!(self.yes, "nothing was erased; it cannot be undone, so add `--yes` to go ahead");
                Ok(())
            })
            .await
    }
}

async fn erase(store: &Store, api: &str, target: &Target) -> Result<()> {
    let erased = erase::erase(&store.operator(), api, target).await?;
    let analysed = analyse_pending(store, api, 0).await;
    analysed.context("the events are erased, but some rows derived from them are left; run `headroom reanalyse`")?;
    erase::finish(&store.operator(), api, target, &erased).await?;
    println!("Events erased in {api}: {}.", number(erased.events));
    if let Some(network) = erased.within.filter(|_| erased.events > 0) {
        println!("They stay within {network}, which a limit counts as one address. Erase that to hide it too.");
    }
    if erased.is_left_in_files {
        println!("A policy or source of {api} still holds the name, where changing it would change the meaning.");
    }
    Ok(())
}

fn number(events: u64) -> String {
    Locale::default().number(events.cast_signed())
}
