//! Measures how a tenant's users behave, from a sample of its recent minutes.

use headroom_analysis::traffic_profile::{self, ProfileSample};
use headroom_model::traffic_profile::TrafficProfile;
use headroom_pipeline::minute::LoadedMinute;
use headroom_store::error::Result;
use headroom_store::read::StaffReader;
use headroom_store::{blocks, compute, now};
use itertools::Itertools;
use rayon::prelude::*;

/// A minute is read with its neighbours and with every tenant's events, so a busy API gives fewer.
const MOST_MINUTES: i64 = 200;
const FEWEST_MINUTES: usize = 3;
const MOST_EVENTS: i64 = 1_000_000;

/// Nothing, if none of the tenant's users was seen in the last week.
pub async fn traffic_profile(reader: &StaffReader, tenant: &str) -> Result<Option<TrafficProfile>> {
    let active = reader.active_minutes(tenant, reader.last_week().await?, MOST_MINUTES).await?;
    let mut events = 0;
    let affordable = active.iter().take_while(|stored| {
        events += stored.events;
        events <= MOST_EVENTS
    });
    let minutes = active.iter().take(affordable.count().max(FEWEST_MINUTES)).map(|stored| stored.minute).collect_vec();
    let read = minutes.iter().flat_map(|minute| minute.with_neighbours()).sorted().dedup().collect_vec();
    let blocks = blocks::read::fetch(&mut *reader.connection().await?, reader.api(), &read).await?;

    // The names in the result must be those that a launch is checked against.
    let (policy, tenant) = (reader.policy_at(now()).clone(), tenant.to_owned());
    compute(move || {
        let samples = minutes.par_iter().map(|&minute| {
            let [previous, current, next] =
                minute.with_neighbours().map(|read| LoadedMinute::new(&policy, read, &blocks));
            Ok(ProfileSample::of(
                &policy,
                minute,
                [previous?.requests(), current?.requests(), next?.requests()],
                &tenant,
            ))
        });
        Ok(traffic_profile::of_samples(&samples.collect::<Result<Vec<_>>>()?))
    })
    .await
}
