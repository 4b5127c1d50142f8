//! Drill-downs into blocks. Blocks mix tenants, so only staff reach them, and only through here.

use std::collections::{HashMap, HashSet};

use headroom_analysis::link::{KeyIndex, KeyStep};
use headroom_analysis::proof::Proof;
use headroom_analysis::request_line::RequestLine;
use headroom_model::findings::{Hit, HitRef, JOURNEY_REACH_MINUTES};
use headroom_model::request::Request;
use headroom_model::subject::Per;
use headroom_model::time::{DAY, MINUTE, Minute, Period, Time};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use tokio::sync::Semaphore;

use super::StaffReader;
use crate::analysis::{Carries, Reach, journey_indexes, key_indexes};
use crate::blocks::{self, LoadedMinute, around};
use crate::error::{Error, Result};
use crate::filter::Filter;
use crate::{compute, now};

/// Bounds on a timeline. Past them it keeps its start, and what is nearest the time asked for.
const MAX_MINUTES: usize = 12;
const MAX_ENTRIES: usize = 300;

/// Each takes as much memory as an analysis, and its turn lasts even if the caller hangs up.
static DRILL_DOWNS: Semaphore = Semaphore::const_new(1);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct TimelineEntry {
    #[serde(flatten)]
    pub request: RequestLine,
    /// Set if the request was refused.
    pub hit: Option<Hit>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct JourneyTimeline {
    pub entries: Vec<TimelineEntry>,
    /// Whether requests were left out to keep it short.
    pub is_cut: bool,
    /// All its 429s, those left out too.
    pub refusals: i64,
    /// The last of them that was on a start, step or finish.
    pub last_interruption: Option<Hit>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct KeyTimeline {
    pub uses: Vec<KeyUse>,
    /// Whether uses were left out to keep it short.
    pub is_cut: bool,
    /// Who used the key. If several did, their calls have nothing to do with each other, and `uses` is empty.
    #[serde(skip)]
    pub owners: Vec<KeyOwner>,
}

/// A tenant or, where the log names none, an API key.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum KeyOwner {
    Tenant(String),
    ApiKey(String),
}

impl KeyOwner {
    fn all_among(lines: &[RequestLine]) -> Vec<Self> {
        let named = lines.iter().filter(|line| line.tenant.is_some());
        let keys_with_tenant = HashSet::<_>::from_iter(named.map(|line| &line.key));
        let owners = lines.iter().filter_map(|line| match &line.tenant {
            Some(tenant) => Some(Self::Tenant(tenant.clone())),
            None if keys_with_tenant.contains(&line.key) => None,
            None => line.key.clone().map(Self::ApiKey),
        });
        owners.sorted().dedup().collect()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct KeyUse {
    pub step: KeyStep,
    #[serde(flatten)]
    pub entry: TimelineEntry,
}

impl StaffReader {
    /// The evidence for a 429's verdict, from the same analysis that gave it.
    pub async fn proof(&self, hit: HitRef) -> Result<Option<Proof>> {
        let (minute, policy) = (hit.ts.minute(), self.policy_at(hit.ts).clone());
        let turn = DRILL_DOWNS.acquire().await;
        let blocks = blocks::fetch(&self.pool, self.api(), &minute.with_neighbours()).await?;
        let carries = Carries::fetch(&self.pool, self.api(), &[minute]).await?;
        compute(move || {
            let _turn = turn;
            let load = |step| LoadedMinute::new(&policy, minute.plus(step), &blocks);
            let (previous, (current, next)) = rayon::join(|| load(-1), || rayon::join(|| load(0), || load(1)));
            Ok(Proof::of(around([&previous?, &current?, &next?], carries.before(minute)), hit))
        })
        .await
    }

    pub async fn journey(&self, journey: &str, near: Option<Time>) -> Result<JourneyTimeline> {
        let filter = Filter { journey: Some(journey.into()), ..Filter::default() };
        let minutes = self.journey_minutes(&filter, journey, near).await?;
        let (Some(first), Some(last)) = (minutes.first(), minutes.last()) else {
            return Err(Error::NotFound("no such journey".into()));
        };
        let period = Period { from: first.start(), to: last.period().to };
        let (refusals, last_interruption) = self.journey_refusals(journey, period).await?;

        let sought = journey.to_owned();
        let (lines, has_more) = self.lines(minutes, near, move |request| request.journey == Some(&sought)).await?;
        let (entries, is_cut) = self.timeline(&filter, lines, near).await?;
        if entries.is_empty() {
            return Err(Error::NotFound("no such journey".into()));
        }
        Ok(JourneyTimeline { entries, is_cut: is_cut || has_more, refusals, last_interruption })
    }

    /// How many 429s a journey met, and the last that cut it short.
    async fn journey_refusals(&self, journey: &str, period: Period) -> Result<(i64, Option<Hit>)> {
        // No index serves `IS NOT DISTINCT FROM`, which leaves the planner the journey's own.
        let last = sqlx::query!(
            r#"SELECT hits AS "hit!", (sum(weight) OVER ())::bigint AS "refusals!" FROM hits
               WHERE api IS NOT DISTINCT FROM $1 AND is_same_text(journey, $2) AND ts >= $3 AND ts < $4
                 AND kind = 'rate_limited'
               ORDER BY journey_outcome IS NULL, ts DESC, fingerprint DESC LIMIT 1"#,
            self.api(),
            journey,
            period.from,
            period.to,
        );
        let Some(mut last) = last.fetch_optional(&self.pool).await? else { return Ok((0, None)) };
        self.mark_open_journeys(vec![&mut last.hit]).await?;
        Ok((last.refusals, Some(last.hit).filter(|hit| hit.journey_outcome.is_some())))
    }

    /// The uses of an idempotency key by one tenant or API key, which `owner` must name if several used it.
    pub async fn idempotency_key(&self, key: &str, owner: &Filter, near: Option<Time>) -> Result<KeyTimeline> {
        let tenant = owner.tenant.clone();
        // A tenant's idempotency keys may span its API keys, and then the first use may have come through another.
        let spans_api_keys = tenant.is_some() && self.idempotency_scope(near) == Some(Per::Tenant);
        let api_key = owner.key.clone().filter(|_| !spans_api_keys);
        let filter = Filter {
            idempotency_key: Some(key.into()),
            key: api_key.clone(),
            tenant: tenant.clone(),
            ..Filter::default()
        };
        let minutes = self.key_minutes(&filter, key, near).await?;
        let sought = key.to_owned();
        let is_use = move |request: &Request| {
            let is_owners = match (api_key.as_deref(), tenant.as_deref()) {
                (Some(key), Some(tenant)) => request.key == Some(key) && request.tenant.is_none_or(|own| own == tenant),
                (Some(key), None) => request.key == Some(key),
                (None, Some(tenant)) => request.tenant == Some(tenant),
                (None, None) => true,
            };
            is_owners && request.idempotency_key() == Some(&sought)
        };
        let (lines, has_more) = self.lines(minutes, near, is_use).await?;
        let owners = KeyOwner::all_among(&lines);
        if owners.len() > 1 {
            return Ok(KeyTimeline { uses: Vec::new(), is_cut: has_more, owners });
        }

        let (entries, is_cut) = self.timeline(&filter, lines, near).await?;
        let first = entries.first().ok_or_else(|| Error::NotFound("no such idempotency key".into()))?;
        let uses = entries.iter().map(|entry| (&entry.request, entry.hit.as_ref()));
        let steps = KeyStep::of_each(uses, self.policy_at(first.request.ts));
        Ok(KeyTimeline {
            uses: steps.into_iter().zip(entries).map(|(step, entry)| KeyUse { step, entry }).collect(),
            is_cut: is_cut || has_more,
            owners,
        })
    }

    /// Whether idempotency keys belong to API keys or to tenants.
    pub(super) fn idempotency_scope(&self, at: Option<Time>) -> Option<Per> {
        Some(self.policy_at(at.unwrap_or_else(now)).idempotency.as_ref()?.per)
    }

    pub(super) async fn journey_minutes(
        &self,
        hits: &Filter,
        journey: &str,
        near: Option<Time>,
    ) -> Result<Vec<Minute>> {
        let reach = self.reach(hits, near, JOURNEY_REACH_MINUTES).await?;
        let indexes = journey_indexes(&self.pool, self.api(), &reach).await?;
        Ok(indexes.into_iter().filter(|(_, index)| index.mentions(journey)).map(|(minute, _)| minute).collect())
    }

    pub(super) async fn key_minutes(&self, hits: &Filter, key: &str, near: Option<Time>) -> Result<Vec<Minute>> {
        let reach = self.reach(hits, near, self.versions.key_reach_minutes()).await?;
        let indexes = key_indexes(&self.pool, self.api(), &reach).await?;
        let may_mention = |minute: Minute, index: &KeyIndex| {
            let is_per_tenant = self.idempotency_scope(Some(minute.start())) == Some(Per::Tenant);
            match if is_per_tenant { &hits.tenant } else { &hits.key } {
                Some(owner) => index.may_mention_use_by(owner, key),
                None => index.may_mention(key),
            }
        };
        Ok(indexes
            .into_iter()
            .filter(|(minute, index)| may_mention(*minute, index))
            .map(|(minute, _)| minute)
            .collect())
    }

    /// Where to look: around the time given, else around the latest such hit, else the last day of data.
    async fn reach(&self, hits: &Filter, near: Option<Time>, each_way: i64) -> Result<Reach> {
        let latest_hit = async || {
            let latest = self.hits(&Filter { page_size: Some(1), ..hits.clone() }).await?;
            Ok::<_, Error>(latest.items.first().map(|hit| hit.ts))
        };
        let near = if near.is_some() { near } else { latest_hit().await? };
        Ok(match near {
            Some(near) => Reach::of([near.minute()], each_way, each_way),
            None => Reach::of(self.status().await?.last_event.map(Time::minute), DAY / MINUTE, 0),
        })
    }

    /// The wanted requests of some minutes, and whether any of those minutes went unread.
    async fn lines(
        &self,
        mut minutes: Vec<Minute>,
        near: Option<Time>,
        is_wanted: impl Fn(&Request) -> bool + Send + Sync + 'static,
    ) -> Result<(Vec<RequestLine>, bool)> {
        let near = near.map(Time::minute).or(minutes.last().copied());
        let distance = |minute: &Minute| near.map_or(0, |near| minute.since(near));
        let has_more = keep_first_and_nearest(&mut minutes, MAX_MINUTES, distance);
        let turn = DRILL_DOWNS.acquire().await;
        let blocks = blocks::fetch(&self.pool, self.api(), &minutes).await?;
        let versions = self.versions.clone();
        compute(move || {
            let _turn = turn;
            let by_minute = minutes.par_iter().map(|&minute| {
                let loaded = LoadedMinute::new(versions.at(minute), minute, &blocks)?;
                Ok(loaded.requests().iter().filter(|request| is_wanted(request)).map(RequestLine::from).collect_vec())
            });
            Ok((by_minute.collect::<Result<Vec<_>>>()?.concat(), has_more))
        })
        .await
    }

    /// Gives each request its hit, if it was one, and says whether any were left out.
    async fn timeline(
        &self,
        hits: &Filter,
        mut lines: Vec<RequestLine>,
        near: Option<Time>,
    ) -> Result<(Vec<TimelineEntry>, bool)> {
        let near = near.or(lines.last().map(|last| last.ts)).unwrap_or_default();
        let is_cut = keep_first_and_nearest(&mut lines, MAX_ENTRIES, |line| line.ts - near);

        let times = lines.iter().filter(|line| line.status >= 400).map(|line| line.ts).collect_vec();
        let found = sqlx::query_scalar!(
            r#"SELECT hits AS "hit!" FROM hits WHERE api = $1 AND ts = ANY($2) AND (journey = $3 OR idempotency_key = $4)"#,
            self.api(),
            times as _,
            hits.journey,
            hits.idempotency_key,
        );
        let mut found = found.fetch_all(&self.pool).await?;
        self.mark_open_journeys(found.iter_mut().collect()).await?;
        let mut found: HashMap<_, _> = found.into_iter().map(|hit| ((hit.ts, hit.fingerprint), hit)).collect();
        let entry = |request: RequestLine| TimelineEntry {
            hit: found.remove(&(request.ts, request.reference.fingerprint)),
            request,
        };
        Ok((lines.into_iter().map(entry).collect(), is_cut))
    }
}

/// Cuts ordered items down to the first and a run around the nearest. Gives whether any were dropped.
fn keep_first_and_nearest<T>(items: &mut Vec<T>, most: usize, distance: impl Fn(&T) -> i64) -> bool {
    if items.len() <= most {
        return false;
    }
    let nearest = items.iter().position_min_by_key(|item| distance(item).abs()).unwrap_or(0);
    let start = nearest.saturating_sub(most / 2).clamp(1, items.len() - most + 1);
    items.drain(1..start);
    items.truncate(most);
    true
}
