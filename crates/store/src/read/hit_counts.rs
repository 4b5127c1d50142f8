//! Counts hits, in all and over time.

use headroom_model::cause::{Cause, Kind};
use headroom_model::subject::Per;
use headroom_model::time::{DAY, Period, Time};
use serde::Serialize;

use super::{Buckets, Reader, StaffReader};
use crate::error::Result;
use crate::filter::{Filter, Group};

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
    /// Most hits first. With a tenant, only those that it was charged for, hurt by or named on.
    pub async fn hit_totals(&self, period: Period, tenant: Option<&str>) -> Result<Vec<HitTotal>> {
        let rows = sqlx::query_as!(
            HitTotal,
            r#"SELECT kind AS "kind!", limit_name AS limit, scope, cause, sum(hits)::bigint AS "hits!"
               FROM hit_counts_in($1, $2) counted WHERE is_counted_for(counted, $3, $4, $5)
               GROUP BY 1, 2, 3, 4 ORDER BY 5 DESC, 1, 2, 3, 4"#,
            self.api(),
            self.spans(period) as _,
            self.tenant(tenant)?,
            self.key,
            self.own_tenant,
        );
        Ok(rows.fetch_all(&self.pool).await?)
    }

    pub async fn hits_over_time(&self, buckets: Buckets, tenant: Option<&str>) -> Result<Vec<HitBucket>> {
        let rows = sqlx::query_as!(
            HitBucket,
            r#"SELECT date_bin($4, start, 'epoch') AS "start!", kind AS "kind!", limit_name AS limit, scope,
                      sum(hits)::bigint AS "hits!"
               FROM hit_counts_in($1, $2) counted WHERE is_counted_for(counted, $3, $5, $6)
               GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4"#,
            self.api(),
            self.bucket_spans(buckets) as _,
            self.tenant(tenant)?,
            buckets.interval(),
            self.key,
            self.own_tenant,
        );
        Ok(rows.fetch_all(&self.pool).await?)
    }

    /// Cuts the filter's period down to the days with hits of its sort, since no index of hits finds a rare one.
    pub(super) async fn period_with_hits_like(&self, filter: &Filter) -> Result<Period> {
        let (asked, Filter { kind, limit, scope, cause, group, .. }) = (filter.period(), filter);
        if (kind, limit, scope, cause, group) == (&None, &None, &None, &None, &None) {
            return Ok(asked);
        }
        let found = sqlx::query!(
            "SELECT min(start) AS first, max(start) AS last FROM hit_counts_in($1, $2)
             WHERE ($3::kind IS NULL OR kind = $3) AND ($4::text IS NULL OR limit_name = $4)
               AND ($5::scope IS NULL OR scope = $5) AND ($6::cause IS NULL OR cause = $6)
               AND ($7::bool IS NULL OR scope IS NULL AND (kind = 'rate_limited') = $7)",
            self.api(),
            self.spans(asked) as _,
            *kind,
            limit.as_deref(),
            *scope,
            *cause,
            group.map(|group| group == Group::Undecided),
        );
        let found = found.fetch_one(&self.pool).await?;
        let narrowed =
            |(first, last): (Time, Time)| Period { from: asked.from.max(first), to: asked.to.min(last + DAY) };
        Ok(found.first.zip(found.last).map_or(Period::starting(asked.from, 0), narrowed))
    }
}

impl StaffReader {
    /// Those of a tenant's hits that name it, but could be neither charged to it nor tied to it.
    pub async fn claimed_hits(&self, period: Period, tenant: &str) -> Result<i64> {
        let count = sqlx::query_scalar!(
            r#"SELECT coalesce(sum(hits), 0)::bigint AS "hits!" FROM hit_counts_in($1, $2)
               WHERE tenant = $3 AND claimed_tenant = $3"#,
            self.api(),
            self.spans(period) as _,
            tenant,
        );
        Ok(count.fetch_one(&self.pool).await?)
    }
}
