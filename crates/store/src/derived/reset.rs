//! Undoes analyses, for when blocks are removed or rewritten.

use headroom_model::findings::JOURNEY_REACH_MINUTES;
use headroom_model::policy::Versions;
use headroom_model::time::{MINUTE, Minute, Period};
use sqlx::PgConnection;

use super::{episodes, links, revision, rollups, rows};
use crate::error::Result;
use crate::minute_ranges::MinuteRanges;
use crate::pending;

/// Deletes everything derived from `day`. An episode that crosses midnight keeps its other part.
pub async fn forget_day(tx: &mut PgConnection, api: &str, day: Period) -> Result<()> {
    rollups::wait_for_turn(tx, api).await?;
    rows::delete_all(tx, api, day).await?;
    sqlx::query!(
        "WITH links AS (DELETE FROM links WHERE api = $1 AND minute >= $2 AND minute < $3),
              episodes AS (DELETE FROM episodes WHERE api = $1 AND last_hit >= $2 AND last_hit < $3 AND first_hit >= $2),
              unsummed AS (DELETE FROM pending_minutes WHERE api = $1 AND stage = 'sum' AND minute >= $2 AND minute < $3)
         DELETE FROM checkpoints WHERE api = $1 AND minute >= $2 AND minute < $3",
        api,
        day.from,
        day.to,
    )
    .execute(&mut *tx)
    .await?;
    revision::raise(tx, api).await?;
    let minutes = Vec::from_iter((0..day.length() / MINUTE).map(|step| day.from.minute().plus(step)));
    episodes::replace(tx, api, &minutes, Vec::new()).await
}

/// Queues all that can link to the `rewritten` minutes, which must be in order. Their indexes of journeys and
/// keys are deleted, since the names in them have changed. Checkpoints need no help: one that changes queues the minute after it.
pub async fn queue_linked(tx: &mut PgConnection, versions: &Versions, rewritten: &[Minute]) -> Result<()> {
    let api = versions.api();
    let after = versions.key_reach_minutes().max(JOURNEY_REACH_MINUTES);
    // The minutes on each side are read with a minute, and so publish what it held too.
    let MinuteRanges { firsts, lasts } =
        MinuteRanges::of(rewritten.iter().copied(), JOURNEY_REACH_MINUTES + 2, after + 2);
    for (first, last) in firsts.into_iter().zip(lasts) {
        pending::add_period(tx, api, Period { from: first.start(), to: last.period().to }).await?;
    }
    links::remove(tx, api, rewritten).await?;
    revision::raise(tx, api).await?;
    Ok(())
}
