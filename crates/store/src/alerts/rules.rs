//! Which rules are on, and their thresholds.

use headroom_model::alerts::Rule;
use sqlx::PgExecutor;
use strum::VariantArray;

use crate::access::{Action, Admin, NewAuditEntry, ValidationError};
use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RuleSetting {
    pub rule: Rule,
    pub is_on: bool,
    pub threshold: Option<i64>,
}

impl Admin {
    pub async fn alert_rules(&self) -> Result<Vec<RuleSetting>> {
        all(&self.pool).await
    }

    /// What is not given stays as it is.
    pub async fn set_alert_rule(&self, rule: Rule, is_on: Option<bool>, threshold: Option<i64>) -> Result<()> {
        let is_allowed = |threshold| rule.thresholds().is_some_and(|(_, allowed)| allowed.contains(&threshold));
        ValidationError::Threshold.unless(threshold.is_none_or(is_allowed))?;
        let mut tx = self.pool.begin().await?;
        let set = sqlx::query!(
            "INSERT INTO alert_rules AS old VALUES ($1, coalesce($2, true), $3)
             ON CONFLICT (rule) DO UPDATE SET is_on = coalesce($2, old.is_on), threshold = coalesce($3, old.threshold)
             RETURNING is_on, threshold",
            rule as _,
            is_on,
            threshold,
        );
        let set = set.fetch_one(&mut *tx).await?;
        let threshold = set.threshold.map(|threshold| format!(", {threshold}")).unwrap_or_default();
        let detail = format!("{rule}: {}{threshold}", if set.is_on { "on" } else { "off" });
        NewAuditEntry::new(Action::AlertRuleSet, detail).record(&mut *tx, &self.actor).await?;
        Ok(tx.commit().await?)
    }
}

pub async fn all(db: impl PgExecutor<'_>) -> Result<Vec<RuleSetting>> {
    let changed = sqlx::query_as!(RuleSetting, "SELECT rule, is_on, threshold FROM alert_rules").fetch_all(db).await?;
    Ok(Vec::from_iter(Rule::VARIANTS.iter().map(|&rule| {
        let changed = changed.iter().find(|setting| setting.rule == rule);
        RuleSetting {
            rule,
            is_on: changed.is_none_or(|setting| setting.is_on),
            threshold: changed.and_then(|setting| setting.threshold).or(rule.thresholds().map(|(default, _)| default)),
        }
    })))
}
