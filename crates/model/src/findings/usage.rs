//! Tenants' use of their limits.
//!
//! Most tenants send a request every few minutes, so a row for each tenant and minute would cost far more than the
//! events do. The entries of one minute, hour or day are therefore stored together, in [`UsagePart`]s.

use foldhash::HashMap;
use itertools::Itertools;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::packing::FORMAT;
use crate::time::{Grain, Time};

/// A window that goes above this share of its limit is near it.
pub const NEAR_LIMIT_PCT: i64 = 80;
/// A part ends after about so many owners.
const OWNERS_IN_A_PART: u64 = 48;
/// Or at so many entries, to stay within a page of Postgres.
const MOST_ENTRIES: usize = 160;

/// One tenant's use of one limit, for one key if the limit counts by key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Usage<'a> {
    /// Null for a key whose tenant the log does not name.
    pub tenant: Option<&'a str>,
    pub key: Option<&'a str>,
    pub limit: &'a str,
    pub measures: Measures,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Measures {
    /// Requests that reached the limit.
    pub requests: i64,
    /// Those of them that it refused.
    pub refused: i64,
    /// The most requests in one window for one subject, or the most tokens missing from its bucket.
    pub peak: i64,
    /// Windows that went above 80% of the limit.
    pub windows_near: i64,
    /// From each window's first refusal to its reset.
    pub blocked_ms: i64,
    /// The most addresses that they came from in one minute.
    pub addresses: i64,
}

impl Measures {
    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self {
            requests: self.requests + other.requests,
            refused: self.refused + other.refused,
            peak: self.peak.max(other.peak),
            windows_near: self.windows_near + other.windows_near,
            blocked_ms: self.blocked_ms + other.blocked_ms,
            addresses: self.addresses.max(other.addresses),
        }
    }
}

/// The entries of a range of owners, for one minute, hour or day. The `usage` view unpacks them in SQL.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "usage_parts"))]
pub struct UsagePart {
    pub start: Time,
    pub highest_peak: i64,
    pub grain: Grain,
    format: i16,
    api: String,
    first_owner: String,
    last_owner: String,
    /// Each tenant, key and limit that the entries name.
    names: Vec<String>,
    /// An [`Entry`] after another, each number as a LEB128 varint.
    numbers: Vec<u8>,
}

/// The positions of a tenant, key and limit among the names, counted from one and zero for none. Then the measures.
type Entry = ([u32; 3], [u64; 6]);

impl<'a> Usage<'a> {
    /// The tenant or, if the log names none, the key.
    #[inline]
    pub fn owner(&self) -> &'a str {
        self.tenant.or(self.key).unwrap_or_default()
    }

    /// What entries are sorted by. No two entries of one minute have the same.
    #[inline]
    pub fn order(&self) -> (&'a str, bool, Option<&'a str>, &'a str) {
        (self.owner(), self.tenant.is_some(), self.key, self.limit)
    }
}

impl UsagePart {
    /// `entries` must be in [order](Usage::order).
    pub fn pack(api: &str, grain: Grain, start: Time, entries: &[Usage]) -> Vec<Self> {
        // Parts end at names and not at counts, so a new tenant changes one part and leaves the later ones as they are.
        let ends_part = |owner: &str| xxh3_64(owner.as_bytes()).is_multiple_of(OWNERS_IN_A_PART);
        let runs = entries.chunk_by(|a, b| a.owner() == b.owner() || !ends_part(a.owner()));
        runs.flat_map(|run| run.chunks(MOST_ENTRIES)).map(|entries| Self::new(api, grain, start, entries)).collect()
    }

    /// Sums the parts of some minutes or hours into those of the hour or day that begins at `start`.
    pub fn sum(api: &str, grain: Grain, start: Time, finer: &[Self]) -> Vec<Self> {
        let mut sums = HashMap::<_, Measures>::default();
        for Usage { tenant, key, limit, measures } in finer.iter().flat_map(Self::entries) {
            let sum = sums.entry((tenant, key, limit)).or_default();
            *sum = sum.plus(measures);
        }
        let entries = sums.into_iter().map(|((tenant, key, limit), measures)| Usage { tenant, key, limit, measures });
        Self::pack(api, grain, start, entries.sorted_unstable_by_key(Usage::order).as_slice())
    }

    pub fn entries(&self) -> impl Iterator<Item = Usage<'_>> {
        let name = |position: u32| Some(self.names.get(position.checked_sub(1)? as usize)?.as_str());
        let mut rest = &self.numbers[..];
        std::iter::from_fn(move || {
            let entry: Entry;
            (entry, rest) = postcard::take_from_bytes(rest).ok()?;
            let ([tenant, key, limit], measures) = entry;
            let [requests, refused, peak, windows_near, blocked_ms, addresses] = measures.map(u64::cast_signed);
            let measures = Measures { requests, refused, peak, windows_near, blocked_ms, addresses };
            Some(Usage { tenant: name(tenant), key: name(key), limit: name(limit)?, measures })
        })
    }

    fn new<'a>(api: &str, grain: Grain, start: Time, entries: &[Usage<'a>]) -> Self {
        let mut names = Vec::new();
        let mut positions = HashMap::<&str, u32>::with_capacity_and_hasher(entries.len(), Default::default());
        let mut position_of = |name: &'a str| {
            *positions.entry(name).or_insert_with(|| {
                names.push(name.to_owned());
                names.len() as u32
            })
        };
        let mut numbers = Vec::new();
        for usage in entries {
            let Measures { requests, refused, peak, windows_near, blocked_ms, addresses } = usage.measures;
            let entry: Entry = (
                [usage.tenant, usage.key, Some(usage.limit)].map(|name| name.map_or(0, &mut position_of)),
                [requests, refused, peak, windows_near, blocked_ms, addresses].map(i64::cast_unsigned),
            );
            numbers = postcard::to_extend(&entry, numbers).expect("numbers can always be written to memory");
        }
        let owner = |usage: Option<&Usage>| usage.map(Usage::owner).unwrap_or_default().to_owned();
        Self {
            start,
            highest_peak: entries.iter().map(|usage| usage.measures.peak).max().unwrap_or(0),
            grain,
            format: FORMAT.into(),
            api: api.into(),
            first_owner: owner(entries.first()),
            last_owner: owner(entries.last()),
            names,
            numbers,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usage(tenant: &str, requests: i64) -> Usage<'_> {
        let measures = Measures { requests, peak: requests, blocked_ms: 86_400_000, ..Measures::default() };
        Usage { tenant: Some(tenant), key: None, limit: "daily", measures }
    }

    fn pack(entries: &[Usage]) -> Vec<UsagePart> {
        UsagePart::pack("shop", Grain::Minute, Time::default(), entries)
    }

    #[test]
    fn entries_come_back_whole_and_a_new_tenant_changes_few_parts() {
        let tenants = Vec::from_iter((0..5_000).map(|n| format!("tenant-{n:04}")));
        let entries = Vec::from_iter(tenants.iter().zip(0..).map(|(tenant, requests)| usage(tenant, requests)));
        let (all, without_first) = (pack(&entries), pack(&entries[1..]));
        assert_eq!(Vec::from_iter(all.iter().flat_map(UsagePart::entries)), entries);
        assert!(all.len() > 50 && all.iter().filter(|part| !without_first.contains(part)).count() <= 2);
    }

    #[test]
    fn a_sum_adds_requests_and_keeps_the_highest_peak() {
        let minutes = [pack(&[usage("a", 2), usage("b", 7)]), pack(&[usage("a", 3)])].concat();
        let hour = UsagePart::sum("shop", Grain::Hour, Time::default(), &minutes);
        let sums = hour.iter().flat_map(UsagePart::entries);
        let sums = sums.map(|usage| (usage.owner(), usage.measures.requests, usage.measures.peak));
        assert_eq!(Vec::from_iter(sums), [("a", 5, 3), ("b", 7, 7)]);
    }
}
