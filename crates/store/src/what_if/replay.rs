//! Reads a period a wave at a time, decoding each wave while the one before it is replayed.

use std::collections::{BTreeMap, VecDeque};

use headroom_analysis::link::JourneyIndex;
use headroom_analysis::what_if::{StoredHit, WhatIf};
use headroom_model::time::{Minute, Period};
use headroom_model::what_if::Report;
use rayon::prelude::*;

use super::Question;
use crate::analysis::{Reach, journey_indexes};
use crate::blocks::{self, LoadedMinute};
use crate::compute;
use crate::error::Result;
use crate::read::StaffReader;

/// Two waves are in memory at once, however long the period.
const WAVE_EVENTS: i64 = 100_000;
const WAVE_MINUTES: usize = 1_440;

/// A what-if under way. Dropping it cancels it.
pub struct Replay {
    what_if: WhatIf,
    wave: Wave,
    waves: Waves,
    /// Stored events, repeats included.
    pub replayed: i64,
    pub total: i64,
}

pub enum Step {
    Going(Box<Replay>),
    Done(Report),
}

#[derive(Default)]
struct Wave {
    events: i64,
    minutes: Vec<LoadedMinute>,
    hits: Vec<StoredHit>,
    journeys: BTreeMap<Minute, JourneyIndex>,
}

struct Waves {
    reader: StaffReader,
    /// Whether several sources report, so that a request may have its other half in a neighbouring minute.
    may_pair: bool,
    /// Minutes and their sizes, and the period that follows the last of them.
    listed: VecDeque<(Minute, i64)>,
    unlisted: Period,
}

impl StaffReader {
    pub async fn replay(&self, question: &Question) -> Result<Box<Replay>> {
        let what_if = WhatIf::new(self.versions().clone(), question.policy.clone(), question.period);
        let reach = what_if.reach();
        let stored = sqlx::query!(
            r#"SELECT coalesce(sum(events) FILTER (WHERE minute >= $2 AND minute < $3), 0)::bigint AS "events!",
                      coalesce(min(source) < max(source), false) AS "may_pair!"
               FROM blocks WHERE api = $1 AND minute BETWEEN $2::timestamptz - interval '1 minute' AND $3"#,
            self.api(),
            reach.from,
            reach.to,
        );
        let stored = stored.fetch_one(self.pool()).await?;
        let waves = Waves { reader: self.clone(), may_pair: stored.may_pair, listed: VecDeque::new(), unlisted: reach };
        Ok(Box::new(Replay { what_if, wave: Wave::default(), waves, replayed: 0, total: stored.events }))
    }
}

impl Replay {
    pub async fn advance(self: Box<Self>) -> Result<Step> {
        let Self { mut what_if, wave, mut waves, replayed, total } = *self;
        let replayed = replayed + wave.events;
        let replaying = compute(move || {
            wave.feed(&mut what_if);
            Ok(what_if)
        });
        Ok(match tokio::try_join!(replaying, waves.next())? {
            (what_if, Some(wave)) => Step::Going(Box::new(Self { what_if, wave, waves, replayed, total })),
            (what_if, None) => Step::Done(what_if.finish()),
        })
    }
}

impl Wave {
    fn feed(mut self, what_if: &mut WhatIf) {
        for loaded in self.minutes {
            let minute = loaded.minute();
            let hits = minute.period().slice(&self.hits, |hit| hit.ts);
            what_if.replay(minute, loaded.requests(), hits, self.journeys.remove(&minute).unwrap_or_default());
        }
    }
}

impl Waves {
    async fn next(&mut self) -> Result<Option<Wave>> {
        if self.listed.is_empty() {
            self.list().await?;
        }
        let (mut minutes, mut events) = (Vec::new(), 0);
        while let Some((minute, size)) = self.listed.pop_front_if(|_| events < WAVE_EVENTS) {
            minutes.push(minute);
            events += size;
        }
        let (Some(first), Some(last)) = (minutes.first(), minutes.last()) else { return Ok(None) };
        let (pool, api, reach) = (self.reader.pool(), self.reader.api(), Reach::of([*first], 0, last.since(*first)));
        let hits = sqlx::query_as!(
            StoredHit,
            "SELECT ts, fingerprint, limit_name AS limit, coalesce(tenant, affected_tenant) AS tenant, cause FROM hits
             WHERE api = $1 AND ts >= $2 AND ts < $3 AND kind = 'rate_limited' ORDER BY ts, fingerprint",
            api,
            first.start(),
            last.period().to,
        );
        let hits = async { Ok(hits.fetch_all(pool).await?) };
        let (minutes, hits, journeys) =
            tokio::try_join!(self.decode(minutes.clone()), hits, journey_indexes(pool, api, &reach))?;
        Ok(Some(Wave { events, minutes, hits, journeys }))
    }

    async fn decode(&self, minutes: Vec<Minute>) -> Result<Vec<LoadedMinute>> {
        let neighbours = minutes.iter().filter(|_| self.may_pair).flat_map(|minute| minute.with_neighbours());
        let needed = Vec::from_iter(neighbours.chain(minutes.iter().copied()));
        let (blocks, versions) =
            (blocks::fetch(self.reader.pool(), self.reader.api(), &needed).await?, self.reader.versions().clone());
        compute(move || {
            minutes.par_iter().map(|&minute| LoadedMinute::new(versions.at(minute), minute, &blocks)).collect()
        })
        .await
    }

    async fn list(&mut self) -> Result<()> {
        let rows = sqlx::query!(
            r#"SELECT minute AS "minute: Minute", sum(events)::bigint AS "events!" FROM blocks
               WHERE api = $1 AND minute >= $2 AND minute < $3 GROUP BY 1 ORDER BY 1 LIMIT $4"#,
            self.reader.api(),
            self.unlisted.from,
            self.unlisted.to,
            WAVE_MINUTES as i64,
        );
        self.listed =
            rows.fetch_all(self.reader.pool()).await?.into_iter().map(|row| (row.minute, row.events)).collect();
        self.unlisted.from = self.listed.back().map_or(self.unlisted.to, |(last, _)| last.period().to);
        Ok(())
    }
}
