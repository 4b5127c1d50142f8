//! The queue of minutes that wait for analysis.

use headroom_model::time::{Micros, Minute, SECOND};
use itertools::Itertools;
use sqlx::{PgConnection, PgExecutor};

use crate::database::Store;
use crate::error::Result;

/// Bounds on one pass: its blocks are all in memory, compressed, and its rows are one transaction.
const MAX_MINUTES: i64 = 2_880;
const MAX_EVENTS: i64 = 4_000_000;
const MAX_RELINKED_HITS: i64 = 20_000;
/// Nearly every pass over a busy live minute outdates the one before. So while there are events to analyse, a relink
/// waits this long for each of its hits, which is some ten times what it takes.
const WAIT_FOR_EACH_HIT: Micros = 200;
const LONGEST_WAIT: Micros = 5 * SECOND;

/// What one pass takes on. Both lists are in order.
#[derive(Debug, Default)]
pub(crate) struct Work {
    pub analyses: Vec<Minute>,
    /// Minutes of which only the hits' journeys have changed.
    pub relinks: Vec<Minute>,
}

impl Work {
    pub fn minutes(&self) -> impl Iterator<Item = Minute> {
        self.analyses.iter().merge(&self.relinks).copied()
    }
}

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

/// The pending minutes that fit in one pass, and whether more are waiting. Relinks go longest waiting first.
pub(crate) async fn due(db: impl PgExecutor<'_>, api: &str) -> Result<(Work, bool)> {
    let pending = sqlx::query!(
        r#"SELECT minute AS "minute!: Minute", is_relink AS "is_relink!",
                  coalesce(extract(epoch FROM statement_timestamp() - since) * 1e6, 0)::bigint AS "waited!",
                  coalesce(CASE WHEN is_relink
                      THEN (SELECT hits FROM volume WHERE api = $1 AND grain = 'minute' AND start = pending.minute)
                      ELSE (SELECT sum(events)::bigint FROM blocks WHERE api = $1 AND minute = pending.minute)
                  END, 0) AS "size!"
           FROM (SELECT minute, bool_and(is_relink) AS is_relink, CASE WHEN bool_and(is_relink) THEN min(not_before) END AS since
                 FROM marks WHERE api = $1 GROUP BY minute HAVING max(not_before) <= statement_timestamp()
                 ORDER BY since, minute LIMIT $2) pending
           ORDER BY since, minute"#,
        api,
        MAX_MINUTES + 1,
    )
    .fetch_all(db)
    .await?;
    let has_analyses = pending.iter().any(|row| !row.is_relink);
    let mut has_more = pending.len() > MAX_MINUTES as usize;
    let ready = pending.iter().take(MAX_MINUTES as usize);
    let ready = ready
        .filter(|row| !(row.is_relink && has_analyses && row.waited < LONGEST_WAIT.min(row.size * WAIT_FOR_EACH_HIT)));
    let (mut work, mut events, mut hits) = (Work::default(), MAX_EVENTS, MAX_RELINKED_HITS);
    for row in ready {
        let (minutes, room) =
            if row.is_relink { (&mut work.relinks, &mut hits) } else { (&mut work.analyses, &mut events) };
        has_more |= *room <= 0;
        minutes.extend((*room > 0).then_some(row.minute));
        *room -= row.size;
    }
    work.relinks.sort();
    Ok((work, has_more))
}

/// Must come before the minutes' blocks are read: a block that lands later keeps its own mark.
pub(crate) async fn clear(tx: &mut PgConnection, api: &str, work: &Work) -> Result<()> {
    sqlx::query!(
        "DELETE FROM marks WHERE api = $1 AND (minute = ANY($2) OR is_relink AND minute = ANY($3))",
        api,
        work.analyses as _,
        work.relinks as _,
    )
    .execute(tx)
    .await?;
    Ok(())
}

pub(crate) async fn add(tx: &mut PgConnection, api: &str, work: &Work) -> Result<()> {
    sqlx::query!(
        "INSERT INTO marks (api, minute, not_before, is_relink)
         SELECT $1, minute, now(), minute = ANY($3) FROM unnest($2::timestamptz[] || $3) AS minute",
        api,
        work.analyses as _,
        work.relinks as _,
    )
    .execute(tx)
    .await?;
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
