//! The hits that a timeline of one journey or one idempotency key shows.

use std::collections::BTreeSet;

use headroom_model::findings::{Hit, SearchTerm};
use headroom_model::subject::Per;
use headroom_model::time::{Period, Time};

use super::StaffReader;
use super::hit_parts::Sought;
use crate::error::Result;
use crate::filter::Filter;
use crate::now;

impl StaffReader {
    /// How many 429s a journey met, and the last that cut it short.
    pub async fn journey_refusals(&self, journey: &str, period: Period) -> Result<(i64, Option<Hit>)> {
        let sought =
            Sought { is_rate_limited: Some(true), terms: vec![SearchTerm::text(journey)], ..Sought::during(period) };
        let (mut refusals, mut last) = (0, None::<Hit>);
        self.for_each_hit(&sought, |hit| {
            if hit.journey.as_deref() != Some(journey) {
                return;
            }
            refusals += hit.weight;
            if hit.journey_outcome.is_some() && last.as_ref().is_none_or(|last| last.reference() < hit.reference()) {
                last = Some(hit);
            }
        })
        .await?;
        self.mark_open_journeys(last.iter_mut().collect()).await?;
        Ok((refusals, last))
    }

    /// Whether idempotency keys belong to API keys or to tenants.
    pub fn idempotency_scope(&self, at: Option<Time>) -> Option<Per> {
        Some(self.policy_at(at.unwrap_or_else(now)).idempotency.as_ref()?.per)
    }

    /// The hits at these times that have the filter's journey or its idempotency key.
    pub async fn hits_at(&self, times: &[Time], filter: &Filter) -> Result<Vec<Hit>> {
        let times = BTreeSet::from_iter(times.iter().copied());
        let (Some(&first), Some(&last)) = (times.first(), times.last()) else { return Ok(Vec::new()) };
        let texts = [&filter.journey, &filter.idempotency_key].into_iter().flatten();
        let terms = texts.map(|text| SearchTerm::text(text)).collect();
        let has = |asked: &Option<String>, actual: &Option<String>| asked.is_some() && asked == actual;
        let mut found = Vec::new();
        self.for_each_hit(&Sought { terms, ..Sought::during(Period { from: first, to: last + 1 }) }, |hit| {
            let is_sought = has(&filter.journey, &hit.journey) || has(&filter.idempotency_key, &hit.idempotency_key);
            if is_sought && times.contains(&hit.ts) {
                found.push(hit);
            }
        })
        .await?;
        self.mark_open_journeys(found.iter_mut().collect()).await?;
        Ok(found)
    }
}
