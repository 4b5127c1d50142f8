//! Which minutes are news, and how far the feed has got.

use std::collections::BTreeSet;

use headroom_model::time::{MINUTE, Micros, Minute, Period, Time};
use sqlx::PgConnection;

use crate::error::Result;
use crate::now;

/// Events that are posted later than this are history.
const LATEST: Micros = 15 * MINUTE;
/// How far back the watch looks. It leaves time for an analysis that has fallen behind.
const LOOK_BACK: Micros = 60 * MINUTE;
/// After this long without a post, the feed is taken to have nothing to say.
const PATIENCE: Micros = 2 * MINUTE;

pub struct Feed {
    pub watched: Period,
    /// The time up to which it has told what happened. A feed that lags neither ends an alert
    /// early, nor loses the journeys whose ends it has yet to bring.
    pub clock: Time,
    live: BTreeSet<Minute>,
}

/// Those of a post's minutes that are recent enough to alert on.
pub(crate) fn live_among(minutes: impl Iterator<Item = Minute>) -> Vec<Minute> {
    let recent = (now() - LATEST).minute()..=now().minute().plus(1);
    BTreeSet::from_iter(minutes.filter(|minute| recent.contains(minute))).into_iter().collect()
}

impl Feed {
    pub async fn of(db: &mut PgConnection, api: &str) -> Result<Self> {
        let now = now();
        let watched = Period { from: now - LOOK_BACK, to: now + MINUTE }.rounded_out(MINUTE);
        let minutes = sqlx::query!(
            r#"WITH stale AS (DELETE FROM live_minutes WHERE api = $1 AND minute < $2)
               SELECT minute AS "minute!: Minute", first_posted AS "first_posted!",
                      (SELECT last_event FROM volume WHERE api = $1 AND grain = 'minute' AND start = minute)
               FROM live_minutes WHERE api = $1 AND minute >= $2"#,
            api,
            watched.from,
        );
        let minutes = minutes.fetch_all(db).await?;
        let analysed = minutes.iter().filter_map(|row| row.last_event).max().unwrap_or(watched.from);
        let posted = minutes.iter().map(|row| row.first_posted).max();
        let clock = posted.map_or(now, |posted| now.min(analysed + (now - posted - PATIENCE).max(0)));
        Ok(Self { watched, clock, live: minutes.iter().map(|row| row.minute).collect() })
    }

    pub fn is_idle(&self) -> bool {
        self.live.is_empty()
    }

    pub fn was_live_between(&self, first: Time, last: Time) -> bool {
        self.live.range(first.minute()..).next().is_some_and(|&minute| minute <= last.minute())
    }
}
