//! One pass of the worker: some pending minutes, analysed and stored in one transaction.

use std::mem::take;

use headroom_model::time::Minute;
use sqlx::PgTransaction;

use super::drafting::{Wave, Waves};
use super::stored::Stored;
use super::written::Written;
use super::{Recent, carries, relinking};
use crate::database::Store;
use crate::error::{Error, Result};
use crate::marks::{self, Work};
use crate::{blocks, policies};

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
    /// Whether minutes were left over, or this pass marked others for analysis. Relinks may be waiting even if not.
    pub has_more: bool,
}

impl Store {
    /// Hours and days may be left for [`Self::roll_up`].
    pub async fn analyse(&self, api: &str, turn: Turn, recent: &mut Recent) -> Result<Pass> {
        let Some(mut tx) = self.begin_turn(api, turn).await? else { return Ok(Pass::default()) };
        let (work, has_more) = marks::due(&mut *tx, api).await?;
        if work.minutes().next().is_none() {
            return Ok(Pass::default());
        }
        match run(tx, api, &work, recent).await {
            Ok(pass) => Ok(Pass { has_more: has_more || pass.has_more, ..pass }),
            Err(Error::Internal(_)) => self.analyse_singly(api, &Vec::from_iter(work.minutes())).await,
            Err(error) => Err(error),
        }
    }

    /// Finds the minutes that sank a pass, so that they do not hold up the rest.
    async fn analyse_singly(&self, api: &str, minutes: &[Minute]) -> Result<Pass> {
        let mut total = Pass { has_more: true, ..Pass::default() };
        for &minute in minutes {
            let Some(tx) = self.begin_turn(api, Turn::Wait).await? else { break };
            match run(tx, api, &Work { analyses: vec![minute], relinks: Vec::new() }, &mut Recent::default()).await {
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

async fn run(mut tx: PgTransaction<'_>, api: &str, work: &Work, recent: &mut Recent) -> Result<Pass> {
    marks::clear(&mut tx, api, work).await?;
    let versions = policies::versions(&mut *tx, api).await?;
    let (loaded, mut indexes) = take(recent).open(&mut tx, api).await?;
    let mut stored = Stored { tx: &mut tx, api };
    let mut waves = Waves::start(&mut stored, &versions, &work.analyses, loaded).await?;
    let mut written = Written::default();

    // Postgres has nothing else to do while the first wave is drafted.
    if !work.relinks.is_empty() {
        let relinked = relinking::relink(&mut stored, &mut indexes, &work.relinks).await?;
        written.add_relinked(stored.tx, api, relinked).await?;
    }

    // A journey mostly ends within minutes of its hits, so each wave waits for the next one's indexes.
    // It is then linked while the one before is stored.
    let (mut held, mut linked) = (Some(Wave::default()), Vec::new());
    while let Some(Wave { drafts, merged }) = held {
        held = waves.next().await;
        held.iter_mut().for_each(|wave| indexes.take_from(&mut wave.drafts));
        if !drafts.is_empty() {
            let reach = versions.carry_reach_minutes();
            written.pass.has_more |= carries::replace(stored.tx, api, &drafts, &work.analyses, reach).await?;
        }
        let linking = indexes.link(&mut stored, &versions, drafts).await?;
        blocks::replace(stored.tx, api, merged).await?;
        (linked, ()) = tokio::try_join!(linking, written.add(stored.tx, &versions, linked, &indexes, work))?;
    }
    let loaded = waves.finish().await?;
    let mut latest = Vec::from_iter(linked.iter().map(|found| found.minute).chain(work.relinks.iter().copied()));
    written.add(&mut tx, &versions, linked, &indexes, work).await?;
    let pass = written.finish(&mut tx, api).await?;

    latest.sort();
    indexes.narrow_to(&latest, &versions);
    let kept = Recent::new(&mut tx, api, loaded, indexes).await?;
    tx.commit().await?;
    *recent = kept;
    Ok(pass)
}
