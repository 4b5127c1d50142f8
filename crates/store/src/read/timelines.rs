//! The hits that a timeline of one journey or one idempotency key shows.

use headroom_model::findings::Hit;
use headroom_model::subject::Per;
use headroom_model::time::{Period, Time};

use super::StaffReader;
use crate::error::Result;
use crate::filter::Filter;
use crate::now;

impl StaffReader {
    /// How many 429s a journey met, and the last that cut it short.
    pub async fn journey_refusals(&self, journey: &str, period: Period) -> Result<(i64, Option<Hit>)> {
        // No index serves `IS NOT DISTINCT FROM`, which leaves the planner the journey's own.
        let last = sqlx::query!(
            r#"SELECT hits AS "hit!", (sum(weight) OVER ())::bigint AS "refusals!" FROM hits
               WHERE api IS NOT DISTINCT FROM $1 AND is_same_text(journey, $2) AND ts >= $3 AND ts < $4
                 AND kind = 'rate_limited'
               ORDER BY journey_outcome IS NULL, ts DESC, fingerprint DESC LIMIT 1"#,
            self.api(),
            journey,
            period.from,
            period.to,
        );
        let Some(mut last) = last.fetch_optional(&self.pool).await? else { return Ok((0, None)) };
        self.mark_open_journeys(vec![&mut last.hit]).await?;
        Ok((last.refusals, Some(last.hit).filter(|hit| hit.journey_outcome.is_some())))
    }

    /// Whether idempotency keys belong to API keys or to tenants.
    pub fn idempotency_scope(&self, at: Option<Time>) -> Option<Per> {
        Some(self.policy_at(at.unwrap_or_else(now)).idempotency.as_ref()?.per)
    }

    /// The hits at these times that have the filter's journey or its idempotency key.
    pub async fn hits_at(&self, times: &[Time], filter: &Filter) -> Result<Vec<Hit>> {
        let found = sqlx::query_scalar!(
            r#"SELECT hits AS "hit!" FROM hits WHERE api = $1 AND ts = ANY($2) AND (journey = $3 OR idempotency_key = $4)"#,
            self.api(),
            times as _,
            filter.journey,
            filter.idempotency_key,
        );
        let mut found = found.fetch_all(&self.pool).await?;
        self.mark_open_journeys(found.iter_mut().collect()).await?;
        Ok(found)
    }
}
