//! How close a tenant is to each of its limits, now and over a period.

use headroom_engine::{Binding, HOUR, Kind, Limit, MINUTE, Per, Period, Time};
use headroom_store::read::{Buckets, Extent, HitTotal, KeyUsage, LimitUsage, Measures, TenantReader, UsageBucket};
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
}

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct CurrentWindow {
    /// The count so far, of the busiest key if there are several.
    pub requests: i64,
    /// Null for a window that is over sooner than its events arrive. `requests` is then this minute's peak.
    pub resets_at: Option<Time>,
    pub keys: Vec<KeyUsage>,
}

impl LimitOutlook {
    /// What really fits in one window.
    pub fn room(&self) -> i64 {
        self.capped_by.as_ref().map_or(self.usage.max, |cap| cap.max)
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
        let current = if is_fed { current_windows(reader, key).await? } else { Vec::new() };

        let limits = Vec::from_iter(usage.iter().filter_map(|usage| {
            let limit = policy.limit(&usage.limit)?;
            let same =
                |all: &[LimitUsage]| all.iter().find(|each| each.limit == limit.name).map(|each| each.narrowed(key));
            let cap = |usage: &LimitUsage| policy.binding(limit, usage.total.addresses);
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
                current: current.iter().find(|(name, _)| *name == limit.name).map(|(_, window)| window.clone()),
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
            binding: binding::sentences(policy, &limits, &hits, voice),
            limits,
            hits,
            too_large: tallies.too_large,
        })
    }
}

/// A running count only rises within a window, so the peak since a window began is its count.
async fn current_windows(reader: &TenantReader, key: Option<&str>) -> Result<Vec<(String, CurrentWindow)>> {
    let now = now();
    let window_of = |limit: &Limit| (limit.window % MINUTE == 0).then(|| limit.window_at(now));
    let own_limits = reader.policy_at(now).limits.iter().filter(|limit| limit.per != Per::Ip);
    let mut current = Vec::new();
    for (window, limits) in own_limits.into_group_map_by(|limit| window_of(limit)) {
        let usage = reader.usage(window.unwrap_or(now.minute().period()), reader.id()).await?;
        for usage in usage.into_iter().filter(|usage| limits.iter().any(|limit| limit.name == usage.limit)) {
            let LimitUsage { limit, total: Measures { peak, .. }, keys, .. } = usage.narrowed(key);
            current.push((limit, CurrentWindow { requests: peak, resets_at: window.map(|window| window.to), keys }));
        }
    }
    Ok(current)
}

fn summary(limits: &[LimitOutlook], hits: &[HitTotal], filter: &Filter, voice: Voice) -> String {
    let count = |is_wanted: fn(&HitTotal) -> bool| {
        Some(hits.iter().filter(|total| is_wanted(total)).map(|total| total.hits).sum::<i64>()).filter(|&sum| sum > 0)
    };
    let tightest =
        limits.iter().filter(|each| each.is_used()).max_by_key(|each| 100 * each.usage.total.peak / each.room());
    let when = voice.when(filter);
    let usage = match tightest {
        None => say!(voice, "own-summary-idle", when = when),
        Some(tightest @ LimitOutlook { usage, headroom, .. }) => {
            let id = match usage.total.peak - tightest.room() {
                ..0 => "own-summary-room",
                0 => "own-summary-full",
                _ => "own-summary-past",
            };
            let (peak, max, limit) = (usage.total.peak, tightest.room(), &usage.limit);
            say!(voice, id, when = when, limit = limit, peak = peak, max = max, headroom = *headroom)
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
