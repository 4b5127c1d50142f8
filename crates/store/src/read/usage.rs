//! Tenants' usage against their limits.

use std::cmp::Reverse;
use std::sync::Arc;

use headroom_model::policy::{Algorithm, Policy};
use headroom_model::subject::Per;
use headroom_model::time::{MINUTE, Period, SECOND, Time};
use serde::Serialize;

use super::{Buckets, Reader, StaffReader};
use crate::error::Result;
use crate::now;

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

    /// One entry for each tenant or key limit, used or not. A reader of one key gets only those that count by key.
    pub async fn usage(&self, period: Period, tenant: &str) -> Result<Vec<LimitUsage>> {
        self.read_usage(period, Some(tenant)).await
    }

    /// The peak window of each bucket, not its mean, which would hide the bursts behind 429s.
    pub async fn usage_over_time(&self, buckets: Buckets, tenant: &str) -> Result<Vec<UsageBucket>> {
        self.read_usage_over_time(buckets, Some(tenant)).await
    }

    async fn read_usage(&self, period: Period, tenant: Option<&str>) -> Result<Vec<LimitUsage>> {
        let rows = sqlx::query!(
            r#"SELECT limit_name AS "limit!", key, max(tenant) AS tenant, sum(requests)::bigint AS "requests!",
                      sum(refused)::bigint AS "refused!", max(peak) AS "peak!", sum(windows_near)::bigint AS "windows_near!",
                      max(addresses) AS "addresses!",
                      -- A row holds the whole wait for a reset, which may come after the period.
                      sum(least(blocked_ms, greatest(1000 * extract(epoch FROM $5::timestamptz - start), 0)))::bigint AS "blocked_ms!"
               FROM usage_in($1, $2) WHERE ($3::text IS NULL OR tenant = $3) AND ($4::text IS NULL OR key = $4)
               GROUP BY 1, 2 ORDER BY max(peak) DESC, key"#,
            self.api(),
            self.spans(period) as _,
            self.tenant(tenant)?,
            self.key,
            period.rounded_out(MINUTE).to.min(now() + MINUTE),
        );
        let rows = rows.fetch_all(&self.pool).await?;
        let known_key = self.known_key().await?;
        let is_shown = |per| per == Per::Key || (per == Per::Tenant && self.key.is_none());
        let limits = self.policy_during(period).limits.iter().filter(|limit| is_shown(limit.per));
        Ok(Vec::from_iter(limits.map(|limit| {
            let keys = Vec::from_iter(rows.iter().filter(|row| row.limit == limit.name).map(|row| KeyUsage {
                key: row.key.clone(),
                max: limit.for_caller(row.tenant.as_deref(), row.key.as_deref()).capacity,
                measures: Measures {
                    requests: row.requests,
                    refused: row.refused,
                    peak: row.peak,
                    windows_near: row.windows_near,
                    blocked_ms: row.blocked_ms,
                    addresses: row.addresses,
                },
            }));
            let (peak_key, max) = match keys.first() {
                Some(highest) => (highest.key.clone(), highest.max),
                None => (known_key.map(String::from), limit.for_caller(tenant, known_key).capacity),
            };
            LimitUsage {
                limit: limit.name.clone(),
                scope: limit.per,
                algorithm: limit.algorithm,
                max,
                peak_key,
                window_secs: limit.window / SECOND,
                total: keys.iter().map(|key| key.measures).fold(Measures::default(), Measures::plus),
                keys: if limit.per == Per::Key { keys } else { Vec::new() },
            }
        })))
    }

    /// The reader's key, if it may see that key's overrides. A tenant can ask about any key.
    async fn known_key(&self) -> Result<Option<&str>> {
        match (self.key.as_deref(), self.own_tenant()) {
            (Some(key), Some(viewer)) => Ok(self.is_key_of(viewer, key).await?.then_some(key)),
            (key, _) => Ok(key),
        }
    }

    async fn read_usage_over_time(&self, buckets: Buckets, tenant: Option<&str>) -> Result<Vec<UsageBucket>> {
        let rows = sqlx::query_as!(
            UsageBucket,
            r#"SELECT date_bin($5, start, 'epoch') AS "start!", limit_name AS "limit!", max(peak) AS "peak!",
                      sum(refused)::bigint AS "refused!"
               FROM usage_in($1, $2) WHERE ($3::text IS NULL OR tenant = $3) AND ($4::text IS NULL OR key = $4)
               GROUP BY 1, 2 ORDER BY 1, 2"#,
            self.api(),
            self.bucket_spans(buckets) as _,
            self.tenant(tenant)?,
            self.key,
            buckets.interval(),
        );
        Ok(rows.fetch_all(&self.pool).await?)
    }
}

/// These need no tenant, since a log may name none.
impl StaffReader {
    pub async fn key_usage(&self, period: Period, key: &str) -> Result<Vec<LimitUsage>> {
        self.of_key(key).read_usage(period, None).await
    }

    pub async fn key_usage_over_time(&self, buckets: Buckets, key: &str) -> Result<Vec<UsageBucket>> {
        self.of_key(key).read_usage_over_time(buckets, None).await
    }
}
