//! Ranks addresses by their true totals: the most refused first, and then the busiest.
//!
//! A period may have millions, so a ranking starts from the leading parts. Those hold every refusal, and the other
//! parts show how many requests an address can have made besides. Only if that could change the ranking's members
//! is every part read.

use std::cmp::Reverse;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use foldhash::HashMap;
use headroom_model::findings::{AddressEntry, AddressPart};
use headroom_model::time::Period;
use ipnet::IpNet;
use itertools::Itertools;
use serde::Serialize;

use super::StaffReader;
use super::buckets::Span;
use crate::compute;
use crate::error::Result;
use crate::filter::Network;

/// A reading of every part holds about so many in memory at once.
const PARTS_AT_A_TIME: usize = 2_000;
const LOWEST: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);
const HIGHEST: IpAddr = IpAddr::V6(Ipv6Addr::from_bits(u128::MAX));

/// An address's traffic in a period.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct AddressTotal {
    #[schema(value_type = String)]
    pub network: IpNet,
    pub requests: i64,
    /// The highest count in one window of the policy's first IP limit.
    pub peak: i64,
    pub refused: i64,
    /// The most end users in one minute.
    pub users: i64,
    pub asn: Option<i64>,
}

/// Figures for all the addresses of a period, however few of them a list shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct AddressCount {
    pub addresses: i64,
    /// Those of them that an IP limit refused.
    pub refused: i64,
    /// The most end users at one address in one minute.
    pub users: i64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AddressRanking {
    pub items: Vec<AddressTotal>,
    /// Whether the period has other addresses too.
    pub is_cut: bool,
    /// How many addresses an IP limit refused, listed or not.
    pub refused: i64,
}

impl AddressTotal {
    fn of(entry: AddressEntry) -> Self {
        let AddressEntry { network, requests, peak, refused, users, asn, .. } = entry;
        Self { network, requests, peak, refused, users, asn: asn.map(i64::from) }
    }

    fn add(&mut self, other: &Self) {
        self.requests += other.requests;
        self.peak = self.peak.max(other.peak);
        self.refused += other.refused;
        self.users = self.users.max(other.users);
        self.asn = self.asn.max(other.asn);
    }

    const fn rank(&self) -> (Reverse<i64>, Reverse<i64>, IpNet) {
        (Reverse(self.refused), Reverse(self.requests), self.network)
    }
}

impl StaffReader {
    /// The first `most`, of all addresses or of those within a range.
    pub async fn addresses(&self, period: Period, within: Option<Network>, most: usize) -> Result<AddressRanking> {
        if within.is_none()
            && let Some(ranking) = self.ranking_from_leaders(&self.spans(period), most).await?
        {
            return Ok(ranking);
        }
        let (items, count) = self.addresses_and_count(period, within, most).await?;
        Ok(AddressRanking { is_cut: count.addresses > items.len() as i64, refused: count.refused, items })
    }

    /// The same, with figures for all of them. It reads every part, a slice of the address space at a time.
    pub async fn addresses_and_count(
        &self,
        period: Period,
        within: Option<Network>,
        most: usize,
    ) -> Result<(Vec<AddressTotal>, AddressCount)> {
        let spans = self.spans(period);
        let within = within.map(|network| self.as_counted(network, period));
        let (lowest, highest) = within.map_or((LOWEST, HIGHEST), |range| (range.network(), range.broadcast()));
        let starts = sqlx::query_scalar!(
            r#"SELECT first_address AS "first!: IpAddr" FROM address_parts_in($1, $2)
               WHERE first_address > $3 AND first_address <= $4 ORDER BY 1"#,
            self.api(),
            spans as _,
            lowest as _,
            highest as _,
        );
        let starts = starts.fetch_all(&self.pool).await?;
        let cuts = starts.into_iter().step_by(PARTS_AT_A_TIME).skip(1).dedup().collect_vec();

        let (mut items, mut count) = (Vec::new(), AddressCount::default());
        for (position, &from) in [&lowest].into_iter().chain(&cuts).enumerate() {
            let next = cuts.get(position).copied();
            let parts = self.address_parts(&spans, from, next.unwrap_or(highest)).await?;
            (items, count) = compute(move || {
                let is_in_slice =
                    |network: IpNet| network.addr() >= from && next.is_none_or(|next| network.addr() < next);
                let is_wanted =
                    |network: IpNet| is_in_slice(network) && within.is_none_or(|range| range.contains(&network));
                AddressPart::merge(&parts, |entries| {
                    for total in entries.filter(|entry| is_wanted(entry.network)).map(AddressTotal::of) {
                        count.addresses += 1;
                        count.refused += i64::from(total.refused > 0);
                        count.users = count.users.max(total.users);
                        items.push(total);
                    }
                })?;
                Ok((first_ranked(items, most), count))
            })
            .await?;
        }
        Ok((items, count))
    }

    /// Nothing, if an address that never led could belong in it.
    async fn ranking_from_leaders(&self, spans: &[Span], most: usize) -> Result<Option<AddressRanking>> {
        // One statement sees one snapshot, so no pass can fall between the leaders and the bound on the others.
        let found = sqlx::query!(
            r#"SELECT ARRAY(SELECT part FROM address_parts_in($1, $2) part WHERE is_leading) AS "leading!: Vec<AddressPart>",
                   (SELECT coalesce(sum(most), 0)::bigint FROM (
                       SELECT max(most_requests) AS most FROM address_parts_in($1, $2) WHERE NOT is_leading GROUP BY grain, start
                   ) by_span) AS "most_unseen!""#,
            self.api(),
            spans as _,
        );
        let found = found.fetch_one(&self.pool).await?;
        let (leading, most_unseen) = (found.leading, found.most_unseen);
        let mut leaders = compute(move || {
            let leaders = AddressPart::merge(&leading, |entries| Vec::from_iter(entries.map(AddressTotal::of)))?;
            Ok(first_ranked(leaders, usize::MAX))
        })
        .await?;
        let refused = leaders.iter().filter(|total| total.refused > 0).count() as i64;
        if most_unseen == 0 {
            return Ok(Some(AddressRanking {
                is_cut: leaders.len() > most,
                refused,
                items: first_ranked(leaders, most),
            }));
        }
        let last = leaders.get(most.saturating_sub(1)).map(|last| (last.refused, last.requests));
        let Some(last) = last.filter(|&last| last > (0, most_unseen) && leaders.len() > most) else { return Ok(None) };
        leaders.retain(|total| (total.refused, total.requests + most_unseen) >= last);
        let candidates = self.with_other_parts(spans, leaders).await?;
        Ok(Some(AddressRanking { items: first_ranked(candidates, most), is_cut: true, refused }))
    }

    /// Adds what these addresses did at the times when they did not lead.
    async fn with_other_parts(&self, spans: &[Span], totals: Vec<AddressTotal>) -> Result<Vec<AddressTotal>> {
        // `width_bucket` is a binary search, for the last of the addresses that is not past the part's end.
        let parts = sqlx::query_scalar!(
            r#"SELECT part AS "part!" FROM address_parts_in($1, $2) part
               WHERE NOT is_leading AND ($3::inet[])[width_bucket(last_address, $3::inet[])] >= first_address"#,
            self.api(),
            spans as _,
            totals.iter().map(|total| total.network.addr()).sorted().collect_vec() as _,
        );
        let parts = parts.fetch_all(&self.pool).await?;
        compute(move || {
            let mut totals = HashMap::from_iter(totals.into_iter().map(|total| (total.network, total)));
            for part in parts {
                for entry in part.entries()? {
                    if let Some(total) = totals.get_mut(&entry.network) {
                        total.add(&AddressTotal::of(entry));
                    }
                }
            }
            Ok(totals.into_values().collect())
        })
        .await
    }
}

fn first_ranked(mut totals: Vec<AddressTotal>, most: usize) -> Vec<AddressTotal> {
    if totals.len() > most {
        totals.select_nth_unstable_by_key(most, AddressTotal::rank);
        totals.truncate(most);
    }
    totals.sort_unstable_by_key(AddressTotal::rank);
    totals
}
