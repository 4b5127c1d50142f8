//! What happened during a launch, in the terms of its forecast.

use headroom_model::cause::Kind;
use headroom_model::subject::Per;
use headroom_model::time::{MINUTE, Period, Time};
use headroom_simulate::planner::Forecast;
use headroom_store::error::Result;
use headroom_store::now;
use headroom_store::read::{Buckets, Outcomes, StaffReader};
use serde::Serialize;

use super::ListedLaunch;

/// All of the tenant's traffic, since nothing tells a launch's users from its others.
#[derive(Debug, Clone, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Actual {
    /// From the start until now, or until the forecast's series end.
    pub period: Period,
    pub is_over: bool,
    /// Whether the API logged anything in the period.
    pub has_data: bool,
    /// Whether some of it showed only refusals, so that peaks are lower bounds.
    pub is_partial: bool,
    pub lost_journeys: i64,
    /// Interrupted journeys that are still open, or whose outcome the log cannot show.
    pub undecided_journeys: i64,
    pub limits: Vec<ActualLimit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, utoipa::ToSchema)]
pub struct ActualLimit {
    pub limit: String,
    pub scope: Per,
    pub refused: i64,
    /// Over the same period.
    pub forecast_refused: i64,
    /// Null for an IP limit, whose counts are no one tenant's.
    pub peak: Option<i64>,
    pub forecast_peak: Option<i64>,
    /// In the forecast's buckets.
    pub peaks: Vec<i64>,
}

impl Actual {
    pub(super) async fn of(reader: &StaffReader, launch: &ListedLaunch, forecast: &Forecast) -> Result<Self> {
        let (width, from, tenant) = (forecast.bucket_minutes * MINUTE, launch.own.starts_at, launch.tenant.as_str());
        let end = from + width * forecast.limits.first().map_or(0, |limit| limit.peaks.len() as i64);
        let period = Period { from, to: end.min(now()) };
        let minutes = Buckets { period, width: MINUTE };
        let (usage, hits, harm, coverage) = tokio::try_join!(
            reader.usage_over_time(minutes, tenant),
            reader.hit_totals(period, Some(tenant)),
            reader.harm(period, tenant),
            reader.coverage(minutes),
        )?;

        let (bucket_of, elapsed) =
            (|time: Time| ((time - from) / width) as usize, period.length() as f64 / width as f64);
        let limits = reader.policy_at(from).limits.iter().filter_map(|limit| {
            let expected = forecast.limits.iter().find(|expected| expected.limit == limit.name);
            let own_hits = hits
                .iter()
                .filter(|total| total.kind == Kind::RateLimited && total.limit.as_ref() == Some(&limit.name));
            let mut peaks = vec![0; if limit.per == Per::Ip { 0 } else { elapsed.ceil() as usize }];
            for minute in usage.iter().filter(|minute| minute.limit == limit.name) {
                peaks.get_mut(bucket_of(minute.start)).into_iter().for_each(|peak| *peak = minute.peak.max(*peak));
            }
            let refusals = expected.iter().flat_map(|expected| expected.refused.iter().enumerate());
            let so_far = refusals.map(|(bucket, refused)| refused * (elapsed - bucket as f64).clamp(0.0, 1.0));
            let actual = ActualLimit {
                limit: limit.name.clone(),
                scope: limit.per,
                refused: own_hits.map(|total| total.hits).sum(),
                forecast_refused: so_far.sum::<f64>().round() as i64,
                peak: peaks.iter().copied().max(),
                forecast_peak: expected.and_then(|expected| {
                    expected.peaks.iter().take(elapsed.ceil() as usize).map(|peak| peak.mean.round() as i64).max()
                }),
                peaks,
            };
            (expected.is_some() || actual.refused > 0).then_some(actual)
        });
        let outcomes = Outcomes::of_all(&harm);
        Ok(Self {
            period,
            is_over: period.to == end,
            has_data: !coverage.is_empty(),
            is_partial: coverage.values().any(|&is_partial| is_partial),
            lost_journeys: outcomes.lost,
            undecided_journeys: outcomes.open + outcomes.unknown,
            limits: limits.collect(),
        })
    }
}
