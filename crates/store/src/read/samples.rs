//! Chooses minutes in which to study a tenant's traffic.

use headroom_model::time::{DAY, Minute, Period};

use super::StaffReader;
use crate::blocks::read::StoredMinute;
use crate::error::Result;
use crate::now;

impl StaffReader {
    /// The last 7 days or, if the data is older, its own last 7.
    pub async fn last_week(&self) -> Result<Period> {
        let end = self.extent().await?.period().map_or_else(now, |data| data.to);
        Ok(Period { from: end - 7 * DAY, to: end })
    }

    /// Up to `most` of the minutes in which the tenant was active and the feed complete, in no order of time.
    pub async fn active_minutes(&self, tenant: &str, period: Period, most: i64) -> Result<Vec<StoredMinute>> {
        // By hash, since even steps through the minutes could keep time with an hourly job.
        let active = sqlx::query_as!(
            StoredMinute,
            r#"SELECT start AS "minute: Minute", events FROM (
                   SELECT start, events FROM volume
                   WHERE api = $1 AND grain = 'minute' AND partial_minutes = 0 AND start >= $3 AND start < $4
                   ORDER BY hashint8(extract(epoch FROM start)::bigint) OFFSET 0
               ) shuffled
               -- The offsets have it test one minute at a time, and stop once it has enough.
               WHERE EXISTS (
                   SELECT FROM usage_parts WHERE api = $1 AND grain = 'minute' AND start = shuffled.start
                       AND $2 BETWEEN first_owner AND last_owner AND $2 = ANY(names)
                   OFFSET 0
               )
               LIMIT $5"#,
            self.api(),
            self.tenant(Some(tenant))?,
            period.from,
            period.to,
            most,
        );
        Ok(active.fetch_all(&self.pool).await?)
    }
}
