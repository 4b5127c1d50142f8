//! Which tenant each API key belongs to, for logs that show only the key.

use std::collections::HashMap;

use headroom_model::event::Event;
use headroom_model::secrets::{LONGEST_PLAIN_NAME, fingerprint, is_fingerprint, is_plainly_secret};

use crate::pairs::{Columns, KEY_HEADINGS, Pair, TENANT_HEADINGS, TableError, check_name, read_pairs};

const COLUMNS: Columns = Columns {
    headings: [KEY_HEADINGS, TENANT_HEADINGS],
    if_others: "the heading must name the columns `key` and `tenant`",
    if_no_rows: "the file has no rows of `key,tenant`; to remove every key, run `headroom source keys` with `--clear`",
};

/// Nothing tells a key's id from its secret, so the table holds only the fingerprint of either.
/// Read one from CSV, or collect one from the pairs of [`KeyTable::iter`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct KeyTable(HashMap<String, String>);

impl KeyTable {
    pub fn from_csv(file: &[u8]) -> Result<Self, TableError> {
        let mut table = Self::default();
        read_pairs(file, &COLUMNS, |pair| table.add(pair)).map(|()| table)
    }

    /// Each key's fingerprint and its tenant, in no order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, tenant)| (key.as_str(), tenant.as_str()))
    }

    #[inline]
    pub(crate) fn tenant_of(&self, event: &Event) -> Option<&str> {
        if self.0.is_empty() {
            return None;
        }
        // A key that was sent as the Basic user is logged where a tenant would be.
        let key = event.key.or(event.tenant.filter(|tenant| is_fingerprint(tenant)))?;
        self.0.get(&fingerprint(key)).map(String::as_str)
    }

    fn add(&mut self, Pair { cells: [key, tenant], has_heading }: Pair) -> Result<(), &'static str> {
        let (key, tenant) = key.zip(tenant).ok_or("a row needs a key and a tenant")?;
        if key.contains('\n') {
            return Err("a key cannot hold a line break");
        }
        // A tenant is stored as it is, so swapped columns would store the secrets.
        if is_plainly_secret(tenant) || (!has_heading && tenant.len() > LONGEST_PLAIN_NAME.max(key.len())) {
            return Err("the tenant looks like a key; name the columns in a heading row, such as `key,tenant`");
        }
        // A heading in words that are not known here would otherwise take the place of the whole table.
        let is_plain_words =
            key.chars().all(|next| next.is_alphabetic() || next == ' ') && key.len() <= LONGEST_PLAIN_NAME;
        if !has_heading && self.0.is_empty() && is_plain_words {
            return Err("this may be a heading or a key; name the columns in a heading row, such as `key,tenant`");
        }
        match self.0.insert(fingerprint(key), check_name(tenant)?.into()) {
            Some(earlier) if earlier != tenant => Err("an earlier row gives this key to another tenant"),
            _ => Ok(()),
        }
    }
}

impl<Key: AsRef<str>, Tenant: Into<String>> FromIterator<(Key, Tenant)> for KeyTable {
    fn from_iter<Pairs: IntoIterator<Item = (Key, Tenant)>>(pairs: Pairs) -> Self {
        Self(pairs.into_iter().map(|(key, tenant)| (fingerprint(key.as_ref()), tenant.into())).collect())
    }
}
