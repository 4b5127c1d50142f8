//! Where a tenant stands against each of its limits at this moment.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use headroom_analysis::carry::Carry;
use headroom_model::policy::Limit;
use headroom_model::subject::Per;
use headroom_model::time::{MINUTE, Period, Time};
use serde::Serialize;

use super::{KeyUsage, LimitUsage, TenantReader};
use crate::analysis::Carries;
use crate::error::Result;
use crate::now;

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

impl TenantReader {
    /// By limit.
    pub async fn current_windows(&self) -> Result<BTreeMap<String, CurrentWindow>> {
        let now = now();
        let (policy, this_minute) = (self.policy_at(now), self.usage(now.minute().period(), self.id()).await?);
        let carry = if policy.carries() { Carries::latest(&self.pool, self.api(), now.minute()).await? } else { None };
        let mut windows = BTreeMap::new();
        for (limit, usage) in this_minute.iter().filter_map(|usage| Some((policy.limit(&usage.limit)?, usage))) {
            let is_brief = limit.memory() < MINUTE;
            let window = if limit.is_carried() && !is_brief {
                self.carried_window(carry.as_ref().unwrap_or(Carry::NONE), limit, now).await?
            } else {
                // A count only rises within a window, so the peak since this one began is its count.
                let LimitUsage { total, peak_key, keys, .. } = usage.clone();
                let resets_at = (!is_brief).then(|| limit.window_at(now).to);
                CurrentWindow { requests: total.peak, key: peak_key, is_brief, resets_at, keys }
            };
            windows.insert(limit.name.clone(), window);
        }
        Ok(windows)
    }

    /// A carry mixes tenants, so it is asked only about the keys that this one has used.
    async fn carried_window(&self, carry: &Carry, limit: &Limit, now: Time) -> Result<CurrentWindow> {
        let count = |name: Option<&str>, key: Option<&str>| {
            carry.count(limit.for_caller(Some(self.id()), key), name.unwrap_or_default(), now)
        };
        if limit.per == Per::Tenant {
            let (requests, resets_at) = count(Some(self.id()), None);
            return Ok(CurrentWindow { requests, key: None, is_brief: false, resets_at, keys: Vec::new() });
        }
        let longest = limit.with_overrides().map(Limit::memory).max().unwrap_or(0);
        let usage = self.usage(Period { from: now - longest, to: now + 1 }.rounded_out(MINUTE), self.id()).await?;
        let mut keys = usage.into_iter().find(|usage| usage.limit == limit.name).map_or(Vec::new(), |usage| usage.keys);
        keys.iter_mut().for_each(|part| part.measures.peak = count(part.key.as_deref(), part.key.as_deref()).0);
        keys.sort_by_key(|part| Reverse(part.measures.peak));
        let key = keys.iter().find_map(|part| part.key.clone());
        let (requests, resets_at) = count(key.as_deref(), key.as_deref());
        Ok(CurrentWindow { requests, key, is_brief: false, resets_at, keys })
    }
}
