//! Every request of one journey, or every use of one idempotency key, read from the blocks.

use std::collections::{HashMap, HashSet};

use headroom_analysis::link::{KeyIndex, KeyStep};
use headroom_analysis::request_line::RequestLine;
use headroom_model::findings::{Hit, JOURNEY_REACH_MINUTES};
use headroom_model::request::Request;
use headroom_model::subject::Per;
use headroom_model::time::{DAY, MINUTE, Minute, Period, Time};
use headroom_pipeline::minute::LoadedMinute;
use headroom_pipeline::{indexes, replay};
use headroom_store::error::{Error, Result};
use headroom_store::filter::Filter;
use headroom_store::minute_ranges::MinuteRanges;
use headroom_store::read::{Match, StaffReader};
use headroom_store::{blocks, compute};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

/// Bounds on a timeline. Past them it keeps its start, and what is nearest the time asked for.
const MAX_MINUTES: usize = 12;
const MAX_ENTRIES: usize = 300;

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

pub async fn journey(reader: &StaffReader, journey: &str, near: Option<Time>) -> Result<JourneyTimeline> {
    let filter = Filter { journey: Some(journey.into()), ..Filter::default() };
    let minutes = journey_minutes(reader, &filter, journey, near).await?;
    let (Some(first), Some(last)) = (minutes.first(), minutes.last()) else {
        return Err(Error::NotFound("no such journey".into()));
    };
    let period = Period { from: first.start(), to: last.period().to };
    let (refusals, last_interruption) = reader.journey_refusals(journey, period).await?;

    let sought = journey.to_owned();
    let (lines, has_more) = lines(reader, minutes, near, move |request| request.journey == Some(&sought)).await?;
    let (entries, is_cut) = timeline(reader, &filter, lines, near).await?;
    if entries.is_empty() {
        return Err(Error::NotFound("no such journey".into()));
    }
    Ok(JourneyTimeline { entries, is_cut: is_cut || has_more, refusals, last_interruption })
}

/// The uses of an idempotency key by one tenant or API key, which `owner` must name if several used it.
pub async fn idempotency_key(
    reader: &StaffReader,
    key: &str,
    owner: &Filter,
    near: Option<Time>,
) -> Result<KeyTimeline> {
    let tenant = owner.tenant.clone();
    // A tenant's idempotency keys may span its API keys, and then the first use may have come through another.
    let spans_api_keys = tenant.is_some() && reader.idempotency_scope(near) == Some(Per::Tenant);
    let api_key = owner.key.clone().filter(|_| !spans_api_keys);
    let filter =
        Filter { idempotency_key: Some(key.into()), key: api_key.clone(), tenant: tenant.clone(), ..Filter::default() };
    let minutes = key_minutes(reader, &filter, key, near).await?;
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
    let (lines, has_more) = lines(reader, minutes, near, is_use).await?;
    let owners = KeyOwner::all_among(&lines);
    if owners.len() > 1 {
        return Ok(KeyTimeline { uses: Vec::new(), is_cut: has_more, owners });
    }

    let (entries, is_cut) = timeline(reader, &filter, lines, near).await?;
    let first = entries.first().ok_or_else(|| Error::NotFound("no such idempotency key".into()))?;
    let uses = entries.iter().map(|entry| (&entry.request, entry.hit.as_ref()));
    let steps = KeyStep::of_each(uses, reader.policy_at(first.request.ts));
    Ok(KeyTimeline {
        uses: steps.into_iter().zip(entries).map(|(step, entry)| KeyUse { step, entry }).collect(),
        is_cut: is_cut || has_more,
        owners,
    })
}

async fn journey_minutes(
    reader: &StaffReader,
    hits: &Filter,
    journey: &str,
    near: Option<Time>,
) -> Result<Vec<Minute>> {
    let ranges = ranges_to_search(reader, hits, near, JOURNEY_REACH_MINUTES).await?;
    let found = indexes::journeys(&mut *reader.connection().await?, reader.api(), &ranges).await?;
    Ok(found.into_iter().filter(|(_, index)| index.mentions(journey)).map(|(minute, _)| minute).collect())
}

async fn key_minutes(reader: &StaffReader, hits: &Filter, key: &str, near: Option<Time>) -> Result<Vec<Minute>> {
    let ranges = ranges_to_search(reader, hits, near, reader.versions().key_reach_minutes()).await?;
    let found = indexes::keys(&mut *reader.connection().await?, reader.api(), &ranges).await?;
    let may_mention = |minute: Minute, index: &KeyIndex| {
        let is_per_tenant = reader.idempotency_scope(Some(minute.start())) == Some(Per::Tenant);
        match if is_per_tenant { &hits.tenant } else { &hits.key } {
            Some(owner) => index.may_mention_use_by(owner, key),
            None => index.may_mention(key),
        }
    };
    Ok(found.into_iter().filter(|(minute, index)| may_mention(*minute, index)).map(|(minute, _)| minute).collect())
}

/// Where to look: around the time given, else around the latest such hit, else the last day of data.
async fn ranges_to_search(
    reader: &StaffReader,
    hits: &Filter,
    near: Option<Time>,
    each_way: i64,
) -> Result<MinuteRanges> {
    let latest_hit = async || {
        let latest = reader.hits(&Filter { page_size: Some(1), ..hits.clone() }).await?;
        Ok::<_, Error>(latest.items.first().map(|hit| hit.ts))
    };
    let near = if near.is_some() { near } else { latest_hit().await? };
    Ok(match near {
        Some(near) => MinuteRanges::of([near.minute()], each_way, each_way),
        None => MinuteRanges::of(reader.status().await?.last_event.map(Time::minute), DAY / MINUTE, 0),
    })
}

/// The wanted requests of some minutes, and whether any of those minutes went unread.
async fn lines(
    reader: &StaffReader,
    mut minutes: Vec<Minute>,
    near: Option<Time>,
    is_wanted: impl Fn(&Request) -> bool + Send + Sync + 'static,
) -> Result<(Vec<RequestLine>, bool)> {
    let near = near.map(Time::minute).or(minutes.last().copied());
    let distance = |minute: &Minute| near.map_or(0, |near| minute.since(near));
    let has_more = keep_first_and_nearest(&mut minutes, MAX_MINUTES, distance);
    let turn = replay::turn_to_read_blocks().await;
    let blocks = blocks::read::fetch(&mut *reader.connection().await?, reader.api(), &minutes).await?;
    let versions = reader.versions().clone();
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
    reader: &StaffReader,
    hits: &Filter,
    mut lines: Vec<RequestLine>,
    near: Option<Time>,
) -> Result<(Vec<TimelineEntry>, bool)> {
    let near = near.or(lines.last().map(|last| last.ts)).unwrap_or_default();
    let is_cut = keep_first_and_nearest(&mut lines, MAX_ENTRIES, |line| line.ts - near);

    let times = lines.iter().filter(|line| line.status >= 400).map(|line| line.ts).collect_vec();
    let found = reader.hits_at(&times, hits).await?;
    let mut found: HashMap<_, _> = found.into_iter().map(|hit| ((hit.ts, hit.fingerprint), hit)).collect();
    let entry = |request: RequestLine| TimelineEntry {
        hit: found.remove(&(request.ts, request.reference.fingerprint)),
        request,
    };
    Ok((lines.into_iter().map(entry).collect(), is_cut))
}

/// Journeys and idempotency keys without a hit, in the last day of data. It costs more than
/// [`StaffReader::look_up`], so it is for one word that named nothing else.
pub async fn look_up_unrefused(reader: &StaffReader, word: &str) -> Result<Vec<Match>> {
    let as_journey = Filter { journey: Some(word.into()), ..Filter::default() };
    let as_key = Filter { idempotency_key: Some(word.into()), ..Filter::default() };
    let journey = journey_minutes(reader, &as_journey, word, None).await?.pop();
    let key = key_minutes(reader, &as_key, word, None).await?.pop();
    let journey = journey.map(|minute| Match::Journey { journey: word.into(), at: minute.start() });
    let key = key.map(|minute| Match::IdempotencyKey {
        idempotency_key: word.into(),
        at: minute.start(),
        tenant: None,
        key: None,
    });
    Ok(journey.into_iter().chain(key).collect())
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
