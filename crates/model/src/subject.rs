//! What a limit counts by.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::net::IpAddr;

use ipnet::{IpNet, Ipv6Net};
use xxhash_rust::xxh3::xxh3_64;

use crate::request::Request;

word! {
    /// The kind of subject that a limit counts by.
    pub enum Per as "scope" { Ip, Tenant, Key }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject<'a> {
    /// One address, or the IPv6 prefix that is counted as one.
    Network(IpNet),
    Name(&'a str),
    /// The log does not say. Such requests are pooled, which bounds what any one of them met.
    Unknown,
}

impl<'a> Subject<'a> {
    #[inline]
    pub fn of(request: &Request<'a>, per: Per, ipv6_prefix: u8) -> Self {
        let known = match per {
            Per::Ip => request.ip.map(|ip| Self::Network(network(ip, ipv6_prefix))),
            Per::Tenant => request.tenant.map(Self::Name),
            Per::Key => request.key.map(Self::Name),
        };
        known.unwrap_or(Self::Unknown)
    }

    /// The same in every process, so it can be stored.
    #[inline]
    pub fn digest(self) -> u64 {
        match self {
            Self::Network(IpNet::V4(network)) => xxh3_64(&network.addr().octets()),
            Self::Network(IpNet::V6(network)) => xxh3_64(&network.addr().octets()),
            Self::Name(name) => xxh3_64(name.as_bytes()),
            Self::Unknown => 0,
        }
    }
}

#[inline]
pub fn network(ip: IpAddr, ipv6_prefix: u8) -> IpNet {
    match ip {
        IpAddr::V4(_) => ip.into(),
        IpAddr::V6(ip) => Ipv6Net::new_assert(ip, ipv6_prefix).trunc().into(),
    }
}

/// Every request is looked up by subject several times, and this takes one write where a derived
/// implementation takes four.
impl Hash for Subject<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Network(IpNet::V4(network)) => state.write_u32(network.addr().to_bits()),
            Self::Network(IpNet::V6(network)) => state.write_u128(network.addr().to_bits()),
            Self::Name(name) => state.write(name.as_bytes()),
            Self::Unknown => {}
        }
    }
}

impl fmt::Display for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Network(one) if one.prefix_len() == one.max_prefix_len() => one.addr().fmt(f),
            Self::Network(prefix) => prefix.fmt(f),
            Self::Name(name) => f.write_str(name),
            Self::Unknown => Ok(()),
        }
    }
}
