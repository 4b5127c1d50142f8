//! Reads and writes alerts.

use headroom_model::alerts::{Alert, Trouble};
use headroom_model::time::Period;
use sqlx::{PgConnection, PgExecutor};

use crate::error::Result;
use crate::filter::Filter;
use crate::read::StaffReader;

impl StaffReader {
    /// Those that are open, and then those that overlap the period. The newest of each come first.
    pub async fn alerts(&self, filter: &Filter) -> Result<Vec<Alert>> {
        open_or_during(self.pool(), self.api(), filter.period(), Some(filter.page_size() as i64)).await
    }
}

pub async fn open_or_during(
    db: impl PgExecutor<'_>,
    api: &str,
    period: Period,
    most: Option<i64>,
) -> Result<Vec<Alert>> {
    let rows = sqlx::query!(
        r#"SELECT id, limit_name, subject, since, last_seen, until, evidence::text AS "evidence!", opened_at, ended_at
           FROM alerts WHERE api = $1 AND (ended_at IS NULL OR greatest(until, ended_at) > $2 AND since < $3)
           ORDER BY ended_at IS NULL DESC, since DESC, id DESC LIMIT $4"#,
        api,
        period.from,
        period.to,
        most,
    );
    Result::from_iter(rows.fetch_all(db).await?.into_iter().map(|row| {
        let trouble = Trouble {
            evidence: serde_json::from_str(&row.evidence)?,
            limit: row.limit_name,
            subject: row.subject,
            since: row.since,
            last_seen: row.last_seen,
            until: row.until,
        };
        Ok(Alert { id: row.id, api: api.into(), trouble, opened_at: row.opened_at, ended_at: row.ended_at })
    }))
}

pub async fn insert(tx: &mut PgConnection, api: &str, trouble: Trouble) -> Result<Alert> {
    let row = sqlx::query!(
        "INSERT INTO alerts (api, rule, limit_name, subject, since, last_seen, until, evidence)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8::text::jsonb) RETURNING id, opened_at",
        api,
        trouble.rule() as _,
        trouble.limit,
        trouble.subject,
        trouble.since,
        trouble.last_seen,
        trouble.until,
        serde_json::to_string(&trouble.evidence)?,
    );
    let row = row.fetch_one(tx).await?;
    Ok(Alert { id: row.id, api: api.into(), trouble, opened_at: row.opened_at, ended_at: None })
}

pub async fn update(tx: &mut PgConnection, Alert { id, trouble, ended_at, .. }: &Alert) -> Result<()> {
    sqlx::query!(
        "UPDATE alerts SET since = $2, last_seen = $3, until = $4, evidence = $5::text::jsonb, ended_at = $6 WHERE id = $1",
        id,
        trouble.since,
        trouble.last_seen,
        trouble.until,
        serde_json::to_string(&trouble.evidence)?,
        *ended_at,
    )
    .execute(tx)
    .await?;
    Ok(())
}

/// One replica at a time looks at an API. This is false if another is doing so.
pub async fn try_take_turn(tx: &mut PgConnection, api: &str) -> Result<bool> {
    let turn = sqlx::query_scalar!(
        r#"SELECT pg_try_advisory_xact_lock(hashtextextended('alerts of ' || $1, 0)) AS "taken!""#,
        api
    );
    Ok(turn.fetch_one(tx).await?)
}
