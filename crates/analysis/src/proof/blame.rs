//! Whether the requests that used up an address's limit were those of the person who is told about it.
//!
//! Anyone may share an address, and a refusal by IP often names no tenant. So a caller is blamed only when its
//! tenant or its API key is on most of those requests.

use std::collections::BTreeMap;

use headroom_model::cause::Cause;
use headroom_model::request::Request;
use headroom_model::route::Role;
use itertools::{Itertools, chain};

use crate::summary::owners::Owners;

/// Who made most of the requests behind a cause.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    /// The one who is told.
    Recipient,
    /// Other tenants at the same address.
    Neighbours,
    /// The log does not say, but nothing in it sets those requests apart from the recipient's.
    PossiblyRecipient,
    /// The address has several callers, and the log does not say which of them is the recipient.
    Unknown,
}

/// What the log shows of the one who is told.
#[derive(Debug, Clone, Copy, Default)]
pub struct Recipient<'a> {
    pub tenant: Option<&'a str>,
    pub key: Option<&'a str>,
    pub user_agent: Option<&'a str>,
    /// Whether its refused request was a status read. A run of refusals has no one answer.
    pub is_polling: Option<bool>,
}

/// How many requests each sender had let through in one window.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Senders(BTreeMap<Sender, i64>);

/// All that could tell one caller's request from another's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Sender {
    tenant: Option<String>,
    key: Option<String>,
    user_agent: Option<String>,
    failed_authentication: bool,
    is_polling: bool,
}

impl Senders {
    pub(crate) fn of<'a>(admitted: impl Iterator<Item = &'a Request<'a>>, owners: &Owners<'a>) -> Self {
        let mut senders = BTreeMap::new();
        for request in admitted {
            let sender = Sender {
                tenant: owners.tenant(request).map(String::from),
                key: request.key.map(String::from),
                user_agent: request.user_agent().map(String::from),
                failed_authentication: request.failed_authentication(),
                is_polling: request.role() == Some(Role::Status),
            };
            *senders.entry(sender).or_default() += request.weight();
        }
        Self(senders)
    }

    /// `earlier` requests still counted in a long window, and whose they were is not kept.
    pub fn blame(&self, cause: Cause, recipient: Recipient, earlier: i64) -> Blame {
        let all = self.requests_behind(cause, |_| true) + earlier;
        let own = self.requests_behind(cause, |sender| sender.is(recipient));
        let neighbours = self.requests_behind(cause, |sender| sender.is_of_another_tenant(recipient));
        if 2 * own > all {
            return Blame::Recipient;
        }
        if 2 * neighbours > all {
            return Blame::Neighbours;
        }
        let may_be_recipient = match cause {
            // The job with the wrong key is seldom the one that gets locked out, and is often the same customer's.
            Cause::AuthLockout => true,
            Cause::Polling if recipient.is_polling == Some(false) => false,
            _ if 2 * (own + earlier) > all => true,
            _ => self.look_like_one_caller(recipient),
        };
        if may_be_recipient { Blame::PossiblyRecipient } else { Blame::Unknown }
    }

    /// How many of the requests behind a cause were made by the senders that pass a test.
    fn requests_behind(&self, cause: Cause, test: impl Fn(&Sender) -> bool) -> i64 {
        let passing = self.0.iter().filter(|(sender, _)| sender.is_behind(cause) && test(sender));
        passing.map(|(_, requests)| requests).sum()
    }

    fn look_like_one_caller(&self, recipient: Recipient) -> bool {
        let agree_on = |name: fn(&Sender) -> Option<&str>, recipients: Option<&str>| {
            chain(self.0.keys().filter_map(name), recipients).all_equal()
        };
        let all_authenticate_alike = self.0.keys().map(|sender| sender.failed_authentication).all_equal();
        all_authenticate_alike
            && agree_on(|sender| sender.tenant.as_deref(), recipient.tenant)
            && agree_on(|sender| sender.key.as_deref(), recipient.key)
            && agree_on(|sender| sender.user_agent.as_deref(), recipient.user_agent)
    }
}

impl Sender {
    const fn is_behind(&self, cause: Cause) -> bool {
        match cause {
            Cause::AuthLockout | Cause::BadKey => self.failed_authentication,
            Cause::Polling => self.is_polling,
            _ => true,
        }
    }

    fn is(&self, recipient: Recipient) -> bool {
        let has_its_tenant = self.tenant.is_some() && self.tenant.as_deref() == recipient.tenant;
        let has_its_key = self.key.is_some() && self.key.as_deref() == recipient.key;
        has_its_tenant || has_its_key
    }

    /// Another key or user agent shows nothing, since one customer may have several.
    fn is_of_another_tenant(&self, recipient: Recipient) -> bool {
        self.tenant.as_deref().zip(recipient.tenant).is_some_and(|(own, recipients)| own != recipients)
    }
}
