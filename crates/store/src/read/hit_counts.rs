//! Counts hits, in all and over time.

use headroom_engine::{Cause, Kind, Per, Period, Time};
use serde::Serialize;

use super::buckets::spans;
use super::{Buckets, Reader, StaffReader};
use crate::Result;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct HitTotal {
    pub kind: Kind,
    pub limit: Option<String>,
    pub scope: Option<Per>,
    pub cause: Option<Cause>,
    pub hits: i64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct HitBucket {
    pub start: Time,
    pub kind: Kind,
    pub limit: Option<String>,
    pub scope: Option<Per>,
    pub hits: i64,
}

impl Reader {
    /// Most hits first. With a tenant, only those that it was charged for or hurt by.
    pub async fn hit_totals(&self, period: Period, tenant: Option<&str>) -> Result<Vec<HitTotal>> {
        let rows = sqlx::query_as!(
            HitTotal,
            r#"SELECT kind AS "kind!", limit_name AS limit, scope, cause, sum(hits)::bigint AS "hits!"
               FROM hit_counts_in($1, $2) WHERE $3::text IS NULL OR tenant = $3
               GROUP BY 1, 2, 3, 4 ORDER BY 5 DESC, 1, 2, 3, 4"#,
            self.api(),
            spans(period) as _,
            self.tenant(tenant)?,
        );
        Ok(rows.fetch_all(&self.pool).await?)
    }

    pub async fn hits_over_time(&self, buckets: Buckets, tenant: Option<&str>) -> Result<Vec<HitBucket>> {
        let rows = sqlx::query_as!(
            HitBucket,
            r#"SELECT date_bin($4, start, 'epoch') AS "start!", kind AS "kind!", limit_name AS limit, scope,
                      sum(hits)::bigint AS "hits!"
               FROM hit_counts_in($1, $2) WHERE $3::text IS NULL OR tenant = $3
               GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4"#,
            self.api(),
            buckets.spans() as _,
            self.tenant(tenant)?,
            buckets.interval(),
        );
        Ok(rows.fetch_all(&self.pool).await?)
    }
}

impl StaffReader {
    /// Hits that name the tenant but could be neither charged to it nor tied to it.
    pub async fn claimed_hits(&self, period: Period, tenant: &str) -> Result<i64> {
        let count = sqlx::query_scalar!(
            r#"SELECT coalesce(sum(weight), 0)::bigint AS "hits!" FROM hits
               WHERE api = $1 AND coalesce(tenant, affected_tenant, claimed_tenant) = $2 AND ts >= $3 AND ts < $4
                 AND tenant IS NULL AND affected_tenant IS NULL"#,
            self.api(),
            tenant,
            period.from,
            period.to,
        );
        Ok(count.fetch_one(&self.pool).await?)
    }
}
