//! Drill-downs into blocks. Blocks mix tenants, so only staff reach them, and only through here.

use std::collections::HashMap;

use headroom_engine::{
    DAY, Hit, HitRef, JOURNEY_REACH_MINUTES, KeyStep, MINUTE, Minute, Proof, Request, RequestLine, Time,
};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use tokio::sync::Semaphore;

use super::StaffReader;
use crate::analysis::{Carries, Reach, journey_indexes, key_indexes};
use crate::blocks::{self, LoadedMinute, around};
use crate::{Error, Filter, Result, compute};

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
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct KeyTimeline {
    pub uses: Vec<KeyUse>,
    /// Whether uses were left out to keep it short.
    pub is_cut: bool,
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
        let carries = if policy.carries() {
            Carries::fetch(&self.pool, self.api(), &[minute]).await?
        } else {
            Carries::default()
        };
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
        let sought = journey.to_owned();
        let (entries, is_cut) =
            self.timeline(filter, minutes, near, move |request| request.journey == Some(&sought)).await?;
        if entries.is_empty() {
            return Err(Error::NotFound("no such journey".into()));
        }
        Ok(JourneyTimeline { entries, is_cut })
    }

    /// The uses of an idempotency key: those of one API key or tenant if `owner` names it.
    pub async fn idempotency_key(&self, key: &str, owner: &Filter, near: Option<Time>) -> Result<KeyTimeline> {
        let (api_key, tenant) = (owner.key.clone(), owner.tenant.clone());
        let filter = Filter { idempotency_key: Some(key.into()), key: api_key.clone(), ..Filter::default() };
        let minutes = self.key_minutes(&filter, key, near).await?;
        let sought = key.to_owned();
        let is_use = move |request: &Request| {
            request.idempotency_key() == Some(&sought)
                && api_key.as_deref().is_none_or(|key| request.key == Some(key))
                && tenant.as_deref().is_none_or(|tenant| request.tenant == Some(tenant))
        };
        let (entries, is_cut) = self.timeline(filter, minutes, near, is_use).await?;
        let first = entries.first().ok_or_else(|| Error::NotFound("no such idempotency key".into()))?;
        let uses = entries.iter().map(|entry| (&entry.request, entry.hit.as_ref()));
        let steps = KeyStep::of_each(uses, self.policy_at(first.request.ts));
        Ok(KeyTimeline {
            uses: steps.into_iter().zip(entries).map(|(step, entry)| KeyUse { step, entry }).collect(),
            is_cut,
        })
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
        Ok(indexes.into_iter().filter(|(_, index)| index.may_mention(key)).map(|(minute, _)| minute).collect())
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

    async fn timeline(
        &self,
        hits: Filter,
        mut minutes: Vec<Minute>,
        near: Option<Time>,
        is_wanted: impl Fn(&Request) -> bool + Send + Sync + 'static,
    ) -> Result<(Vec<TimelineEntry>, bool)> {
        let near = near.or(minutes.last().map(|last| last.period().to)).unwrap_or_default();
        let mut is_cut = keep_first_and_nearest(&mut minutes, MAX_MINUTES, |minute| minute.since(near.minute()));
        let turn = DRILL_DOWNS.acquire().await;
        let blocks = blocks::fetch(&self.pool, self.api(), &minutes).await?;
        let versions = self.versions.clone();
        let mut lines: Vec<RequestLine> = compute(move || {
            let _turn = turn;
            let by_minute = minutes.par_iter().map(|&minute| {
                let loaded = LoadedMinute::new(versions.at(minute), minute, &blocks)?;
                Ok(loaded.requests().iter().filter(|request| is_wanted(request)).map(RequestLine::from).collect_vec())
            });
            Ok(by_minute.collect::<Result<Vec<_>>>()?.concat())
        })
        .await?;
        is_cut |= keep_first_and_nearest(&mut lines, MAX_ENTRIES, |line| line.ts - near);

        let times = lines.iter().filter(|line| line.status >= 400).map(|line| line.ts).collect_vec();
        let found = sqlx::query_scalar!(
            r#"SELECT hits AS "hit!" FROM hits WHERE api = $1 AND ts = ANY($2) AND (journey = $3 OR idempotency_key = $4)"#,
            self.api(),
            times as _,
            hits.journey,
            hits.idempotency_key,
        );
        let found = found.fetch_all(&self.pool).await?.into_iter();
        let mut found: HashMap<_, _> = found.map(|hit| ((hit.ts, hit.fingerprint), hit)).collect();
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
