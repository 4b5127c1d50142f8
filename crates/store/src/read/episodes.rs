//! Lists episodes.

use std::cmp::Reverse;

use foldhash::HashMap;
use headroom_model::cause::Cause;
use headroom_model::findings::{EPISODE_GAP, Episode, Hit, HitRef, JourneyOutcome};
use headroom_model::time::{Period, Time};
use itertools::Itertools;
use serde::Serialize;

use super::hit_parts::Sought;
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
        let subject = Some(episode.subject.as_str()).filter(|subject| !subject.is_empty());
        let sought = Sought {
            is_rate_limited: Some(true),
            names: subject.into_iter().chain([episode.limit.as_str()]).collect(),
            ..Sought::during(Period { from: episode.first_hit, to: episode.last_hit + 1 })
        };
        let mut by_tenant = HashMap::<Option<String>, TenantHits>::default();
        self.for_each_hit(&sought, |hit| {
            if hit.limit.as_ref() == Some(&episode.limit) && hit.subject.as_deref() == subject {
                by_tenant.entry(hit.party().map(String::from)).or_default().add(hit);
            }
        })
        .await?;
        let shares = by_tenant.into_iter().map(|(tenant, own)| EpisodeShare {
            tenant,
            hits: own.hits,
            outcomes: own.outcomes(open_from),
        });
        let order = |share: &EpisodeShare| (Reverse(share.hits), share.tenant.is_none(), share.tenant.clone());
        Ok(shares.sorted_by_cached_key(order).collect())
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

/// One tenant's hits in an episode.
#[derive(Debug, Default)]
struct TenantHits {
    hits: i64,
    /// Each interruption that names no journey counts as a journey of its own.
    unnamed_interruptions: i64,
    journeys: HashMap<String, Journey>,
}

/// What an episode's hits show of one journey.
#[derive(Debug, Default)]
struct Journey {
    last_hit: Time,
    /// Set if a hit cut it short. If its hits disagree, recovered comes before lost, and lost before unknown.
    outcome: Option<JourneyOutcome>,
}

impl TenantHits {
    fn add(&mut self, hit: Hit) {
        self.hits += hit.weight;
        let Some(name) = hit.journey else {
            self.unnamed_interruptions += hit.journey_outcome.map_or(0, |_| hit.weight);
            return;
        };
        let journey = self.journeys.entry(name).or_default();
        journey.last_hit = journey.last_hit.max(hit.ts);
        journey.outcome = journey.outcome.into_iter().chain(hit.journey_outcome).min();
    }

    /// A journey that was last refused at `open_from` or later may yet finish.
    fn outcomes(&self, open_from: Time) -> Outcomes {
        let count = |is_counted: &dyn Fn(&Journey) -> bool| {
            self.journeys.values().filter(|journey| is_counted(journey)).count() as i64
        };
        let is_unfinished = |journey: &Journey| journey.outcome == Some(JourneyOutcome::Lost);
        Outcomes::new(
            self.unnamed_interruptions + count(&|journey| journey.outcome.is_some()),
            count(&|journey| journey.outcome == Some(JourneyOutcome::Recovered)),
            count(&is_unfinished),
            count(&|journey| is_unfinished(journey) && journey.last_hit >= open_from),
        )
    }
}
