//! The queue of minutes that wait for analysis.

use headroom_engine::Minute;
use sqlx::{PgConnection, PgExecutor};

use crate::{Result, Store};

/// Bounds on one pass: its blocks are all in memory, compressed, and its rows are one transaction.
const MAX_MINUTES: i64 = 2_880;
const MAX_EVENTS: i64 = 4_000_000;

impl Store {
    pub async fn apis_with_pending_minutes(&self) -> Result<Vec<String>> {
        let apis = sqlx::query_scalar!(
            "SELECT name FROM apis WHERE EXISTS (SELECT FROM marks WHERE api = name AND not_before <= now())"
        );
        Ok(apis.fetch_all(&self.pool).await?)
    }
}

/// One transaction at a time may change an API's derived rows or rewrite its blocks.
pub(crate) async fn wait_for_turn(tx: &mut PgConnection, api: &str) -> Result<()> {
    sqlx::query!("SELECT FROM pg_advisory_xact_lock(hashtextextended($1, 0))", api).execute(tx).await?;
    Ok(())
}

pub(crate) async fn try_take_turn(tx: &mut PgConnection, api: &str) -> Result<bool> {
    let taken = sqlx::query_scalar!(r#"SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0)) AS "taken!""#, api);
    Ok(taken.fetch_one(tx).await?)
}

/// The earliest pending minutes that fit in one pass, and whether more are waiting.
pub(crate) async fn due(db: impl PgExecutor<'_>, api: &str) -> Result<(Vec<Minute>, bool)> {
    let pending = sqlx::query!(
        r#"SELECT minute AS "minute!: Minute",
                  (SELECT coalesce(sum(events), 0)::bigint FROM blocks WHERE api = $1 AND minute = pending.minute) AS "events!"
           FROM (SELECT minute FROM marks WHERE api = $1
                 GROUP BY minute HAVING max(not_before) <= now() ORDER BY minute LIMIT $2) pending
           ORDER BY minute"#,
        api,
        MAX_MINUTES + 1,
    )
    .fetch_all(db)
    .await?;
    let mut events = 0;
    let fitting = pending.iter().take(MAX_MINUTES as usize).take_while(|row| {
        let has_room = events < MAX_EVENTS;
        events += row.events;
        has_room
    });
    let minutes = Vec::from_iter(fitting.map(|row| row.minute));
    let has_more = minutes.len() < pending.len();
    Ok((minutes, has_more))
}

/// Must come before the minutes' blocks are read: a block that lands later keeps its own mark.
pub(crate) async fn clear(tx: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<()> {
    sqlx::query!("DELETE FROM marks WHERE api = $1 AND minute = ANY($2)", api, minutes as _).execute(tx).await?;
    Ok(())
}

pub(crate) async fn add(tx: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<()> {
    sqlx::query!("INSERT INTO marks SELECT $1, unnest($2::timestamptz[])", api, minutes as _).execute(tx).await?;
    Ok(())
}

/// Puts off a minute whose analysis failed, for twice as long each time up to about an hour.
pub(crate) async fn postpone(db: impl PgExecutor<'_>, api: &str, minute: Minute) -> Result<()> {
    sqlx::query!(
        "UPDATE marks SET failures = failures + 1, not_before = now() + 2 ^ least(failures + 2, 12) * interval '1 s'
         WHERE api = $1 AND minute = $2",
        api,
        minute.start(),
    )
    .execute(db)
    .await?;
    Ok(())
}
