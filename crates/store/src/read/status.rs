//! How much data there is, and how fresh it is.

use std::collections::BTreeMap;

use headroom_model::time::{MINUTE, Period, Time};
use serde::Serialize;

use super::{Buckets, Reader, StaffReader};
use crate::error::Result;
use crate::now;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Status {
    /// Distinct analysed events.
    pub events: i64,
    pub hits: i64,
    /// Zero once every page is current.
    pub pending_minutes: i64,
    /// Pending minutes whose analysis has failed. The server's log says why.
    pub failing_minutes: i64,
    /// Events whose stored blocks have been found damaged, and which no figure includes. `headroom doctor` names their minutes.
    pub lost_events: i64,
    pub first_minute: Option<Time>,
    /// The latest event, leaving out any dated in the future unless all are.
    pub last_event: Option<Time>,
    /// Rises with every analysis.
    pub revision: i64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct VolumeBucket {
    pub start: Time,
    pub events: i64,
    /// Whether some of it showed only refusals, so that usage is a lower bound.
    pub is_partial: bool,
}

/// How far the data reaches. It shows nothing of anyone's traffic.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    pub first_minute: Option<Time>,
    pub last_event: Option<Time>,
    pub revision: i64,
}

impl Extent {
    /// The whole minutes from the first event to the latest.
    pub fn period(self) -> Option<Period> {
        Some(Period { from: self.first_minute?, to: self.last_event? + 1 }.rounded_out(MINUTE))
    }
}

impl Status {
    pub const fn extent(&self) -> Extent {
        Extent { first_minute: self.first_minute, last_event: self.last_event, revision: self.revision }
    }
}

impl StaffReader {
    pub async fn status(&self) -> Result<Status> {
        self.read_status().await
    }

    /// Only the buckets that have events.
    pub async fn volume(&self, buckets: Buckets) -> Result<Vec<VolumeBucket>> {
        self.read_volume(buckets).await
    }
}

impl Reader {
    pub async fn extent(&self) -> Result<Extent> {
        Ok(self.read_status().await?.extent())
    }

    /// For each bucket in which the API logged anything, whether the feed was partial.
    pub async fn coverage(&self, buckets: Buckets) -> Result<BTreeMap<Time, bool>> {
        Ok(self.read_volume(buckets).await?.into_iter().map(|bucket| (bucket.start, bucket.is_partial)).collect())
    }

    async fn read_status(&self) -> Result<Status> {
        // One statement sees one snapshot, so no pass can fall between the totals and the queue.
        let status = sqlx::query_as!(
            Status,
            r#"WITH unsummed_days AS (SELECT DISTINCT date_bin('1 day', minute, 'epoch') AS day FROM pending_minutes WHERE api = $1 AND stage = 'sum')
               SELECT events AS "events!", hits AS "hits!", pending AS "pending_minutes!", failing AS "failing_minutes!", revision,
                      (SELECT coalesce(sum(events), 0)::bigint FROM blocks WHERE api = $1 AND damaged_at IS NOT NULL) AS "lost_events!",
                   (SELECT min(start) FROM volume WHERE api = $1 AND grain = 'minute') AS first_minute,
                      coalesce(
                          (SELECT last_event FROM volume WHERE api = $1 AND grain = 'minute' AND start <= $2
                           ORDER BY start DESC LIMIT 1),
                          latest
                      ) AS last_event
               FROM apis,
                    (SELECT coalesce(sum(events), 0)::bigint AS events, coalesce(sum(hits), 0)::bigint AS hits,
                            max(last_event) AS latest
                     FROM (SELECT * FROM volume WHERE api = $1 AND grain = 'day' AND start NOT IN (TABLE unsummed_days)
                           UNION ALL SELECT minutes.* FROM unsummed_days, LATERAL (
                               SELECT * FROM volume WHERE api = $1 AND grain = 'minute' AND start >= day AND start < day + interval '24 hours'
                           ) minutes) parts) totals,
                    (SELECT count(DISTINCT minute) AS pending, count(DISTINCT minute) FILTER (WHERE failures > 0 OR attempts > 1) AS failing
                     FROM pending_minutes WHERE api = $1 AND stage < 'sum') queue
               WHERE name = $1"#,
            self.api(),
            now() + MINUTE,
        );
        Ok(status.fetch_one(&self.pool).await?)
    }

    async fn read_volume(&self, buckets: Buckets) -> Result<Vec<VolumeBucket>> {
        let rows = sqlx::query_as!(
            VolumeBucket,
            r#"SELECT date_bin($3, start, 'epoch') AS "start!", sum(events)::bigint AS "events!",
                      sum(partial_minutes) > 0 AS "is_partial!"
               FROM volume_in($1, $2) GROUP BY 1 ORDER BY 1"#,
            self.api(),
            self.bucket_spans(buckets) as _,
            buckets.interval(),
        );
        Ok(rows.fetch_all(&self.pool).await?)
    }
}
