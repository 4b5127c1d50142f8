//! Sums minutes into hours and hours into days, so that a long period reads few rows.
//!
//! A busy hour takes longer to sum than a minute does to analyse, so live traffic is summed apart, and less often.
//! Until it is, readers go to the minutes.

use headroom_model::time::{Grain, HOUR, Minute, Period, Time};
use itertools::Itertools;
use sqlx::{PgConnection, PgExecutor};

use crate::database::Store;
use crate::error::Result;

/// A pass over more hours than this is not live, and readers would be slow to take them all by the minute.
const MOST_HOURS_LEFT_UNSUMMED: usize = 3;

impl Store {
    /// The APIs that have more than so many.
    pub async fn apis_with_unsummed_minutes(&self, more_than: i64) -> Result<Vec<String>> {
        let apis =
            sqlx::query_scalar!("SELECT api FROM unsummed GROUP BY api HAVING count(DISTINCT minute) > $1", more_than);
        Ok(apis.fetch_all(&self.pool).await?)
    }

    pub async fn roll_up(&self, api: &str) -> Result<()> {
        let mut tx = self.pool.begin().await?;
        wait_for_turn(&mut tx, api).await?;
        // This comes before the rows are read, so a minute that changes later stays unsummed.
        let minutes =
            sqlx::query_scalar!(r#"DELETE FROM unsummed WHERE api = $1 RETURNING minute AS "minute: Minute""#, api);
        let minutes = minutes.fetch_all(&mut *tx).await?.into_iter().sorted().collect_vec();
        replace(&mut tx, api, &minutes).await?;
        Ok(tx.commit().await?)
    }
}

/// For the minutes that a pass has changed, which must be in order.
pub(super) async fn sum_now_or_later(tx: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<()> {
    if minutes.iter().map(|minute| minute.start().floor(HOUR)).dedup().count() > MOST_HOURS_LEFT_UNSUMMED {
        wait_for_turn(tx, api).await?;
        return replace(tx, api, minutes).await;
    }
    sqlx::query!("INSERT INTO unsummed SELECT $1, unnest($2::timestamptz[])", api, minutes as _).execute(tx).await?;
    Ok(())
}

/// The hours whose rows, and whose days' rows, are out of date, in order.
pub(crate) async fn unsummed_hours(db: impl PgExecutor<'_>, api: &str) -> Result<Vec<Period>> {
    let starts = sqlx::query_scalar!(
        r#"SELECT DISTINCT date_bin('1 hour', minute, 'epoch') AS "start!: Time" FROM unsummed WHERE api = $1 ORDER BY 1"#,
        api
    );
    Ok(starts.fetch_all(db).await?.into_iter().map(|start| Period::starting(start, HOUR)).collect())
}

/// One transaction at a time may change an API's hours and days.
pub(super) async fn wait_for_turn(tx: &mut PgConnection, api: &str) -> Result<()> {
    sqlx::query!("SELECT FROM pg_advisory_xact_lock(hashtextextended('sums of ' || $1, 0))", api).execute(tx).await?;
    Ok(())
}

async fn replace(tx: &mut PgConnection, api: &str, minutes: &[Minute]) -> Result<()> {
    for (finer, grain) in [(Grain::Minute, Grain::Hour), (Grain::Hour, Grain::Day)] {
        let starts = minutes.iter().map(|minute| minute.start().floor(grain.length())).dedup().collect_vec();
        let ends = starts.iter().map(|&start| start + grain.length()).collect_vec();
        sqlx::query!(
            "WITH hit_counts AS (DELETE FROM hit_counts WHERE api = $1 AND grain = $2 AND start = ANY($3)),
                  harms AS (DELETE FROM harms WHERE api = $1 AND grain = $2 AND start = ANY($3)),
                  blockages AS (DELETE FROM blockages WHERE api = $1 AND grain = $2 AND start = ANY($3)),
                  usage AS (DELETE FROM usage WHERE api = $1 AND grain = $2 AND start = ANY($3)),
                  feeds AS (DELETE FROM feeds WHERE api = $1 AND grain = $2 AND start = ANY($3)),
                  addresses AS (DELETE FROM addresses WHERE api = $1 AND grain = $2 AND start = ANY($3))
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
             ),
             new_usage AS (
                 INSERT INTO usage (api, grain, start, tenant, limit_name, key, requests, refused, peak, windows_near, blocked_ms, addresses)
                 SELECT $1, $2, since, sums.* FROM span, LATERAL (
                     SELECT tenant, limit_name, key, sum(requests), sum(refused), max(peak), sum(windows_near), sum(blocked_ms), max(addresses)
                     FROM usage WHERE api = $1 AND grain = $3 AND start >= since AND start < until
                     GROUP BY tenant, limit_name, key
                 ) sums
             ),
             new_addresses AS (
                 INSERT INTO addresses (api, grain, start, network, requests, peak, refused, users, asn, tenants)
                 SELECT $1, $2, since, network, requests, peak, refused, users, asn,
                        ARRAY(SELECT name FROM unnest(tenants) AS name GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 100)
                 FROM span, LATERAL (
                     SELECT network, sum(requests) AS requests, max(peak) AS peak, sum(refused) AS refused,
                            max(users) AS users, max(asn) AS asn, concatenated(tenants) AS tenants,
                            row_number() OVER (ORDER BY sum(refused) DESC, sum(requests) DESC, network) AS rank
                     FROM addresses WHERE api = $1 AND grain = $3 AND start >= since AND start < until
                     GROUP BY network
                 ) sums
                 WHERE rank <= CASE WHEN users = 1 AND refused = 0 THEN 50 ELSE 1000 END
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
    }
    Ok(())
}
