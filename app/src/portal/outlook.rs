//! How close a tenant is to each of its limits, now and over a period.

use std::collections::BTreeMap;

use headroom_engine::{Algorithm, Binding, HOUR, Kind, MINUTE, Per, Period, Time};
use headroom_store::read::{Buckets, CurrentWindow, Extent, HitTotal, KeyUsage, LimitUsage, TenantReader, UsageBucket};
use headroom_store::{Filter, Result, now};
use itertools::{Itertools, chain};
use serde::Serialize;

use super::{History, binding};
use crate::text::Voice;

/// After this long without any event, a count of zero says more about the feed than about the tenant.
const SILENCE: i64 = 10 * MINUTE;

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct Outlook {
    pub tenant: String,
    pub name: Option<String>,
    pub period: Period,
    pub summary: String,
    /// What really stops this tenant, the likeliest first.
    pub binding: Vec<String>,
    pub limits: Vec<LimitOutlook>,
    /// The hits that it was charged for or hurt by, most first.
    pub hits: Vec<HitTotal>,
    /// Requests over a byte cap.
    pub too_large: i64,
}

/// With `key`, everything but `usage.keys` is for that key alone.
#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct LimitOutlook {
    #[serde(flatten)]
    pub usage: LimitUsage,
    /// Another limit that lets less through in one window.
    pub capped_by: Option<Binding>,
    /// What the peak window left unused, of `max` or of that cap.
    pub headroom: i64,
    /// Null if the API has logged nothing lately.
    pub current: Option<CurrentWindow>,
    /// The same length of time just before. Null if the data does not reach back to it.
    pub previous: Option<LimitUsage>,
    /// The start of each bucket, its peak window and its refusals.
    #[schema(value_type = Vec<(String, i64, i64)>)]
    pub peaks: Vec<(Time, i64, i64)>,
    pub history: History,
    /// What really fits for each key.
    #[serde(skip)]
    rooms: BTreeMap<Option<String>, i64>,
}

impl LimitOutlook {
    /// What really fits in one window.
    pub fn room(&self) -> i64 {
        self.capped_by.as_ref().map_or(self.usage.max, |cap| cap.max)
    }

    pub fn room_for(&self, key: &Option<String>) -> i64 {
        self.rooms.get(key).copied().unwrap_or_else(|| self.room())
    }

    /// The peak and the room of the subject that came closest to its own.
    fn closest(&self, is_narrowed: bool) -> (i64, i64) {
        let keys =
            self.usage.keys.iter().filter(|_| !is_narrowed).map(|part| (part.measures.peak, self.room_for(&part.key)));
        keys.max_by_key(|(peak, room)| (100 * peak / room, *peak)).unwrap_or((self.usage.total.peak, self.room()))
    }

    pub const fn is_used(&self) -> bool {
        self.usage.total.requests > 0
    }
}

impl Outlook {
    /// `filter` must have a period.
    pub async fn of(reader: &TenantReader, extent: Extent, filter: &Filter, voice: Voice) -> Result<Self> {
        let (tenant, period, key) = (reader.id(), filter.period(), filter.key.as_deref());
        let (before, past) = (period.shifted(-period.length()), History::period_for(period));
        let (usage, previous, of_past, peaks, hours, hits, tallies) = tokio::try_join!(
            reader.usage(period, tenant),
            reader.usage(before, tenant),
            reader.usage(past, tenant),
            reader.usage_over_time(Buckets::over(period), tenant, key),
            reader.usage_over_time(Buckets { period: past, width: HOUR }, tenant, key),
            reader.hit_totals(period, Some(tenant)),
            reader.tallies(period, tenant),
        )?;
        let policy = reader.policy_during(period);
        let seen =
            extent.period().map_or(past, |data| Period { from: data.from.max(past.from), to: data.to.min(past.to) });
        let is_fed = extent.last_event.is_some_and(|last| now() - last < SILENCE);
        let current = if is_fed { reader.current_windows(key).await? } else { BTreeMap::new() };

        let limits = Vec::from_iter(usage.iter().filter_map(|usage| {
            let limit = policy.limit(&usage.limit)?;
            let same =
                |all: &[LimitUsage]| all.iter().find(|each| each.limit == limit.name).map(|each| each.narrowed(key));
            let binding = |key: Option<&str>, addresses| {
                let own = policy.for_caller(Some(tenant), key);
                own.binding(own.limit(&limit.name)?, addresses)
            };
            let cap = |usage: &LimitUsage| binding(usage.peak_key.as_deref(), usage.total.addresses);
            let room =
                |part: &KeyUsage| binding(part.key.as_deref(), part.measures.addresses).map_or(part.max, |cap| cap.max);
            let current = current.get(&limit.name);
            let keys = chain!(current.into_iter().flat_map(|window| &window.keys), &usage.keys);
            let rooms = keys.map(|part| (part.key.clone(), room(part))).collect();
            let series = |all: &[UsageBucket]| {
                let own = all.iter().filter(|bucket| bucket.limit == limit.name);
                own.map(|bucket| (bucket.start, bucket.peak, bucket.refused)).collect_vec()
            };
            let usage = usage.narrowed(key);
            let (capped_by, hours) = (cap(&usage), series(&hours).into_iter().map(|(start, peak, _)| (start, peak)));
            let past_max = same(&of_past).as_ref().and_then(cap).map_or(usage.max, |cap| cap.max);
            Some(LimitOutlook {
                headroom: (capped_by.as_ref().map_or(usage.max, |cap| cap.max) - usage.total.peak).max(0),
                capped_by,
                current: current.cloned(),
                rooms,
                previous: same(&previous).filter(|_| extent.first_minute.is_some_and(|first| first < before.to)),
                peaks: series(&peaks),
                history: History::new(past, seen, &hours.collect_vec(), past_max, voice.zone),
                usage,
            })
        }));
        Ok(Self {
            tenant: tenant.into(),
            name: reader.name().map(String::from),
            period,
            summary: summary(&limits, &hits, filter, voice),
            binding: binding::sentences(policy, tenant, &limits, &hits, voice),
            limits,
            hits,
            too_large: tallies.too_large,
        })
    }
}

fn summary(limits: &[LimitOutlook], hits: &[HitTotal], filter: &Filter, voice: Voice) -> String {
    let count = |is_wanted: fn(&HitTotal) -> bool| {
        Some(hits.iter().filter(|total| is_wanted(total)).map(|total| total.hits).sum::<i64>()).filter(|&sum| sum > 0)
    };
    let used =
        limits.iter().filter(|each| each.is_used()).map(|each| (&each.usage, each.closest(filter.key.is_some())));
    let when = voice.when(filter);
    let usage = match used.max_by_key(|(_, (peak, room))| 100 * peak / room) {
        None => say!(voice, "own-summary-idle", when = when),
        Some((usage, (peak, max))) => {
            let id = match peak - max {
                ..0 if usage.algorithm == Algorithm::TokenBucket => "own-summary-bucket-room",
                _ if usage.algorithm == Algorithm::TokenBucket => "own-summary-bucket-empty",
                ..0 => "own-summary-room",
                0 => "own-summary-full",
                _ => "own-summary-past",
            };
            say!(voice, id, when = when, limit = &usage.limit, peak = peak, max = max, headroom = max - peak)
        }
    };
    let own = count(|total| total.kind == Kind::RateLimited && total.scope != Some(Per::Ip));
    let by_address = count(|total| total.scope == Some(Per::Ip));
    let errors = count(|total| total.kind != Kind::RateLimited);
    chain!(
        [usage],
        own.map(|hits| say!(voice, "own-summary-refused", hits = hits)),
        by_address.map(|hits| say!(voice, "own-summary-by-address", hits = hits)),
        errors.map(|hits| say!(voice, "own-summary-idempotency", hits = hits)),
    )
    .join(" ")
}
