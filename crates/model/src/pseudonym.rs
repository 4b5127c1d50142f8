//! What the stand-ins for an erased tenant or address look like.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use crate::event::Event;

pub const PREFIX: &str = "erased-";
/// Reserved ranges (RFC 1112 and RFC 9637), from which no request comes.
pub const RANGE_V4: IpNet = IpNet::new_assert(IpAddr::V4(Ipv4Addr::new(240, 0, 0, 0)), 4);
pub const RANGE_V6: IpNet = IpNet::new_assert(IpAddr::V6(Ipv6Addr::new(0x3fff, 0, 0, 0, 0, 0, 0, 0)), 20);

pub fn stands_in_for_caller(event: &Event) -> bool {
    let has_name = [event.tenant, event.key].into_iter().flatten().any(|name| name.starts_with(PREFIX));
    has_name || event.ip.is_some_and(|ip| RANGE_V4.contains(&ip) || RANGE_V6.contains(&ip))
}
