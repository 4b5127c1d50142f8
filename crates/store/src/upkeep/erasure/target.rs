//! What is to be erased.

use std::net::IpAddr;
use std::ops::Range;

use headroom_model::event::Event;
use ipnet::IpNet;

use crate::filter::Network;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    Tenant(String),
    /// One address, or all those of a network.
    Address(Network),
}

/// A target as text, to look for in other text.
#[derive(Debug, Clone)]
pub struct Name(String);

impl Target {
    pub const fn kind(&self) -> &'static str {
        match self {
            Self::Tenant(_) => "tenant",
            Self::Address(_) => "address",
        }
    }

    pub fn tenant(&self) -> Option<&str> {
        if let Self::Tenant(tenant) = self { Some(tenant) } else { None }
    }

    pub const fn network(&self) -> Option<IpNet> {
        if let Self::Address(Network(network)) = self { Some(*network) } else { None }
    }

    pub fn name(&self) -> Name {
        Name(match self {
            Self::Tenant(tenant) => tenant.to_ascii_lowercase(),
            Self::Address(network) => network.to_string(),
        })
    }

    pub fn owns(&self, event: &Event) -> bool {
        match self {
            Self::Tenant(tenant) => event.tenant == Some(tenant),
            Self::Address(_) => [event.ip, event.client_ip].into_iter().flatten().any(|ip| self.contains(ip)),
        }
    }

    pub fn contains(&self, ip: IpAddr) -> bool {
        self.network().is_some_and(|network| network.contains(&ip))
    }
}

impl Name {
    /// Where it stands as a word of its own, in either case: `acme` is in `Acme-batch`, and not in `acmes`.
    pub fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        let stands_alone = |place: &Range<usize>| {
            !text[..place.start].ends_with(char::is_alphanumeric)
                && !text[place.end..].starts_with(char::is_alphanumeric)
        };
        let lower = text.to_ascii_lowercase();
        lower.match_indices(&self.0).map(|(start, name)| start..start + name.len()).filter(stands_alone).collect()
    }

    pub fn is_in(&self, text: &str) -> bool {
        !self.places_in(text).is_empty()
    }
}
