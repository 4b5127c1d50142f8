//! Tenants' usage against their limits.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use headroom_model::findings::{Measures, Usage, UsagePart};
use headroom_model::policy::{Algorithm, Policy};
use headroom_model::subject::Per;
use headroom_model::time::{MILLISECOND, MINUTE, Period, SECOND, Time};
use itertools::Itertools;
use serde::Serialize;

use super::buckets::Span;
use super::{Buckets, Reader, StaffReader};
use crate::error::Result;
use crate::now;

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
        let tenant = self.tenant(tenant)?;
        let parts = self.usage_parts(&self.spans(period), tenant).await?;
        let end = period.rounded_out(MINUTE).to.min(now() + MINUTE);
        let mut sums = HashMap::<_, Usage>::default();
        for (start, mut usage) in self.own_entries(&parts, tenant) {
            // An entry holds the whole wait for a reset, which may come after the period.
            usage.measures.blocked_ms = usage.measures.blocked_ms.min((end - start).max(0) / MILLISECOND);
            let add = |sum: &mut Usage<'_>| sum.measures = sum.measures.plus(usage.measures);
            let sum = sums.entry((usage.limit, usage.key)).and_modify(add).or_insert(usage);
            sum.tenant = sum.tenant.max(usage.tenant);
        }
        let highest_first =
            |sum: &Usage<'_>| (Reverse(sum.measures.peak), sum.key.is_none(), sum.key.map(String::from));
        let rows = sums.into_values().sorted_by_cached_key(highest_first).collect_vec();
        let known_key = self.known_key().await?;
        let is_shown = |per| per == Per::Key || (per == Per::Tenant && self.key.is_none());
        let limits = self.policy_during(period).limits.iter().filter(|limit| is_shown(limit.per));
        Ok(Vec::from_iter(limits.map(|limit| {
            let keys = Vec::from_iter(rows.iter().filter(|row| row.limit == limit.name).map(|row| KeyUsage {
                key: row.key.map(String::from),
                max: limit.for_caller(row.tenant, row.key).capacity,
                measures: row.measures,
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
        let tenant = self.tenant(tenant)?;
        let parts = self.usage_parts(&self.bucket_spans(buckets), tenant).await?;
        let mut sums = BTreeMap::<_, Measures>::new();
        for (start, usage) in self.own_entries(&parts, tenant) {
            let sum = sums.entry((start.floor(buckets.width), usage.limit)).or_default();
            *sum = sum.plus(usage.measures);
        }
        let bucket = |((start, limit), Measures { peak, refused, .. }): ((Time, &str), _)| UsageBucket {
            start,
            limit: limit.into(),
            peak,
            refused,
        };
        Ok(sums.into_iter().map(bucket).collect())
    }

    /// The parts that name the tenant, and the reader's key if it has one. They hold other tenants' entries too.
    async fn usage_parts(&self, spans: &[Span], tenant: Option<&str>) -> Result<Vec<UsagePart>> {
        let parts = sqlx::query_scalar!(
            r#"SELECT part AS "part!" FROM usage_parts_in($1, $2) part
               WHERE ($3::text IS NULL OR $3 BETWEEN first_owner AND last_owner AND $3 = ANY(names))
                   AND ($4::text IS NULL OR $4 = ANY(names))"#,
            self.api(),
            spans as _,
            tenant,
            self.key,
        );
        Ok(parts.fetch_all(&self.pool).await?)
    }

    /// The entries of the tenant and of the reader's key, each with the start of its minute, hour or day.
    fn own_entries<'a>(&self, parts: &'a [UsagePart], tenant: Option<&str>) -> impl Iterator<Item = (Time, Usage<'a>)> {
        let key = self.key.as_deref();
        let entries = parts.iter().flat_map(|part| part.entries().map(|usage| (part.start, usage)));
        entries.filter(move |(_, usage)| {
            (tenant.is_none() || usage.tenant == tenant) && (key.is_none() || usage.key == key)
        })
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
