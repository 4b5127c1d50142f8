//! Lists episodes.

use headroom_model::cause::Cause;
use headroom_model::findings::{EPISODE_GAP, Episode, HitRef};
use headroom_model::time::{Period, Time};
use serde::Serialize;

use super::{Outcomes, Page, StaffReader};
use crate::error::{Error, Result};
use crate::filter::Filter;

const MAX_POSSIBLE_EPISODES: i64 = 5;

/// How many addresses or keys were behind a tenant's episodes of one cause on one limit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct CauseSpread {
    pub limit: String,
    pub cause: Option<Cause>,
    pub subjects: i64,
}

/// One tenant's share of an episode. The share without a tenant is what could be tied to none.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct EpisodeShare {
    pub tenant: Option<String>,
    pub hits: i64,
    /// What became of the journeys that it interrupted.
    #[serde(flatten)]
    pub outcomes: Outcomes,
}

impl StaffReader {
    /// Those that overlap the period, the one with the latest hit first.
    pub async fn episodes(&self, filter: &Filter) -> Result<Page<Episode>> {
        let period = filter.period();
        let rows = sqlx::query_scalar!(
            r#"SELECT episodes AS "episode!" FROM episodes
               WHERE api = $1 AND last_hit >= $2 AND first_hit < $3
                 AND ($4::text IS NULL OR $4 = ANY(tenants))
                 AND ($5::text IS NULL OR limit_name = $5)
                 AND ($6::text IS NULL OR subject = $6)
                 AND ($7::text IS NULL OR scope = 'key' AND subject = $7)
                 AND ($8::inet IS NULL OR CASE WHEN scope = 'ip' THEN nullif(subject, '')::inet && $8 END)
                 AND ($9::scope IS NULL OR scope = $9)
                 AND ($10::cause IS NULL OR cause = $10)
                 AND ($11::timestamptz IS NULL OR (last_hit, example_fingerprint) < ($11, $12))
               ORDER BY last_hit DESC, example_fingerprint DESC LIMIT $13"#,
            self.api(),
            period.from,
            period.to,
            filter.tenant,
            filter.limit,
            filter.subject,
            filter.key,
            filter.ip.map(|network| network.0),
            filter.scope,
            filter.cause,
            filter.cursor.map(|cursor| cursor.ts),
            filter.cursor.map(|cursor| cursor.fingerprint),
            filter.page_size() as i64 + 1,
        );
        let cursor = |episode: &Episode| HitRef { ts: episode.last_hit, ..episode.example() };
        Ok(Page::new(rows.fetch_all(&self.pool).await?, filter.page_size(), cursor))
    }

    /// The latest IP episodes with hits that are tied to no tenant, on an address that this one was
    /// using. Where refusals before authentication name nobody, they are all that can be known.
    pub async fn possible_episodes(&self, period: Period, tenant: &str) -> Result<Vec<Episode>> {
        let rows = sqlx::query_scalar!(
            r#"SELECT episodes AS "episode!" FROM episodes
               WHERE api = $1 AND last_hit >= $2 AND first_hit < $3 AND $4 = ANY(bystanders) AND $4 <> ALL(tenants)
               ORDER BY last_hit DESC LIMIT $5"#,
            self.api(),
            period.from,
            period.to,
            tenant,
            MAX_POSSIBLE_EPISODES,
        );
        Ok(rows.fetch_all(&self.pool).await?)
    }

    /// An episode is named by any time within it, so a link to it outlives the late events that reshape it.
    pub async fn episode(&self, limit: &str, subject: &str, at: Time) -> Result<Episode> {
        let filter = Filter { limit: Some(limit.into()), subject: Some(subject.into()), ..Filter::default() };
        let near = self.episodes(&filter.during(Period::starting(at, 1).widened(EPISODE_GAP / 2))).await?;
        near.items.into_iter().next().ok_or_else(|| Error::NotFound("no such episode".into()))
    }

    /// The largest share first.
    pub async fn episode_shares(&self, episode: &Episode) -> Result<Vec<EpisodeShare>> {
        let open_from = self.first_minute_with_open_journeys().await?.start();
        let rows = sqlx::query!(
            r#"SELECT tenant, sum(hits)::bigint AS "hits!",
                      -- Each interruption that names no journey counts as one of its own.
                      sum(CASE WHEN journey IS NULL THEN interruptions ELSE least(interruptions, 1) END)::bigint AS "interrupted!",
                      count(*) FILTER (WHERE has_recovered) AS "recovered!",
                      count(*) FILTER (WHERE is_unfinished AND NOT has_recovered) AS "unfinished!",
                      count(*) FILTER (WHERE is_unfinished AND NOT has_recovered AND last_hit >= $6) AS "open!"
               FROM (
                   SELECT coalesce(tenant, affected_tenant, claimed_tenant) AS tenant, journey, sum(weight) AS hits, max(ts) AS last_hit,
                          coalesce(sum(weight) FILTER (WHERE journey_outcome IS NOT NULL), 0) AS interruptions,
                          bool_or(journey_outcome = 'recovered') AS has_recovered, bool_or(journey_outcome = 'lost') AS is_unfinished
                   FROM hits WHERE api = $1 AND ts BETWEEN $2 AND $3 AND limit_name = $4 AND coalesce(subject, '') = $5
                   GROUP BY 1, 2
               ) journeys
               GROUP BY 1 ORDER BY 2 DESC, 1"#,
            self.api(),
            episode.first_hit,
            episode.last_hit,
            episode.limit,
            episode.subject,
            open_from,
        );
        Ok(Vec::from_iter(rows.fetch_all(&self.pool).await?.into_iter().map(|row| EpisodeShare {
            tenant: row.tenant,
            hits: row.hits,
            outcomes: Outcomes::new(row.interrupted, row.recovered, row.unfinished, row.open),
        })))
    }

    pub async fn cause_spread(&self, period: Period, tenant: &str) -> Result<Vec<CauseSpread>> {
        let rows = sqlx::query_as!(
            CauseSpread,
            r#"SELECT limit_name AS "limit!", cause, count(DISTINCT subject) AS "subjects!"
               FROM blockages_in($1, $2) WHERE tenant = $3 GROUP BY 1, 2"#,
            self.api(),
            self.spans(period) as _,
            tenant,
        );
        Ok(rows.fetch_all(&self.pool).await?)
    }
}
