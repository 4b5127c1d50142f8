//! An analysis's inputs as they are in Postgres.

use std::collections::BTreeMap;

use headroom_analysis::link::{JourneyIndex, KeyIndex};
use headroom_model::time::Minute;
use sqlx::PgConnection;

use super::{Archive, Carries, Reach, links};
use crate::blocks::{self, BlocksByMinute};
use crate::error::Result;

pub(super) struct Stored<'a> {
    pub tx: &'a mut PgConnection,
    pub api: &'a str,
}

impl Archive for Stored<'_> {
    async fn blocks(&mut self, minutes: &[Minute], known: BlocksByMinute) -> Result<BlocksByMinute> {
        blocks::fetch_reusing(&mut *self.tx, self.api, minutes, known).await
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
