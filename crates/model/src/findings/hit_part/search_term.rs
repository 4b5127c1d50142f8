//! What a hit can be found by, at any time.

use std::net::IpAddr;

use ipnet::IpNet;
use itertools::Itertools;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::findings::Hit;
use crate::request_id;

/// The sizes of network that an address is listed under, the narrowest first.
const IPV4_PREFIXES: [u8; 4] = [32, 24, 16, 8];
const IPV6_PREFIXES: [u8; 4] = [64, 48, 32, 16];

/// A hash of a request id, journey, idempotency key or network. It says which parts are worth reading.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SearchTerm(u32);

impl SearchTerm {
    /// The same for each spelling of the id.
    pub fn id(id: &str) -> Self {
        Self::text(&request_id::plain(id))
    }

    /// For a journey or an idempotency key.
    pub fn text(text: &str) -> Self {
        Self(xxh3_64(text.as_bytes()) as u32)
    }

    /// The term that every address in the network has. Nothing for a network that is too wide to have one.
    pub fn network(network: IpNet) -> Option<Self> {
        let prefix = prefixes_of(network.addr()).into_iter().find(|&prefix| prefix <= network.prefix_len())?;
        Some(Self::prefix(network.addr(), prefix))
    }

    pub const fn hash(self) -> i32 {
        self.0.cast_signed()
    }

    /// The upper half of its hash, which is all that Postgres indexes.
    pub const fn bucket(self) -> i16 {
        (self.0 >> i16::BITS) as i16
    }

    /// In order, and without repeats.
    pub(super) fn all_in(hits: &[&Hit]) -> Vec<Self> {
        let ids = hits.iter().filter_map(|hit| hit.id.as_deref()).map(Self::id);
        let texts = hits.iter().flat_map(|hit| [&hit.journey, &hit.idempotency_key]).flatten();
        let addresses = hits.iter().filter_map(|hit| hit.ip).dedup();
        let networks = addresses.flat_map(|ip| prefixes_of(ip).map(|prefix| Self::prefix(ip, prefix)));
        ids.chain(texts.map(|text| Self::text(text))).chain(networks).sorted_unstable().dedup().collect()
    }

    fn prefix(ip: IpAddr, prefix: u8) -> Self {
        let first_address = match IpNet::new_assert(ip, prefix).network() {
            IpAddr::V4(address) => address.to_ipv6_mapped(),
            IpAddr::V6(address) => address,
        };
        Self(xxh3_64_with_seed(&first_address.octets(), prefix.into()) as u32)
    }
}

const fn prefixes_of(ip: IpAddr) -> [u8; 4] {
    if ip.is_ipv4() { IPV4_PREFIXES } else { IPV6_PREFIXES }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn term(network: &str) -> Option<SearchTerm> {
        SearchTerm::network(network.parse().unwrap())
    }

    #[test]
    fn a_network_is_sought_under_the_narrowest_listed_one_that_holds_it() {
        assert_eq!(term("203.0.113.128/25"), term("203.0.113.0/24"));
        assert_ne!(term("203.0.113.0/32"), term("203.0.113.0/24"));
        assert_eq!(term("2001:db8:1:2::7/128"), term("2001:db8:1:2::/64"));
        assert_eq!(term("10.0.0.0/7"), None);
    }
}
