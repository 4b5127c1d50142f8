//! One look at an API: its alerts and their messages change in one transaction, on one replica at a time.

use headroom_model::alerts::{Alert, Review};
use headroom_model::time::{Period, Time};

use super::feed::Feed;
use super::{Notice, corrections, outbox, rows, rules, sightings};
use crate::database::Store;
use crate::error::Result;
use crate::now;

impl Store {
    /// Looks at each API that no other replica is looking at. One that fails does not hold up the rest.
    pub async fn watch(&self) -> Result<()> {
        let mut outcome = Ok(());
        for api in sqlx::query_scalar!("SELECT name FROM apis").fetch_all(&self.pool).await? {
            outcome = outcome.and(self.watch_api(&api).await);
        }
        outcome.and(outbox::forget_old(&self.pool).await)
    }

    async fn watch_api(&self, api: &str) -> Result<()> {
        let mut tx = self.pool.begin().await?;
        let turn = sqlx::query_scalar!(
            r#"SELECT pg_try_advisory_xact_lock(hashtextextended('alerts of ' || $1, 0)) AS "taken!""#,
            api
        );
        if !turn.fetch_one(&mut *tx).await? {
            return Ok(());
        }
        // The clock is read first, so that it is never ahead of the sightings.
        let feed = Feed::of(&self.pool, api).await?;
        let (reader, settings) = (self.operator().reader(api).await?, rules::all(&mut *tx).await?);
        let mut sighted = Vec::new();
        for setting in settings.iter().filter(|setting| setting.is_on) {
            sighted.extend(sightings::of(&reader, &feed, setting.rule, setting.threshold.unwrap_or(0)).await?);
        }
        let from = sighted.iter().map(|trouble| trouble.since).fold(feed.watched.from, Time::min);
        let known = rows::open_or_during(&mut *tx, api, Period { from, ..Time::PLAUSIBLE }, None).await?;
        let mut review = Review::of(&known, sighted, feed.clock);
        for alert in known.iter().filter(|alert| alert.ended_at.is_none()) {
            if corrections::is_corrected(&reader, &alert.trouble).await? {
                review.end_early(alert);
            }
        }
        let Review { opened, grown, ended } = review;

        for alert in grown {
            rows::update(&mut tx, &alert).await?;
        }
        for alert in ended {
            let alert = Alert { ended_at: Some(now()), ..alert };
            rows::update(&mut tx, &alert).await?;
            // A rule that was turned off cannot tell that the trouble is over.
            if settings.iter().any(|setting| setting.rule == alert.trouble.rule() && setting.is_on) {
                outbox::enqueue(&mut tx, Notice::Ended, &alert).await?;
            }
        }
        for trouble in opened {
            let alert = rows::insert(&mut tx, api, trouble).await?;
            outbox::enqueue(&mut tx, Notice::Opened, &alert).await?;
        }
        Ok(tx.commit().await?)
    }
}
