//! Where the policy has changed, and where the API no longer follows it.

use headroom_model::cause::Kind;
use headroom_model::findings::{Drift, Misfit, PoorFit};
use headroom_model::time::{DAY, MINUTE, Micros, Minute, Period, Time};

use super::{Reader, StaffReader};
use crate::error::Result;

/// How far before a period the start of a drift is looked for.
const LOOK_BACK: Micros = 7 * DAY;
/// How far on each side of a verdict a contradiction scenarios doubt on it.
const NEAR: Micros = 15 * MINUTE;

/// How far a stretch of the log contradicts the policy.
#[derive(Debug, Clone, Default)]
pub struct PolicyFit {
    pub drift: Vec<Drift>,
    pub poor_fit: Option<PoorFit>,
}

impl Reader {
    /// The times within the period at which a new version of the policy took effect, in order.
    pub fn policy_changes(&self, period: Period) -> Vec<Time> {
        self.versions.changes().map(Minute::start).filter(|&time| period.contains(time)).collect()
    }
}

impl StaffReader {
    /// The drift seen during the period, from the policy that is in effect at its end.
    pub async fn drift(&self, period: Period) -> Result<Vec<Drift>> {
        let sought = Period { from: period.from - LOOK_BACK, ..period };
        let parts = sqlx::query_scalar!(
            r#"SELECT drift AS "drift!" FROM drift WHERE api = $1 AND since >= $2 AND since < $3"#,
            self.api(),
            self.policy_changes(sought).pop().unwrap_or(sought.from),
            period.to,
        );
        let mut all = Drift::join(parts.fetch_all(&self.pool).await?);
        all.retain(|drift| drift.last_seen.minute() >= period.from.minute());
        Ok(all)
    }

    /// How the period's log contradicts the policy that is in effect at its end, if it does.
    async fn poor_fit(&self, period: Period) -> Result<Option<PoorFit>> {
        let period = Period { from: self.policy_changes(period).pop().unwrap_or(period.from), ..period };
        let misfits = sqlx::query_as!(
            Misfit,
            r#"SELECT api, min(start) AS "start!", limit_name AS "limit", sum(requests)::bigint AS "requests!"
               FROM misfits WHERE api = $1 AND start >= $2 AND start < $3 GROUP BY api, limit_name"#,
            self.api(),
            period.from.minute().start(),
            period.to,
        );
        let misfits = misfits.fetch_all(&self.pool).await?;
        if misfits.is_empty() {
            return Ok(None);
        }
        let totals = self.hit_totals(period, None).await?;
        let refused = totals.iter().filter(|total| total.kind == Kind::RateLimited).map(|total| total.hits).sum();
        Ok(PoorFit::of(&misfits, refused))
    }

    pub async fn policy_fit(&self, period: Period) -> Result<PolicyFit> {
        let (drift, poor_fit) = tokio::try_join!(self.drift(period), self.poor_fit(period))?;
        Ok(PolicyFit { drift, poor_fit })
    }

    /// The fit around one time, of the version of the policy that was in effect then.
    pub async fn policy_fit_near(&self, time: Time) -> Result<PolicyFit> {
        let near = Period::starting(time, 1).widened(NEAR);
        let next_change = self.policy_changes(near).into_iter().find(|&change| change > time);
        self.policy_fit(Period { to: next_change.unwrap_or(near.to), ..near }).await
    }

    /// The fit in the last day of events up to a time.
    pub async fn policy_fit_by(&self, time: Time) -> Result<PolicyFit> {
        let last = self.status().await?.last_event.map_or(time, |last| last.min(time));
        self.policy_fit(Period { from: last - DAY, to: time }).await
    }
}
