//! What is asked: a period, and the policy to replay it under.

use std::sync::Arc;

use headroom_model::findings::Hit;
use headroom_model::policy::{Policy, Setting};
use headroom_model::time::{MINUTE, Period};
use headroom_model::what_if::StoredHit;

use crate::error::{Error, Result};
use crate::read::StaffReader;
use crate::read::hit_parts::Sought;

/// `settings` are made to `toml`, or else to the policy in effect at the end of the period.
#[derive(Debug, Clone, Default)]
pub struct Change {
    pub toml: Option<String>,
    pub settings: Vec<Setting>,
}

#[derive(Debug, Clone)]
pub struct Question {
    /// Whole minutes, from the first that has events to the last.
    pub period: Period,
    pub policy: Arc<Policy>,
    /// How it differs from the policy in effect at the end of the period.
    pub changes: Vec<String>,
}

impl StaffReader {
    pub async fn question(&self, period: Period, change: &Change) -> Result<Question> {
        let asked = period.rounded_out(MINUTE);
        let stored = sqlx::query!(
            "SELECT min(minute) AS first, max(minute) AS last FROM blocks WHERE api = $1 AND minute >= $2 AND minute < $3",
            self.api(),
            asked.from,
            asked.to,
        );
        let stored = stored.fetch_one(self.pool()).await?;
        let (from, last) =
            stored.first.zip(stored.last).ok_or_else(|| Error::Invalid("no event is stored in that period".into()))?;
        let real = self.policy_at(last);
        let given = change.toml.as_deref().map(str::parse::<Policy>).transpose();
        let given = given.map_err(|mistake| Error::Invalid(mistake.to_string()))?;
        let policy = given.as_ref().unwrap_or(real).with(&change.settings).map_err(Error::Invalid)?;
        if policy.api != real.api {
            return Err(Error::Invalid(format!("that policy is for `{}`, and not for `{}`", policy.api, real.api)));
        }
        Ok(Question {
            period: Period { from, to: last + MINUTE },
            changes: policy.changes_from(real),
            policy: policy.into(),
        })
    }
}

impl StaffReader {
    /// Those of the period's 429s, in order of time and fingerprint.
    pub async fn verdicts(&self, period: Period) -> Result<Vec<StoredHit>> {
        let mut verdicts = Vec::new();
        let note = |Hit { ts, fingerprint, limit, tenant, affected_tenant, cause, .. }| {
            verdicts.push(StoredHit { ts, fingerprint, limit, tenant: tenant.or(affected_tenant), cause });
        };
        self.for_each_hit(&Sought { is_rate_limited: Some(true), ..Sought::during(period) }, note).await?;
        verdicts.sort_unstable_by_key(|verdict| (verdict.ts, verdict.fingerprint));
        Ok(verdicts)
    }
}
