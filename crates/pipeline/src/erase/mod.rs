//! Erases a tenant or an address. Its events are what filled its neighbours' counters, so they stay, under pseudonyms.

mod addresses;
mod files;
mod pseudonyms;
pub(crate) mod repeats;
mod survey;

use std::sync::Arc;

use headroom_model::batch::Batch;
use headroom_model::policy::{Policy, Versions};
use headroom_model::time::{Minute, Time};
use headroom_store::access::Admin;
use headroom_store::blocks::{self, Block, damage};
use headroom_store::database::Connection;
use headroom_store::derived::reset;
use headroom_store::error::Result;
use headroom_store::upkeep::erasure::{self, Target};
use headroom_store::{compute, pending, policies};
use ipnet::IpNet;
use itertools::Itertools;
use rayon::prelude::*;

use addresses::Relocation;
use pseudonyms::Pseudonyms;
use survey::{Search, Survey};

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

/// How many stored events are the target's own.
pub async fn count_events_of(admin: &Admin, api: &str, target: &Target) -> Result<u64> {
    policies::require_api(&mut *admin.connection().await?, api).await?;
    Ok(survey_blocks(admin, api, Search::new(target, Vec::new())).await?.events)
}

/// All or nothing. The minutes that it touches are left pending, and their derived rows are as they were until
/// they are analysed.
pub async fn erase(admin: &Admin, api: &str, target: &Target) -> Result<Erased> {
    let versions = policies::versions(&mut *admin.connection().await?, api).await?;
    let relocations = target.network().map(|network| Relocation::candidates(network, &versions)).transpose()?;
    let search = Search::new(target, relocations.unwrap_or_default());
    // The survey only reads, so the API's analysis need not wait for it.
    let mut survey = survey_blocks(admin, api, search.clone()).await?;

    let mut tx = admin.begin().await?;
    pending::wait_for_turn(&mut tx, api).await?;
    let versions = policies::versions(&mut *tx, api).await?;
    survey.keys.extend(erasure::forget(&mut tx, api, target).await?);
    let events = survey.events;
    let pseudonyms = Arc::new(Pseudonyms::new(search, survey)?);
    if let Some(tenant) = target.tenant() {
        erasure::rename(&mut tx, api, tenant, &pseudonyms.of(tenant)).await?;
    }
    let keys = pseudonyms.keys();
    erasure::forget_alerts(&mut tx, api, target, &keys).await?;
    let is_left_in_files = files::rewrite(&mut tx, api, &pseudonyms).await?;
    let rewritten = rewrite_blocks(&mut tx, &versions, &pseudonyms).await?;
    reset::queue_linked(&mut tx, &versions, &rewritten).await?;
    damage::wipe(&mut tx, api).await?;
    erasure::audit(&mut tx, admin, api, target).await?;
    tx.commit().await?;
    Ok(Erased { events, within: pseudonyms.kept_network(), is_left_in_files, keys })
}

/// For once those minutes are analysed. Until then, a server may raise an alert from their old rows.
pub async fn finish(admin: &Admin, api: &str, target: &Target, erased: &Erased) -> Result<()> {
    erasure::forget_alerts(&mut *admin.connection().await?, api, target, &erased.keys).await
}

async fn survey_blocks(admin: &Admin, api: &str, search: Search) -> Result<Survey> {
    let mut survey = Survey::default();
    let mut db = admin.connection().await?;
    for minutes in blocks::read::groups(&mut db, api, Time::PLAUSIBLE).await? {
        let (blocks, search) = (blocks::read::exactly(&mut db, api, &minutes).await?, search.clone());
        let parts: Vec<_> = compute(move || blocks.par_iter().map(|block| search.of(block)).collect()).await?;
        parts.into_iter().for_each(|part| survey.add(part));
    }
    Ok(survey)
}

/// Gives the minutes that changed, in order.
async fn rewrite_blocks(tx: &mut Connection, versions: &Versions, pseudonyms: &Arc<Pseudonyms>) -> Result<Vec<Minute>> {
    let (api, mut changed) = (versions.api(), Vec::new());
    for minutes in blocks::read::groups(tx, api, Time::PLAUSIBLE).await? {
        let blocks = blocks::read::exactly(tx, api, &minutes).await?;
        let (versions, pseudonyms) = (versions.clone(), pseudonyms.clone());
        let rewrite = move |block: &Block| rewrite_block(block, versions.at(block.minute()), &pseudonyms).transpose();
        let rewritten: Vec<_> = compute(move || blocks.par_iter().filter_map(rewrite).collect()).await?;
        for (block, hashes) in &rewritten {
            erasure::remember_requests(tx, api, block.minute(), hashes).await?;
        }
        let rewritten = rewritten.into_iter().map(|(block, _)| block).collect_vec();
        blocks::write::overwrite(tx, api, &rewritten).await?;
        changed.extend(rewritten.iter().map(Block::minute).dedup());
    }
    Ok(changed)
}

/// The block with pseudonyms, and a hash of each request that got one. Nothing, if none did.
fn rewrite_block(block: &Block, policy: &Policy, pseudonyms: &Pseudonyms) -> Result<Option<(Block, Vec<i64>)>> {
    let mut hashes = Vec::new();
    let mut rewritten = Batch::default();
    for event in block.batch()?.events() {
        if pseudonyms.substitute(policy, &event, &mut rewritten) {
            hashes.push(repeats::request_hash(&event));
        }
    }
    Ok((!hashes.is_empty()).then(|| (block.with_events(&rewritten), hashes)))
}
