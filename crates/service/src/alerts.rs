//! What a destination is told, and where an alert's evidence is.

use headroom_model::alerts::{Alert, Evidence, Trouble};
use headroom_model::time::Period;
use headroom_store::alerts::Notice;
use headroom_store::filter::{Filter, Group};

use crate::links::Links;
use crate::text::Locale;

/// Sets a name that came from a log apart from the words around it.
pub type Quote = fn(&str) -> String;

pub struct Message {
    pub text: String,
    pub url: String,
    pub link_label: String,
}

impl Message {
    pub const IN_QUOTES: Quote = |name| format!("“{name}”");

    /// `site` is the installation's public address.
    pub fn new(notice: Notice, alert: Option<&Alert>, language: &str, site: &str, quote: Quote) -> Self {
        let locale = Locale { language: language.parse().unwrap_or_default(), ..Locale::default() };
        let path = |alert: &Alert| evidence(&Links::new(&alert.api, &Filter::default()), &alert.trouble);
        Self {
            text: locale.notice(notice, alert, quote),
            url: format!("{site}{}", alert.map_or_else(|| "/".into(), path)),
            link_label: say!(locale, if alert.is_some() { "alert-evidence" } else { "alert-open-site" }),
        }
    }
}

pub fn evidence(links: &Links, Trouble { evidence, limit, subject, since, last_seen, .. }: &Trouble) -> String {
    let links = links.around(Period { from: *since, to: *last_seen + 1 });
    let (limit, name) = (limit.as_deref().unwrap_or_default(), subject.as_deref().unwrap_or_default());
    match evidence {
        Evidence::NearLimit { key: Some(key), .. } => links.key(Some(name).filter(|name| name != key), key),
        Evidence::NearLimit { key: None, .. } => links.tenant(name),
        Evidence::LostJourneys { .. } => links.episode_at(limit, name, *since, None),
        Evidence::IdempotencySpike { .. } => {
            links.hits(Filter { tenant: subject.clone(), group: Some(Group::Idempotency), ..Filter::default() })
        }
        Evidence::Drift { .. } => links.to("", Filter::default()),
        Evidence::SilentSource => links.to("source", Filter { source: subject.clone(), ..Filter::default() }),
    }
}
