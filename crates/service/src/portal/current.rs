//! Where a tenant stands against each of its limits at this moment.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use headroom_analysis::fold::Fold;
use headroom_model::findings::Measures;
use headroom_model::policy::{Algorithm, Limit};
use headroom_model::subject::Per;
use headroom_model::time::{MINUTE, Period, Time};
use headroom_pipeline::replay;
use headroom_store::error::Result;
use headroom_store::now;
use headroom_store::read::{KeyUsage, LimitUsage, TenantReader};
use serde::Serialize;

#[derive(Debug, Clone, Serialize, utoipa::ToSchema)]
pub struct CurrentWindow {
    /// The count so far, of the busiest key if there are several.
    pub requests: i64,
    /// That key.
    pub key: Option<String>,
    /// True for a window that is over sooner than its events arrive. `requests` is then this minute's peak.
    pub is_brief: bool,
    /// Null if it is brief, if none is open, or if the count falls by degrees.
    pub resets_at: Option<Time>,
    /// Each key's `peak` is its count so far.
    pub keys: Vec<KeyUsage>,
}

impl CurrentWindow {
    /// For a period that includes the present. A long window's count stands even if the period has no request in it.
    pub(super) fn raise_peaks(&self, usage: &mut LimitUsage) {
        for counted in self.keys.iter().filter(|part| part.measures.peak > 0) {
            let peak = counted.measures.peak;
            match usage.keys.iter_mut().find(|part| part.key == counted.key) {
                Some(part) => part.measures.peak = part.measures.peak.max(peak),
                None => {
                    usage.keys.push(KeyUsage { measures: Measures { peak, ..Measures::default() }, ..counted.clone() });
                }
            }
        }
        usage.keys.sort_by_key(|part| Reverse(part.measures.peak));
        if self.requests > usage.total.peak {
            usage.total.peak = self.requests;
            usage.peak_key.clone_from(&self.key);
            usage.max = self.keys.iter().find(|part| part.key == self.key).map_or(usage.max, |part| part.max);
        }
    }
}

/// By limit.
pub async fn current_windows(reader: &TenantReader) -> Result<BTreeMap<String, CurrentWindow>> {
    let now = now();
    let policy = reader.policy_at(now);
    let mut fold = None;
    let mut windows = BTreeMap::new();
    for this_minute in reader.usage(now.minute().period(), reader.id()).await? {
        let Some(limit) = policy.limit(&this_minute.limit) else { continue };
        let window = if limit.memory() < MINUTE {
            from_peak(this_minute, true, None)
        } else if limit.algorithm == Algorithm::Fixed {
            in_fixed_window(reader, limit, now).await?
        } else {
            let fold = match &fold {
                Some(fold) => fold,
                None => fold.insert(replay::fold_before(&reader.with_every_tenant(), now.minute().plus(1)).await?),
            };
            from_state(reader, fold, limit, now).await?
        };
        windows.insert(limit.name.clone(), window);
    }
    Ok(windows)
}

fn from_peak(usage: LimitUsage, is_brief: bool, resets_at: Option<Time>) -> CurrentWindow {
    CurrentWindow { requests: usage.total.peak, key: usage.peak_key, is_brief, resets_at, keys: usage.keys }
}

/// A count only rises within a window, so the peak since this one began is its count.
async fn in_fixed_window(reader: &TenantReader, limit: &Limit, now: Time) -> Result<CurrentWindow> {
    let window = limit.window_at(now);
    // A minute that the window starts within also has the peak of the window before.
    let so_far = Period { from: window.from.ceil(MINUTE).min(now.minute().start()), to: now.minute().period().to };
    let usage = usage_of(reader, limit, so_far).await?;
    let unused =
        CurrentWindow { requests: 0, key: None, is_brief: false, resets_at: Some(window.to), keys: Vec::new() };
    Ok(usage.map_or(unused, |usage| from_peak(usage, false, Some(window.to))))
}

/// The state has every tenant's counters, so it is asked only about this tenant and the keys that it has used.
async fn from_state(reader: &TenantReader, fold: &Fold, limit: &Limit, now: Time) -> Result<CurrentWindow> {
    let count = |name: Option<&str>, key: Option<&str>| {
        fold.count(limit.for_caller(Some(reader.id()), key), name.unwrap_or_default(), now)
    };
    if limit.per == Per::Tenant {
        let (requests, resets_at) = count(Some(reader.id()), None);
        return Ok(CurrentWindow { requests, key: None, is_brief: false, resets_at, keys: Vec::new() });
    }
    let longest = limit.with_overrides().map(Limit::memory).max().unwrap_or(0);
    let still_counted = Period { from: now - longest, to: now + 1 }.rounded_out(MINUTE);
    let mut keys = usage_of(reader, limit, still_counted).await?.map_or(Vec::new(), |usage| usage.keys);
    keys.iter_mut().for_each(|part| part.measures.peak = count(part.key.as_deref(), part.key.as_deref()).0);
    keys.sort_by_key(|part| Reverse(part.measures.peak));
    let key = keys.iter().find_map(|part| part.key.clone());
    let (requests, resets_at) = count(key.as_deref(), key.as_deref());
    Ok(CurrentWindow { requests, key, is_brief: false, resets_at, keys })
}

async fn usage_of(reader: &TenantReader, limit: &Limit, period: Period) -> Result<Option<LimitUsage>> {
    Ok(reader.usage(period, reader.id()).await?.into_iter().find(|usage| usage.limit == limit.name))
}
