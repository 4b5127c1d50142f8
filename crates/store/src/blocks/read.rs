//! Fetches blocks. One that fails its checksum is set aside, and is left out.

use foldhash::HashMap;
use futures::TryStreamExt;
use headroom_model::origin::SourceId;
use headroom_model::time::{Minute, Period, Time};
use itertools::Itertools;
use sqlx::PgConnection;

use super::block::{Block, BlocksByMinute, FilePart, by_minute, checksum};
use super::damage;
use crate::blocks::damage::DamagedMinute;
use crate::error::Result;

/// Bounds on a group of minutes that is small enough to hold in memory.
const EVENTS_IN_A_GROUP: i64 = 200_000;
const MINUTES_IN_A_GROUP: usize = 720;

/// A minute that has blocks, and how many events they hold, repeats included.
#[derive(Debug, Clone, Copy)]
pub struct StoredMinute {
    pub minute: Minute,
    pub events: i64,
}

/// The first `most` of the period, in order.
pub async fn minutes(db: &mut PgConnection, api: &str, period: Period, most: i64) -> Result<Vec<StoredMinute>> {
    let minutes = sqlx::query_as!(
        StoredMinute,
        r#"SELECT minute AS "minute: Minute", sum(events)::bigint AS "events!" FROM blocks
           WHERE api = $1 AND minute >= $2 AND minute < $3 GROUP BY minute ORDER BY minute LIMIT $4"#,
        api,
        period.from.minute().start(),
        period.to,
        most,
    );
    Ok(minutes.fetch_all(db).await?)
}

/// All those of the period, in order, in groups that are small enough to hold in memory.
pub async fn groups(db: &mut PgConnection, api: &str, period: Period) -> Result<Vec<Vec<Minute>>> {
    let mut groups = Vec::<Vec<Minute>>::new();
    let mut events_in_last = 0;
    for StoredMinute { minute, events } in minutes(db, api, period, i64::MAX).await? {
        events_in_last += events;
        match groups.last_mut() {
            Some(last) if events_in_last <= EVENTS_IN_A_GROUP && last.len() < MINUTES_IN_A_GROUP => last.push(minute),
            _ => {
                groups.push(vec![minute]);
                events_in_last = events;
            }
        }
    }
    Ok(groups)
}

/// How many events the period's blocks hold, repeats included.
pub async fn count_events(db: &mut PgConnection, api: &str, period: Period) -> Result<i64> {
    let events = sqlx::query_scalar!(
        "SELECT sum(events)::bigint FROM blocks WHERE api = $1 AND minute >= $2 AND minute < $3",
        api,
        period.from,
        period.to,
    );
    Ok(events.fetch_one(db).await?.unwrap_or(0))
}

/// The blocks of these minutes and of no other. `minutes` must be in order.
pub async fn exactly(db: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<Vec<Block>> {
    let fetched = fetch(db, api, minutes).await?.into_values().flatten();
    Ok(fetched.filter(|block| minutes.binary_search(&block.minute()).is_ok()).collect())
}

/// Where there is more than one source, the neighbouring minutes come too, since a request's reports may straddle two.
pub async fn fetch(db: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<BlocksByMinute> {
    fetch_reusing(db, api, minutes, BlocksByMinute::new()).await
}

/// The same, taking from `known` those that it has.
pub async fn fetch_reusing(
    db: &mut PgConnection,
    api: &str,
    minutes: &[Minute],
    known: BlocksByMinute,
) -> Result<BlocksByMinute> {
    let mut known = HashMap::from_iter(known.into_values().flatten().map(|block| (block.id, block)));
    let with_neighbours = minutes.iter().flat_map(|minute| minute.with_neighbours()).sorted().dedup().collect_vec();
    let query = sqlx::query!(
        r#"SELECT id, since, source, refusals, events, file, first_line, part_bytes, part_hash, checksum,
               CASE WHEN id = ANY($4) THEN '' ELSE data END AS "data!" FROM blocks
           WHERE api = $1 AND damaged_at IS NULL AND minute = ANY((
               SELECT CASE WHEN min(source) = max(source) THEN $2::timestamptz[] ELSE $3 END
               FROM blocks WHERE api = $1 AND minute = ANY($3)
           )::timestamptz[])"#,
        api,
        minutes as _,
        with_neighbours as _,
        &Vec::from_iter(known.keys().copied()),
    );
    let (mut blocks, mut damaged) = (Vec::new(), Vec::new());
    // Row by row, since a flood's blocks are too large to hold twice.
    let mut rows = query.fetch(&mut *db);
    while let Some(row) = rows.try_next().await? {
        if let Some(block) = known.remove(&row.id) {
            blocks.push(block);
        } else if checksum(&row.data) != row.checksum {
            damaged.push((row.since.minute(), row.id));
        } else {
            blocks.push(Block {
                id: row.id,
                since: row.since,
                source: SourceId(row.source as u32),
                events: row.events,
                refusals: row.refusals,
                part: FilePart::stored([row.file, row.first_line, row.part_bytes, row.part_hash]),
                data: row.data.into(),
                unpacked: None,
            });
        }
    }
    drop(rows);
    for (minute, id) in damaged {
        damage::set_aside(db, api, minute, id).await?;
    }
    Ok(by_minute(blocks))
}

/// Reads every block of the API, and gives the minutes that have damaged ones.
pub async fn check_all(db: &mut PgConnection, api: &str) -> Result<Vec<DamagedMinute>> {
    for minutes in groups(db, api, Time::PLAUSIBLE).await? {
        fetch(db, api, &minutes).await?;
    }
    damage::minutes(db, api, Time::PLAUSIBLE).await
}
