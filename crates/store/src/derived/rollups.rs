//! Sums minutes into hours and hours into days, for the tables that have a row for each figure.

use headroom_model::time::{Grain, HOUR, Period, Time};
use sqlx::{PgConnection, PgExecutor};

use crate::error::Result;

/// The hours whose rows, and whose days' rows, are out of date, in order.
pub(crate) async fn unsummed_hours(db: impl PgExecutor<'_>, api: &str) -> Result<Vec<Period>> {
    let starts = sqlx::query_scalar!(
        r#"SELECT DISTINCT date_bin('1 hour', minute, 'epoch') AS "start!: Time" FROM pending_minutes
           WHERE api = $1 AND stage = 'sum' ORDER BY 1"#,
        api
    );
    Ok(starts.fetch_all(db).await?.into_iter().map(|start| Period::starting(start, HOUR)).collect())
}

/// One transaction at a time may change an API's hours and days.
pub async fn wait_for_turn(tx: &mut PgConnection, api: &str) -> Result<()> {
    sqlx::query!("SELECT FROM pg_advisory_xact_lock(hashtextextended('sums of ' || $1, 0))", api).execute(tx).await?;
    Ok(())
}

/// Makes the rows of these hours or days from those of the `finer` grain.
pub async fn replace(tx: &mut PgConnection, api: &str, finer: Grain, grain: Grain, periods: &[Period]) -> Result<()> {
    let (starts, ends): (Vec<_>, Vec<_>) = periods.iter().map(|period| (period.from, period.to)).unzip();
    sqlx::query!(
        "WITH hit_counts AS (DELETE FROM hit_counts WHERE api = $1 AND grain = $2 AND start = ANY($3)),
              harms AS (DELETE FROM harms WHERE api = $1 AND grain = $2 AND start = ANY($3)),
              blockages AS (DELETE FROM blockages WHERE api = $1 AND grain = $2 AND start = ANY($3)),
              feeds AS (DELETE FROM feeds WHERE api = $1 AND grain = $2 AND start = ANY($3))
         DELETE FROM volume WHERE api = $1 AND grain = $2 AND start = ANY($3)",
        api,
        grain,
        starts as _,
    )
    .execute(&mut *tx)
    .await?;
    sqlx::query!(
            "WITH span AS (SELECT * FROM unnest($4::timestamptz[], $5::timestamptz[]) AS span (since, until)),
         new_feeds AS (
             INSERT INTO feeds
             SELECT $1, $2, since, source, lack, sum(events), sum(open_verdicts)
             FROM span JOIN feeds ON api = $1 AND grain = $3 AND start >= since AND start < until
             GROUP BY since, source, lack
         ),
         new_hit_counts AS (
             INSERT INTO hit_counts
             SELECT $1, $2, since, sums.* FROM span, LATERAL (
                 SELECT tenant, claimed_tenant, kind, limit_name, scope, cause, sum(hits), key FROM hit_counts
                 WHERE api = $1 AND grain = $3 AND start >= since AND start < until
                 GROUP BY tenant, claimed_tenant, kind, limit_name, scope, cause, key
             ) sums
         ),
         new_harms AS (
             INSERT INTO harms (api, grain, start, tenant, route, interrupted, recovered, lost)
             SELECT $1, $2, since, sums.* FROM span, LATERAL (
                 SELECT tenant, route, sum(interrupted), sum(recovered), sum(lost) FROM harms
                 WHERE api = $1 AND grain = $3 AND start >= since AND start < until
                 GROUP BY tenant, route
             ) sums
         ),
         new_blockages AS (
             INSERT INTO blockages (
                 api, grain, start, tenant, limit_name, scope, subject, cause,
                 last_hit, hits, users, own_requests, requests, asn, is_proxy
             )
             SELECT $1, $2, since, sums.* FROM span, LATERAL (
                 SELECT tenant, limit_name, scope, subject, cause,
                        max(last_hit), sum(hits), sum(users), sum(own_requests), sum(requests), max(asn), bool_or(is_proxy)
                 FROM blockages WHERE api = $1 AND grain = $3 AND start >= since AND start < until
                 GROUP BY tenant, limit_name, scope, subject, cause
             ) sums
         )
         INSERT INTO volume
         SELECT $1, $2, since, sum(events), sum(hits), sum(partial_minutes), max(last_event)
         FROM span JOIN volume ON api = $1 AND grain = $3 AND start >= since AND start < until
         GROUP BY since",
            api,
            grain,
            finer,
            starts as _,
            ends as _,
        )
        .execute(&mut *tx)
        .await?;
    Ok(())
}
