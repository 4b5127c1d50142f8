//! Removes whole days, each some time after its last event or its last import.

use headroom_model::time::{DAY, Period, Time};
use itertools::Itertools;
use sqlx::PgConnection;

use crate::access::{Action, Admin, NewAuditEntry};
use crate::blocks::Block;
use crate::database::Store;
use crate::derived::reset;
use crate::error::{Error, Result};
use crate::sources::REJECTION_DAYS;
use crate::{now, pending};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Retention {
    pub api: String,
    /// `None` keeps everything.
    pub days: Option<i32>,
}

impl Admin {
    /// One for each API.
    pub async fn retentions(&self) -> Result<Vec<Retention>> {
        let all = sqlx::query_as!(Retention, "SELECT name AS api, retention_days AS days FROM apis ORDER BY name");
        Ok(all.fetch_all(&self.pool).await?)
    }

    pub async fn set_retention(&self, Retention { api, days }: &Retention) -> Result<()> {
        let mut tx = self.pool.begin().await?;
        let update = sqlx::query!("UPDATE apis SET retention_days = $2 WHERE name = $1", api, *days);
        if update.execute(&mut *tx).await?.rows_affected() == 0 {
            return Err(Error::no_api(api));
        }
        let detail = days.map_or("forever".into(), |days| format!("{days}d"));
        NewAuditEntry::new(Action::RetentionSet, detail).in_api(api).record(&mut *tx, &self.actor).await?;
        Ok(tx.commit().await?)
    }
}

impl Store {
    /// Gives how many days it removed. Any number of replicas may do this at once.
    pub async fn remove_expired_days(&self) -> Result<usize> {
        let expired = sqlx::query!(
            r#"SELECT api, date_bin('1 day', minute, 'epoch') AS "day!" FROM blocks JOIN apis ON name = api
               GROUP BY 1, 2, retention_days HAVING max(received) < now() - retention_days * interval '24 hours'
               ORDER BY 2"#
        );
        let mut removed = 0;
        for row in expired.fetch_all(&self.pool).await? {
            if self.remove_if_expired(&row.api, row.day).await? {
                tracing::info!(api = row.api, day = %row.day.utc().date_naive(), "removed a day past its retention");
                removed += 1;
            }
        }
        sqlx::query!("DELETE FROM rejections WHERE day <= current_date - $1::int", REJECTION_DAYS)
            .execute(&self.pool)
            .await?;
        Ok(removed)
    }

    /// Ingest takes no turn, so one statement both checks and deletes. Pending minutes stay: a block that lands meanwhile needs its own.
    async fn remove_if_expired(&self, api: &str, day: Time) -> Result<bool> {
        let (day, mut tx) = (Period::starting(day, DAY), self.pool.begin().await?);
        pending::wait_for_turn(&mut tx, api).await?;
        let blocks = sqlx::query!(
            "DELETE FROM blocks WHERE api = $1 AND minute >= $2 AND minute < $3
             AND (SELECT max(received) FROM blocks WHERE api = $1 AND minute >= $2 AND minute < $3)
                 < (SELECT now() - retention_days * interval '24 hours' FROM apis WHERE name = $1)",
            api,
            day.from,
            day.to,
        );
        if blocks.execute(&mut *tx).await?.rows_affected() == 0 {
            return Ok(false);
        }
        reset::forget_day(&mut tx, api, day).await?;
        sqlx::query!("UPDATE apis SET removed_until = greatest(removed_until, $2) WHERE name = $1", api, day.to)
            .execute(&mut *tx)
            .await?;
        // These name tenants and addresses too, so each goes with the last day that it is about.
        sqlx::query!(
            "WITH alerts AS (DELETE FROM alerts WHERE api = $1 AND ended_at IS NOT NULL AND last_seen >= $2 AND last_seen < $3),
                  erased AS (DELETE FROM erased_requests WHERE api = $1 AND minute >= $2 AND minute < $3)
             DELETE FROM what_ifs WHERE api = $1 AND until > $2 AND until <= $3",
            api,
            day.from,
            day.to,
        )
        .execute(&mut *tx)
        .await?;
        tx.commit().await?;
        Ok(true)
    }
}

/// Leaves out the posted blocks that would bring back a day which retention has removed.
pub async fn without_removed_days(db: &mut PgConnection, api: &str, posted: &[Block]) -> Result<Vec<Block>> {
    let day_of = |block: &Block| block.minute().start().floor(DAY);
    // No retention is shorter than a day, so a live feed needs no look-up.
    let today = now().floor(DAY);
    let old_days = Vec::from_iter(posted.iter().map(day_of).filter(|&day| day + DAY < today).unique());
    if old_days.is_empty() {
        return Ok(posted.to_vec());
    }
    let past_retention = sqlx::query!(
        r#"SELECT day AS "day!", coalesce(day < removed_until, false) AND NOT EXISTS (
                      SELECT FROM blocks WHERE api = $1 AND minute >= day AND minute < day + interval '24 hours'
                  ) AS "is_removed!"
           FROM apis, unnest($2::timestamptz[]) AS day
           WHERE name = $1 AND day + interval '24 hours' <= now() - retention_days * interval '24 hours'"#,
        api,
        old_days as _,
    );
    let past_retention = past_retention.fetch_all(db).await?;
    if !past_retention.is_empty() {
        tracing::warn!(
            api,
            "posted events are past retention and will not be kept; `headroom import` keeps an old log"
        );
    }
    let is_removed = |block: &Block| past_retention.iter().any(|row| row.is_removed && row.day == day_of(block));
    Ok(posted.iter().filter(|block| !is_removed(block)).cloned().collect())
}
