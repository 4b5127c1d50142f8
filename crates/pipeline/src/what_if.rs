//! Reads a period a wave at a time, decoding each wave while the one before it is replayed.

use std::collections::{BTreeMap, VecDeque};

use headroom_analysis::link::JourneyIndex;
use headroom_analysis::what_if::WhatIf;
use headroom_model::policy::Policy;
use headroom_model::time::{Minute, Period};
use headroom_model::what_if::{Report, StoredHit};
use headroom_store::blocks::read::StoredMinute;
use headroom_store::database::Store;
use headroom_store::error::{Error, Result};
use headroom_store::minute_ranges::MinuteRanges;
use headroom_store::read::StaffReader;
use headroom_store::what_if::{Job, Question, State};
use headroom_store::{blocks, compute};
use rayon::prelude::*;

use crate::indexes;
use crate::minute::LoadedMinute;

/// Two waves are in memory at once, however long the period.
const WAVE_EVENTS: i64 = 100_000;
const WAVE_MINUTES: i64 = 1_440;

/// One that has outlived this many replicas may be what ended them.
const MOST_ATTEMPTS: i32 = 3;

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
    /// Minutes and their sizes, and the period that follows the last of them.
    listed: VecDeque<StoredMinute>,
    unlisted: Period,
}

/// Returns when it is done, cancelled or taken over. After an outage of the database it is taken on again.
pub async fn run(store: &Store, job: &Job) -> Result<()> {
    let outcome = replay_job(store, job).await;
    if outcome.as_ref().is_err_and(|error| !matches!(error, Error::Unavailable(_))) {
        store.report_on(job, State::Failed, 0, None).await?;
    }
    outcome
}

async fn replay_job(store: &Store, job: &Job) -> Result<()> {
    if job.attempt > MOST_ATTEMPTS {
        return Err(Error::Invalid(format!("it was interrupted {MOST_ATTEMPTS} times")));
    }
    let (period, policy) = (Period { from: job.since, to: job.until }, job.toml.parse::<Policy>()?.into());
    let reader = store.operator().reader(&job.api).await?;
    let mut replay = Replay::start(&reader, &Question { period, policy, changes: Vec::new() }).await?;
    while store.report_on(job, State::Running, (100 * replay.replayed / replay.total.max(1)).min(99), None).await? {
        match replay.advance().await? {
            Step::Going(rest) => replay = rest,
            Step::Done(report) => return store.report_on(job, State::Done, 100, Some(&report)).await.map(drop),
        }
    }
    Ok(())
}

impl Replay {
    pub async fn start(reader: &StaffReader, question: &Question) -> Result<Box<Self>> {
        let what_if = WhatIf::new(reader.versions().clone(), question.policy.clone(), question.period);
        let reach = what_if.reach();
        let total = blocks::read::count_events(&mut *reader.connection().await?, reader.api(), reach).await?;
        let waves = Waves { reader: reader.clone(), listed: VecDeque::new(), unlisted: reach };
        Ok(Box::new(Self { what_if, wave: Wave::default(), waves, replayed: 0, total }))
    }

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
        while let Some(StoredMinute { minute, events: size }) = self.listed.pop_front_if(|_| events < WAVE_EVENTS) {
            minutes.push(minute);
            events += size;
        }
        let (Some(first), Some(last)) = (minutes.first(), minutes.last()) else { return Ok(None) };
        let period = Period { from: first.start(), to: last.period().to };
        let ranges = MinuteRanges::of([*first], 0, last.since(*first));
        let journeys =
            async { indexes::journeys(&mut *self.reader.connection().await?, self.reader.api(), &ranges).await };
        let (minutes, hits, journeys) =
            tokio::try_join!(self.decode(minutes.clone()), self.reader.verdicts(period), journeys)?;
        Ok(Some(Wave { events, minutes, hits, journeys }))
    }

    async fn decode(&self, minutes: Vec<Minute>) -> Result<Vec<LoadedMinute>> {
        let blocks = blocks::read::fetch(&mut *self.reader.connection().await?, self.reader.api(), &minutes).await?;
        let versions = self.reader.versions().clone();
        compute(move || {
            minutes.par_iter().map(|&minute| LoadedMinute::new(versions.at(minute), minute, &blocks)).collect()
        })
        .await
    }

    async fn list(&mut self) -> Result<()> {
        let mut db = self.reader.connection().await?;
        self.listed = blocks::read::minutes(&mut db, self.reader.api(), self.unlisted, WAVE_MINUTES).await?.into();
        self.unlisted.from = self.listed.back().map_or(self.unlisted.to, |last| last.minute.period().to);
        Ok(())
    }
}
