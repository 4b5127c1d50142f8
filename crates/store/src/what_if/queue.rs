//! The what-ifs that servers run. Their state is all in the database, so any replica can show or cancel one.

use headroom_model::time::{Period, Time};
use headroom_model::what_if::Report;
use serde::Serialize;

use super::{Change, Question};
use crate::access::Scope;
use crate::database::Store;
use crate::error::{Error, Result};
use crate::read::StaffReader;

const MOST_UNFINISHED: i64 = 10;
const MOST_LISTED: i64 = 50;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, sqlx::Type, strum::Display, strum::VariantArray, utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "what_if_state", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = WhatIfState)]
pub enum State {
    Queued,
    Running,
    Done,
    Cancelled,
    /// The server's log has the cause.
    Failed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[schema(as = WhatIf)]
pub struct Run {
    pub id: i64,
    pub from: Time,
    pub to: Time,
    pub changes: Vec<String>,
    pub created_by: String,
    pub created_at: Time,
    pub state: State,
    pub progress_pct: i32,
    /// The changed policy, as TOML.
    pub policy: String,
    /// Set once it is done. In a list, its `tenants` are left out.
    pub report: Option<Report>,
}

/// A what-if that this replica has taken on.
#[derive(Debug)]
pub struct Job {
    pub id: i64,
    pub attempt: i32,
    pub api: String,
    pub since: Time,
    pub until: Time,
    pub toml: String,
}

impl State {
    pub const fn is_over(self) -> bool {
        !matches!(self, Self::Queued | Self::Running)
    }
}

impl Run {
    pub const fn period(&self) -> Period {
        Period { from: self.from, to: self.to }
    }

    /// Changes whenever there is something new to show.
    pub const fn revision(&self) -> i64 {
        1_000 * self.state as i64 + self.progress_pct as i64
    }
}

impl StaffReader {
    /// The newest few.
    pub async fn what_ifs(&self) -> Result<Vec<Run>> {
        self.runs(None).await
    }

    pub async fn what_if(&self, id: i64) -> Result<Run> {
        self.runs(Some(id)).await?.pop().ok_or_else(|| Error::NotFound("no such what-if".into()))
    }

    async fn runs(&self, id: Option<i64>) -> Result<Vec<Run>> {
        let rows = sqlx::query!(
            r#"SELECT id, since, until, changes, created_by, created_at, state, progress_pct, toml,
                      (CASE WHEN $2::bigint IS NULL THEN report || '{"tenants": []}' ELSE report END)::text AS report
               FROM what_ifs WHERE api = $1 AND ($2 IS NULL OR id = $2) ORDER BY id DESC LIMIT $3"#,
            self.api(),
            id,
            MOST_LISTED,
        );
        Result::from_iter(rows.fetch_all(self.pool()).await?.into_iter().map(|row| {
            Ok(Run {
                id: row.id,
                from: row.since,
                to: row.until,
                changes: row.changes,
                created_by: row.created_by,
                created_at: row.created_at,
                state: row.state,
                progress_pct: row.progress_pct,
                policy: row.toml,
                report: row.report.as_deref().map(serde_json::from_str).transpose()?,
            })
        }))
    }
}

impl Store {
    pub async fn start_what_if(&self, scope: &Scope, api: &str, period: Period, change: &Change) -> Result<Run> {
        let reader = self.planning_reader(scope, api).await?;
        let Question { period, policy, changes } = reader.question(period, change).await?;
        let queued = sqlx::query_scalar!(
            "INSERT INTO what_ifs (api, since, until, toml, changes, created_by) SELECT $1, $2, $3, $4, $5, $6
             WHERE (SELECT count(*) FROM what_ifs WHERE api = $1 AND state IN ('queued', 'running')) < $7 RETURNING id",
            api,
            period.from,
            period.to,
            policy.text,
            &changes,
            scope.actor_name(),
            MOST_UNFINISHED,
        );
        let crowded =
            || Error::Invalid(format!("{MOST_UNFINISHED} what-ifs are under way; wait for one, or cancel it"));
        reader.what_if(queued.fetch_optional(&self.pool).await?.ok_or_else(crowded)?).await
    }

    /// One that is over stays as it is.
    pub async fn cancel_what_if(&self, scope: &Scope, api: &str, id: i64) -> Result<Run> {
        let reader = self.planning_reader(scope, api).await?;
        sqlx::query!(
            "UPDATE what_ifs SET state = 'cancelled' WHERE api = $1 AND id = $2 AND state IN ('queued', 'running')",
            api,
            id
        )
        .execute(&self.pool)
        .await?;
        reader.what_if(id).await
    }

    /// Takes the oldest that is waiting, or whose replica has gone quiet. That one starts again.
    pub async fn take_what_if(&self) -> Result<Option<Job>> {
        let job = sqlx::query_as!(
            Job,
            "UPDATE what_ifs SET state = 'running', attempt = attempt + 1, heard_at = now(), progress_pct = 0 WHERE id = (
                 SELECT id FROM what_ifs WHERE state = 'queued' OR state = 'running' AND heard_at < now() - interval '1 minute'
                 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED
             ) RETURNING id, attempt, api, since, until, toml",
        );
        Ok(job.fetch_optional(&self.pool).await?)
    }

    /// Gives whether the job is still this replica's to run.
    pub async fn report_on(&self, job: &Job, state: State, progress_pct: i64, report: Option<&Report>) -> Result<bool> {
        let updated = sqlx::query!(
            "UPDATE what_ifs SET state = $3, progress_pct = $4, report = $5::text::jsonb, heard_at = now()
             WHERE id = $1 AND attempt = $2 AND state = 'running'",
            job.id,
            job.attempt,
            state as _,
            progress_pct as i32,
            report.map(serde_json::to_string).transpose()?,
        );
        Ok(updated.execute(&self.pool).await?.rows_affected() > 0)
    }

    async fn planning_reader(&self, scope: &Scope, api: &str) -> Result<StaffReader> {
        if !scope.role().plans() {
            return Err(Error::Forbidden);
        }
        self.reader(scope, api).await?.into_staff()
    }
}
