//! One pass of the worker: some pending minutes, analysed and stored in one transaction.

use std::collections::BTreeMap;

use headroom_engine::{JourneyIndex, KeyIndex, Minute};
use sqlx::{PgConnection, PgTransaction};

use super::drafting::{Wave, Waves};
use super::linking::Indexes;
use super::{Archive, Carries, Reach, carries, episodes, links, rollups, rows};
use crate::blocks::{self, BlocksByMinute};
use crate::{Error, Result, Store, marks, policies};

/// What to do when another process is analysing the API.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Wait,
    Skip,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Pass {
    pub events: i64,
    /// Minutes whose analysis failed, and was put off.
    pub failed_minutes: usize,
    /// Whether minutes were left over, or this pass marked others.
    pub has_more: bool,
}

impl Store {
    pub async fn analyse(&self, api: &str, turn: Turn) -> Result<Pass> {
        let Some(mut tx) = self.begin_turn(api, turn).await? else { return Ok(Pass::default()) };
        let (minutes, has_more) = marks::due(&mut *tx, api).await?;
        if minutes.is_empty() {
            return Ok(Pass::default());
        }
        match run(tx, api, &minutes).await {
            Ok(pass) => Ok(Pass { has_more: has_more || pass.has_more, ..pass }),
            Err(Error::Internal(_)) => self.analyse_singly(api, &minutes).await,
            Err(error) => Err(error),
        }
    }

    /// Finds the minutes that sank a pass, so that they do not hold up the rest.
    async fn analyse_singly(&self, api: &str, minutes: &[Minute]) -> Result<Pass> {
        let mut total = Pass { has_more: true, ..Pass::default() };
        for &minute in minutes {
            let Some(tx) = self.begin_turn(api, Turn::Wait).await? else { break };
            match run(tx, api, &[minute]).await {
                Ok(pass) => total.events += pass.events,
                Err(Error::Internal(error)) => {
                    tracing::error!(api, minute = %minute.start(), %error, "could not analyse a minute");
                    marks::postpone(&self.pool, api, minute).await?;
                    total.failed_minutes += 1;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(total)
    }

    async fn begin_turn(&self, api: &str, turn: Turn) -> Result<Option<PgTransaction<'static>>> {
        let mut tx = self.pool.begin().await?;
        match turn {
            Turn::Wait => marks::wait_for_turn(&mut tx, api).await.map(|()| Some(tx)),
            Turn::Skip => Ok(marks::try_take_turn(&mut tx, api).await?.then_some(tx)),
        }
    }
}

async fn run(mut tx: PgTransaction<'_>, api: &str, minutes: &[Minute]) -> Result<Pass> {
    marks::clear(&mut tx, api, minutes).await?;
    let versions = policies::versions(&mut *tx, api).await?;
    let mut waves = Waves::start(&mut Stored { tx: &mut tx, api }, &versions, minutes).await?;
    let (mut pass, mut indexes, mut analysed, mut parts) =
        (Pass::default(), Indexes::default(), Vec::new(), Vec::new());

    // A journey mostly ends within minutes of its hits, so each wave waits for the next one's indexes.
    let mut held = Some(Wave::default());
    while let Some(Wave { drafts, merged }) = held {
        held = waves.next().await?;
        held.iter_mut().for_each(|wave| indexes.take_from(&mut wave.drafts));
        let Some(first) = drafts.first().map(|draft| draft.minute) else { continue };
        if let Some(reach) = versions.carry_reach_minutes() {
            pass.has_more |= carries::replace(&mut tx, api, &drafts, minutes, reach).await?;
        }
        let findings = indexes.link(&mut Stored { tx: &mut tx, api }, &versions, drafts).await?;
        let unwritten = &minutes[minutes.partition_point(|&minute| minute < first)..];
        let outdated = links::outdated(&mut tx, &versions, &findings, &indexes, unwritten).await?;
        marks::add(&mut tx, api, &outdated).await?;
        links::replace(&mut tx, api, &findings, &indexes).await?;
        blocks::replace(&mut tx, api, merged).await?;
        rows::replace(&mut tx, api, &findings).await?;
        pass.has_more |= !outdated.is_empty();
        for found in findings {
            pass.events += found.volume.events;
            analysed.push(found.minute);
            parts.extend(found.episodes);
        }
    }
    episodes::replace(&mut tx, api, &analysed, parts).await?;
    rollups::replace(&mut tx, api, &analysed).await?;
    sqlx::query!("UPDATE apis SET revision = revision + 1 WHERE name = $1", api).execute(&mut *tx).await?;
    tx.commit().await?;
    Ok(pass)
}

struct Stored<'a> {
    tx: &'a mut PgConnection,
    api: &'a str,
}

impl Archive for Stored<'_> {
    async fn blocks(&mut self, minutes: &[Minute]) -> Result<BlocksByMinute> {
        blocks::fetch(&mut *self.tx, self.api, minutes).await
    }

    async fn carries(&mut self, minutes: &[Minute]) -> Result<Carries> {
        Carries::fetch(&mut *self.tx, self.api, minutes).await
    }

    async fn journey_indexes(&mut self, reach: &Reach) -> Result<BTreeMap<Minute, JourneyIndex>> {
        links::journey_indexes(&mut *self.tx, self.api, reach).await
    }

    async fn key_indexes(&mut self, reach: &Reach) -> Result<BTreeMap<Minute, KeyIndex>> {
        links::key_indexes(&mut *self.tx, self.api, reach).await
    }
}
