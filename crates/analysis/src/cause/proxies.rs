//! Addresses that stand for many clients.

use std::net::{IpAddr, Ipv6Addr};
use std::sync::LazyLock;

use headroom_model::policy::Policy;
use ipnet::IpNet;

/// The address from which every Cloudflare Worker calls a site that is also on Cloudflare.
const CLOUDFLARE_WORKERS: IpAddr = IpAddr::V6(Ipv6Addr::new(0x2a06, 0x98c0, 0x3600, 0, 0, 0, 0, 0x103));

/// As published at <https://www.cloudflare.com/ips/>.
const CLOUDFLARE: &str = "103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 104.16.0.0/13 104.24.0.0/14
    108.162.192.0/18 131.0.72.0/22 141.101.64.0/18 162.158.0.0/15 172.64.0.0/13 173.245.48.0/20
    188.114.96.0/20 190.93.240.0/20 197.234.240.0/22 198.41.128.0/17
    2400:cb00::/32 2405:8100::/32 2405:b500::/32 2606:4700::/32 2803:f800::/32 2a06:98c0::/29 2c0f:f248::/32";

/// As published at <https://api.fastly.com/public-ip-list>.
const FASTLY: &str = "23.235.32.0/20 43.249.72.0/22 103.244.50.0/24 103.245.222.0/23 103.245.224.0/24
    104.156.80.0/20 140.248.64.0/18 140.248.128.0/17 146.75.0.0/17 151.101.0.0/16 157.52.64.0/18
    167.82.0.0/17 167.82.128.0/20 167.82.160.0/20 167.82.224.0/20 172.111.64.0/18 185.31.16.0/22
    199.27.72.0/21 199.232.0.0/16 2a04:4e40::/32 2a04:4e42::/32";

static CDN_RANGES: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let ranges = [CLOUDFLARE, FASTLY].into_iter().flat_map(str::split_whitespace);
    ranges.map(|range| range.parse().expect("the ranges above are valid")).collect()
});

/// Whether all of Cloudflare's Workers call from it, however few of them the log shows.
pub(super) fn is_shared_by_workers(network: IpNet) -> bool {
    network.contains(&CLOUDFLARE_WORKERS)
}

/// Whether it belongs to something that passes requests on, and so hides the address of the client.
pub(super) fn is_proxy(policy: &Policy, network: IpNet) -> bool {
    let is_listed = CDN_RANGES.iter().chain(&policy.proxies).any(|range| range.contains(&network));
    // A Worker is the client itself, so no address is lost.
    is_private(network.addr()) || (is_listed && !is_shared_by_workers(network))
}

/// Carrier-grade NAT's 100.64.0.0/10 is left out: it stands for end users, not for a proxy.
fn is_private(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.is_private() || ip.is_loopback() || ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unique_local() || ip.is_loopback() || ip.is_unicast_link_local(),
    }
}
