//! Stores each minute's indexes and look-ups.

use std::collections::BTreeMap;

use headroom_analysis::draft::Findings;
use headroom_analysis::link::{JourneyIndex, KeyIndex, Linked};
use headroom_model::time::Minute;
use sqlx::{PgConnection, PgExecutor};

use super::Reach;
use super::linking::Indexes;
use crate::error::Result;

pub(crate) async fn journey_indexes(
    db: impl PgExecutor<'_>,
    api: &str,
    reach: &Reach,
) -> Result<BTreeMap<Minute, JourneyIndex>> {
    let rows = sqlx::query!(
        "SELECT minute, journeys FROM unnest($2::timestamptz[], $3::timestamptz[]) AS run (first, last)
         JOIN links ON api = $1 AND minute BETWEEN first AND last",
        api,
        reach.firsts as _,
        reach.lasts as _,
    );
    rows.fetch_all(db)
        .await?
        .iter()
        .map(|row| Ok((row.minute.minute(), postcard::from_bytes(&row.journeys)?)))
        .collect()
}

pub(crate) async fn key_indexes(
    db: impl PgExecutor<'_>,
    api: &str,
    reach: &Reach,
) -> Result<BTreeMap<Minute, KeyIndex>> {
    let rows = sqlx::query!(
        "SELECT minute, keys FROM unnest($2::timestamptz[], $3::timestamptz[]) AS run (first, last)
         JOIN links ON api = $1 AND minute BETWEEN first AND last",
        api,
        reach.firsts as _,
        reach.lasts as _,
    );
    rows.fetch_all(db).await?.iter().map(|row| Ok((row.minute.minute(), postcard::from_bytes(&row.keys)?))).collect()
}

pub(super) async fn replace(tx: &mut PgConnection, api: &str, findings: &[Findings], indexes: &Indexes) -> Result<()> {
    let (mut minutes, mut journeys, mut keys, mut lookups, mut groundwork) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for Findings { minute, linked, .. } in findings {
        minutes.push(*minute);
        journeys.push(postcard::to_stdvec(&*indexes.journeys[minute])?);
        keys.push(postcard::to_stdvec(&*indexes.keys[minute])?);
        lookups.push(stored_lookups(linked)?);
        groundwork.push(postcard::to_stdvec(&linked.link_inputs)?);
    }
    sqlx::query!(
        "INSERT INTO links SELECT $1, * FROM unnest($2::timestamptz[], $3::bytea[], $4::bytea[], $5::bytea[], $6::bytea[])
         ON CONFLICT (api, minute) DO UPDATE
         SET journeys = excluded.journeys, keys = excluded.keys, lookups = excluded.lookups, groundwork = excluded.groundwork",
        api,
        minutes as _,
        &journeys,
        &keys,
        lookups as _,
        &groundwork,
    )
    .execute(tx)
    .await?;
    Ok(())
}

pub(super) async fn replace_lookups(tx: &mut PgConnection, api: &str, relinked: &[Linked]) -> Result<()> {
    sqlx::query!(
        "UPDATE links SET lookups = new.lookups FROM unnest($2::timestamptz[], $3::bytea[]) AS new (minute, lookups)
         WHERE api = $1 AND links.minute = new.minute",
        api,
        Vec::from_iter(relinked.iter().map(|linked| linked.minute)) as _,
        relinked.iter().map(stored_lookups).collect::<Result<Vec<_>>>()? as _,
    )
    .execute(tx)
    .await?;
    Ok(())
}

fn stored_lookups(Linked { lookups, .. }: &Linked) -> Result<Option<Vec<u8>>> {
    Ok((!lookups.is_empty()).then(|| postcard::to_stdvec(lookups)).transpose()?)
}
