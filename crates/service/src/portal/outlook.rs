//! How close a tenant is to each of its limits, now and over a period.

use std::collections::BTreeMap;

use headroom_model::policy::{Binding, Policy};
use headroom_model::subject::Per;
use headroom_model::time::{HOUR, MINUTE, Period, SECOND, Time};
use headroom_store::error::Result;
use headroom_store::filter::Filter;
use headroom_store::now;
use headroom_store::read::{Buckets, Extent, HitTotal, KeyUsage, LimitUsage, TenantReader, UsageBucket};
use itertools::{Itertools, chain};
use serde::Serialize;

use super::{History, HitSplit, binding};
use crate::portal::current::CurrentWindow;
use crate::text::Locale;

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
    /// The limits that count by IP address, which it shares with everyone at its callers' addresses.
    pub address_limits: Vec<AddressLimit>,
    /// The hits that it was charged for, hurt by or named on, most first.
    pub hits: Vec<HitTotal>,
    /// Requests over a byte cap.
    pub too_large: i64,
}

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct AddressLimit {
    pub limit: String,
    /// What one address may take at once: its `max`, or its bucket's `burst`.
    pub max: i64,
    pub window_secs: i64,
    /// The tenant's requests that it refused.
    pub refused: i64,
}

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
    /// How many addresses `capped_by` takes the tenant to call from.
    #[serde(skip)]
    pub(super) addresses: i64,
    /// The cap on each key that has one.
    #[serde(skip)]
    key_caps: BTreeMap<Option<String>, Binding>,
}

/// One subject's peak window, against its `max` and any other limit that caps it.
#[derive(Clone, Copy)]
pub struct Peak<'a> {
    pub requests: i64,
    pub max: i64,
    pub cap: Option<&'a Binding>,
}

impl Peak<'_> {
    /// What really fits in one window.
    pub fn room(self) -> i64 {
        self.cap.map_or(self.max, |cap| cap.max)
    }

    pub fn headroom(self) -> i64 {
        (self.room() - self.requests).max(0)
    }

    fn pressure(self) -> (i64, i64) {
        (100 * self.requests / self.room(), self.requests)
    }
}

impl LimitOutlook {
    pub fn peak(&self) -> Peak<'_> {
        Peak { requests: self.usage.total.peak, max: self.usage.max, cap: self.capped_by.as_ref() }
    }

    pub fn peak_of(&self, key: &KeyUsage) -> Peak<'_> {
        Peak { requests: key.measures.peak, max: key.max, cap: self.key_caps.get(&key.key) }
    }

    /// That of the subject which came closest to what fits for it.
    fn closest_peak(&self) -> Peak<'_> {
        let of_keys = self.usage.keys.iter().map(|key| self.peak_of(key));
        of_keys.max_by_key(|peak| peak.pressure()).unwrap_or_else(|| self.peak())
    }

    /// Whether it was used in the period, or in the weeks that its history covers.
    pub fn is_in_use(&self) -> bool {
        self.usage.total.requests > 0 || self.history.week.as_flattened().iter().any(Option::is_some)
    }
}

impl Outlook {
    /// `filter` must have a period. If it has a key, every figure is that key's alone.
    pub async fn of(reader: &TenantReader, extent: Extent, filter: &Filter, locale: Locale) -> Result<Self> {
        let reader = &reader.of_key(filter.key.as_deref());
        let (tenant, period) = (reader.id(), filter.period());
        let (before, past) = (period.shifted(-period.length()), History::period_for(period));
        let (usage, previous, of_past, peaks, hours, hits, tallies) = tokio::try_join!(
            reader.usage(period, tenant),
            reader.usage(before, tenant),
            reader.usage(past, tenant),
            reader.usage_over_time(Buckets::over(period), tenant),
            reader.usage_over_time(Buckets { period: past, width: HOUR }, tenant),
            reader.hit_totals(period, Some(tenant)),
            reader.tallies(period, tenant),
        )?;
        let policy = reader.policy_during(period);
        let seen =
            extent.period().map_or(past, |data| Period { from: data.from.max(past.from), to: data.to.min(past.to) });
        let includes_present = period.contains(now().minute().start());
        let is_fed = extent.last_event.is_some_and(|last| now() - last < SILENCE);
        let current = if is_fed { super::current::current_windows(reader).await? } else { BTreeMap::new() };

        let limits = Vec::from_iter(usage.into_iter().map(|mut usage| {
            let name = usage.limit.clone();
            if let Some(current) = current.get(&name).filter(|_| includes_present) {
                current.raise_peaks(&mut usage);
            }
            let same = |all: &[LimitUsage]| all.iter().find(|each| each.limit == name).cloned();
            let series = |all: &[UsageBucket]| {
                let own = all.iter().filter(|bucket| bucket.limit == name);
                own.map(|bucket| (bucket.start, bucket.peak, bucket.refused)).collect_vec()
            };
            let cap = |key: Option<&str>, addresses| {
                let own = policy.for_caller(Some(tenant), key);
                own.binding(own.limit(&name)?, addresses)
            };

            // A quiet period shows no addresses, yet the tenant's servers are still as few as they were.
            let past_addresses = same(&of_past).map_or(0, |past| past.total.addresses);
            let addresses = if usage.total.requests > 0 { usage.total.addresses } else { past_addresses };
            let capped_by = cap(usage.peak_key.as_deref(), addresses);
            let key_caps = usage
                .keys
                .iter()
                .filter_map(|part| Some((part.key.clone(), cap(part.key.as_deref(), part.measures.addresses)?)));

            let past_room = cap(usage.peak_key.as_deref(), past_addresses).map_or(usage.max, |cap| cap.max);
            let hours = series(&hours).into_iter().map(|(start, peak, _)| (start, peak)).collect_vec();
            LimitOutlook {
                headroom: Peak { requests: usage.total.peak, max: usage.max, cap: capped_by.as_ref() }.headroom(),
                capped_by,
                addresses,
                key_caps: key_caps.collect(),
                current: current.get(&name).cloned(),
                previous: same(&previous).filter(|_| extent.first_minute.is_some_and(|first| first < before.to)),
                peaks: series(&peaks),
                history: History::new(past, seen, &hours, past_room, locale.zone),
                usage,
            }
        }));
        let summary =
            chain!([busiest_window(&limits, filter, locale)], HitSplit::of(&hits).sentences(locale)).join(" ");
        Ok(Self {
            tenant: tenant.into(),
            name: reader.name().map(String::from),
            period,
            summary,
            binding: binding::sentences(policy, tenant, &limits, &hits, locale),
            limits,
            address_limits: address_limits(policy, &hits),
            hits,
            too_large: tallies.too_large,
        })
    }
}

fn address_limits(policy: &Policy, hits: &[HitTotal]) -> Vec<AddressLimit> {
    let limits = policy.limits.iter().filter(|limit| limit.per == Per::Ip);
    Vec::from_iter(limits.map(|limit| AddressLimit {
        limit: limit.name.clone(),
        max: limit.capacity,
        window_secs: limit.window / SECOND,
        refused: hits.iter().filter(|total| total.limit.as_ref() == Some(&limit.name)).map(|total| total.hits).sum(),
    }))
}

/// A sentence on the window that came closest to a limit.
fn busiest_window(limits: &[LimitOutlook], filter: &Filter, locale: Locale) -> String {
    let when = locale.when(filter);
    let used = limits.iter().filter(|each| each.usage.total.requests > 0 || each.usage.total.peak > 0);
    let closest = used.map(|each| (&each.usage, each.closest_peak())).max_by_key(|(_, peak)| peak.pressure().0);
    let Some((usage, Peak { requests, max, cap })) = closest else {
        return say!(locale, "own-summary-idle", when = when);
    };
    let limit = &usage.limit;
    if let Some(Binding { limit: by, max: cap, .. }) = cap.filter(|_| requests < max) {
        return say!(
            locale,
            "own-summary-capped",
            when = when,
            limit = limit,
            peak = requests,
            max = max,
            by = by,
            cap = *cap
        );
    }
    let id = match requests - max {
        ..0 if usage.algorithm.is_bucket() => "own-summary-bucket-room",
        _ if usage.algorithm.is_bucket() => "own-summary-bucket-empty",
        ..0 => "own-summary-room",
        0 => "own-summary-full",
        _ => "own-summary-past",
    };
    say!(locale, id, when = when, limit = limit, peak = requests, max = max, headroom = max - requests)
}
