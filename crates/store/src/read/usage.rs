//! Tenants' usage against their limits.

use std::cmp::Reverse;
use std::sync::Arc;

use headroom_engine::{Algorithm, Per, Period, Policy, SECOND, Time};
use serde::Serialize;

use super::{Buckets, Reader};
use crate::{Result, now};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Measures {
    /// Requests that reached the limit.
    pub requests: i64,
    /// Those of them that it refused.
    pub refused: i64,
    /// The most requests in one window for one subject, or the most tokens missing from its bucket.
    pub peak: i64,
    /// Windows that went above 80% of the limit.
    pub windows_near: i64,
    /// From each window's first refusal to its reset.
    pub blocked_ms: i64,
    /// The most addresses that they came from in one minute, counted up to 32.
    pub addresses: i64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct LimitUsage {
    pub limit: String,
    pub scope: Per,
    pub algorithm: Algorithm,
    /// What the subject with the peak may take at once: its `max`, or its bucket's `burst`.
    pub max: i64,
    /// That subject, if it is a key.
    #[serde(skip)]
    pub peak_key: Option<String>,
    pub window_secs: i64,
    #[serde(flatten)]
    pub total: Measures,
    /// For a limit that counts by key, highest peak first.
    pub keys: Vec<KeyUsage>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct KeyUsage {
    /// Null for requests whose key is not in the log.
    pub key: Option<String>,
    pub max: i64,
    #[serde(flatten)]
    pub measures: Measures,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct UsageBucket {
    pub start: Time,
    pub limit: String,
    pub peak: i64,
    pub refused: i64,
}

impl LimitUsage {
    /// The subject that came closest to its own max: its key if it is one, its peak and that max.
    pub fn closest(&self) -> (Option<&str>, i64, i64) {
        let keys = self.keys.iter().map(|key| (key.key.as_deref(), key.measures.peak, key.max));
        keys.min_by_key(|(_, peak, max)| Reverse(100 * peak / max)).unwrap_or((None, self.total.peak, self.max))
    }

    pub fn peak_pct(&self) -> i64 {
        let (_, peak, max) = self.closest();
        100 * peak / max
    }

    /// Of the limits that were used, the one whose peak came closest to it or went furthest past.
    pub fn tightest(limits: &[Self]) -> Option<&Self> {
        limits.iter().filter(|limit| limit.total.requests > 0).max_by_key(|limit| limit.peak_pct())
    }

    /// Whether an override sets one of its keys apart.
    pub fn has_unlike_keys(&self) -> bool {
        self.keys.iter().any(|key| key.max != self.max)
    }

    /// With a `key`, the total of a limit that counts by key is that key's alone. Anyone can ask
    /// about any key, so only one that the tenant used shows its override.
    pub fn narrowed(&self, key: Option<&str>) -> Self {
        let Some(key) = key.filter(|_| self.scope == Per::Key) else { return self.clone() };
        match self.keys.iter().find(|part| part.key.as_deref() == Some(key)) {
            Some(own) => Self { total: own.measures, max: own.max, peak_key: own.key.clone(), ..self.clone() },
            None => Self { total: Measures::default(), ..self.clone() },
        }
    }
}

impl Measures {
    fn plus(self, other: Self) -> Self {
        Self {
            requests: self.requests + other.requests,
            refused: self.refused + other.refused,
            peak: self.peak.max(other.peak),
            windows_near: self.windows_near + other.windows_near,
            blocked_ms: self.blocked_ms + other.blocked_ms,
            addresses: self.addresses.max(other.addresses),
        }
    }
}

impl Reader {
    /// The policy that a period's usage is shown against: the last one in effect during it.
    pub fn policy_during(&self, period: Period) -> &Arc<Policy> {
        self.policy_at((period.to - 1).min(now()).max(period.from))
    }

    /// One entry for each tenant or key limit, used or not.
    pub async fn usage(&self, period: Period, tenant: &str) -> Result<Vec<LimitUsage>> {
        let rows = sqlx::query!(
            r#"SELECT limit_name AS "limit!", key, sum(requests)::bigint AS "requests!", sum(refused)::bigint AS "refused!",
                      max(peak) AS "peak!", sum(windows_near)::bigint AS "windows_near!", sum(blocked_ms)::bigint AS "blocked_ms!", max(addresses) AS "addresses!"
               FROM usage_in($1, $2) WHERE tenant = $3 GROUP BY 1, 2 ORDER BY max(peak) DESC, key"#,
            self.api(),
            self.spans(period) as _,
            self.tenant(Some(tenant))?,
        );
        let rows = rows.fetch_all(&self.pool).await?;
        let limits = self.policy_during(period).limits.iter().filter(|limit| limit.per != Per::Ip);
        Ok(Vec::from_iter(limits.map(|limit| {
            let keys = Vec::from_iter(rows.iter().filter(|row| row.limit == limit.name).map(|row| KeyUsage {
                key: row.key.clone(),
                max: limit.for_caller(Some(tenant), row.key.as_deref()).capacity,
                measures: Measures {
                    requests: row.requests,
                    refused: row.refused,
                    peak: row.peak,
                    windows_near: row.windows_near,
                    blocked_ms: row.blocked_ms,
                    addresses: row.addresses,
                },
            }));
            LimitUsage {
                limit: limit.name.clone(),
                scope: limit.per,
                algorithm: limit.algorithm,
                max: keys.first().map_or(limit.for_caller(Some(tenant), None).capacity, |highest| highest.max),
                peak_key: keys.first().and_then(|highest| highest.key.clone()),
                window_secs: limit.window / SECOND,
                total: keys.iter().map(|key| key.measures).fold(Measures::default(), Measures::plus),
                keys: if limit.per == Per::Key { keys } else { Vec::new() },
            }
        })))
    }

    /// The peak window of each bucket, not its mean, which would hide the bursts behind 429s.
    pub async fn usage_over_time(&self, buckets: Buckets, tenant: &str, key: Option<&str>) -> Result<Vec<UsageBucket>> {
        let rows = sqlx::query_as!(
            UsageBucket,
            r#"SELECT date_bin($5, start, 'epoch') AS "start!", limit_name AS "limit!", max(peak) AS "peak!",
                      sum(refused)::bigint AS "refused!"
               FROM usage_in($1, $2) WHERE tenant = $3 AND ($4::text IS NULL OR key IS NULL OR key = $4)
               GROUP BY 1, 2 ORDER BY 1, 2"#,
            self.api(),
            self.bucket_spans(buckets) as _,
            self.tenant(Some(tenant))?,
            key,
            buckets.interval(),
        );
        Ok(rows.fetch_all(&self.pool).await?)
    }
}
