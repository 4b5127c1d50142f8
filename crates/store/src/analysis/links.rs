//! Stores each minute's indexes and look-ups, and finds the minutes that new indexes outdate.

use std::collections::BTreeMap;

use headroom_engine::{Findings, JOURNEY_REACH_MINUTES, JourneyIndex, KeyIndex, Lookups, Minute, Versions};
use sqlx::{PgConnection, PgExecutor};

use super::Reach;
use super::linking::Indexes;
use crate::Result;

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

/// The minutes whose links the indexes of these findings may have changed. Those in `unwritten` are
/// about to get new links anyway.
pub(super) async fn outdated(
    tx: &mut PgConnection,
    versions: &Versions,
    findings: &[Findings],
    indexes: &Indexes,
    unwritten: &[Minute],
) -> Result<Vec<Minute>> {
    let analysed = Vec::from_iter(findings.iter().map(|found| found.minute));
    let after = versions.key_reach_minutes().max(JOURNEY_REACH_MINUTES);
    let reach = Reach::of(analysed.iter().copied(), JOURNEY_REACH_MINUTES, after);
    let askers = sqlx::query!(
        r#"SELECT minute AS "minute: Minute", lookups AS "lookups!"
           FROM unnest($2::timestamptz[], $3::timestamptz[]) AS run (first, last)
           JOIN links ON api = $1 AND minute BETWEEN first AND last
           WHERE lookups IS NOT NULL AND minute <> ALL($4)"#,
        versions.api(),
        reach.firsts as _,
        reach.lasts as _,
        unwritten as _,
    );
    let before = Reach::of(analysed.iter().copied(), 0, 0);
    let (journeys, keys) = (
        journey_indexes(&mut *tx, versions.api(), &before).await?,
        key_indexes(&mut *tx, versions.api(), &before).await?,
    );
    let retracts = |minute: &&Minute| {
        indexes.journeys[minute].retracts(&journeys[minute]) || indexes.keys[minute].retracts(&keys[minute])
    };
    let retracting = Vec::from_iter(journeys.keys().filter(retracts));

    let mut outdated = Vec::new();
    for asker in askers.fetch_all(tx).await? {
        let lookups: Lookups = postcard::from_bytes(&asker.lookups)?;
        let outdates = |other: &Minute| {
            lookups.are_outdated_by(asker.minute, *other, &indexes.journeys[other], &indexes.keys[other])
        };
        let is_undermined = retracting.iter().any(|&&other| lookups.reach(asker.minute, other));
        outdated.extend((is_undermined || analysed.iter().any(outdates)).then_some(asker.minute));
    }
    Ok(outdated)
}

pub(super) async fn replace(tx: &mut PgConnection, api: &str, findings: &[Findings], indexes: &Indexes) -> Result<()> {
    let (mut minutes, mut journeys, mut keys, mut lookups) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for found in findings {
        minutes.push(found.minute);
        journeys.push(postcard::to_stdvec(&indexes.journeys[&found.minute])?);
        keys.push(postcard::to_stdvec(&indexes.keys[&found.minute])?);
        lookups.push((!found.lookups.is_empty()).then(|| postcard::to_stdvec(&found.lookups)).transpose()?);
    }
    sqlx::query!(
        "INSERT INTO links SELECT $1, * FROM unnest($2::timestamptz[], $3::bytea[], $4::bytea[], $5::bytea[])
         ON CONFLICT (api, minute) DO UPDATE SET journeys = excluded.journeys, keys = excluded.keys, lookups = excluded.lookups",
        api,
        minutes as _,
        &journeys,
        &keys,
        lookups as _,
    )
    .execute(tx)
    .await?;
    Ok(())
}
