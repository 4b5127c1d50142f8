//! Tells when a new version of the policy has answered a drift alert.

use headroom_model::alerts::{Evidence, Trouble};

use crate::error::Result;
use crate::now;
use crate::read::StaffReader;

/// Whether this is drift from a limit that the policy no longer has in that form.
pub async fn is_corrected(reader: &StaffReader, trouble: &Trouble) -> Result<bool> {
    let (Evidence::Drift { max, .. }, Some(limit)) = (&trouble.evidence, &trouble.limit) else { return Ok(false) };
    let stored = sqlx::query!(
        r#"SELECT max(since) AS last_seen,
                  EXISTS (SELECT FROM pending_minutes WHERE api = $1 AND stage < 'sum' AND minute BETWEEN $4 AND $5) AS "is_pending!"
           FROM drift WHERE api = $1 AND limit_name = $2 AND max = $3 AND since >= $4"#,
        reader.api(),
        limit,
        max,
        trouble.since,
        trouble.last_seen,
    );
    let stored = stored.fetch_one(reader.pool()).await?;
    Ok(match stored.last_seen {
        Some(last_seen) => reader.policy_at(last_seen).limit(limit) != reader.policy_at(now()).limit(limit),
        // A correction dated before the drift leaves none, once its minutes have been analysed again.
        None => !stored.is_pending,
    })
}
