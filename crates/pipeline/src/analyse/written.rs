//! Stores a pass's findings as they come, and at its end what spans several of them.

use headroom_analysis::draft::Findings;
use headroom_analysis::link::Linked;
use headroom_model::checkpoint::Checkpoint;
use headroom_model::findings::{Episode, HitPart};
use headroom_model::packing::pack;
use headroom_model::policy::Versions;
use headroom_model::time::{Grain, Minute};
use headroom_store::database::Connection;
use headroom_store::derived::links::{self, MinuteLinks};
use headroom_store::derived::rows::Replacement;
use headroom_store::derived::{checkpoints, episodes};
use headroom_store::error::Result;
use headroom_store::pending::{self, Stage};

use super::linking::Indexes;
use super::outdating;
use super::plan::Plan;
use crate::roll_up;

/// What one pass did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Pass {
    pub events: i64,
    /// Minutes whose analysis failed, and was put off.
    pub failed_minutes: usize,
    /// Whether minutes were left over, or this pass queued others for analysis. Relinks may be waiting even if not.
    pub has_more: bool,
}

/// What a pass has stored so far.
pub(super) struct Written {
    pass: Pass,
    /// The minutes that the pass analyses, and the last of each of its runs. Both are in order.
    planned: Vec<Minute>,
    run_ends: Vec<Minute>,
    minutes: Vec<Minute>,
    episode_parts: Vec<Episode>,
    /// The checkpoints that have changed or gone, and whose later minutes this pass does not reach.
    changed_checkpoints: Vec<Minute>,
}

impl Written {
    pub fn new(plan: &Plan) -> Self {
        Self {
            pass: Pass { has_more: plan.is_cut, ..Pass::default() },
            planned: plan.minutes.clone(),
            run_ends: plan.ends.clone(),
            minutes: Vec::new(),
            episode_parts: Vec::new(),
            changed_checkpoints: Vec::new(),
        }
    }

    pub async fn add_checkpoints(&mut self, tx: &mut Connection, api: &str, all: &[Checkpoint]) -> Result<()> {
        let changed = checkpoints::replace(tx, api, all).await?;
        self.changed_checkpoints
            .extend(changed.into_iter().filter(|minute| self.run_ends.binary_search(minute).is_ok()));
        Ok(())
    }

    pub async fn add(
        &mut self,
        tx: &mut Connection,
        versions: &Versions,
        findings: Vec<Findings>,
        indexes: &Indexes,
    ) -> Result<()> {
        let (api, Some(first)) = (versions.api(), findings.first()) else { return Ok(()) };
        let unwritten = &self.planned[self.planned.partition_point(|&minute| minute < first.minute)..];
        let outdated = outdating::find(tx, versions, &findings, indexes, unwritten).await?;
        let with_events = findings.iter().filter(|found| found.has_events);
        links::replace(tx, api, &Vec::from_iter(with_events.map(|found| minute_links(found, indexes)))).await?;
        let (outdated, ()) = tokio::try_join!(outdated, replace_rows(tx, api, &findings))?;
        pending::add(tx, api, Stage::Analyse, &outdated.analyses).await?;
        pending::add(tx, api, Stage::Link, &outdated.relinks).await?;

        let emptied = Vec::from_iter(findings.iter().filter(|found| !found.has_events).map(|found| found.minute));
        if !emptied.is_empty() {
            links::remove(tx, api, &emptied).await?;
            self.changed_checkpoints.extend(checkpoints::remove(tx, api, &emptied).await?);
        }
        self.pass.has_more |= !outdated.analyses.is_empty();
        self.pass.events += findings.iter().map(|found| found.volume.events).sum::<i64>();
        findings.into_iter().for_each(|found| self.note(found.linked));
        Ok(())
    }

    pub async fn add_relinked(&mut self, tx: &mut Connection, api: &str, relinked: Vec<Linked>) -> Result<()> {
        let minutes = Vec::from_iter(relinked.iter().map(|linked| linked.minute));
        links::replace_lookups(tx, api, &minutes, &Vec::from_iter(relinked.iter().map(packed_lookups))).await?;
        let mut replacement = Replacement::new(tx, api, Grain::Minute, minutes.into_iter().map(Minute::period));
        replace_linked_rows(&mut replacement, &Vec::from_iter(&relinked)).await?;
        relinked.into_iter().for_each(|linked| self.note(linked));
        Ok(())
    }

    pub async fn finish(mut self, tx: &mut Connection, api: &str) -> Result<Pass> {
        self.minutes.sort();
        episodes::replace(tx, api, &self.minutes, self.episode_parts).await?;
        roll_up::now_or_later(tx, api, &self.minutes).await?;
        self.pass.has_more |= checkpoints::queue_minutes_after(tx, api, &self.changed_checkpoints).await?;
        Ok(self.pass)
    }

    fn note(&mut self, linked: Linked) {
        self.minutes.push(linked.minute);
        self.episode_parts.extend(linked.episodes);
    }
}

async fn replace_rows(tx: &mut Connection, api: &str, findings: &[Findings]) -> Result<()> {
    let minutes = Vec::from_iter(findings.iter().map(|found| found.minute));
    let volumes = findings.iter().filter(|found| found.has_events).map(|found| &found.volume);
    let mut replacement = Replacement::of_minutes(tx, api, &minutes, volumes.collect()).await?;
    replacement.with(findings.iter().flat_map(|found| &found.tallies).collect()).await?;
    replacement.with(findings.iter().flat_map(|found| &found.misfits).collect()).await?;
    replacement.with(findings.iter().flat_map(|found| &found.drift).collect()).await?;
    replacement.with(findings.iter().flat_map(|found| &found.usage).collect()).await?;
    replacement.with(findings.iter().flat_map(|found| &found.addresses).collect()).await?;
    replacement.with(findings.iter().flat_map(|found| &found.address_parts).collect()).await?;
    replacement.with(findings.iter().flat_map(|found| &found.feeds).collect()).await?;
    replacement.with(findings.iter().flat_map(|found| &*found.folded_ids).collect()).await?;
    replace_linked_rows(&mut replacement, &Vec::from_iter(findings.iter().map(|found| &found.linked))).await
}

async fn replace_linked_rows(replacement: &mut Replacement<'_>, all: &[&Linked]) -> Result<()> {
    let hit_parts = Vec::from_iter(all.iter().flat_map(|linked| HitPart::pack(&linked.hits)));
    replacement.with(hit_parts.iter().collect()).await?;
    replacement.with(all.iter().flat_map(|linked| &linked.hit_counts).collect()).await?;
    replacement.with(all.iter().flat_map(|linked| &linked.harms).collect()).await?;
    replacement.with(all.iter().flat_map(|linked| &linked.blockages).collect()).await
}

fn minute_links(Findings { minute, linked, .. }: &Findings, indexes: &Indexes) -> MinuteLinks {
    MinuteLinks {
        minute: *minute,
        journeys: pack(&*indexes.journeys[minute]),
        keys: pack(&*indexes.keys[minute]),
        lookups: packed_lookups(linked),
        inputs: pack(&linked.link_inputs),
    }
}

fn packed_lookups(Linked { lookups, .. }: &Linked) -> Option<Vec<u8>> {
    (!lookups.is_empty()).then(|| pack(lookups))
}
