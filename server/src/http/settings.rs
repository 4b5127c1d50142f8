//! What the server takes from its environment.

use std::net::SocketAddr;

use anyhow::{Result, anyhow};
use headroom_store::Network;

use super::PublicUrl;
use super::oidc::Provider;
use crate::cli::setting;

/// The default address can be reached only through a proxy on this host.
const LOOPBACK: &str = "127.0.0.0/8,::1";

pub struct Settings {
    pub url: PublicUrl,
    pub(super) trusted_proxies: Vec<Network>,
    pub(super) provider: Option<Provider>,
}

impl Settings {
    pub fn from_env(listening: SocketAddr) -> Result<Self> {
        let (url, proxies) = (PublicUrl::new(listening)?, setting("HEADROOM_TRUSTED_PROXIES"));
        let proxies =
            proxies.as_deref().unwrap_or(LOOPBACK).split([',', ' ']).filter(|range| !["", "none"].contains(range));
        let proxies =
            proxies.map(|range| range.parse().map_err(|why| anyhow!("HEADROOM_TRUSTED_PROXIES: `{range}`: {why}")));
        Ok(Self { trusted_proxies: proxies.collect::<Result<_>>()?, provider: Provider::from_env(&url)?, url })
    }
}
