//! Hands back the events that an API was sent.

use headroom_model::event::Event;
use headroom_model::time::Period;

use crate::access::Admin;
use crate::blocks::{self, sweep, whole};
use crate::error::{Error, Result};
use crate::policies;

impl Admin {
    /// Gives `write` every request, some at a time and in order of time.
    pub async fn export<E: From<Error>>(
        &self,
        api: &str,
        period: Period,
        mut write: impl FnMut(&[Event]) -> Result<(), E>,
    ) -> Result<(), E> {
        let versions = policies::versions(&self.pool, api).await?;
        for minutes in sweep::groups(&self.pool, api, period).await? {
            let blocks = blocks::fetch(&self.pool, api, &minutes).await?;
            for minute in minutes {
                whole::for_each_slice(versions.at(minute), minute, &blocks, |events| {
                    write(period.slice(events, |event| event.ts))
                })?;
            }
        }
        Ok(())
    }
}
