//! Packs the hits of release 0.1.0, which had a row each.

use headroom_model::findings::{Hit, HitPart};
use itertools::Itertools;
use sqlx::PgConnection;

use super::copy::copy;
use crate::error::Result;

const HITS_AT_A_TIME: i64 = 20_000;

/// How many hits are still to be packed.
pub async fn count(db: &mut PgConnection) -> Result<i64> {
    Ok(sqlx::query_scalar!(r#"SELECT count(*) AS "count!" FROM hits_of_format_1"#).fetch_one(db).await?)
}

/// Packs some of them, and gives how many. Zero means that none is left, even to another process.
pub async fn convert_some(tx: &mut PgConnection) -> Result<usize> {
    sqlx::query!("SELECT FROM pg_advisory_xact_lock(hashtextextended('hits of format 1', 0))")
        .execute(&mut *tx)
        .await?;
    let taken = sqlx::query_scalar!(
        r#"DELETE FROM hits_of_format_1 stored
           WHERE ctid = ANY(ARRAY(SELECT ctid FROM hits_of_format_1 ORDER BY api, ts LIMIT $1))
           RETURNING ROW(stored.*)::hits AS "hit!: Hit""#,
        HITS_AT_A_TIME,
    );
    let hits = taken.fetch_all(&mut *tx).await?;
    let hits = hits.into_iter().sorted_by_cached_key(|hit| (hit.api.clone(), hit.reference())).collect_vec();
    let minutes = hits.chunk_by(|a, b| a.api == b.api && a.ts.minute() == b.ts.minute());
    let parts = Vec::from_iter(minutes.flat_map(HitPart::pack));
    copy(tx, parts.iter().collect()).await?;
    Ok(hits.len())
}
