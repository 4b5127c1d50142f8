//! Samples a tenant's recent minutes from blocks.

use headroom_analysis::traffic_profile;
use headroom_analysis::traffic_profile::ProfileSample;
use headroom_model::time::{DAY, Period, Time};
use headroom_model::traffic_profile::TrafficProfile;
use itertools::Itertools;
use rayon::prelude::*;

use super::StaffReader;
use crate::blocks::{self, LoadedMinute};
use crate::error::Result;
use crate::{compute, now};

/// A minute is read with its neighbours and with every tenant's events, so a busy API gives fewer.
const MOST_MINUTES: i64 = 200;
const FEWEST_MINUTES: usize = 3;
const EVENTS: i64 = 1_000_000;

impl StaffReader {
    /// The last 7 days or, if the data is older, its own last 7.
    pub async fn last_week(&self) -> Result<Period> {
        let end = self.extent().await?.period().map_or_else(now, |data| data.to);
        Ok(Period { from: end - 7 * DAY, to: end })
    }

    /// Nothing, if none of the tenant's users was seen in the last week.
    pub async fn habits(&self, tenant: &str) -> Result<Option<TrafficProfile>> {
        let week = self.last_week().await?;
        // By hash, since even steps through the minutes could keep time with an hourly job.
        let active = sqlx::query!(
            r#"SELECT start, events FROM (
                   SELECT start, events FROM volume
                   WHERE api = $1 AND grain = 'minute' AND partial_minutes = 0 AND start >= $3 AND start < $4
                   ORDER BY hashint8(extract(epoch FROM start)::bigint) OFFSET 0
               ) shuffled
               -- The offsets have it test one minute at a time, and stop once it has enough.
               WHERE EXISTS (SELECT FROM usage WHERE api = $1 AND tenant = $2 AND grain = 'minute' AND start = shuffled.start OFFSET 0)
               LIMIT $5"#,
            self.api(),
            self.tenant(Some(tenant))?,
            week.from,
            week.to,
            MOST_MINUTES,
        );
        let (active, mut events) = (active.fetch_all(&self.pool).await?, 0);
        let affordable = active.iter().map(|row| row.events).take_while(|more| {
            events += more;
            events <= EVENTS
        });
        let minutes =
            active.iter().take(affordable.count().max(FEWEST_MINUTES)).map(|row| Time::minute(row.start)).collect_vec();

        let read = minutes.iter().flat_map(|minute| minute.with_neighbours()).sorted().dedup().collect_vec();
        let blocks = blocks::fetch(&self.pool, self.api(), &read).await?;
        // The names in the result must be those that a launch is checked against.
        let (policy, tenant) = (self.policy_at(now()).clone(), tenant.to_owned());
        compute(move || {
            let samples = minutes.par_iter().map(|minute| {
                let [previous, current, next] =
                    minute.with_neighbours().map(|read| LoadedMinute::new(&policy, read, &blocks));
                Ok(ProfileSample::of(
                    &policy,
                    *minute,
                    [previous?.requests(), current?.requests(), next?.requests()],
                    &tenant,
                ))
            });
            Ok(traffic_profile::of_samples(&samples.collect::<Result<Vec<_>>>()?))
        })
        .await
    }
}
