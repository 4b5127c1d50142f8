//! Fetches and unpacks each minute's index of journeys, and of idempotency keys.

use std::collections::BTreeMap;

use headroom_analysis::link::{JourneyIndex, KeyIndex};
use headroom_model::packing;
use headroom_model::time::Minute;
use headroom_store::database::Connection;
use headroom_store::derived::links::{self, Packed};
use headroom_store::error::Result;
use headroom_store::minute_ranges::MinuteRanges;
use serde::de::DeserializeOwned;

pub async fn journeys(db: &mut Connection, api: &str, ranges: &MinuteRanges) -> Result<BTreeMap<Minute, JourneyIndex>> {
    unpack(links::journey_indexes(db, api, ranges).await?)
}

pub async fn keys(db: &mut Connection, api: &str, ranges: &MinuteRanges) -> Result<BTreeMap<Minute, KeyIndex>> {
    unpack(links::key_indexes(db, api, ranges).await?)
}

fn unpack<Index: DeserializeOwned>(rows: Vec<Packed>) -> Result<BTreeMap<Minute, Index>> {
    rows.iter().map(|row| Ok((row.minute, packing::unpack(&row.bytes)?))).collect()
}
