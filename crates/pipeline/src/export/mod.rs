//! Hands back the events that an API was sent.

mod parquet_table;

use headroom_model::event::Event;
use headroom_model::time::Period;
use headroom_store::access::Admin;
use headroom_store::error::{Error, Result};
use headroom_store::{blocks, policies};
pub use parquet_table::ParquetTable;

use crate::minute::whole;

/// Gives `write` every request, some at a time and in order of time.
pub async fn events<E: From<Error>>(
    admin: &Admin,
    api: &str,
    period: Period,
    mut write: impl FnMut(&[Event]) -> Result<(), E>,
) -> Result<(), E> {
    let mut db = admin.connection().await?;
    let versions = policies::versions(&mut *db, api).await?;
    for minutes in blocks::read::groups(&mut db, api, period).await? {
        let blocks = blocks::read::fetch(&mut db, api, &minutes).await?;
        for minute in minutes {
            whole::for_each_slice(versions.at(minute), minute, &blocks, |events| {
                write(period.slice(events, |event| event.ts))
            })?;
        }
    }
    Ok(())
}
