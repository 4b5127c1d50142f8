//! Runs the fold again for a reader: from the last checkpoint up to the minute that a question is about.

use std::sync::LazyLock;

use headroom_analysis::draft::Draft;
use headroom_analysis::fold::{Fold, Step};
use headroom_analysis::proof::Proof;
use headroom_model::findings::HitRef;
use headroom_model::policy::Versions;
use headroom_model::time::{Minute, Period, Time};
use headroom_store::blocks::{self, BlocksByMinute};
use headroom_store::compute;
use headroom_store::database::Connection;
use headroom_store::derived::checkpoints;
use headroom_store::derived::revision::{self, Revision};
use headroom_store::error::Result;
use headroom_store::read::StaffReader;
use quick_cache::sync::Cache;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::minute::loaded::Loaded;
use crate::minute::{LoadedMinute, around};

const MOST_FOLDS_KEPT: usize = 64;

/// Where the worker's last pass over each API left the fold, and the revision that it made.
static LATEST: LazyLock<Cache<String, (i64, Fold)>> = LazyLock::new(|| Cache::new(MOST_FOLDS_KEPT));
static READING_BLOCKS: Semaphore = Semaphore::const_new(1);

/// Reading a minute's blocks takes as much memory as an analysis, so readers take turns.
pub async fn turn_to_read_blocks() -> SemaphorePermit<'static> {
    READING_BLOCKS.acquire().await.expect("the semaphore is never closed")
}

/// The evidence for a 429's verdict, from the same analysis that gave it.
pub async fn proof(reader: &StaffReader, hit: HitRef) -> Result<Option<Proof>> {
    let (minute, policy) = (hit.ts.minute(), reader.policy_at(hit.ts).clone());
    let fold = fold_before(reader, minute).await?;
    let turn = turn_to_read_blocks().await;
    let (blocks, damaged) = fetch(reader, &minute.with_neighbours()).await?;
    compute(move || {
        // The turn lasts even if the caller hangs up.
        let _turn = turn;
        let load = |step| LoadedMinute::new(&policy, minute.plus(step), &blocks);
        let (previous, (current, next)) = rayon::join(|| load(-1), || rayon::join(|| load(0), || load(1)));
        Ok(Proof::of(around([&previous?, &current?, &next?], &damaged, fold.state_for(minute)), hit))
    })
    .await
}

/// The fold once it has been through every minute before this one.
pub async fn fold_before(reader: &StaffReader, minute: Minute) -> Result<Fold> {
    let (api, versions) = (reader.api(), reader.versions());
    let mut db = reader.connection().await?;
    let (reached, mut fold) = nearest_fold(&mut db, versions, minute).await?;
    let from = reached.map_or(Time::PLAUSIBLE.from, |reached| reached.period().to);
    let groups = blocks::read::groups(&mut db, api, Period { from, to: minute.start() }).await?;
    drop(db);
    for minutes in groups {
        let turn = turn_to_read_blocks().await;
        let read = Loaded::minutes_read_by(minutes.iter().copied());
        let mut loaded = Loaded::default();
        let (blocks, damaged) = fetch(reader, &read).await?;
        loaded.set_blocks(blocks, damaged);
        let versions = versions.clone();
        fold = compute(move || {
            let _turn = turn;
            loaded.advance_to(&versions, &minutes, false)?;
            minutes.iter().for_each(|&minute| advance(&mut fold, &versions, &loaded, minute));
            Ok(fold)
        })
        .await?;
    }
    Ok(fold)
}

pub(crate) fn latest_fold(revision: &Revision) -> Option<Fold> {
    LATEST.get(&revision.api_id).filter(|(number, _)| *number == revision.number).map(|(_, fold)| fold)
}

pub(crate) fn keep_latest_fold(revision: &Revision, fold: Fold) {
    LATEST.insert(revision.api_id.clone(), (revision.number, fold));
}

/// The minutes' sound blocks, and which of the minutes have damaged ones.
async fn fetch(reader: &StaffReader, minutes: &[Minute]) -> Result<(BlocksByMinute, Vec<Minute>)> {
    let mut db = reader.connection().await?;
    let sound = blocks::read::fetch(&mut db, reader.api(), minutes).await?;
    Ok((sound, blocks::damage::among(&mut db, reader.api(), minutes).await?))
}

/// The latest fold to be had that has not reached `minute`, and the minute that it has reached.
async fn nearest_fold(db: &mut Connection, versions: &Versions, minute: Minute) -> Result<(Option<Minute>, Fold)> {
    let api = versions.api();
    let mut stored = checkpoints::last_before(db, api, minute).await?;
    let in_memory = latest_fold(&revision::current(db, api).await?).and_then(|fold| fold.resumed_before(minute));
    if let Some((reached, fold)) = in_memory.filter(|(reached, _)| Some(*reached) >= stored) {
        return Ok((Some(reached), fold.without_checkpoints()));
    }
    while let Some(at) = stored {
        let checkpoint = checkpoints::fetch(db, api, &[at]).await?.remove(&at);
        let policy = versions.at(at).clone();
        let restored = compute(move || Ok(checkpoint.and_then(|checkpoint| Fold::restore(&checkpoint, &policy).ok())));
        if let Some(fold) = restored.await? {
            return Ok((stored, fold));
        }
        stored = checkpoints::last_before(db, api, at).await?;
    }
    Ok((None, Fold::default()))
}

fn advance(fold: &mut Fold, versions: &Versions, loaded: &Loaded, minute: Minute) {
    let around = loaded.around(versions, minute, fold.state_for(minute));
    if around.has_events() {
        let events = around.current.len() as i64;
        let changes = Draft::changes_of(around);
        fold.push(Step { minute, policy: versions.at(minute).clone(), events, needs_checkpoint: false }, changes);
    }
}
