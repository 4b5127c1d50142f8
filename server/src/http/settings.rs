//! What the server takes from its environment.

use std::net::SocketAddr;

use anyhow::{Result, anyhow};
use headroom_store::filter::Network;

use super::PublicUrl;
use super::oidc::Provider;
use crate::alerts::WebhookSender;
use crate::cli::setting;

/// The default address can be reached only through a proxy on this host.
const LOOPBACK: &str = "127.0.0.0/8,::1";

pub struct Settings {
    pub url: PublicUrl,
    pub(super) trusted_proxies: Vec<Network>,
    pub(super) provider: Option<Provider>,
    pub(crate) webhook_sender: WebhookSender,
}

impl Settings {
    pub fn from_env(listening: SocketAddr) -> Result<Self> {
        let url = PublicUrl::new(listening)?;
        Ok(Self {
            trusted_proxies: networks("HEADROOM_TRUSTED_PROXIES", LOOPBACK)?,
            provider: Provider::from_env(&url)?,
            webhook_sender: WebhookSender::from_env(url.clone())?,
            url,
        })
    }
}

/// A setting that lists addresses and ranges.
pub fn networks(name: &str, default: &str) -> Result<Vec<Network>> {
    let listed = setting(name);
    let ranges = listed.as_deref().unwrap_or(default).split([',', ' ']).filter(|range| !["", "none"].contains(range));
    ranges.map(|range| range.parse().map_err(|why| anyhow!("{name}: `{range}`: {why}"))).collect()
}
