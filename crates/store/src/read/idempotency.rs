//! A tenant's idempotency errors by pattern, and the duplicates that its keys prevented.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use headroom_model::findings::{Difference, Hit, HitRef, Pattern, SearchTerm};
use headroom_model::time::{MINUTE, Period};
use itertools::Itertools;
use serde::Serialize;

use super::Reader;
use super::hit_conditions::allows;
use super::hit_parts::Sought;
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

/// The errors of one kind on one idempotency key.
#[derive(Debug, Default)]
struct KeyErrors {
    hits: i64,
    latest: Option<HitRef>,
    /// The method, path and body hash of each.
    requests: HashSet<(Option<String>, Option<String>, Option<String>)>,
    /// Whether any differs from the key's first use in its method or path. Nothing if no first use is known.
    has_other_route: Option<bool>,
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
        let tenant = self.tenant(tenant)?;
        let terms = like.and_then(|hit| hit.idempotency_key.as_deref()).map(SearchTerm::text).into_iter().collect();
        let sought = Sought { party: tenant, is_rate_limited: Some(false), terms, ..Sought::during(period) };
        let is_alike = |hit: &Hit, like: &Hit| {
            hit.idempotency_key == like.idempotency_key && hit.key == like.key && hit.kind == like.kind
        };
        let mut by_key = HashMap::<_, KeyErrors>::default();
        self.for_each_hit(&sought, |hit| {
            let is_callers = allows(tenant, hit.tenant.as_deref()) && allows(self.key.as_deref(), hit.key.as_deref());
            if !is_callers || like.is_some_and(|like| !is_alike(&hit, like)) {
                return;
            }
            let latest = hit.reference();
            let errors = by_key.entry((hit.key, hit.idempotency_key, hit.kind)).or_default();
            errors.hits += 1;
            errors.latest = errors.latest.max(Some(latest));
            errors.requests.insert((hit.method, hit.path, hit.body_hash));
            let has_other_route = hit.differs.map(|parts| parts.iter().any(|&part| part != Difference::Body));
            errors.has_other_route = errors.has_other_route.max(has_other_route);
        })
        .await?;
        let totals = by_key.into_iter().filter_map(|((.., kind), errors)| {
            let pattern = Pattern::of(kind, errors.requests.len() as i64, errors.has_other_route);
            Some(PatternTotal { pattern, hits: errors.hits, keys: 1, example: errors.latest? })
        });
        Ok(totals.collect())
    }
}
