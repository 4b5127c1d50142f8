//! Every cookie that Headroom sets. All are HttpOnly and, behind https, Secure.

use axum::http::HeaderMap;
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use headroom_store::access::Session;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Staff,
    /// Confined to one API's portal.
    Portal,
    Language,
    /// A sign-in that has gone to the provider and not yet come back.
    Provider,
}

#[derive(Debug, Clone, Copy)]
pub struct Cookies {
    pub is_https: bool,
}

/// Where the browser shows the page that a cookie is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Framing {
    OwnSite,
    /// In a frame on another site.
    CrossSite,
}

impl Framing {
    /// Only the request that loads a frame tells. Later ones come from the page inside it.
    pub fn of(request: &HeaderMap) -> Self {
        let says = |name, value| request.get(name).is_some_and(|header| header == value);
        match says("sec-fetch-dest", "iframe") && says("sec-fetch-site", "cross-site") {
            true => Self::CrossSite,
            false => Self::OwnSite,
        }
    }
}

impl Cookies {
    pub fn get(self, headers: &HeaderMap, purpose: Purpose) -> Option<String> {
        CookieJar::from_headers(headers).get(&self.name(purpose)).map(|cookie| cookie.value().into())
    }

    pub fn make(self, purpose: Purpose, value: &str) -> Cookie<'static> {
        let cookie = Cookie::build((self.name(purpose), value.to_owned())).path("/");
        cookie.http_only(true).same_site(SameSite::Lax).secure(self.is_https).build()
    }

    pub fn of_session(self, Session { secret, grant, .. }: &Session, framing: Framing) -> Cookie<'static> {
        match grant.tenant.as_ref().and(grant.api.as_deref()) {
            Some(api) => self.of_portal(api, secret.reveal(), framing),
            None => self.make(Purpose::Staff, secret.reveal()),
        }
    }

    pub fn of_portal(self, api: &str, value: &str, framing: Framing) -> Cookie<'static> {
        let mut cookie = self.make(Purpose::Portal, value);
        cookie.set_path(format!("/portal/{api}"));
        // Another site's frame gets no Lax cookie. A partitioned one goes to that site's frames and nowhere else.
        if framing == Framing::CrossSite {
            cookie.set_same_site(SameSite::None);
            cookie.set_secure(true);
            cookie.set_partitioned(true);
        }
        cookie
    }

    /// Browsers let no other subdomain set a `__Host-` cookie, but allow it no path of its own.
    fn name(self, purpose: Purpose) -> String {
        let (prefix, name) = match purpose {
            Purpose::Staff => ("__Host-", "session"),
            Purpose::Portal => ("__Secure-", "portal"),
            Purpose::Language => ("__Host-", "language"),
            Purpose::Provider => ("__Host-", "provider"),
        };
        format!("{}headroom_{name}", if self.is_https { prefix } else { "" })
    }
}

pub fn setting(cookie: Cookie<'static>) -> CookieJar {
    CookieJar::new().add(cookie)
}

pub fn removal(mut cookie: Cookie<'static>) -> Cookie<'static> {
    cookie.make_removal();
    cookie
}
