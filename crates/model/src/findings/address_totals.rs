//! The traffic of every address, for each minute, hour and day.
//!
//! Most addresses are one end user's device and are never looked for, so they are stored compressed, in
//! [`AddressPart`]s. The few that a ranking could start with are *leading*, and have parts of their own.

use std::net::{IpAddr, Ipv6Addr};
use std::rc::Rc;

use foldhash::HashMap;
use ipnet::IpNet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::packing::{self, Unreadable};
use crate::time::{Grain, Time};

const ENTRIES_IN_A_PART: usize = 512;
/// About so many of the busiest addresses lead, besides all that were refused.
const LEADERS: usize = 256;

/// One address's traffic, or one IPv6 prefix's where the policy groups them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AddressEntry<Name = Rc<str>> {
    pub network: IpNet,
    /// On any route, limited or not.
    pub requests: i64,
    /// The highest count in one window of the policy's first IP limit.
    pub peak: i64,
    /// Requests refused by any IP limit.
    pub refused: i64,
    /// The most journeys with `step` requests in one minute.
    pub users: i64,
    pub asn: Option<u32>,
    /// In order of tenant.
    pub visitors: SmallVec<[Visitor<Name>; 1]>,
}

/// A tenant that had a 2xx from an address.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Visitor<Name> {
    pub tenant: Name,
    /// Whether the address acted as that tenant's server, and not as an end user's device.
    pub is_server: bool,
}

/// The entries of a range of addresses.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "address_parts"))]
pub struct AddressPart {
    pub start: Time,
    /// Of any one of its addresses.
    pub most_requests: i64,
    pub grain: Grain,
    pub is_leading: bool,
    api: String,
    first_address: IpAddr,
    last_address: IpAddr,
    /// The packed [`Columns`].
    entries: Vec<u8>,
}

#[derive(Default, Serialize, Deserialize)]
struct Columns<Name> {
    /// From each address to the next, with IPv4 addresses mapped into IPv6.
    gaps: Vec<u128>,
    prefix_lengths: Vec<u8>,
    requests: Vec<u64>,
    peaks: Vec<u64>,
    refused: Vec<u64>,
    users: Vec<u64>,
    /// Zero for none.
    asns: Vec<u32>,
    visitor_counts: Vec<u32>,
    /// Twice the tenant's position in `tenants`, plus one for a server.
    visitors: Vec<u32>,
    tenants: Vec<Name>,
}

impl<Name: Ord> AddressEntry<Name> {
    /// Adds another time of the same address.
    pub fn add(&mut self, other: Self) {
        self.requests += other.requests;
        self.peak = self.peak.max(other.peak);
        self.refused += other.refused;
        self.users = self.users.max(other.users);
        self.asn = self.asn.max(other.asn);
        if self.visitors != other.visitors {
            let both = self.visitors.drain(..).merge_by(other.visitors, |a, b| a.tenant <= b.tenant);
            let distinct = both.coalesce(|a, b| {
                if a.tenant == b.tenant {
                    Ok(Visitor { is_server: a.is_server || b.is_server, ..a })
                } else {
                    Err((a, b))
                }
            });
            self.visitors = distinct.collect();
        }
    }
}

impl AddressPart {
    /// `entries` must be in order of address.
    pub fn of_minute(api: &str, start: Time, entries: Vec<AddressEntry<&str>>) -> Vec<Self> {
        let threshold = leading_threshold(entries.iter().map(|entry| entry.requests));
        Self::pack(api, Grain::Minute, start, threshold, entries.into_iter())
    }

    /// Sums the parts of some minutes or hours into those of the hour or day that begins at `start`.
    pub fn sum(api: &str, grain: Grain, start: Time, finer: &[Self]) -> Result<Vec<Self>, Unreadable> {
        if finer.iter().map(|part| part.start).all_equal() {
            return Ok(finer.iter().map(|part| Self { grain, start, ..part.clone() }).collect());
        }
        // The finer leaders show about how busy an address must be to lead, without a pass over all the others.
        let leading = finer.iter().filter(|part| part.is_leading);
        let threshold = Self::merge(leading, |entries| leading_threshold(entries.map(|entry| entry.requests)))?;
        Self::merge(finer, |entries| Self::pack(api, grain, start, threshold, entries))
    }

    /// Gives `take` the sum for each address of these parts, in order. Only a few parts are unpacked at a time.
    pub fn merge<'a, T>(
        parts: impl IntoIterator<Item = &'a Self>,
        take: impl FnOnce(&mut dyn Iterator<Item = AddressEntry>) -> T,
    ) -> Result<T, Unreadable> {
        // The parts of one series do not overlap, so one after another they are in order.
        let series = parts.into_iter().into_group_map_by(|part| (part.grain, part.start, part.is_leading));
        let failure = std::cell::Cell::new(None);
        let entries_of = |part: &Self| part.entries().map_err(|error| failure.set(Some(error))).unwrap_or_default();
        let in_order = series.into_values().map(|mut parts| {
            parts.sort_by_key(|part| part.first_address);
            parts.into_iter().flat_map(entries_of)
        });
        let mut sums = in_order.kmerge_by(|a, b| a.network < b.network).peekable().batching(|entries| {
            let mut sum = entries.next()?;
            while let Some(next) = entries.next_if(|next| next.network == sum.network) {
                sum.add(next);
            }
            Some(sum)
        });
        let taken = take(&mut sums);
        drop(sums);
        failure.into_inner().map_or(Ok(taken), Err)
    }

    pub fn entries(&self) -> Result<Vec<AddressEntry>, Unreadable> {
        let columns: Columns<Box<str>> = packing::unpack(&self.entries)?;
        let tenants = Vec::from_iter(columns.tenants.into_iter().map(Rc::<str>::from));
        let visitor = |&code: &u32| Visitor { tenant: tenants[code as usize / 2].clone(), is_server: code % 2 == 1 };
        let mut visitors = columns.visitors.iter().map(visitor);
        let mut bits = 0_u128;
        let entries = columns.gaps.iter().enumerate().map(|(row, &gap)| {
            bits = bits.wrapping_add(gap);
            AddressEntry {
                network: IpNet::new_assert(Ipv6Addr::from_bits(bits).to_canonical(), columns.prefix_lengths[row]),
                requests: columns.requests[row].cast_signed(),
                peak: columns.peaks[row].cast_signed(),
                refused: columns.refused[row].cast_signed(),
                users: columns.users[row].cast_signed(),
                asn: Some(columns.asns[row]).filter(|&asn| asn != 0),
                visitors: visitors.by_ref().take(columns.visitor_counts[row] as usize).collect(),
            }
        });
        Ok(entries.collect())
    }

    /// An address leads if it was refused, or made more than `threshold` requests.
    fn pack<Name: AsRef<str>>(
        api: &str,
        grain: Grain,
        start: Time,
        threshold: i64,
        entries: impl Iterator<Item = AddressEntry<Name>>,
    ) -> Vec<Self> {
        let mut parts = Vec::new();
        let mut close = |entries: &mut Vec<_>, is_leading| {
            parts.extend(Self::new(api, grain, start, is_leading, entries));
            entries.clear();
        };
        let (mut leading, mut others) = (Vec::new(), Vec::new());
        for entry in entries {
            let is_leading = entry.refused > 0 || entry.requests > threshold;
            let unpacked = if is_leading { &mut leading } else { &mut others };
            unpacked.push(entry);
            if unpacked.len() == ENTRIES_IN_A_PART {
                close(unpacked, is_leading);
            }
        }
        close(&mut leading, true);
        close(&mut others, false);
        parts
    }

    /// Nothing, if there is no entry.
    fn new<Name: AsRef<str>>(
        api: &str,
        grain: Grain,
        start: Time,
        is_leading: bool,
        entries: &[AddressEntry<Name>],
    ) -> Option<Self> {
        let mut columns = Columns::<&str>::default();
        let mut positions = HashMap::<&str, u32>::with_capacity_and_hasher(entries.len(), Default::default());
        let mut previous_bits = 0;
        for entry in entries {
            let bits = match entry.network.addr() {
                IpAddr::V4(ip) => ip.to_ipv6_mapped().to_bits(),
                IpAddr::V6(ip) => ip.to_bits(),
            };
            columns.gaps.push(bits.wrapping_sub(previous_bits));
            previous_bits = bits;
            columns.prefix_lengths.push(entry.network.prefix_len());
            columns.requests.push(entry.requests.cast_unsigned());
            columns.peaks.push(entry.peak.cast_unsigned());
            columns.refused.push(entry.refused.cast_unsigned());
            columns.users.push(entry.users.cast_unsigned());
            columns.asns.push(entry.asn.unwrap_or(0));
            columns.visitor_counts.push(entry.visitors.len() as u32);
            for Visitor { tenant, is_server } in &entry.visitors {
                let position = *positions.entry(tenant.as_ref()).or_insert_with(|| {
                    columns.tenants.push(tenant.as_ref());
                    columns.tenants.len() as u32 - 1
                });
                columns.visitors.push(2 * position + u32::from(*is_server));
            }
        }
        Some(Self {
            start,
            most_requests: entries.iter().map(|entry| entry.requests).max()?,
            grain,
            is_leading,
            api: api.into(),
            first_address: entries.first()?.network.network(),
            last_address: entries.iter().map(|entry| entry.network.broadcast()).max()?,
            entries: packing::pack(&columns),
        })
    }
}

/// The count of requests that at most [`LEADERS`] addresses are above.
fn leading_threshold(requests: impl Iterator<Item = i64>) -> i64 {
    requests.k_largest(LEADERS + 1).nth(LEADERS).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;
    use crate::time::MINUTE;

    fn entry(network: IpNet, requests: i64, tenant: &str) -> AddressEntry<&str> {
        let visitors = [Visitor { tenant, is_server: tenant == "b" }].into();
        AddressEntry { network, requests, peak: requests, refused: 0, users: 1, asn: Some(7), visitors }
    }

    #[test]
    fn a_sum_has_the_true_total_of_an_address_that_never_led() {
        let networks = (0..2_000).map(|n| IpNet::from(IpAddr::from(Ipv4Addr::from_bits(n * 999))));
        let networks = Vec::from_iter(networks.chain(["2001:db8::/64".parse().unwrap()]));
        let minute = |minutes: i64, tenant| {
            let entries = networks.iter().zip(1..).map(|(&network, requests)| entry(network, requests, tenant));
            AddressPart::of_minute("shop", Time::from_micros(minutes * MINUTE), entries.collect())
        };
        let minutes = [minute(0, "b"), minute(1, "a"), minute(2, "b")].concat();
        let hour = AddressPart::sum("shop", Grain::Hour, Time::default(), &minutes).unwrap();
        let sums = AddressPart::merge(&hour, |sums| Vec::from_iter(sums)).unwrap();

        assert_eq!(Vec::from_iter(sums.iter().map(|sum| sum.network)), networks);
        assert!(sums.iter().zip(1..).all(|(sum, requests)| (sum.requests, sum.peak) == (3 * requests, requests)));
        let visitors = sums[0].visitors.iter().map(|visitor| (&*visitor.tenant, visitor.is_server));
        assert_eq!(Vec::from_iter(visitors), [("a", false), ("b", true)]);
    }
}
