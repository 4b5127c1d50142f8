//! Blocks whose bytes have changed since they were stored. They stay in their table, and are never read again.

use headroom_model::time::{Minute, Period};
use sqlx::PgConnection;

use super::Block;
use crate::error::Result;
use crate::pending::{self, Stage};

/// A minute that has lost some of its events.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DamagedMinute {
    pub minute: Minute,
    pub lost_events: i64,
}

/// The minutes that read the block are analysed again, so that no page shows what cannot be proved any more.
pub async fn set_aside(db: &mut PgConnection, api: &str, minute: Minute, id: i64) -> Result<()> {
    tracing::error!(api, minute = %minute.start(), "a stored block is damaged, and has been set aside");
    pending::add(db, api, Stage::Analyse, &[-1, 0, 1, 2].map(|step| minute.plus(step))).await?;
    // Whoever has it locked is setting it aside too, or removing it.
    sqlx::query!(
        "UPDATE blocks SET damaged_at = now() WHERE (api, minute, id) IN (
             SELECT api, minute, id FROM blocks WHERE api = $1 AND minute = $2 AND id = $3 FOR UPDATE SKIP LOCKED
         )",
        api,
        minute.start(),
        id,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Those that have been found so far, in order.
pub async fn minutes(db: &mut PgConnection, api: &str, period: Period) -> Result<Vec<DamagedMinute>> {
    let minutes = sqlx::query_as!(
        DamagedMinute,
        r#"SELECT minute AS "minute: Minute", sum(events)::bigint AS "lost_events!" FROM blocks
           WHERE api = $1 AND damaged_at IS NOT NULL AND minute >= $2 AND minute < $3 GROUP BY minute ORDER BY minute"#,
        api,
        period.from.minute().start(),
        period.to,
    );
    Ok(minutes.fetch_all(db).await?)
}

/// Those of `minutes` that have any, in order.
pub async fn among(db: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<Vec<Minute>> {
    let damaged = sqlx::query_scalar!(
        r#"SELECT DISTINCT minute AS "minute: Minute" FROM blocks
           WHERE api = $1 AND damaged_at IS NOT NULL AND minute = ANY($2) ORDER BY 1"#,
        api,
        minutes as _,
    );
    Ok(damaged.fetch_all(db).await?)
}

/// Deletes what is left of their bytes. There is no telling whose events those are, so an erasure must.
pub async fn wipe(tx: &mut PgConnection, api: &str) -> Result<()> {
    sqlx::query!("UPDATE blocks SET data = '' WHERE api = $1 AND damaged_at IS NOT NULL", api).execute(tx).await?;
    Ok(())
}

/// Deletes those that an import has made good: it has stored as many events of their minute and source since.
/// The minutes that knew of the damage are queued, in case they were analysed just before this.
pub async fn remove_repaired(db: &mut PgConnection, api: &str, imported: &[Block]) -> Result<()> {
    sqlx::query!(
        "WITH repaired AS (
             DELETE FROM blocks lost WHERE api = $1 AND damaged_at IS NOT NULL AND minute = ANY($2) AND events <= (
                 SELECT sum(events) FROM blocks
                 WHERE api = $1 AND minute = lost.minute AND source = lost.source AND received >= lost.damaged_at
             )
             RETURNING minute
         )
         INSERT INTO pending_minutes SELECT $1, unnest(ARRAY[minute, minute + interval '1 minute']) FROM repaired",
        api,
        Vec::from_iter(imported.iter().map(Block::minute)) as _,
    )
    .execute(db)
    .await?;
    Ok(())
}
