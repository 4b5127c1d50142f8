//! Pseudonyms for addresses. Two that shared a counter still do, and two that did not still do not.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use headroom_model::policy::Versions;
use headroom_model::pseudonym;
use headroom_model::subject::Per;
use headroom_model::time::{Minute, Time};
use headroom_store::error::{Error, Result};
use ipnet::IpNet;
use itertools::Itertools;
use sha2::{Digest, Sha256};

/// Each range of pseudonyms, and the widest network that it is asked to take in.
const POOL_V4: (IpNet, u8) = (pseudonym::RANGE_V4, 16);
const POOL_V6: (IpNet, u8) = (pseudonym::RANGE_V6, 32);
const CANDIDATES: usize = 16;

/// Moves a network's addresses to another of the same size.
#[derive(Debug, Clone, Copy)]
pub(super) struct Relocation {
    pub to: IpNet,
    /// The wider network that holds both, if a limit counts by one.
    pub within: Option<IpNet>,
}

impl Relocation {
    pub fn candidates(from: IpNet, versions: &Versions) -> Result<Vec<Self>> {
        let (reserved, widest) = if from.addr().is_ipv4() { POOL_V4 } else { POOL_V6 };
        if from.prefix_len() < widest {
            return Err(Error::Invalid(format!("{from} is too wide to erase; the widest is a /{widest}")));
        }
        let within = counted_network_around(from, versions);
        let pool = within.unwrap_or(reserved);
        let draw = |_| {
            let mut random = [0; 16];
            getrandom::fill(&mut random)?;
            let address = with_host(pool, u128::from_be_bytes(random));
            Ok(IpNet::new_assert(address, from.prefix_len()).trunc())
        };
        let drawn = (0..CANDIDATES).map(draw).collect::<Result<Vec<_>>>()?;
        Ok(drawn.into_iter().unique().filter(|to| *to != from).map(|to| Self { to, within }).collect())
    }

    /// Each host bit is flipped or not by those before it, as in Crypto-PAn, so every common prefix keeps its length.
    pub fn apply(&self, ip: IpAddr, secret: &[u8]) -> IpAddr {
        let flip = |place: u8| {
            let before = bits(ip) >> (place + 1);
            let hash = Sha256::new_with_prefix(secret).chain_update([place]).chain_update(before.to_be_bytes());
            u128::from(hash.finalize()[0] & 1) << place
        };
        let flips: u128 = (0..self.to.max_prefix_len() - self.to.prefix_len()).map(flip).sum();
        with_host(self.to, bits(ip) ^ flips)
    }
}

/// The narrowest one that is wider than `network`, under any version of the policy.
fn counted_network_around(network: IpNet, versions: &Versions) -> Option<IpNet> {
    let starts: Vec<Minute> = versions.changes().chain([Time::default().minute()]).collect();
    let limits = starts.iter().flat_map(|&start| &versions.at(start).limits).filter(|limit| limit.per == Per::Ip);
    let prefix = limits.map(|limit| limit.ipv6_prefix).filter(|&prefix| prefix < network.prefix_len()).max()?;
    network.addr().is_ipv6().then(|| IpNet::new_assert(network.addr(), prefix).trunc())
}

fn bits(ip: IpAddr) -> u128 {
    match ip {
        IpAddr::V4(ip) => ip.to_bits().into(),
        IpAddr::V6(ip) => ip.to_bits(),
    }
}

/// The address in `network` whose host bits are the last of `host`.
fn with_host(network: IpNet, host: u128) -> IpAddr {
    let joined = bits(network.network()) | (host & bits(network.hostmask()));
    match network {
        IpNet::V4(_) => Ipv4Addr::from_bits(joined as u32).into(),
        IpNet::V6(_) => Ipv6Addr::from_bits(joined).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relocated_addresses_have_as_much_in_common_as_before() {
        let relocation = Relocation { to: "3fff:1:2::/48".parse().unwrap(), within: None };
        let addresses = ["2001:db8:7::1", "2001:db8:7::2", "2001:db8:7:1::1", "2001:db8:7:ff00:a:b:c:d"];
        let common = |a, b| (bits(a) ^ bits(b)).leading_zeros();
        for [a, b] in addresses.map(|text| text.parse().unwrap()).into_iter().array_combinations() {
            let [new_a, new_b] = [a, b].map(|ip| relocation.apply(ip, b"secret"));
            assert!(relocation.to.contains(&new_a) && bits(new_a) as u64 != bits(a) as u64);
            assert_eq!(common(new_a, new_b), common(a, b));
        }
    }
}
