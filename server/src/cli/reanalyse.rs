use anyhow::Result;

use super::database::Database;
use super::import::analyse_pending;
use super::span::Span;

#[derive(clap::Args)]
pub struct Reanalyse {
    #[command(flatten)]
    span: Span,
}

impl Reanalyse {
    /// A day at a time, so that pages lack no more than that, and live minutes wait for no more.
    pub async fn run(self) -> Result<()> {
        let (api, period) = (&self.span.api, self.span.period()?);
        Database::Main
            .run_briefly(async |store| {
                let admin = store.operator();
                let days = admin.stored_days(api, period).await?;
                for &(day, events) in &days {
                    admin.reset_day(api, day).await?;
                    analyse_pending(&store, api, events).await?;
                }
                println!("Days analysed again for {api}: {}.", days.len());
                Ok(())
            })
            .await
    }
}
