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
            r#"SELECT route AS "route!", sum(interrupted)::bigint AS "interrupted!",
                      sum(recovered)::bigint AS "recovered!", sum(lost)::bigint AS "lost!"
               FROM harms_in($1, $2) WHERE tenant = $3 GROUP BY 1 ORDER BY 2 DESC, 1"#,
            self.api(),
            self.spans(period) as _,
            self.tenant(Some(tenant))?,
        );
        Ok(rows.fetch_all(&self.pool).await?)
    }
}
