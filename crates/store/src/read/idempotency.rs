//! A tenant's idempotency errors by pattern, and the duplicates that its keys prevented.

use std::cmp::Reverse;

use headroom_model::findings::{Hit, HitRef, Pattern};
use headroom_model::time::{MINUTE, Period, Time};
use itertools::Itertools;
use serde::Serialize;

use super::Reader;
use crate::error::Result;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct IdempotencyReport {
    /// Most hits first.
    pub patterns: Vec<PatternTotal>,
    pub duplicates_prevented: i64,
    /// Requests over a byte cap.
    pub too_large: i64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct PatternTotal {
    pub pattern: Pattern,
    pub hits: i64,
    pub keys: i64,
    /// The latest hit.
    pub example: HitRef,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tallies {
    pub duplicates_prevented: i64,
    pub too_large: i64,
}

impl Reader {
    /// They are not kept by key, so a reader of one key gets none.
    pub async fn tallies(&self, period: Period, tenant: &str) -> Result<Tallies> {
        if self.key.is_some() {
            return Ok(Tallies { duplicates_prevented: 0, too_large: 0 });
        }
        let minutes = period.rounded_out(MINUTE);
        let tallies = sqlx::query!(
            "SELECT sum(duplicates_prevented)::bigint AS duplicates_prevented, sum(too_large)::bigint AS too_large
             FROM tallies WHERE api = $1 AND tenant = $2 AND start >= $3 AND start < $4",
            self.api(),
            self.tenant(Some(tenant))?,
            minutes.from,
            minutes.to,
        );
        let sums = tallies.fetch_one(&self.pool).await?;
        Ok(Tallies {
            duplicates_prevented: sums.duplicates_prevented.unwrap_or(0),
            too_large: sums.too_large.unwrap_or(0),
        })
    }

    pub async fn idempotency(&self, period: Period, tenant: &str) -> Result<IdempotencyReport> {
        let Tallies { duplicates_prevented, too_large } = self.tallies(period, tenant).await?;
        let by_pattern =
            self.key_patterns(period, Some(tenant), None).await?.into_iter().into_grouping_map_by(|key| key.pattern);
        let patterns = by_pattern.reduce(|a, _, b| PatternTotal {
            hits: a.hits + b.hits,
            keys: a.keys + b.keys,
            example: a.example.max(b.example),
            ..a
        });
        Ok(IdempotencyReport {
            patterns: patterns.into_values().sorted_by_key(|total| (Reverse(total.hits), total.pattern)).collect(),
            duplicates_prevented,
            too_large,
        })
    }

    /// The pattern of an idempotency hit, judged with the other hits on its key.
    pub async fn pattern(&self, hit: &Hit) -> Result<Pattern> {
        let kept = self.policy_at(hit.ts).idempotency.as_ref().map_or(0, |rules| rules.kept);
        let period = Period::starting(hit.ts, 1).widened(kept);
        let found = match hit.idempotency_key {
            Some(_) => self.key_patterns(period, hit.tenant.as_deref(), Some(hit)).await?.pop(),
            None => None,
        };
        Ok(found.map_or(Pattern::of(hit.kind, 1, None), |total| total.pattern))
    }

    /// One total for each idempotency key and kind, or only for those of `like`.
    async fn key_patterns(
        &self,
        period: Period,
        tenant: Option<&str>,
        like: Option<&Hit>,
    ) -> Result<Vec<PatternTotal>> {
        let rows = sqlx::query!(
            r#"SELECT kind, count(*) AS "hits!", count(DISTINCT (method, path, body_hash)) AS "distinct_requests!",
                      bool_or(differs && '{method,path}') AS other_route,
                      max(ts) AS "ts!: Time", (array_agg(fingerprint ORDER BY ts DESC))[1] AS "fingerprint!"
               FROM hits
               WHERE api = $1 AND ts >= $2 AND ts < $3 AND kind <> 'rate_limited'
                 AND ($4::text IS NULL OR tenant = $4)
                 AND ($5::text IS NULL OR is_same_text(idempotency_key, $5) AND key IS NOT DISTINCT FROM $6 AND kind = $7)
                 AND ($8::text IS NULL OR key = $8)
               GROUP BY key, idempotency_key, kind"#,
            self.api(),
            period.from,
            period.to,
            self.tenant(tenant)?,
            like.and_then(|hit| hit.idempotency_key.as_deref()),
            like.and_then(|hit| hit.key.as_deref()),
            like.map(|hit| hit.kind),
            self.key,
        );
        Ok(Vec::from_iter(rows.fetch_all(&self.pool).await?.into_iter().map(|row| PatternTotal {
            pattern: Pattern::of(row.kind, row.distinct_requests, row.other_route),
            hits: row.hits,
            keys: 1,
            example: HitRef { ts: row.ts, fingerprint: row.fingerprint },
        })))
    }
}
