//! Every cookie that Headroom sets. All are HttpOnly and, behind https, Secure.

use axum::http::HeaderMap;
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use headroom_store::Session;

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

impl Cookies {
    pub fn get(self, headers: &HeaderMap, purpose: Purpose) -> Option<String> {
        CookieJar::from_headers(headers).get(&self.name(purpose)).map(|cookie| cookie.value().into())
    }

    pub fn make(self, purpose: Purpose, value: &str) -> Cookie<'static> {
        let cookie = Cookie::build((self.name(purpose), value.to_owned())).path("/");
        cookie.http_only(true).same_site(SameSite::Lax).secure(self.is_https).build()
    }

    pub fn of_session(self, Session { secret, grant, .. }: &Session, request: &HeaderMap) -> Cookie<'static> {
        match grant.tenant.as_ref().and(grant.api.as_deref()) {
            Some(api) => self.of_portal(api, secret.reveal(), request),
            None => self.make(Purpose::Staff, secret.reveal()),
        }
    }

    pub fn of_portal(self, api: &str, value: &str, request: &HeaderMap) -> Cookie<'static> {
        let mut cookie = self.make(Purpose::Portal, value);
        cookie.set_path(format!("/portal/{api}"));
        // Another site's frame gets no Lax cookie. A partitioned one goes to that site's frames and nowhere else.
        let says = |name, value| request.get(name).is_some_and(|header| header == value);
        if says("sec-fetch-dest", "iframe") && says("sec-fetch-site", "cross-site") {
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
