//! Keeps alerts from being sent into the network that Headroom runs in.
//!
//! A name is judged by the addresses that it resolves to as the connection is made, so one that
//! changes after it was added gains nothing.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::{Arc, LazyLock};

use headroom_store::access::ValidationError;
use headroom_store::filter::Network;
use reqwest::Url;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};

pub const SETTING: &str = "HEADROOM_PRIVATE_DESTINATIONS";
pub const REFUSAL: &str = "the address is private, and HEADROOM_PRIVATE_DESTINATIONS does not list it";
const MAX_URL_BYTES: usize = 2_048;

/// The special-purpose ranges of IPv4 and of IPv6's global unicast, and the address of Azure's host agent.
static SPECIAL: LazyLock<Vec<Network>> = LazyLock::new(|| {
    let ranges = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16 169.254.0.0/16 172.16.0.0/12 \
                  192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 \
                  203.0.113.0/24 224.0.0.0/3 2001::/23 2001:db8::/32 2002::/16 3fff::/20";
    ranges.split_whitespace().map(|range| range.parse().expect("each is a range")).collect()
});

/// The public internet, and these private ranges.
#[derive(Debug, Clone, Default)]
pub struct Reach(pub Arc<[Network]>);

impl Reach {
    /// Checks all that can be known without resolving a name. The client resolves no literal address.
    pub fn check(&self, url: &str) -> Result<Url, ValidationError> {
        let url = Url::parse(url.trim()).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES);
        let url = url.ok_or(ValidationError::NotAUrl)?;
        match url.host_str().unwrap_or_default().trim_matches(['[', ']']).parse() {
            Ok(ip) if !self.includes(ip) => Err(ValidationError::PrivateAddress),
            _ => Ok(url),
        }
    }

    fn includes(&self, ip: IpAddr) -> bool {
        let ip = ip.to_canonical();
        is_public(ip) || self.0.iter().any(|Network(range)| range.contains(&ip))
    }
}

impl Resolve for Reach {
    fn resolve(&self, name: Name) -> Resolving {
        let reach = self.clone();
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let allowed = Vec::from_iter(found.filter(|address| reach.includes(address.ip())));
            if allowed.is_empty() { Err(REFUSAL.into()) } else { Ok(Box::new(allowed.into_iter()) as Addrs) }
        })
    }
}

fn is_public(ip: IpAddr) -> bool {
    let is_ordinary = !SPECIAL.iter().any(|Network(range)| range.contains(&ip));
    let IpAddr::V6(ip) = ip else { return is_ordinary };
    match ip.segments() {
        // NAT64 leads to the IPv4 address that it ends in.
        [0x64, 0xff9b, 0, 0, 0, 0, ..] => is_public(Ipv4Addr::from_bits(ip.to_bits() as u32).into()),
        [0x2000..0x4000, ..] => is_ordinary,
        _ => false,
    }
}

/// These only classify: nothing is resolved or connected to.
#[cfg(test)]
mod tests {
    use super::*;

    fn included<'a>(reach: &Reach, addresses: &'a str) -> Vec<&'a str> {
        addresses.split_whitespace().filter(|ip| reach.includes(ip.parse().unwrap())).collect()
    }

    #[test]
    fn only_public_addresses_are_within_reach_by_default() {
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.31.255.255 192.168.0.1 \
                       198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 \
                       64:ff9b:1::1 2001::1 2002:a00:1:: fc00::1 fd12::1 fe80::1 fec0::1 ff02::1";
        assert_eq!(included(&Reach::default(), private), [""; 0]);
        let public = "11.0.0.1 100.128.0.1 172.32.0.1 223.255.255.1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2600::1";
        assert_eq!(included(&Reach::default(), public).join(" "), public);
    }

    #[test]
    fn a_listed_range_lets_in_no_other() {
        let reach = Reach(["10.1.0.0/16".parse().unwrap()].into());
        assert_eq!(included(&reach, "10.1.2.3 ::ffff:10.1.2.3 10.2.0.1 127.0.0.1"), ["10.1.2.3", "::ffff:10.1.2.3"]);
    }

    #[test]
    fn an_address_in_a_url_is_known_however_it_is_spelt() {
        let check = |url: &str| Reach::default().check(url).err();
        for host in [
            "127.0.0.1",
            "127.1",
            "2130706433",
            "0x7f.0.0.1",
            "0177.0.0.1",
            "127.0.0.1.",
            "[::1]",
            "[::ffff:7f00:1]",
            "example.com@127.0.0.1",
        ] {
            assert_eq!(check(&format!("https://{host}/hook")), Some(ValidationError::PrivateAddress), "{host}");
        }
        assert_eq!(["example.com/hook", "ftp://example.com", ""].map(check), [Some(ValidationError::NotAUrl); 3]);
        assert_eq!(check(" https://example.com/hook "), None);
    }
}
