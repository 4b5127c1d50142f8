//! Messages on their way to destinations. A replica leases one, sends it, and records what came of it.

use headroom_model::alerts::Alert;
use headroom_model::time::{HOUR, MINUTE, Micros, SECOND, Time};
use sqlx::{PgConnection, PgExecutor, PgPool};

use super::Format;
use super::destinations::no_destination;
use crate::access::{Admin, Secret, check_name};
use crate::database::Store;
use crate::error::{Error, Result};

/// The waits between attempts, which add up to about two days.
const WAITS: [Micros; 10] =
    [5 * SECOND, 30 * SECOND, 2 * MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 8 * HOUR, 12 * HOUR, 24 * HOUR];
const LONGEST_RETRY_AFTER: Micros = HOUR;

#[derive(Debug, Clone, Copy, PartialEq, Eq, sqlx::Type, strum::Display, strum::VariantArray)]
#[sqlx(type_name = "notice", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Notice {
    Opened,
    Ended,
    Test,
}

/// A message that this process is to send, with all that sending it takes.
pub struct Parcel {
    id: i64,
    attempts: i32,
    /// The same on every attempt.
    pub message_id: String,
    pub notice: Notice,
    pub alert: Option<Alert>,
    pub created_at: Time,
    pub destination: String,
    pub format: Format,
    pub language: String,
    pub url: Secret,
    pub signing_key: Vec<u8>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Failure {
    pub reason: String,
    pub retry_after: Option<Micros>,
    /// The receiver says that it wants no more.
    pub is_gone: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Delivery {
    pub id: i64,
    pub created_at: Time,
    pub destination: String,
    pub notice: Notice,
    pub alert: Option<Alert>,
    pub attempts: i32,
    pub next_attempt: Option<Time>,
    pub delivered_at: Option<Time>,
    pub last_failure: Option<String>,
}

impl Delivery {
    pub const fn state(&self) -> &'static str {
        match (self.delivered_at, self.next_attempt) {
            (Some(_), _) => "delivered",
            (None, Some(_)) => "waiting",
            (None, None) => "failed",
        }
    }
}

impl Store {
    /// The oldest message that is due, other than for the `busy` destinations. An alert's end waits for its opening.
    pub async fn lease_parcel(&self, busy: &[String]) -> Result<Option<Parcel>> {
        // The lease outlasts any attempt, so a message is sent again only if its sender died.
        let leased = sqlx::query_scalar!(
            "UPDATE deliveries SET attempts = attempts + 1, next_attempt = now() + interval '1 minute' WHERE id = (
                 SELECT id FROM deliveries due JOIN destinations ON name = destination
                 WHERE next_attempt <= now() AND not_before <= now() AND NOT is_gone AND name <> ALL($1)
                   AND NOT EXISTS (
                       SELECT FROM deliveries
                       WHERE alert = due.alert AND destination = due.destination AND id < due.id AND next_attempt IS NOT NULL
                   )
                 ORDER BY id LIMIT 1 FOR UPDATE OF due SKIP LOCKED
             ) RETURNING id",
            busy,
        );
        match leased.fetch_optional(&self.pool).await? {
            Some(id) => parcel(&self.pool, id).await,
            None => Ok(None),
        }
    }

    pub async fn record_attempt(&self, parcel: &Parcel, failure: Option<&Failure>) -> Result<()> {
        let retry_after =
            failure.and_then(|failure| failure.retry_after).map(|wait| wait.clamp(0, LONGEST_RETRY_AFTER));
        let is_retried = failure.is_some() && parcel.notice != Notice::Test;
        let wait = WAITS.get(parcel.attempts as usize - 1).filter(|_| is_retried).copied();
        let is_gone = failure.map_or(Some(false), |failure| failure.is_gone.then_some(true));
        let mut tx = self.pool.begin().await?;
        sqlx::query!(
            "UPDATE destinations SET is_gone = coalesce($2, is_gone), not_before = coalesce(now() + $3::bigint * interval '1 microsecond', not_before)
             WHERE name = $1",
            parcel.destination,
            is_gone,
            retry_after,
        )
        .execute(&mut *tx)
        .await?;
        // The jitter keeps messages that failed together from coming back together.
        sqlx::query!(
            "UPDATE deliveries SET last_failure = $2, delivered_at = CASE WHEN $2::text IS NULL THEN now() END,
                                   next_attempt = now() + $3::bigint * (1 + random() / 5) * interval '1 microsecond'
             WHERE id = $1 AND delivered_at IS NULL",
            parcel.id,
            failure.map(|failure| &failure.reason),
            wait,
        )
        .execute(&mut *tx)
        .await?;
        if is_gone == Some(true) {
            sqlx::query!(
                "UPDATE deliveries SET next_attempt = NULL WHERE destination = $1 AND next_attempt IS NOT NULL",
                parcel.destination
            )
            .execute(&mut *tx)
            .await?;
        }
        Ok(tx.commit().await?)
    }
}

impl Admin {
    /// A test is its caller's to send, once.
    pub async fn test_parcel(&self, destination: &str) -> Result<Parcel> {
        check_name(destination)?;
        let added = sqlx::query_scalar!(
            "INSERT INTO deliveries (destination, notice, attempts, next_attempt)
             SELECT name, 'test', 1, NULL FROM destinations WHERE name = $1 RETURNING id",
            destination,
        );
        let id = added.fetch_optional(&self.pool).await?.ok_or_else(|| no_destination(destination))?;
        parcel(&self.pool, id).await?.ok_or_else(|| no_destination(destination))
    }

    /// Newest first.
    pub async fn deliveries(&self, most: i64) -> Result<Vec<Delivery>> {
        let rows = sqlx::query!(
            "SELECT id, created_at, destination, notice, snapshot::text, attempts, next_attempt, delivered_at, last_failure
             FROM deliveries ORDER BY id DESC LIMIT $1",
            most,
        );
        Result::from_iter(rows.fetch_all(&self.pool).await?.into_iter().map(|row| {
            Ok(Delivery {
                id: row.id,
                created_at: row.created_at,
                destination: row.destination,
                notice: row.notice,
                alert: row.snapshot.as_deref().map(serde_json::from_str).transpose()?,
                attempts: row.attempts,
                next_attempt: row.next_attempt,
                delivered_at: row.delivered_at,
                last_failure: row.last_failure,
            })
        }))
    }

    /// Tries once more a message that was given up.
    pub async fn resend(&self, id: i64) -> Result<()> {
        let revived = sqlx::query!(
            "UPDATE deliveries SET next_attempt = now()
             WHERE id = $1 AND notice <> 'test' AND next_attempt IS NULL AND delivered_at IS NULL",
            id,
        );
        let is_revived = revived.execute(&self.pool).await?.rows_affected() > 0;
        is_revived.ok_or_else(|| Error::NotFound(format!("no alert's delivery {id} has failed")))
    }
}

/// Only those that were sent an alert's opening are sent its end.
pub async fn enqueue(tx: &mut PgConnection, notice: Notice, alert: &Alert) -> Result<()> {
    sqlx::query!(
        "INSERT INTO deliveries (destination, notice, alert, snapshot)
         SELECT name, $1, $2, $3::text::jsonb FROM destinations
         WHERE NOT is_gone AND coalesce(api = $4, true)
           AND ($1::notice = 'opened' OR name IN (SELECT destination FROM deliveries WHERE alert = $2))",
        notice as _,
        alert.id,
        serde_json::to_string(alert)?,
        alert.api,
    )
    .execute(tx)
    .await?;
    Ok(())
}

pub async fn forget_old(db: impl PgExecutor<'_>) -> Result<()> {
    sqlx::query!(
        "DELETE FROM deliveries WHERE created_at < now() - interval '30 days' AND next_attempt IS NULL
           AND NOT EXISTS (SELECT FROM alerts WHERE id = alert AND ended_at IS NULL)"
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Nothing, if its destination has just been removed.
async fn parcel(pool: &PgPool, id: i64) -> Result<Option<Parcel>> {
    let row = sqlx::query!(
        r#"SELECT attempts, 'msg_' || replace(message_id::text, '-', '') AS "message_id!", notice, snapshot::text, created_at,
                  destination, format, language, url, signing_key
           FROM deliveries JOIN destinations ON name = destination WHERE id = $1"#,
        id,
    );
    let Some(row) = row.fetch_optional(pool).await? else { return Ok(None) };
    Ok(Some(Parcel {
        id,
        attempts: row.attempts,
        message_id: row.message_id,
        notice: row.notice,
        alert: row.snapshot.as_deref().map(serde_json::from_str).transpose()?,
        created_at: row.created_at,
        destination: row.destination,
        format: row.format,
        language: row.language,
        url: row.url.as_str().into(),
        signing_key: row.signing_key,
    }))
}
