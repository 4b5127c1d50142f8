//! Undoes analyses, for when blocks are removed or rewritten.

use headroom_model::findings::JOURNEY_REACH_MINUTES;
use headroom_model::policy::Versions;
use headroom_model::time::{MINUTE, Minute, Period};
use sqlx::PgConnection;

use super::{Reach, episodes, rollups};
use crate::error::Result;

/// Deletes everything derived from `day`. An episode that crosses midnight keeps its other part.
pub(crate) async fn forget_day(tx: &mut PgConnection, api: &str, day: Period) -> Result<()> {
    rollups::wait_for_turn(tx, api).await?;
    sqlx::query!(
        "WITH hits AS (DELETE FROM hits WHERE api = $1 AND ts >= $2 AND ts < $3),
              hit_counts AS (DELETE FROM hit_counts WHERE api = $1 AND grain = ANY(enum_range(NULL::grain)) AND start >= $2 AND start < $3),
              harms AS (DELETE FROM harms WHERE api = $1 AND grain = ANY(enum_range(NULL::grain)) AND start >= $2 AND start < $3),
              blockages AS (DELETE FROM blockages WHERE api = $1 AND grain = ANY(enum_range(NULL::grain)) AND start >= $2 AND start < $3),
              usage AS (DELETE FROM usage WHERE api = $1 AND grain = ANY(enum_range(NULL::grain)) AND start >= $2 AND start < $3),
              feeds AS (DELETE FROM feeds WHERE api = $1 AND grain = ANY(enum_range(NULL::grain)) AND start >= $2 AND start < $3),
              addresses AS (DELETE FROM addresses WHERE api = $1 AND grain = ANY(enum_range(NULL::grain)) AND start >= $2 AND start < $3),
              volume AS (DELETE FROM volume WHERE api = $1 AND grain = ANY(enum_range(NULL::grain)) AND start >= $2 AND start < $3),
              tallies AS (DELETE FROM tallies WHERE api = $1 AND start >= $2 AND start < $3),
              misfits AS (DELETE FROM misfits WHERE api = $1 AND start >= $2 AND start < $3),
              drift AS (DELETE FROM drift WHERE api = $1 AND since >= $2 AND since < $3),
              links AS (DELETE FROM links WHERE api = $1 AND minute >= $2 AND minute < $3),
              episodes AS (DELETE FROM episodes WHERE api = $1 AND last_hit >= $2 AND last_hit < $3 AND first_hit >= $2),
              unsummed AS (DELETE FROM unsummed WHERE api = $1 AND minute >= $2 AND minute < $3),
              carries AS (DELETE FROM carries WHERE api = $1 AND minute >= $2 AND minute < $3)
         UPDATE apis SET revision = revision + 1 WHERE name = $1",
        api,
        day.from,
        day.to,
    )
    .execute(&mut *tx)
    .await?;
    let minutes = Vec::from_iter((0..day.length() / MINUTE).map(|step| day.from.minute().plus(step)));
    episodes::replace(tx, api, &minutes, Vec::new()).await
}

/// Marks every minute of `period` that has events, and ends the back-off of any that had failed.
pub(crate) async fn mark_afresh(tx: &mut PgConnection, api: &str, period: Period) -> Result<()> {
    sqlx::query!(
        "WITH earlier AS (DELETE FROM marks WHERE api = $1 AND minute >= $2 AND minute < $3)
         INSERT INTO marks SELECT DISTINCT api, minute FROM blocks WHERE api = $1 AND minute >= $2 AND minute < $3",
        api,
        period.from,
        period.to,
    )
    .execute(tx)
    .await?;
    Ok(())
}

/// Marks all that can link to the `rewritten` minutes, which must be in order. Indexes only ever expect to gain
/// entries, so theirs are deleted. Carries need no help: one that changes marks its readers.
pub(crate) async fn mark_linked(tx: &mut PgConnection, versions: &Versions, rewritten: &[Minute]) -> Result<()> {
    let after = versions.key_reach_minutes().max(JOURNEY_REACH_MINUTES);
    // The minutes on each side are read with a minute, and so publish what it held too.
    let Reach { firsts, lasts } = Reach::of(rewritten.iter().copied(), JOURNEY_REACH_MINUTES + 2, after + 2);
    for (first, last) in firsts.into_iter().zip(lasts) {
        mark_afresh(tx, versions.api(), Period { from: first.start(), to: last.period().to }).await?;
    }
    sqlx::query!("DELETE FROM links WHERE api = $1 AND minute = ANY($2)", versions.api(), rewritten as _)
        .execute(tx)
        .await?;
    Ok(())
}
