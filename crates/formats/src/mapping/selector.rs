//! One place in a line where a field's value may be, and what is done to it on the way.

use std::collections::BTreeMap;
use std::num::{NonZeroI8, NonZeroU8};

use headroom_model::secrets::{LONGEST_PLAIN_NAME, fingerprint};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::{AnyOf, ConditionTable, Field, fields};
use crate::record::{Names, Record, Slot};
use crate::scalar::Scalar;
use crate::secrets::{is_secret_name, squashed};

/// As a source file spells it.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SelectorTable {
    pub from: String,
    pub followed_by: Option<String>,
    hop: Option<NonZeroI8>,
    word: Option<NonZeroU8>,
    query: Option<String>,
    #[serde(default)]
    rename: BTreeMap<String, String>,
    unit: Option<Unit>,
    /// For a duration that is logged as two times: the name of the start, where `from` is that of the end.
    since: Option<String>,
    /// If given, the value is taken only where one of these holds.
    when: Option<Vec<ConditionTable>>,
    secret: Option<bool>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Unit {
    S = 1_000_000_000,
    #[default]
    Ms = 1_000_000,
    Us = 1_000,
    Ns = 1,
}

#[derive(Debug)]
pub(crate) struct Selector {
    pub slot: Slot,
    /// Whether the value is taken as it is.
    is_plain: bool,
    followed_by: Option<Slot>,
    pub since: Option<Slot>,
    when: Option<AnyOf>,
    secrecy: Secrecy,
    table: SelectorTable,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Secrecy {
    Open,
    /// A URL, whose query string may hold a secret.
    Query,
    /// A Basic user, which some APIs take their secret key as.
    IfLong,
    Secret,
}

impl From<String> for SelectorTable {
    fn from(from: String) -> Self {
        Self { from, ..Self::default() }
    }
}

impl SelectorTable {
    pub fn check(&self, field: Field) -> Result<(), String> {
        if self.from.is_empty() || self.from.len() > fields::MAX_NAME_BYTES {
            return Err("a logged name has 1 to 256 bytes; `[]` leaves a field out".into());
        }
        if self.unit.is_some() && field != Field::DurationMs {
            return Err("only `duration_ms` takes a `unit`".into());
        }
        if self.since.is_some() && field != Field::DurationMs {
            return Err("only `duration_ms` takes `since`".into());
        }
        if self.secret == Some(false) && self.names_a_secret() {
            return Err(format!("`{}` holds a secret, so only its fingerprint can be kept", self.from));
        }
        let is_forwarded = squashed(&self.from).ends_with("forwardedfor");
        if matches!(field, Field::Ip | Field::ClientIp) && is_forwarded && self.hop.is_none() {
            return Err(
                "callers can forge the start of this list: give a `hop`, such as -1 for its last address".into()
            );
        }
        Ok(())
    }

    fn names_a_secret(&self) -> bool {
        let is_secret = |name: &str| {
            let (parents, last) = name.rsplit_once('.').unwrap_or(("", name));
            is_secret_name(last)
                || squashed(parents).contains("cookie")
                || (squashed(last) == "key" && is_sent_by_caller(name))
        };
        let parameter = self.query.as_ref().map(|parameter| format!("query.{parameter}"));
        [Some(&self.from), self.followed_by.as_ref(), parameter.as_ref()]
            .into_iter()
            .flatten()
            .any(|name| is_secret(name))
    }

    fn secrecy(&self, field: Field) -> Secrecy {
        let name = squashed(&self.from);
        let ends_in_any = |ends: &[&str]| self.query.is_none() && ends.iter().any(|end| name.ends_with(end));
        // Whatever a caller sends to be known by is a credential, under any name.
        let is_credential = field == Field::Key && (self.query.is_some() || is_sent_by_caller(&self.from));
        let is_a_bundle = ends_in_any(&["query", "querystring", "args", "headers", "requestbody"]);
        if self.names_a_secret() || self.secret.unwrap_or(is_credential || is_a_bundle) {
            Secrecy::Secret
        } else if self.secret.is_none() && ends_in_any(&["remoteuser"]) {
            Secrecy::IfLong
        } else if !matches!(field, Field::Path | Field::Host)
            && ends_in_any(&["uri", "url", "path", "target", "request", "referer", "location"])
        {
            Secrecy::Query
        } else {
            Secrecy::Open
        }
    }
}

/// Whether a name is that of a header or a query parameter, in any gateway's spelling.
fn is_sent_by_caller(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["header", "query"].iter().any(|part| name.contains(part))
        || ["http_", "arg_", "x-", "x_"].iter().any(|start| name.starts_with(start))
}

impl Selector {
    pub fn new(field: Field, table: SelectorTable, names: &mut Names) -> Self {
        let secrecy = table.secrecy(field);
        let SelectorTable { unit, secret, since, when, .. } = table.clone();
        let plain = SelectorTable { unit, secret, since, when, ..table.from.clone().into() };
        Self {
            slot: names.add(&table.from),
            is_plain: secrecy == Secrecy::Open && table == plain,
            followed_by: table.followed_by.as_deref().map(|name| names.add(name)),
            since: table.since.as_deref().map(|name| names.add(name)),
            when: table.when.as_deref().map(|conditions| AnyOf::new(conditions, names)),
            secrecy,
            table,
        }
    }

    pub fn nanos_per_unit(&self) -> u64 {
        self.table.unit.unwrap_or_default() as u64
    }

    /// The value where it lies in the record or, if it has to be changed, in `refined`.
    #[inline(always)]
    pub fn value<'r, 'a>(
        &'a self,
        record: &'r Record<'a>,
        refined: &'r mut Option<Scalar<'a>>,
    ) -> Option<&'r Scalar<'a>> {
        let value = record.first(self.slot)?;
        if self.when.as_ref().is_some_and(|when| !when.holds(record)) {
            return None;
        }
        Some(if self.is_plain { value } else { refined.insert(self.refined(value, record)?) })
    }

    fn refined<'a>(&'a self, value: &Scalar<'a>, record: &Record<'a>) -> Option<Scalar<'a>> {
        let (table, arena) = (&self.table, record.arena);
        let Ok(mut text) = value.text("", arena) else { return Some(*value) };
        if let Some(hop) = table.hop {
            let (mut hops, skipped) = (record.items(self.slot), usize::from(hop.get().unsigned_abs()) - 1);
            let hop = if hop.is_positive() { hops.nth(skipped) } else { hops.nth_back(skipped) };
            // A virtual host or a syslog header may come before an address.
            text = hop?.split_ascii_whitespace().next_back()?;
        }
        if let Some(word) = table.word {
            text = text.split_ascii_whitespace().nth(usize::from(word.get()) - 1)?;
        }
        if let Some(wanted) = &table.query {
            let query = text.split_once('?').map_or(text, |(_, query)| query).split([' ', '#']).next()?;
            let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
            let (_, encoded) = pairs.find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
            text = arena.alloc_str(&percent_decode_str(encoded).decode_utf8_lossy().replace('\0', "%00"));
        }
        if let Some(slot) = self.followed_by {
            text = arena.alloc_str(&[text, record.first(slot)?.text("", arena).ok()?].join(" "));
        }
        text = table.rename.get(text).map_or(text, String::as_str);
        // What stands for no value must not get a fingerprint.
        Scalar::of_text(text)?;
        Scalar::of_text(match self.secrecy {
            Secrecy::Open => text,
            Secrecy::Query => fields::path(text),
            Secrecy::IfLong if text.len() <= LONGEST_PLAIN_NAME => text,
            Secrecy::IfLong | Secrecy::Secret => arena.alloc_str(&fingerprint(text)),
        })
    }
}
