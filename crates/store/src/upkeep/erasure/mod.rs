//! Erases a tenant or an address. Its events are what filled its neighbours' counters, so they stay, under pseudonyms.

mod addresses;
mod files;
mod pseudonyms;
mod repeats;
mod survey;
mod tables;
mod target;

use std::sync::Arc;

use headroom_model::policy::{Policy, Versions};
use headroom_model::time::{Minute, Time};
use ipnet::IpNet;
use itertools::Itertools;
use rayon::prelude::*;
use sqlx::PgConnection;

use crate::access::{Action, Admin, NewAuditEntry};
use crate::analysis::reset;
use crate::blocks::{Block, sweep};
use crate::error::Result;
use crate::{compute, marks, policies};
use addresses::Relocation;
use pseudonyms::Pseudonyms;
use survey::{Search, Survey};

pub(crate) use repeats::without_erased;
pub use target::Target;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Erased {
    /// The target's own stored events.
    pub events: u64,
    /// The wider network that its pseudonym stays in, because a limit counts by that.
    pub within: Option<IpNet>,
    /// Whether a policy or a source names it in a way that could not be changed.
    pub is_left_in_files: bool,
    keys: Vec<String>,
}

impl Admin {
    /// How many stored events are the target's own.
    pub async fn count_events_of(&self, api: &str, target: &Target) -> Result<u64> {
        policies::require_api(&self.pool, api).await?;
        Ok(self.survey(api, Search::new(target, Vec::new())).await?.events)
    }

    /// All or nothing. The minutes that it touches are left pending, and their derived rows are as they were until
    /// they are analysed.
    pub async fn erase(&self, api: &str, target: &Target) -> Result<Erased> {
        let versions = policies::versions(&self.pool, api).await?;
        let relocations = target.network().map(|network| Relocation::candidates(network, &versions)).transpose()?;
        let search = Search::new(target, relocations.unwrap_or_default());
        // The survey only reads, so the API's analysis need not wait for it.
        let mut survey = self.survey(api, search.clone()).await?;

        let mut tx = self.pool.begin().await?;
        marks::wait_for_turn(&mut tx, api).await?;
        let versions = policies::versions(&mut *tx, api).await?;
        survey.keys.extend(tables::forget(&mut tx, api, target).await?);
        let events = survey.events;
        let pseudonyms = Arc::new(Pseudonyms::new(search, survey)?);
        tables::rename(&mut tx, api, target, &pseudonyms).await?;
        let keys = pseudonyms.keys();
        tables::forget_alerts(&mut tx, api, target, &keys).await?;
        let is_left_in_files = files::rewrite(&mut tx, api, &pseudonyms).await?;
        let rewritten = rewrite_blocks(&mut tx, &versions, &pseudonyms).await?;
        reset::mark_linked(&mut tx, &versions, &rewritten).await?;
        // With the pseudonym, this entry and the date of a ticket would tell who it was.
        NewAuditEntry::new(Action::Erased, target.kind()).in_api(api).record(&mut *tx, &self.actor).await?;
        tx.commit().await?;
        Ok(Erased { events, within: pseudonyms.kept_network(), is_left_in_files, keys })
    }

    /// For once those minutes are analysed. Until then, a server may raise an alert from their old rows.
    pub async fn finish_erasure(&self, api: &str, target: &Target, erased: &Erased) -> Result<()> {
        tables::forget_alerts(&mut *self.pool.acquire().await?, api, target, &erased.keys).await
    }

    async fn survey(&self, api: &str, search: Search) -> Result<Survey> {
        let mut survey = Survey::default();
        for minutes in sweep::groups(&self.pool, api, Time::PLAUSIBLE).await? {
            let (blocks, search) = (sweep::blocks_of(&self.pool, api, &minutes).await?, search.clone());
            let parts: Vec<_> = compute(move || blocks.par_iter().map(|block| search.of(block)).collect()).await?;
            parts.into_iter().for_each(|part| survey.add(part));
        }
        Ok(survey)
    }
}

/// Gives the minutes that changed, in order.
async fn rewrite_blocks(
    tx: &mut PgConnection,
    versions: &Versions,
    pseudonyms: &Arc<Pseudonyms>,
) -> Result<Vec<Minute>> {
    let (api, mut changed) = (versions.api(), Vec::new());
    for minutes in sweep::groups(&mut *tx, api, Time::PLAUSIBLE).await? {
        let blocks = sweep::blocks_of(&mut *tx, api, &minutes).await?;
        let (versions, pseudonyms) = (versions.clone(), pseudonyms.clone());
        let rewrite = move |block: &Block| rewrite_block(block, versions.at(block.minute()), &pseudonyms).transpose();
        let rewritten: Vec<_> = compute(move || blocks.par_iter().filter_map(rewrite).collect()).await?;
        for (block, hashes) in &rewritten {
            repeats::remember(tx, api, block.minute(), hashes).await?;
        }
        let rewritten = rewritten.into_iter().map(|(block, _)| block).collect_vec();
        sweep::overwrite(tx, api, &rewritten).await?;
        changed.extend(rewritten.iter().map(Block::minute).dedup());
    }
    Ok(changed)
}

/// The block with pseudonyms, and a hash of each request that got one. Nothing, if none did.
fn rewrite_block(block: &Block, policy: &Policy, pseudonyms: &Pseudonyms) -> Result<Option<(Block, Vec<i64>)>> {
    let mut hashes = Vec::new();
    let rewritten = block.rewritten(|event, batch| {
        let differs = pseudonyms.substitute(policy, event, batch);
        if differs {
            hashes.push(repeats::request_hash(event));
        }
        differs
    })?;
    Ok(rewritten.map(|block| (block, hashes)))
}
