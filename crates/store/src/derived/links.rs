//! What each minute holds of journeys and idempotency keys, and what it looked up in other minutes.
//!
//! All of it is packed, and only the analysis knows what the bytes mean.

use headroom_model::findings::{AddressUse, HitPart};
use headroom_model::time::Minute;
use sqlx::PgConnection;

use crate::error::Result;
use crate::minute_ranges::MinuteRanges;

/// One packed value of a minute.
#[derive(Debug)]
pub struct Packed {
    pub minute: Minute,
    pub bytes: Vec<u8>,
}

/// A whole row of `links`.
#[derive(Debug)]
pub struct MinuteLinks {
    pub minute: Minute,
    pub journeys: Vec<u8>,
    pub keys: Vec<u8>,
    /// Nothing, if it looked nothing up.
    pub lookups: Option<Vec<u8>>,
    /// What it takes to link its hits again.
    pub inputs: Vec<u8>,
}

pub async fn journey_indexes(db: &mut PgConnection, api: &str, ranges: &MinuteRanges) -> Result<Vec<Packed>> {
    let indexes = sqlx::query_as!(
        Packed,
        r#"SELECT minute AS "minute: Minute", journeys AS bytes FROM unnest($2::timestamptz[], $3::timestamptz[]) AS range (first, last)
           JOIN links ON api = $1 AND minute BETWEEN first AND last"#,
        api,
        ranges.firsts as _,
        ranges.lasts as _,
    );
    Ok(indexes.fetch_all(db).await?)
}

pub async fn key_indexes(db: &mut PgConnection, api: &str, ranges: &MinuteRanges) -> Result<Vec<Packed>> {
    let indexes = sqlx::query_as!(
        Packed,
        r#"SELECT minute AS "minute: Minute", keys AS bytes FROM unnest($2::timestamptz[], $3::timestamptz[]) AS range (first, last)
           JOIN links ON api = $1 AND minute BETWEEN first AND last"#,
        api,
        ranges.firsts as _,
        ranges.lasts as _,
    );
    Ok(indexes.fetch_all(db).await?)
}

/// Those of the minutes that looked anything up, in order.
pub async fn lookups(
    db: &mut PgConnection,
    api: &str,
    ranges: &MinuteRanges,
    except: &[Minute],
) -> Result<Vec<Packed>> {
    let lookups = sqlx::query_as!(
        Packed,
        r#"SELECT minute AS "minute: Minute", lookups AS "bytes!" FROM unnest($2::timestamptz[], $3::timestamptz[]) AS range (first, last)
           JOIN links ON api = $1 AND minute BETWEEN first AND last
           WHERE lookups IS NOT NULL AND minute <> ALL($4) ORDER BY minute"#,
        api,
        ranges.firsts as _,
        ranges.lasts as _,
        except as _,
    );
    Ok(lookups.fetch_all(db).await?)
}

/// In order.
pub async fn inputs(db: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<Vec<Packed>> {
    let inputs = sqlx::query_as!(
        Packed,
        r#"SELECT minute AS "minute: Minute", inputs AS bytes FROM links WHERE api = $1 AND minute = ANY($2) ORDER BY minute"#,
        api,
        minutes as _,
    );
    Ok(inputs.fetch_all(db).await?)
}

pub async fn hit_parts(db: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<Vec<HitPart>> {
    // The offset keeps the planner from making a join that reads every part.
    let parts = sqlx::query_scalar!(
        r#"SELECT part AS "part!: HitPart" FROM unnest($2::timestamptz[]) AS minute, LATERAL (
               SELECT hit_parts AS part FROM hit_parts
               WHERE api = $1 AND last_hit >= minute AND last_hit < minute + interval '1 minute' OFFSET 0
           ) found"#,
        api,
        minutes as _,
    );
    Ok(parts.fetch_all(db).await?)
}

pub async fn refused_addresses(db: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<Vec<AddressUse>> {
    let addresses = sqlx::query_scalar!(
        r#"SELECT addresses AS "address!" FROM addresses WHERE api = $1 AND grain = 'minute' AND start = ANY($2) AND refused > 0"#,
        api,
        minutes as _,
    );
    Ok(addresses.fetch_all(db).await?)
}

/// Rows that come out as they were are left alone.
pub async fn replace(tx: &mut PgConnection, api: &str, rows: &[MinuteLinks]) -> Result<()> {
    let column = |field: fn(&MinuteLinks) -> Option<&[u8]>| Vec::from_iter(rows.iter().map(field));
    sqlx::query!(
        "INSERT INTO links SELECT $1, *
         FROM unnest($2::timestamptz[], $3::bytea[], $4::bytea[], $5::bytea[], $6::bytea[]) AS given (minute, journeys, keys, lookups, inputs)
         WHERE NOT EXISTS (
             SELECT FROM links WHERE api = $1 AND minute = given.minute
                 AND (journeys, keys, lookups, inputs) IS NOT DISTINCT FROM (given.journeys, given.keys, given.lookups, given.inputs)
             OFFSET 0
         )
         ON CONFLICT (api, minute) DO UPDATE
         SET journeys = excluded.journeys, keys = excluded.keys, lookups = excluded.lookups, inputs = excluded.inputs",
        api,
        Vec::from_iter(rows.iter().map(|row| row.minute)) as _,
        column(|row| Some(&row.journeys)) as _,
        column(|row| Some(&row.keys)) as _,
        column(|row| row.lookups.as_deref()) as _,
        column(|row| Some(&row.inputs)) as _,
    )
    .execute(tx)
    .await?;
    Ok(())
}

pub async fn replace_lookups(
    tx: &mut PgConnection,
    api: &str,
    minutes: &[Minute],
    lookups: &[Option<Vec<u8>>],
) -> Result<()> {
    sqlx::query!(
        "UPDATE links SET lookups = new.lookups FROM unnest($2::timestamptz[], $3::bytea[]) AS new (minute, lookups)
         WHERE api = $1 AND links.minute = new.minute",
        api,
        minutes as _,
        lookups as _,
    )
    .execute(tx)
    .await?;
    Ok(())
}

pub async fn remove(tx: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<()> {
    sqlx::query!("DELETE FROM links WHERE api = $1 AND minute = ANY($2)", api, minutes as _).execute(tx).await?;
    Ok(())
}
