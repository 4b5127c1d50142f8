//! Ranks tenants by how close they came to their limits.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::iter::successors;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use headroom_engine::{Grain, LimitId, MINUTE, Micros, Per, Period, Policy, Time};
use itertools::Itertools;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde::Serialize;

use super::StaffReader;
use super::buckets::Span;
use crate::{Filter, Result};

const MOST_PEAKS_KEPT: u64 = 500_000;
/// Minutes are summed in runs of this length, by the clock, so that the next request finds most of them done.
const RUN: Micros = 5 * MINUTE;

/// All but a period's latest rows seldom change. The key says which were read, and under what policy.
static PEAKS: LazyLock<Cache<(String, String), Peaks, ByLength>> = LazyLock::new(|| {
    let options = quick_cache::OptionsBuilder::new()
        .shards(1)
        .estimated_items_capacity(256)
        .weight_capacity(MOST_PEAKS_KEPT)
        .build();
    Cache::with_options(options.expect("the options are complete"), ByLength, Default::default(), Default::default())
});

/// How close a tenant came to its tightest limit, and how many hits it met.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct TenantPressure {
    pub tenant: String,
    /// Its display name.
    pub name: Option<String>,
    pub limit: Option<String>,
    pub peak: i64,
    pub max: i64,
    pub peak_pct: i64,
    /// 429s from its own limits.
    pub refused: i64,
    /// IP refusals that hurt it.
    pub affected: i64,
    pub idempotency_errors: i64,
}

/// How close a tenant came to one limit.
#[derive(Clone, Copy)]
struct Peak {
    limit: LimitId,
    peak: i64,
    max: i64,
}

impl Peak {
    /// Rows come in no order, so a tie must not go to the first.
    fn tighter(self, other: Self, policy: &Policy) -> Self {
        let rank = |of: Self, against: Self| (of.peak * against.max, Reverse((&policy.limits[of.limit].name, of.max)));
        if rank(other, self) > rank(self, other) { other } else { self }
    }
}

/// Each tenant's tightest.
type Peaks = Arc<Vec<(String, Peak)>>;

#[derive(Clone)]
struct ByLength;

impl<Key> Weighter<Key, Peaks> for ByLength {
    fn weight(&self, _: &Key, peaks: &Peaks) -> u64 {
        100 + peaks.len() as u64
    }
}

impl StaffReader {
    /// The period's tenants whose names hold `q`, the one closest to or furthest past a limit first.
    pub async fn tenants_by_pressure(&self, filter: &Filter) -> Result<Vec<TenantPressure>> {
        let (period, sought) = (filter.period(), filter.q.as_deref().unwrap_or_default().to_lowercase());
        let policy = self.policy_during(period);
        let hits = sqlx::query!(
            r#"SELECT tenant AS "tenant!",
                      sum(hits) FILTER (WHERE kind = 'rate_limited' AND scope IS DISTINCT FROM 'ip')::bigint AS refused,
                      sum(hits) FILTER (WHERE scope = 'ip')::bigint AS affected,
                      sum(hits) FILTER (WHERE kind <> 'rate_limited')::bigint AS idempotency_errors
               FROM hit_counts_in($1, $2) WHERE tenant IS NOT NULL GROUP BY 1"#,
            self.api(),
            self.spans(period) as _,
        );
        let names = sqlx::query!("SELECT tenant, name FROM tenant_names WHERE api = $1", self.api());
        let rest = async { Ok(tokio::try_join!(hits.fetch_all(&self.pool), names.fetch_all(&self.pool))?) };
        let (peaks, (hits, names)) = tokio::try_join!(self.peaks(period), rest)?;

        let mut tenants = HashMap::<&str, TenantPressure>::default();
        for row in &hits {
            let tenant = tenants.entry(&row.tenant).or_default();
            tenant.refused = row.refused.unwrap_or(0);
            tenant.affected = row.affected.unwrap_or(0);
            tenant.idempotency_errors = row.idempotency_errors.unwrap_or(0);
        }
        for (tenant, Peak { limit, peak, max }) in
            tightest(peaks.iter().flat_map(|peaks| peaks.iter().map(|(tenant, peak)| (tenant.as_str(), *peak))), policy)
        {
            let tenant = tenants.entry(tenant).or_default();
            (tenant.limit, tenant.peak, tenant.max) = (Some(policy.limits[limit].name.clone()), peak, max);
            tenant.peak_pct = 100 * peak / max;
        }
        for row in names {
            if let Some(tenant) = tenants.get_mut(row.tenant.as_str()) {
                tenant.name = Some(row.name);
            }
        }

        let named = tenants.into_iter().map(|(tenant, pressure)| TenantPressure { tenant: tenant.into(), ..pressure });
        let is_sought = |name: &String| name.to_lowercase().contains(&sought);
        let mut tenants = Vec::from_iter(named.filter(|each| each.name.iter().chain([&each.tenant]).any(is_sought)));
        let pressure = |tenant: &TenantPressure| (tenant.peak_pct, tenant.refused + tenant.affected);
        tenants.sort_unstable_by(|a, b| (pressure(b), &a.tenant).cmp(&(pressure(a), &b.tenant)));
        Ok(tenants)
    }

    async fn peaks(&self, period: Period) -> Result<Vec<Peaks>> {
        let policy = self.policy_during(period);
        let pieces = Vec::from_iter(self.spans(period).into_iter().flat_map(in_runs));
        // An edition names a piece's rows as they now are: whatever changes their usage rewrites their volume too.
        let editions = sqlx::query_scalar!(
            "SELECT (SELECT salt FROM apis WHERE name = $1) || (
                 SELECT string_agg(concat_ws(' ', '', grain, start, xmin), '' ORDER BY start) FROM volume
                 WHERE api = $1 AND grain = piece.grain AND start >= since AND start < until
             )
             FROM unnest($2::span[]) WITH ORDINALITY AS piece ORDER BY ordinality",
            self.api(),
            pieces as _,
        );
        let mut peaks = Vec::new();
        for (piece, edition) in pieces.into_iter().zip(editions.fetch_all(&self.pool).await?) {
            let Some(edition) = edition else { continue };
            peaks.push(PEAKS.get_or_insert_async(&(edition, policy.text.clone()), self.peaks_in(piece, policy)).await?);
        }
        Ok(peaks)
    }

    async fn peaks_in(&self, span: Span, policy: &Policy) -> Result<Peaks> {
        let overrides = policy.limits.iter().filter_map(|limit| limit.overrides.get(&Per::Key));
        let rows = sqlx::query!(
            r#"SELECT tenant AS "tenant!", limit_name AS "limit!", CASE WHEN key = ANY($3) THEN key END AS key, max(peak) AS "peak!"
               FROM usage_in($1, $2) GROUP BY 1, 2, 3"#,
            self.api(),
            [span] as _,
            &Vec::from_iter(overrides.flat_map(BTreeMap::keys).cloned()),
        );
        let peaks = rows.fetch_all(&self.pool).await?.into_iter().filter_map(|row| {
            let limit = policy.limit_id(&row.limit)?;
            let max = policy.limits[limit].for_caller(Some(&row.tenant), row.key.as_deref()).capacity;
            Some((row.tenant, Peak { limit, peak: row.peak, max }))
        });
        Ok(Vec::from_iter(tightest(peaks, policy)).into())
    }
}

fn tightest<Tenant: Eq + Hash>(peaks: impl Iterator<Item = (Tenant, Peak)>, policy: &Policy) -> HashMap<Tenant, Peak> {
    let mut tightest = HashMap::<_, Peak>::default();
    for (tenant, peak) in peaks {
        tightest.entry(tenant).and_modify(|known| *known = known.tighter(peak, policy)).or_insert(peak);
    }
    tightest
}

fn in_runs(span: Span) -> Vec<Span> {
    if span.grain != Grain::Minute {
        return vec![span];
    }
    // The last run is likely to be changing, so only its latest minute should have to be read again.
    let next = |edge: Time| Some((edge + 1).ceil(RUN)).filter(|&end| end < span.until).unwrap_or(edge + MINUTE);
    let edges = successors(Some(span.since), |&edge| (edge < span.until).then(|| next(edge)));
    edges.tuple_windows().map(|(since, until)| Span { since, until, ..span }).collect()
}
