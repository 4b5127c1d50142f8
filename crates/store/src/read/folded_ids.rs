//! Finds the hit that stands for a refusal in a flood.

use headroom_model::findings::{HitRef, IdHash};
use headroom_model::time::{Period, Time};

use super::Reader;
use crate::error::Result;

/// Some gateways give one id to many requests. A search shows only so many of them.
pub(super) const MOST_HITS_WITH_ONE_ID: usize = 20;

impl Reader {
    /// The hits that stand for refusals with these ids, the latest first, each with its id's position.
    /// They may be any tenant's.
    pub(super) async fn stand_ins_for(&self, ids: &[&str], period: Period) -> Result<Vec<(usize, HitRef)>> {
        let hashes = Vec::from_iter(ids.iter().map(|id| IdHash::of(id)));
        let rows = sqlx::query!(
            r#"SELECT sought.position AS "position!", ts AS "ts!: Time", fingerprint AS "fingerprint!"
               FROM unnest($2::smallint[], $3::bigint[]) WITH ORDINALITY AS sought (shard, hash, position), LATERAL (
                   SELECT times[stand_ins[entry]] AS ts, fingerprints[stand_ins[entry]] AS fingerprint
                   FROM folded_ids, array_position(hashes, hash) AS entry
                   WHERE api = $1 AND shard = sought.shard AND start >= $4 AND start < $5 AND entry IS NOT NULL
                   ORDER BY start DESC LIMIT $6
               ) found
               ORDER BY ts DESC"#,
            self.api(),
            &Vec::from_iter(hashes.iter().map(|hash| hash.shard())),
            &Vec::from_iter(hashes.iter().map(|hash| hash.as_stored())),
            period.from.minute().start(),
            period.to,
            MOST_HITS_WITH_ONE_ID as i64,
        );
        let rows = rows.fetch_all(&self.pool).await?.into_iter();
        Ok(rows.map(|row| (row.position as usize - 1, HitRef { ts: row.ts, fingerprint: row.fingerprint })).collect())
    }
}
