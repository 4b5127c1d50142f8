//! What 429s did to a tenant's journeys.

use headroom_model::findings::{Hit, JourneyOutcome};
use headroom_model::time::{MINUTE, Minute, Period};
use serde::Serialize;

use super::Reader;
use crate::error::Result;
use crate::now;

/// The journeys whose last 429 was at one step.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct StepHarm {
    pub route: String,
    #[serde(flatten)]
    pub outcomes: Outcomes,
}

/// What became of some journeys that a 429 interrupted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Outcomes {
    /// The sum of the other four.
    pub interrupted: i64,
    pub recovered: i64,
    /// Not seen to finish in the hour after their 429.
    pub lost: i64,
    /// Not seen to finish yet, but the log does not cover that hour.
    pub open: i64,
    /// The log cannot tell. Each refused request that names no journey counts here once.
    pub unknown: i64,
}

impl Outcomes {
    /// `unfinished` are those that the analysis did not see finish, and `open` is part of them.
    pub(super) const fn new(interrupted: i64, recovered: i64, unfinished: i64, open: i64) -> Self {
        let unknown = interrupted - recovered - unfinished;
        Self { interrupted, recovered, lost: unfinished - open, open, unknown }
    }

    pub fn of_all(steps: &[StepHarm]) -> Self {
        steps.iter().fold(Self::default(), |sum, StepHarm { outcomes, .. }| Self {
            interrupted: sum.interrupted + outcomes.interrupted,
            recovered: sum.recovered + outcomes.recovered,
            lost: sum.lost + outcomes.lost,
            open: sum.open + outcomes.open,
            unknown: sum.unknown + outcomes.unknown,
        })
    }
}

impl Reader {
    pub async fn harm(&self, period: Period, tenant: &str) -> Result<Vec<StepHarm>> {
        let open_from = self.first_minute_with_open_journeys().await?.start();
        let recent = Period { from: period.from.max(open_from), ..period };
        let rows = sqlx::query!(
            r#"SELECT route AS "route!", sum(interrupted)::bigint AS "interrupted!",
                      sum(recovered)::bigint AS "recovered!", sum(lost)::bigint AS "unfinished!",
                      (SELECT sum(recent.lost)::bigint FROM harms_in($1, $4) recent
                       WHERE recent.tenant = $3 AND recent.route = whole.route) AS open
               FROM harms_in($1, $2) whole WHERE tenant = $3 GROUP BY route ORDER BY 2 DESC, 1"#,
            self.api(),
            self.spans(period) as _,
            self.tenant(Some(tenant))?,
            self.spans(recent) as _,
        );
        Ok(Vec::from_iter(rows.fetch_all(&self.pool).await?.into_iter().map(|row| StepHarm {
            route: row.route,
            outcomes: Outcomes::new(row.interrupted, row.recovered, row.unfinished, row.open.unwrap_or(0)),
        })))
    }

    /// A stored hit is `lost` for as long as its journey has not finished. Whether it still may depends on how far
    /// the log has got, so that is settled as it is read.
    pub(super) async fn mark_open_journeys(&self, hits: Vec<&mut Hit>) -> Result<()> {
        if hits.iter().any(|hit| hit.journey_outcome == Some(JourneyOutcome::Lost)) {
            let open_from = self.first_minute_with_open_journeys().await?;
            for hit in hits {
                hit.mark_open_from(open_from);
            }
        }
        Ok(())
    }

    pub(super) async fn first_minute_with_open_journeys(&self) -> Result<Minute> {
        // An event dated in the future does not show that the log has got that far.
        let latest = sqlx::query_scalar!(
            "SELECT max(start) FROM volume WHERE api = $1 AND grain = 'minute' AND start <= $2",
            self.api(),
            now() + MINUTE,
        );
        let latest = latest.fetch_one(&self.pool).await?.unwrap_or_else(now);
        Ok(latest.minute().first_with_open_journeys())
    }
}
