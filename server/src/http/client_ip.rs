//! The address that a request came from, for throttling and the audit log.

use std::net::{IpAddr, SocketAddr};

use axum::extract::{ConnectInfo, FromRequestParts};
use axum::http::request::Parts;
use headroom_store::filter::Network;

use super::{Problem, Server};

#[derive(Debug, Clone, Copy)]
pub struct ClientIp(pub IpAddr);

impl FromRequestParts<Server> for ClientIp {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self, Problem> {
        let ConnectInfo::<SocketAddr>(peer) = parts.extensions.get().ok_or_else(|| Problem::internal("no peer"))?;
        let forwarded = parts.headers.get_all("x-forwarded-for").iter().map(|value| value.to_str().unwrap_or_default());
        Ok(Self(nearest_untrusted(peer.ip(), forwarded, &server.settings.trusted_proxies)))
    }
}

/// Each proxy appends the address that called it, so only what trusted ones wrote can be believed.
fn nearest_untrusted<'a>(
    peer: IpAddr,
    headers: impl DoubleEndedIterator<Item = &'a str>,
    trusted: &[Network],
) -> IpAddr {
    let mut hops = headers.flat_map(|header| header.split(',')).rev().map(str::trim);
    let mut client = peer.to_canonical();
    while trusted.iter().any(|Network(proxy)| proxy.contains(&client)) {
        let address = |hop: &str| hop.parse().or_else(|_| hop.parse().map(|socket: SocketAddr| socket.ip())).ok();
        let Some(hop) = hops.next().and_then(address) else { break };
        client = hop.to_canonical();
    }
    client
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_trusted_proxy_is_believed() {
        let trusted = ["127.0.0.1".parse().unwrap(), "10.0.0.0/8".parse().unwrap()];
        let client =
            |peer: &str, header| nearest_untrusted(peer.parse().unwrap(), [header].into_iter(), &trusted).to_string();
        assert_eq!(client("127.0.0.1", "192.0.2.1, 203.0.113.7:4711, 10.1.1.1"), "203.0.113.7");
        assert_eq!(client("198.51.100.4", "192.0.2.1"), "198.51.100.4");
        assert_eq!(client("::ffff:127.0.0.1", "unknown"), "127.0.0.1");
    }
}
