//! One pass of the worker: some pending minutes, analysed and stored in one transaction.

use std::mem::take;

use headroom_model::time::Minute;
use headroom_store::database::{Store, Transaction};
use headroom_store::derived::revision;
use headroom_store::error::{Error, Result};
use headroom_store::{blocks, pending, policies};

use super::archive::Stored;
use super::drafting::{Wave, Waves};
use super::plan::Plan;
use super::recent::Recent;
use super::relinking;
use super::work::Work;
use super::written::{Pass, Written};
use crate::replay;

/// What to do when another process is analysing the API.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Wait,
    Skip,
}

/// Which other pending minutes the fold leaves out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Skip {
    /// Only those whose analysis has failed.
    PutOff,
    All,
}

/// Hours and days may be left for [`roll_up`](crate::roll_up).
pub async fn pass(store: &Store, api: &str, turn: Turn, recent: &mut Recent) -> Result<Pass> {
    let Some(mut tx) = begin_turn(store, api, turn).await? else { return Ok(Pass::default()) };
    let work = Work::due(&mut tx, api).await?;
    if work.minutes().next().is_none() {
        return Ok(Pass::default());
    }
    if !work.heavy.is_empty() {
        pending::note_attempt(&mut *store.connection().await?, api, &work.heavy).await?;
    }
    match run(tx, api, &work, Skip::PutOff, recent).await {
        Ok(pass) => Ok(Pass { has_more: work.has_more || pass.has_more, ..pass }),
        Err(Error::Internal(_)) => run_singly(store, api, &Vec::from_iter(work.minutes()), recent).await,
        Err(error) => Err(error),
    }
}

/// Finds the minutes that sank a pass, so that they do not hold up the rest.
async fn run_singly(store: &Store, api: &str, minutes: &[Minute], recent: &mut Recent) -> Result<Pass> {
    let mut total = Pass { has_more: true, ..Pass::default() };
    for &minute in minutes {
        let Some(tx) = begin_turn(store, api, Turn::Wait).await? else { break };
        match run(tx, api, &Work { analyses: vec![minute], ..Work::default() }, Skip::All, recent).await {
            Ok(pass) => total.events += pass.events,
            Err(Error::Internal(error)) => {
                tracing::error!(api, minute = %minute.start(), %error, at = %error.met_at, "could not analyse a minute");
                pending::postpone(&mut *store.connection().await?, api, &[minute]).await?;
                total.failed_minutes += 1;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(total)
}

async fn begin_turn(store: &Store, api: &str, turn: Turn) -> Result<Option<Transaction>> {
    let mut tx = store.begin().await?;
    match turn {
        Turn::Wait => pending::wait_for_turn(&mut tx, api).await.map(|()| Some(tx)),
        Turn::Skip => Ok(pending::try_take_turn(&mut tx, api).await?.then_some(tx)),
    }
}

async fn run(mut tx: Transaction, api: &str, work: &Work, skip: Skip, recent: &mut Recent) -> Result<Pass> {
    pending::clear(&mut tx, api, &work.analyses, &work.relinks).await?;
    let versions = policies::versions(&mut *tx, api).await?;
    let revision = revision::current(&mut tx, api).await?;
    let Recent { loaded, indexes } = take(recent);
    let mut indexes =
        indexes.filter(|(kept_at, _)| *kept_at == revision).map(|(_, indexes)| indexes).unwrap_or_default();
    let latest_fold = replay::latest_fold(&revision);

    let mut skipped = pending::waiting(&mut tx, api, skip == Skip::PutOff).await?;
    skipped.retain(|minute| work.analyses.binary_search(minute).is_err());
    let plan = Plan::new(&mut tx, &versions, &work.analyses, &skipped, latest_fold.clone()).await?;
    let has_analyses = !plan.minutes.is_empty();
    let relinks =
        Vec::from_iter(work.relinks.iter().copied().filter(|minute| plan.minutes.binary_search(minute).is_err()));
    let mut written = Written::new(&plan);
    let mut stored = Stored { tx: &mut tx, api };
    let mut waves = Waves::start(&mut stored, &versions, plan, loaded).await?;

    // Postgres has nothing else to do while the first wave is drafted.
    if !relinks.is_empty() {
        let relinked = relinking::relink(&mut stored, &mut indexes, &relinks).await?;
        written.add_relinked(stored.tx, api, relinked).await?;
    }
    // A journey mostly ends within minutes of its hits, so each wave waits for the next one's indexes.
    // It is then linked while the one before is stored.
    let (mut held, mut linked) = (Some(Wave::default()), Vec::new());
    while let Some(Wave { drafts, merged, checkpoints }) = held {
        held = waves.next().await;
        held.iter_mut().for_each(|wave| indexes.take_from(&mut wave.drafts));
        written.add_checkpoints(stored.tx, api, &checkpoints).await?;
        let linking = indexes.link(&mut stored, &versions, drafts).await?;
        blocks::write::replace(stored.tx, api, merged).await?;
        (linked, ()) = tokio::try_join!(linking, written.add(stored.tx, &versions, linked, &indexes))?;
    }
    let (loaded, fold) = waves.finish().await?;
    let mut latest = Vec::from_iter(linked.iter().map(|found| found.minute).chain(relinks));
    written.add(&mut tx, &versions, linked, &indexes).await?;
    let pass = written.finish(&mut tx, api).await?;
    let revision = revision::raise(&mut tx, api).await?;
    tx.commit().await?;

    latest.sort();
    indexes.narrow_to(&latest, &versions);
    if let Some(fold) = has_analyses.then_some(fold).or(latest_fold) {
        replay::keep_latest_fold(&revision, fold);
    }
    *recent = Recent { loaded, indexes: Some((revision, indexes)) };
    Ok(pass)
}
