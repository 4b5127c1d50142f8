//! Stores a pass's findings as they come, and at its end what spans several of them.

use headroom_analysis::draft::Findings;
use headroom_analysis::link::Linked;
use headroom_model::findings::Episode;
use headroom_model::policy::Versions;
use headroom_model::time::Minute;
use sqlx::PgConnection;

use super::linking::Indexes;
use super::{Pass, episodes, links, outdating, rollups, rows};
use crate::error::Result;
use crate::marks::{self, Work};

/// What a pass has stored so far.
#[derive(Default)]
pub(super) struct Written {
    pub pass: Pass,
    minutes: Vec<Minute>,
    episode_parts: Vec<Episode>,
}

impl Written {
    pub async fn add(
        &mut self,
        tx: &mut PgConnection,
        versions: &Versions,
        findings: Vec<Findings>,
        indexes: &Indexes,
        work: &Work,
    ) -> Result<()> {
        let (api, Some(first)) = (versions.api(), findings.first()) else { return Ok(()) };
        let unwritten = &work.analyses[work.analyses.partition_point(|&minute| minute < first.minute)..];
        let outdated = outdating::find(tx, versions, &findings, indexes, unwritten).await?;
        links::replace(tx, api, &findings, indexes).await?;
        let (outdated, ()) = tokio::try_join!(outdated, rows::replace(tx, api, &findings))?;
        marks::add(tx, api, &outdated).await?;
        self.pass.has_more |= !outdated.analyses.is_empty();
        self.pass.events += findings.iter().map(|found| found.volume.events).sum::<i64>();
        findings.into_iter().for_each(|found| self.note(found.linked));
        Ok(())
    }

    pub async fn add_relinked(&mut self, tx: &mut PgConnection, api: &str, relinked: Vec<Linked>) -> Result<()> {
        links::replace_lookups(tx, api, &relinked).await?;
        rows::replace_linked(tx, api, &relinked).await?;
        relinked.into_iter().for_each(|linked| self.note(linked));
        Ok(())
    }

    fn note(&mut self, linked: Linked) {
        self.minutes.push(linked.minute);
        self.episode_parts.extend(linked.episodes);
    }

    pub async fn finish(mut self, tx: &mut PgConnection, api: &str) -> Result<Pass> {
        self.minutes.sort();
        episodes::replace(tx, api, &self.minutes, self.episode_parts).await?;
        rollups::sum_now_or_later(tx, api, &self.minutes).await?;
        sqlx::query!("UPDATE apis SET revision = revision + 1 WHERE name = $1", api).execute(tx).await?;
        Ok(self.pass)
    }
}
