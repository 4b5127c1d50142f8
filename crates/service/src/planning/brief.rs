//! What whoever deploys needs beside the plan: the change itself, and when to make it.

use headroom_model::time::{DAY, HOUR, Period, Time};
use headroom_store::error::Result;
use headroom_store::now;
use headroom_store::read::{Buckets, StaffReader};
use itertools::Itertools;
use serde::Serialize;
use similar::TextDiff;

use super::LaunchCase;

const QUIET_HOURS: usize = 3;
/// Enough to reach from a limit's `max` up to its name.
const DIFF_CONTEXT_LINES: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Brief {
    /// A unified diff of the policy file. Null if the launch needs no deploy.
    pub policy_diff: Option<String>,
    /// The hours of the day with the least traffic in the API's last week, quietest first.
    pub quiet_hours: Vec<QuietHour>,
    /// The whole hours of data behind them.
    pub measured_hours: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct QuietHour {
    /// The last time that this hour comes round before the deploy is due or, if that is past, before the launch.
    pub start: Time,
    /// The mean, of every tenant.
    pub requests: i64,
    pub busiest_hours_requests: i64,
}

impl Brief {
    pub async fn of(reader: &StaffReader, LaunchCase { listed, plan, policy, .. }: &LaunchCase) -> Result<Self> {
        let policy_diff = plan.as_ref().and_then(|plan| plan.raised(policy)).map(|raised| {
            let (diff, file) = (TextDiff::from_lines(&policy.text, &raised.text), format!("{}.toml", policy.api));
            diff.unified_diff().context_radius(DIFF_CONTEXT_LINES).header(&file, &file).to_string()
        });

        // An hour that the data covers only in part would look quiet.
        let (week, first) = (reader.last_week().await?, reader.extent().await?.first_minute);
        let period = Period { from: first.unwrap_or(week.to).max(week.from).ceil(HOUR), to: week.to.floor(HOUR) };
        let volume = reader.volume(Buckets { period, width: HOUR }).await?;
        let hours = (0..period.length() / HOUR).map(|hour| period.from + hour * HOUR);
        let by_hour_of_day =
            hours.into_group_map_by(|&start| start - start.floor(DAY)).into_iter().map(|(offset, starts)| {
                let events: i64 =
                    volume.iter().filter(|hour| starts.contains(&hour.start)).map(|hour| hour.events).sum();
                (events / starts.len() as i64, offset)
            });
        let ranked = by_hour_of_day.sorted().collect_vec();
        let due = if listed.deploy_by < now() { listed.own.starts_at } else { listed.deploy_by };
        let quiet_hours = ranked.iter().map(|&(requests, offset)| QuietHour {
            start: (due - HOUR - offset).floor(DAY) + offset,
            requests,
            busiest_hours_requests: ranked[ranked.len() - 1].0,
        });
        let quiet_hours =
            quiet_hours.filter(|hour| due < now() || now() < hour.start + HOUR).take(QUIET_HOURS).collect();
        Ok(Self { policy_diff, quiet_hours, measured_hours: (period.length() / HOUR).max(0) })
    }
}
