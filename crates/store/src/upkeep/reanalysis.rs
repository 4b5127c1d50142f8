//! Throws derived rows away, so that they are made again from the blocks.

use headroom_model::time::{DAY, Period};

use crate::access::Admin;
use crate::derived::reset;
use crate::error::Result;
use crate::{pending, policies};

impl Admin {
    /// The UTC days that overlap `period` and hold anything, each with its stored events, repeats included.
    pub async fn stored_days(&self, api: &str, period: Period) -> Result<Vec<(Period, u64)>> {
        policies::require_api(&self.pool, api).await?;
        let Period { from, to } = period.rounded_out(DAY);
        let rows = sqlx::query!(
            r#"SELECT day AS "day!", sum(events)::bigint AS "events!" FROM (
                   SELECT date_bin('1 day', minute, 'epoch'), events FROM blocks WHERE api = $1 AND minute >= $2 AND minute < $3
                   UNION ALL SELECT start, 0 FROM volume WHERE api = $1 AND grain = 'day' AND start >= $2 AND start < $3
               ) AS found (day, events) GROUP BY day ORDER BY day"#,
            api,
            from,
            to,
        );
        let rows = rows.fetch_all(&self.pool).await?.into_iter();
        Ok(rows.map(|row| (Period::starting(row.day, DAY), row.events.unsigned_abs())).collect())
    }

    /// Leaves the day pending, for a command or a server to analyse.
    pub async fn reset_day(&self, api: &str, day: Period) -> Result<()> {
        let mut tx = self.pool.begin().await?;
        pending::wait_for_turn(&mut tx, api).await?;
        reset::forget_day(&mut tx, api, day).await?;
        pending::add_period(&mut tx, api, day).await?;
        Ok(tx.commit().await?)
    }
}
