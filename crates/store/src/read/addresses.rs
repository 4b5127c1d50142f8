//! One address's traffic over time, and who is behind it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::net::IpAddr;

use headroom_model::findings::{AddressPart, AddressUse};
use headroom_model::time::{MINUTE, Period, Time};
use ipnet::IpNet;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::buckets::Span;
use super::{Buckets, StaffReader};
use crate::compute;
use crate::error::Result;
use crate::filter::Network;

const MAX_MINUTES: usize = 60;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct AddressTraffic {
    /// The start of each bucket, its peak window and its refusals.
    #[schema(value_type = Vec<(String, i64, i64)>)]
    pub peaks: Vec<(Time, i64, i64)>,
    /// The latest minutes, newest first.
    pub minutes: Vec<AddressUse>,
    /// Tenants with a 2xx from it, the most often seen first.
    pub tenants: Vec<String>,
}

impl StaffReader {
    /// The tenants that used an address around the time of a refusal that is tied to none of them.
    pub async fn possibly_affected(&self, ip: IpAddr, at: Time) -> Result<Vec<String>> {
        let period = at.minute().period().widened(MINUTE);
        let network = self.as_counted(Network(ip.into()), period);
        Ok(tenants_among(&self.address_uses(&self.spans(period), network).await?))
    }

    pub async fn address_traffic(&self, buckets: Buckets, network: Network) -> Result<AddressTraffic> {
        let network = self.as_counted(network, buckets.period);
        let uses = self.address_uses(&self.bucket_spans(buckets), network).await?;
        let mut peaks = BTreeMap::<Time, (i64, i64)>::new();
        for used in &uses {
            let (peak, refused) = peaks.entry(used.start.floor(buckets.width)).or_default();
            *peak = used.peak.max(*peak);
            *refused += used.refused;
        }
        let mut minutes = self.latest_minutes(&uses, network, MAX_MINUTES).await?;
        self.add_shares(&mut minutes).await?;
        Ok(AddressTraffic {
            peaks: peaks.into_iter().map(|(start, (peak, refused))| (start, peak, refused)).collect(),
            minutes,
            tenants: tenants_among(&uses),
        })
    }

    /// The latest minute in which it made a request.
    pub(super) async fn last_seen(&self, network: Network) -> Result<Option<Time>> {
        let network = self.as_counted(network, Time::PLAUSIBLE);
        let uses = self.address_uses(&self.spans(Time::PLAUSIBLE), network).await?;
        Ok(self.latest_minutes(&uses, network, 1).await?.pop().map(|used| used.start))
    }

    /// The parts that may hold an address from `lowest` to `highest`.
    pub(super) async fn address_parts(
        &self,
        spans: &[Span],
        lowest: IpAddr,
        highest: IpAddr,
    ) -> Result<Vec<AddressPart>> {
        let parts = sqlx::query_scalar!(
            r#"SELECT part AS "part!" FROM address_parts_in($1, $2) part WHERE last_address >= $3 AND first_address <= $4"#,
            self.api(),
            spans as _,
            lowest as _,
            highest as _,
        );
        Ok(parts.fetch_all(&self.pool).await?)
    }

    /// One for each address within `network`, and each minute, hour or day of the spans in which it was seen.
    async fn address_uses(&self, spans: &[Span], network: IpNet) -> Result<Vec<AddressUse>> {
        let parts = self.address_parts(spans, network.network(), network.broadcast()).await?;
        let api = self.api().to_owned();
        compute(move || {
            let by_part = parts.par_iter().map(|part| {
                let within = part.entries()?.into_iter().filter(|entry| network.contains(&entry.network));
                Ok(Vec::from_iter(within.map(|entry| AddressUse::new(&api, part.grain, part.start, &entry))))
            });
            Ok(by_part.collect::<Result<Vec<_>>>()?.concat())
        })
        .await
    }

    /// The latest minutes of these uses, newest first. It looks into their days and hours only as far back as it must.
    async fn latest_minutes(&self, uses: &[AddressUse], network: IpNet, most: usize) -> Result<Vec<AddressUse>> {
        let oldest_first = |uses: &mut Vec<AddressUse>| uses.sort_by_key(|used| (used.start, used.requests));
        let (mut unread, mut minutes) = (uses.to_vec(), Vec::new());
        oldest_first(&mut unread);
        while let Some(latest) = unread.pop_if(|_| minutes.len() < most) {
            let Some(finer) = latest.grain.finer() else {
                minutes.push(latest);
                continue;
            };
            unread.retain(|used| (used.grain, used.start) != (latest.grain, latest.start));
            let span = Span { grain: finer, since: latest.start, until: latest.start + latest.grain.length() };
            let mut within = self.address_uses(&[span], network).await?;
            oldest_first(&mut within);
            unread.extend(within);
        }
        Ok(minutes)
    }

    async fn add_shares(&self, minutes: &mut [AddressUse]) -> Result<()> {
        let refused = minutes.iter().filter(|used| used.refused > 0);
        let (networks, starts): (Vec<_>, Vec<_>) = refused.map(|used| (used.network, used.start)).unzip();
        let stored = sqlx::query_scalar!(
            r#"SELECT addresses AS "row!" FROM unnest($2::inet[], $3::timestamptz[]) AS given (address, minute)
               JOIN addresses ON api = $1 AND network = address AND grain = 'minute' AND start = minute"#,
            self.api(),
            &networks,
            starts as _,
        );
        for row in stored.fetch_all(&self.pool).await? {
            if let Some(used) = minutes.iter_mut().find(|used| (used.network, used.start) == (row.network, row.start)) {
                used.shares = row.shares;
            }
        }
        Ok(())
    }

    /// Widens an IPv6 address to the prefix that the policy counts as one.
    pub(super) fn as_counted(&self, Network(network): Network, period: Period) -> IpNet {
        let bits = network.prefix_len().min(self.policy_during(period).ipv6_prefix());
        if network.addr().is_ipv6() { IpNet::new_assert(network.addr(), bits).trunc() } else { network }
    }
}

/// The most often seen first.
fn tenants_among(uses: &[AddressUse]) -> Vec<String> {
    let counts = uses.iter().flat_map(|used| &used.tenants).counts();
    counts
        .into_iter()
        .sorted_by_key(|&(tenant, count)| (Reverse(count), tenant))
        .map(|(tenant, _)| tenant.clone())
        .collect()
}
