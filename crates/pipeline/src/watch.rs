//! One look at an API: its alerts and their messages change in one transaction, on one replica at a time.

use headroom_model::alerts::{Alert, Review};
use headroom_model::time::{Period, Time};
use headroom_store::alerts::feed::Feed;
use headroom_store::alerts::{Notice, corrections, outbox, rows, rules, sightings};
use headroom_store::database::Store;
use headroom_store::error::Result;
use headroom_store::now;

/// Looks at each API that no other replica is looking at. One that fails does not hold up the rest.
pub async fn all_apis(store: &Store) -> Result<()> {
    let mut outcome = Ok(());
    for api in store.api_names().await? {
        outcome = outcome.and(one_api(store, &api).await);
    }
    outcome.and(outbox::forget_old(&mut *store.connection().await?).await)
}

async fn one_api(store: &Store, api: &str) -> Result<()> {
    let mut tx = store.begin().await?;
    if !rows::try_take_turn(&mut tx, api).await? {
        return Ok(());
    }
    // The clock is read first, so that it is never ahead of the sightings.
    let feed = Feed::of(&mut *store.connection().await?, api).await?;
    let (reader, settings) = (store.operator().reader(api).await?, rules::all(&mut *tx).await?);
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
