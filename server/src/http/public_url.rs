//! The address that people reach this installation at.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use anyhow::{Result, ensure};
use axum::http::Uri;
use headroom_store::access::Secret;
use headroom_store::filter::Filter;

#[derive(Debug, Clone)]
pub struct PublicUrl(Arc<str>);

impl PublicUrl {
    /// `HEADROOM_PUBLIC_URL`, or else the address listened on.
    pub fn new(mut listening: SocketAddr) -> Result<Self> {
        let Some(url) = crate::cli::setting("HEADROOM_PUBLIC_URL") else {
            if listening.ip().is_unspecified() {
                listening.set_ip(Ipv4Addr::LOCALHOST.into());
            }
            return Ok(Self(format!("http://{listening}").into()));
        };
        let is_origin =
            |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.path() == "/" && uri.query().is_none();
        ensure!(
            url.parse().is_ok_and(is_origin),
            "HEADROOM_PUBLIC_URL must be like https://headroom.example.com, with no path"
        );
        Ok(Self(url.trim_end_matches('/').into()))
    }

    pub fn is_https(&self) -> bool {
        self.0.starts_with("https:")
    }

    pub fn sign_in(&self, secret: &Secret) -> String {
        format!("{self}/sign-in/link?secret={}", secret.reveal())
    }

    /// `locale` may name a language and a time zone.
    pub fn portal(&self, api: &str, tenant: &str, secret: &Secret, locale: &Filter) -> String {
        let query = Filter { tenant: Some(tenant.into()), ..locale.clone() }.to_query();
        format!("{self}/portal/{api}/enter?{query}&secret={}", secret.reveal())
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}
