use anyhow::{Context, Result};
use headroom_model::policy::Policy;
use headroom_model::time::{DAY, HOUR};
use headroom_store::access::{Grant, Role, Validity};
use headroom_store::database::Store;
use headroom_store::filter::Filter;
use headroom_store::now;
use tokio::task::JoinSet;

use super::database::{Database, unless_interrupted};
use super::import::analyse_pending;
use super::serve::Serve;
use crate::http::PublicUrl;
use crate::jobs::DemoTraffic;

/// The tenants whose portals have the most to show, and what each shows.
const PORTALS: [(&str, &str, &str, &str); 3] = [
    ("verify", "banco-andino", "Banco Andino", "users on shared networks"),
    ("verify", "rio-loans", "Rio Loans", "a polling server"),
    ("messaging", "atlas-retail", "Atlas Retail", "keys and idempotency"),
];

#[derive(clap::Args)]
pub struct Demo {
    #[command(flatten)]
    serve: Serve,
    /// Hours of history to start with
    #[arg(long, default_value_t = 24, value_parser = clap::value_parser!(i64).range(0..=2_160))]
    hours: i64,
}

impl Demo {
    pub async fn run(self) -> Result<()> {
        let listening = self.serve.listen().await?;
        Database::Demo
            .run(async |store| {
                let mut live = JoinSet::new();
                for preset in Policy::preset_names() {
                    eprintln!("Simulating {} h of {preset}…", self.hours);
                    live.spawn(unless_interrupted(self.with_history(&store, preset)).await?.run_live());
                }
                super::demo_launches::seed(&store).await?;
                println!("{}", ways_in(&store, &listening.settings.url).await?);
                listening.serve(store).await
            })
            .await
    }

    async fn with_history(&self, store: &Store, preset: &'static str) -> Result<DemoTraffic> {
        store.operator().apply_policy(&Policy::preset(preset).context("no such preset")?, None).await?;
        let mut traffic = DemoTraffic::new(store.clone(), preset, now() - self.hours * HOUR)?;
        traffic.catch_up().await?;
        analyse_pending(store, preset, 0).await?;
        Ok(traffic)
    }
}

async fn ways_in(store: &Store, url: &PublicUrl) -> Result<String> {
    // The data is made up, so these may be passed around.
    let (admin, validity) = (store.operator(), Validity { lifetime: 7 * DAY, is_reusable: true });
    let staff = admin.create_link(&Grant::of(Role::Admin), validity, Some("demo")).await?;
    let mut lines = vec![format!("The demo is at {url}"), format!("Sign in: {}", url.sign_in(&staff.secret))];
    for (api, tenant, name, story) in PORTALS {
        let admin = admin.tenant_admin(api).await?;
        let link = admin.create_link(tenant, validity, Some("demo"), Some(name)).await?;
        lines.push(format!(
            "The portal of a tenant with {story}: {}",
            url.portal(api, tenant, &link.secret, &Filter::default())
        ));
    }
    Ok(lines.join("\n"))
}
