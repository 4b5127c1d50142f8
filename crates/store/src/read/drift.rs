//! Where the policy has changed, and where the API no longer follows it.

use headroom_engine::{DAY, Drift, Micros, Minute, Period, Time};

use super::{Reader, StaffReader};
use crate::Result;

/// How far before a period the start of a drift is looked for.
const LOOK_BACK: Micros = 7 * DAY;

impl Reader {
    /// The times within the period at which a new version of the policy took effect, in order.
    pub fn policy_changes(&self, period: Period) -> Vec<Time> {
        self.versions.changes().map(Minute::start).filter(|&time| period.contains(time)).collect()
    }
}

impl StaffReader {
    /// The drift seen during the period, from the policy that is in effect at its end.
    pub async fn drift(&self, period: Period) -> Result<Vec<Drift>> {
        let sought = Period { from: period.from - LOOK_BACK, ..period };
        let parts = sqlx::query_scalar!(
            r#"SELECT drift AS "drift!" FROM drift WHERE api = $1 AND since >= $2 AND since < $3"#,
            self.api(),
            self.policy_changes(sought).pop().unwrap_or(sought.from),
            period.to,
        );
        let mut all = Drift::join(parts.fetch_all(&self.pool).await?);
        all.retain(|drift| drift.last_seen.minute() >= period.from.minute());
        Ok(all)
    }

    /// The drift seen in the last day of events up to a time.
    pub async fn drift_by(&self, time: Time) -> Result<Vec<Drift>> {
        let last = self.status().await?.last_event.map_or(time, |last| last.min(time));
        self.drift(Period { from: last - DAY, to: time }).await
    }
}
