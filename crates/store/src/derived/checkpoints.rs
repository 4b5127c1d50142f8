//! Stores checkpoints, and finds the stretches of minutes between them.

use std::collections::BTreeMap;

use headroom_model::checkpoint::Checkpoint;
use headroom_model::time::{Minute, Time};
use itertools::Itertools;
use sqlx::PgConnection;

use crate::error::Result;

/// The minutes after one checkpoint, up to and including that of the next. Either may be missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Segment {
    pub after: Option<Minute>,
    pub through: Option<Minute>,
}

/// A minute that has events, or had some when it was last analysed.
#[derive(Debug, Clone, Copy)]
pub struct KnownMinute {
    pub minute: Minute,
    /// Repeats included.
    pub events: i64,
    pub has_checkpoint: bool,
}

/// The segments that hold those of `minutes` which are known, in order, each with the first of them in it.
pub async fn segments_of(db: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<Vec<(Segment, Minute)>> {
    let rows = sqlx::query!(
        r#"SELECT (SELECT max(minute) FROM checkpoints WHERE api = $1 AND minute < given) AS "after: Minute",
               (SELECT min(minute) FROM checkpoints WHERE api = $1 AND minute >= given) AS "through: Minute",
               min(given) AS "first!: Minute"
           FROM unnest($2::timestamptz[]) AS given
           WHERE EXISTS (SELECT FROM blocks WHERE api = $1 AND minute = given OFFSET 0)
               OR EXISTS (SELECT FROM volume WHERE api = $1 AND grain = 'minute' AND start = given OFFSET 0)
           GROUP BY 1, 2 ORDER BY 3"#,
        api,
        minutes as _,
    );
    let rows = rows.fetch_all(db).await?.into_iter();
    Ok(rows.map(|row| (Segment { after: row.after, through: row.through }, row.first)).collect())
}

/// The first `most` known minutes of these segments, which must be in order.
pub async fn minutes_in(db: &mut PgConnection, api: &str, segments: &[Segment], most: i64) -> Result<Vec<KnownMinute>> {
    let all = Time::PLAUSIBLE;
    let minutes = sqlx::query_as!(
        KnownMinute,
        r#"SELECT minute AS "minute!: Minute", sum(events)::bigint AS "events!",
               EXISTS (SELECT FROM checkpoints WHERE api = $1 AND minute = known.minute OFFSET 0) AS "has_checkpoint!"
           FROM unnest($2::timestamptz[], $3::timestamptz[]) AS segment (first, last), LATERAL (
               (SELECT minute, sum(events) AS events FROM blocks
                WHERE api = $1 AND minute BETWEEN first AND last
                GROUP BY minute ORDER BY minute LIMIT $4)
               UNION ALL
               (SELECT start, 0 FROM volume WHERE api = $1 AND grain = 'minute' AND start BETWEEN first AND last
                ORDER BY start LIMIT $4)
           ) known
           GROUP BY minute ORDER BY minute LIMIT $4"#,
        api,
        Vec::from_iter(segments.iter().map(|segment| segment.after.map_or(all.from, |after| after.plus(1).start())))
            as _,
        Vec::from_iter(segments.iter().map(|segment| segment.through.map_or(all.to, Minute::start))) as _,
        most,
    );
    Ok(minutes.fetch_all(db).await?)
}

/// The minute of the latest checkpoint that is earlier than `minute`.
pub async fn last_before(db: &mut PgConnection, api: &str, minute: Minute) -> Result<Option<Minute>> {
    let last = sqlx::query_scalar!(
        r#"SELECT max(minute) AS "minute: Minute" FROM checkpoints WHERE api = $1 AND minute < $2"#,
        api,
        minute.start(),
    );
    Ok(last.fetch_one(db).await?)
}

pub async fn fetch(db: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<BTreeMap<Minute, Checkpoint>> {
    let rows = sqlx::query!(
        r#"SELECT minute AS "minute: Minute", shard, state FROM checkpoints WHERE api = $1 AND minute = ANY($2)"#,
        api,
        minutes as _,
    );
    let mut checkpoints = BTreeMap::new();
    for row in rows.fetch_all(db).await? {
        let empty = || Checkpoint { minute: row.minute, shards: BTreeMap::new() };
        checkpoints.entry(row.minute).or_insert_with(empty).shards.insert(row.shard, row.state);
    }
    Ok(checkpoints)
}

/// Writes only the shards that differ from those stored, and gives the minutes that had any.
pub async fn replace(tx: &mut PgConnection, api: &str, checkpoints: &[Checkpoint]) -> Result<Vec<Minute>> {
    if checkpoints.is_empty() {
        return Ok(Vec::new());
    }
    let rows = checkpoints
        .iter()
        .flat_map(|checkpoint| checkpoint.shards.iter().map(|(&shard, state)| (checkpoint.minute, shard, &state[..])));
    let (minutes, shards, states): (Vec<_>, Vec<_>, Vec<_>) = rows.multiunzip();
    // A row that an upsert leaves alone is locked all the same, which writes to the log. So those are left out first.
    let changed = sqlx::query_scalar!(
        r#"WITH given AS (SELECT * FROM unnest($2::timestamptz[], $3::smallint[], $4::bytea[]) AS given (minute, shard, state)),
               emptied AS (
                   DELETE FROM checkpoints WHERE api = $1 AND minute = ANY($2) AND (minute, shard) NOT IN (SELECT minute, shard FROM given)
                   RETURNING minute
               ),
               written AS (
                   INSERT INTO checkpoints (api, minute, shard, state) SELECT $1, * FROM given
                   WHERE state IS DISTINCT FROM (SELECT state FROM checkpoints WHERE api = $1 AND minute = given.minute AND shard = given.shard)
                   ON CONFLICT (api, minute, shard) DO UPDATE SET state = excluded.state
                   RETURNING minute
               )
           SELECT minute AS "minute!: Minute" FROM emptied UNION SELECT minute FROM written"#,
        api,
        minutes as _,
        &shards,
        states as _,
    );
    Ok(changed.fetch_all(tx).await?)
}

/// The checkpoint before each takes over from it. Gives the minutes that had one.
pub async fn remove(tx: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<Vec<Minute>> {
    let removed = sqlx::query_scalar!(
        r#"DELETE FROM checkpoints WHERE api = $1 AND minute = ANY($2) RETURNING minute AS "minute: Minute""#,
        api,
        minutes as _,
    );
    Ok(removed.fetch_all(tx).await?.into_iter().unique().collect())
}

/// Queues the first minute with events after each of these checkpoints, and says whether there was any.
pub async fn queue_minutes_after(tx: &mut PgConnection, api: &str, changed: &[Minute]) -> Result<bool> {
    if changed.is_empty() {
        return Ok(false);
    }
    let queued = sqlx::query!(
        "INSERT INTO pending_minutes SELECT $1, next.minute FROM unnest($2::timestamptz[]) AS changed,
         LATERAL (SELECT minute FROM blocks WHERE api = $1 AND minute > changed ORDER BY minute LIMIT 1) next",
        api,
        changed as _,
    );
    Ok(queued.execute(tx).await?.rows_affected() > 0)
}
