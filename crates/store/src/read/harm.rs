//! What 429s did to a tenant's journeys.

use headroom_engine::Period;
use serde::Serialize;

use super::Reader;
use crate::Result;

/// The journeys whose last 429 was at one step.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct StepHarm {
    pub route: String,
    pub interrupted: i64,
    pub recovered: i64,
    /// Not seen to finish. The feed cannot tell for the rest.
    pub lost: i64,
}

impl Reader {
    pub async fn harm(&self, period: Period, tenant: &str) -> Result<Vec<StepHarm>> {
        let rows = sqlx::query_as!(
            StepHarm,
            r#"SELECT route AS "route!", count(*) AS "interrupted!",
                      count(*) FILTER (WHERE journey_outcome = 'recovered') AS "recovered!",
                      count(*) FILTER (WHERE journey_outcome = 'lost') AS "lost!"
               FROM (SELECT DISTINCT ON (journey) route, journey_outcome FROM hits
                     WHERE api = $1 AND coalesce(tenant, affected_tenant, claimed_tenant) = $2 AND $2 IN (tenant, affected_tenant)
                       AND ts >= $3 AND ts < $4 AND journey_outcome IS NOT NULL
                     ORDER BY journey, ts DESC) last_hits
               GROUP BY 1 ORDER BY 2 DESC, 1"#,
            self.api(),
            self.tenant(Some(tenant))?,
            period.from,
            period.to,
        );
        Ok(rows.fetch_all(&self.pool).await?)
    }
}
