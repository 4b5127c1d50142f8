//! Sums minutes into hours and hours into days, so that a long period reads few rows.
//!
//! A busy hour takes longer to sum than a minute does to analyse, so live traffic is summed apart, and less often.
//! Until it is, readers go to the minutes.

use foldhash::HashMap;
use headroom_model::findings::{AddressPart, UsagePart, Volume};
use headroom_model::time::{Grain, Minute, Period, Time};
use headroom_store::compute;
use headroom_store::database::{Connection, Store};
use headroom_store::derived::rollups;
use headroom_store::derived::rows::{self, Replacement};
use headroom_store::error::Result;
use headroom_store::pending::{self, Stage};
use itertools::Itertools;
use rayon::prelude::*;

/// A pass over more hours than this is not live, and readers would be slow to take them all by the minute.
const MOST_HOURS_LEFT_UNSUMMED: usize = 3;
/// The parts of about so many events are in memory at once.
const EVENTS_AT_A_TIME: i64 = 500_000;

/// Sums the hours and days whose minutes have changed.
pub async fn pending_minutes(store: &Store, api: &str) -> Result<()> {
    let mut tx = store.begin().await?;
    rollups::wait_for_turn(&mut tx, api).await?;
    let minutes = pending::take_unsummed(&mut tx, api).await?;
    sum(&mut tx, api, &minutes).await?;
    Ok(tx.commit().await?)
}

/// For the minutes that a pass has changed, which must be in order.
pub(crate) async fn now_or_later(tx: &mut Connection, api: &str, minutes: &[Minute]) -> Result<()> {
    if periods_of(minutes, Grain::Hour).len() <= MOST_HOURS_LEFT_UNSUMMED {
        return pending::add(tx, api, Stage::Sum, minutes).await;
    }
    rollups::wait_for_turn(tx, api).await?;
    sum(tx, api, minutes).await
}

async fn sum(tx: &mut Connection, api: &str, minutes: &[Minute]) -> Result<()> {
    if minutes.is_empty() {
        return Ok(());
    }
    for (finer, grain) in [(Grain::Minute, Grain::Hour), (Grain::Hour, Grain::Day)] {
        let periods = periods_of(minutes, grain);
        let events_before = events_by_start(tx, api, grain, &periods).await?;
        rollups::replace(tx, api, finer, grain, &periods).await?;
        let events = events_by_start(tx, api, grain, &periods).await?;
        for group in in_groups(&periods, &events) {
            let usage: Vec<UsagePart> = rows::fetch(tx, api, finer, group).await?;
            let addresses: Vec<AddressPart> = rows::fetch(tx, api, finer, group).await?;
            let name = api.to_owned();
            let (usage, addresses) = compute(move || sum_parts(&name, grain, usage, addresses)).await?;

            let summed_before = group.iter().copied().filter(|period| events_before.contains_key(&period.from));
            let mut replacement = Replacement::new(tx, api, grain, summed_before);
            replacement.with(usage.iter().collect()).await?;
            replacement.with(addresses.iter().collect()).await?;
        }
    }
    Ok(())
}

fn sum_parts(
    api: &str,
    grain: Grain,
    usage: Vec<UsagePart>,
    addresses: Vec<AddressPart>,
) -> Result<(Vec<UsagePart>, Vec<AddressPart>)> {
    let usage = usage.into_iter().into_group_map_by(|part| part.start.floor(grain.length()));
    let addresses = addresses.into_iter().into_group_map_by(|part| part.start.floor(grain.length()));
    let usage = usage.par_iter().flat_map_iter(|(&start, finer)| UsagePart::sum(api, grain, start, finer));
    let addresses = addresses.par_iter().map(|(&start, finer)| AddressPart::sum(api, grain, start, finer));
    let (usage, addresses) = rayon::join(|| usage.collect(), || addresses.collect::<Result<Vec<_>, _>>());
    Ok((usage, addresses?.into_iter().flatten().collect()))
}

/// The hours or days that hold these minutes, which must be in order.
fn periods_of(minutes: &[Minute], grain: Grain) -> Vec<Period> {
    let starts = minutes.iter().map(|minute| minute.start().floor(grain.length())).dedup();
    starts.map(|start| Period::starting(start, grain.length())).collect()
}

async fn events_by_start(
    tx: &mut Connection,
    api: &str,
    grain: Grain,
    periods: &[Period],
) -> Result<HashMap<Time, i64>> {
    let volumes: Vec<Volume> = rows::fetch(tx, api, grain, periods).await?;
    Ok(volumes.into_iter().map(|volume| (volume.start, volume.events)).collect())
}

fn in_groups<'a>(mut periods: &'a [Period], events: &HashMap<Time, i64>) -> Vec<&'a [Period]> {
    let mut groups = Vec::new();
    while !periods.is_empty() {
        let mut total = 0;
        let fills_group = |period: &Period| {
            total += events.get(&period.from).unwrap_or(&0);
            total >= EVENTS_AT_A_TIME
        };
        let size = periods.iter().position(fills_group).map_or(periods.len(), |last| last + 1);
        groups.extend(periods.split_off(..size));
    }
    groups
}
