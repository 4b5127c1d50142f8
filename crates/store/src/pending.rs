//! The queue of minutes whose derived rows are out of date. It is the only record of what is stale.

use headroom_model::time::{Micros, Minute, Period};
use sqlx::PgConnection;

use crate::database::Store;
use crate::error::Result;

/// What a pending minute waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "stage", rename_all = "snake_case")]
pub enum Stage {
    /// Its events, its policy or the state before it has changed.
    Analyse,
    /// Only its hits' journeys have, so its blocks need not be read.
    Link,
    /// Its rows have changed since its hour and day were summed.
    Sum,
}

/// A minute that waits to be analysed or linked, and is not being put off.
#[derive(Debug, Clone, Copy)]
pub struct Due {
    pub minute: Minute,
    pub stage: Stage,
    /// For a minute to be linked: how long it has waited.
    pub waited: Micros,
    /// Its stored events or, if it is only to be linked, its hits.
    pub size: i64,
}

impl Store {
    pub async fn apis_with_pending_minutes(&self) -> Result<Vec<String>> {
        let apis = sqlx::query_scalar!(
            "SELECT name FROM apis
             WHERE EXISTS (SELECT FROM pending_minutes WHERE api = name AND stage < 'sum' AND not_before <= now())"
        );
        Ok(apis.fetch_all(&self.pool).await?)
    }

    /// The APIs that have more than so many.
    pub async fn apis_with_unsummed_minutes(&self, more_than: i64) -> Result<Vec<String>> {
        let apis = sqlx::query_scalar!(
            "SELECT api FROM pending_minutes WHERE stage = 'sum' GROUP BY api HAVING count(DISTINCT minute) > $1",
            more_than
        );
        Ok(apis.fetch_all(&self.pool).await?)
    }
}

/// One transaction at a time may change an API's derived rows or rewrite its blocks.
pub async fn wait_for_turn(tx: &mut PgConnection, api: &str) -> Result<()> {
    sqlx::query!("SELECT FROM pg_advisory_xact_lock(hashtextextended($1, 0))", api).execute(tx).await?;
    Ok(())
}

pub async fn try_take_turn(tx: &mut PgConnection, api: &str) -> Result<bool> {
    let taken = sqlx::query_scalar!(r#"SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0)) AS "taken!""#, api);
    Ok(taken.fetch_one(tx).await?)
}

/// Those to be linked come first, the longest waiting ahead. Then those to be analysed, in order of time.
pub async fn due(db: &mut PgConnection, api: &str, most: i64) -> Result<Vec<Due>> {
    let due = sqlx::query_as!(
        Due,
        r#"SELECT minute AS "minute!: Minute", stage AS "stage!",
               coalesce(extract(epoch FROM statement_timestamp() - since) * 1e6, 0)::bigint AS "waited!",
               coalesce(CASE stage
                   WHEN 'link' THEN (SELECT hits FROM volume WHERE api = $1 AND grain = 'minute' AND start = pending.minute)
                   ELSE (SELECT sum(events)::bigint FROM blocks WHERE api = $1 AND minute = pending.minute)
               END, 0) AS "size!"
           FROM (
               SELECT minute, min(stage) AS stage,
                   CASE min(stage) WHEN 'link' THEN min(not_before) END AS since
               FROM pending_minutes WHERE api = $1 AND stage < 'sum'
               GROUP BY minute HAVING max(not_before) <= statement_timestamp()
               ORDER BY since, minute LIMIT $2
           ) pending
           ORDER BY since, minute"#,
        api,
        most,
    );
    Ok(due.fetch_all(db).await?)
}

pub async fn add(tx: &mut PgConnection, api: &str, stage: Stage, minutes: &[Minute]) -> Result<()> {
    if !minutes.is_empty() {
        sqlx::query!(
            "INSERT INTO pending_minutes (api, stage, minute, not_before)
             SELECT $1, $2, unnest($3::timestamptz[]), CASE $2::stage WHEN 'link' THEN now() ELSE '-infinity' END",
            api,
            stage,
            minutes as _,
        )
        .execute(tx)
        .await?;
    }
    Ok(())
}

/// Has every minute of `period` that has events analysed, and ends the back-off of any that had failed.
pub async fn add_period(tx: &mut PgConnection, api: &str, period: Period) -> Result<()> {
    sqlx::query!(
        "WITH earlier AS (DELETE FROM pending_minutes WHERE api = $1 AND stage < 'sum' AND minute >= $2 AND minute < $3)
         INSERT INTO pending_minutes
         SELECT api, minute FROM blocks WHERE api = $1 AND minute >= $2 AND minute < $3
         UNION SELECT api, start FROM volume WHERE api = $1 AND grain = 'minute' AND start >= $2 AND start < $3",
        api,
        period.from,
        period.to,
    )
    .execute(tx)
    .await?;
    Ok(())
}

/// Must come before the minutes' blocks are read, so that a block which lands later keeps its own row.
pub async fn clear(tx: &mut PgConnection, api: &str, analysed: &[Minute], linked: &[Minute]) -> Result<()> {
    sqlx::query!(
        "DELETE FROM pending_minutes
         WHERE api = $1 AND (stage = ANY('{analyse,link}') AND minute = ANY($2) OR stage = 'link' AND minute = ANY($3))",
        api,
        analysed as _,
        linked as _,
    )
    .execute(tx)
    .await?;
    Ok(())
}

/// Takes those that wait to be summed, in order. A minute that changes afterwards waits again.
pub async fn take_unsummed(tx: &mut PgConnection, api: &str) -> Result<Vec<Minute>> {
    let minutes = sqlx::query_scalar!(
        r#"WITH taken AS (DELETE FROM pending_minutes WHERE api = $1 AND stage = 'sum' RETURNING minute)
           SELECT DISTINCT minute AS "minute!: Minute" FROM taken ORDER BY 1"#,
        api,
    );
    Ok(minutes.fetch_all(tx).await?)
}

/// Puts off minutes whose analysis has failed, for twice as long each time up to about an hour.
pub async fn postpone(db: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<()> {
    sqlx::query!(
        "UPDATE pending_minutes SET failures = failures + 1, not_before = now() + 2 ^ least(failures + 2, 12) * interval '1 s'
         WHERE api = $1 AND stage < 'sum' AND minute = ANY($2)",
        api,
        minutes as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Puts minutes off in the same way before they are analysed. A pass that succeeds clears them, so this counts only
/// if the process dies, and then keeps it from dying again as soon as it starts.
pub async fn note_attempt(db: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<()> {
    sqlx::query!(
        "UPDATE pending_minutes SET attempts = attempts + 1, not_before = now() + 4 ^ least(attempts + 1, 6) * interval '1 s'
         WHERE api = $1 AND stage = 'analyse' AND minute = ANY($2)",
        api,
        minutes as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// The minutes that wait to be analysed, in order: all of them, or only those that are being put off.
pub async fn waiting(db: &mut PgConnection, api: &str, only_put_off: bool) -> Result<Vec<Minute>> {
    let minutes = sqlx::query_scalar!(
        r#"SELECT DISTINCT minute AS "minute: Minute" FROM pending_minutes
           WHERE api = $1 AND stage = 'analyse' AND (not_before > statement_timestamp() OR NOT $2) ORDER BY 1"#,
        api,
        only_put_off,
    );
    Ok(minutes.fetch_all(db).await?)
}
