//! Ranks tenants, and keys that have no tenant, by how close they came to their limits.

use std::cmp::Reverse;
use std::hash::Hash;
use std::iter::successors;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use headroom_model::findings::UsagePart;
use headroom_model::policy::Policy;
use headroom_model::route::LimitId;
use headroom_model::time::{Grain, MINUTE, Micros, Period, Time};
use itertools::Itertools;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde::Serialize;

use super::StaffReader;
use super::buckets::Span;
use crate::error::Result;
use crate::filter::Filter;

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
    /// Null for an API key whose tenant the log does not name.
    pub tenant: Option<String>,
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
    /// 429s that no known limit explains.
    pub other_429s: i64,
    /// Set if there is no tenant.
    pub key: Option<String>,
}

/// Whom a row of the ranking is for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Caller {
    Tenant(String),
    Key(String),
}

impl Caller {
    fn of(tenant: Option<String>, key: Option<String>) -> Option<Self> {
        tenant.map(Self::Tenant).or(key.map(Self::Key))
    }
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

/// Each caller's tightest.
type Peaks = Arc<Vec<(Caller, Peak)>>;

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
            r#"SELECT tenant, CASE WHEN tenant IS NULL THEN key END AS key,
                      sum(hits) FILTER (WHERE scope <> 'ip')::bigint AS refused,
                      sum(hits) FILTER (WHERE kind = 'rate_limited' AND scope IS NULL)::bigint AS other_429s,
                      sum(hits) FILTER (WHERE scope = 'ip')::bigint AS affected,
                      sum(hits) FILTER (WHERE kind <> 'rate_limited')::bigint AS idempotency_errors
               FROM hit_counts_in($1, $2) GROUP BY 1, 2"#,
            self.api(),
            self.spans(period) as _,
        );
        let names = sqlx::query!("SELECT tenant, name FROM tenant_names WHERE api = $1", self.api());
        let rest = async { Ok(tokio::try_join!(hits.fetch_all(&self.pool), names.fetch_all(&self.pool))?) };
        let (peaks, (hits, names)) = tokio::try_join!(self.peaks(period), rest)?;

        let mut callers = HashMap::<Caller, TenantPressure>::default();
        for row in hits {
            let Some(caller) = Caller::of(row.tenant, row.key) else { continue };
            let pressure = callers.entry(caller).or_default();
            pressure.refused = row.refused.unwrap_or(0);
            pressure.affected = row.affected.unwrap_or(0);
            pressure.other_429s = row.other_429s.unwrap_or(0);
            pressure.idempotency_errors = row.idempotency_errors.unwrap_or(0);
        }
        let all_peaks = peaks.iter().flat_map(|peaks| peaks.iter().map(|(caller, peak)| (caller, *peak)));
        for (caller, Peak { limit, peak, max }) in tightest(all_peaks, policy) {
            let pressure = callers.entry(caller.clone()).or_default();
            (pressure.limit, pressure.peak, pressure.max) = (Some(policy.limits[limit].name.clone()), peak, max);
            pressure.peak_pct = 100 * peak / max;
        }
        for row in names {
            if let Some(pressure) = callers.get_mut(&Caller::Tenant(row.tenant)) {
                pressure.name = Some(row.name);
            }
        }

        let named = callers.into_iter().map(|(caller, pressure)| match caller {
            Caller::Tenant(tenant) => TenantPressure { tenant: Some(tenant), ..pressure },
            Caller::Key(key) => TenantPressure { key: Some(key), ..pressure },
        });
        let is_sought = |each: &TenantPressure| {
            let mut names = [&each.name, &each.tenant, &each.key].into_iter().flatten();
            names.any(|name| name.to_lowercase().contains(&sought))
        };
        let mut ranking = Vec::from_iter(named.filter(is_sought));
        let pressure = |each: &TenantPressure| (each.peak_pct, each.refused + each.affected + each.other_429s);
        ranking.sort_unstable_by(|a, b| (pressure(b), &a.tenant, &a.key).cmp(&(pressure(a), &b.tenant, &b.key)));
        Ok(ranking)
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
        let parts =
            sqlx::query_scalar!(r#"SELECT part AS "part!" FROM usage_parts_in($1, $2) part"#, self.api(), [span] as _);
        let parts = parts.fetch_all(&self.pool).await?;
        let peaks = parts.iter().flat_map(UsagePart::entries).filter_map(|usage| {
            let limit = policy.limit_id(usage.limit)?;
            let max = policy.limits[limit].for_caller(usage.tenant, usage.key).capacity;
            let key_without_tenant = usage.key.filter(|_| usage.tenant.is_none());
            Some(((usage.tenant, key_without_tenant), Peak { limit, peak: usage.measures.peak, max }))
        });
        let peaks = tightest(peaks, policy).into_iter().filter_map(|((tenant, key), peak)| {
            Some((Caller::of(tenant.map(String::from), key.map(String::from))?, peak))
        });
        Ok(Vec::from_iter(peaks).into())
    }
}

fn tightest<Who: Eq + Hash>(peaks: impl Iterator<Item = (Who, Peak)>, policy: &Policy) -> HashMap<Who, Peak> {
    let mut tightest = HashMap::<_, Peak>::default();
    for (caller, peak) in peaks {
        tightest.entry(caller).and_modify(|known| *known = known.tighter(peak, policy)).or_insert(peak);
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
