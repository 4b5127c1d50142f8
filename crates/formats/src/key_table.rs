//! Which tenant each API key belongs to, for logs that show only the key.

use std::collections::HashMap;
use std::str::FromStr;

use headroom_engine::Event;

use crate::decoders::{DELIMITERS, Row, Splitter, cell_value};
use crate::fingerprint;
use crate::mapping::MAX_NAME_BYTES;
use crate::scalar::Scalar;
use crate::secrets::{LONGEST_PLAIN_NAME, is_fingerprint, looks_secret, squashed};

const KEY_HEADINGS: [&str; 7] = ["key", "apikey", "keyid", "apikeyid", "fingerprint", "secret", "token"];
const TENANT_HEADINGS: [&str; 5] = ["tenant", "tenantid", "customer", "customerid", "account"];
const MAX_TITLE_LINES: usize = 20;

/// Nothing tells a key's id from its secret, so the table holds only the fingerprint of either.
/// Parse one from CSV with [`str::parse`], or collect one from the pairs of [`KeyTable::iter`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct KeyTable(HashMap<String, String>);

/// It never quotes the file, which may hold secrets.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct KeyTableError {
    pub line: usize,
    pub message: &'static str,
}

impl KeyTable {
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

    fn add(&mut self, key: Option<Scalar>, tenant: Option<Scalar>, has_heading: bool) -> Result<(), &'static str> {
        let (key, tenant) = match (key, tenant) {
            (Some(Scalar::Text(key)), Some(Scalar::Text(tenant))) => (key, tenant),
            (Some(_), Some(_)) => return Err("a spreadsheet has rounded a long number; export it again as text"),
            _ => return Err("a row needs a key and a tenant"),
        };
        // A tenant is stored as it is, so swapped columns would store the secrets.
        if looks_secret(tenant) || (!has_heading && tenant.len() > LONGEST_PLAIN_NAME.max(key.len())) {
            return Err("the tenant looks like a key; name the columns in a heading row, such as `key,tenant`");
        }
        if tenant.len() > MAX_NAME_BYTES || tenant.contains(char::is_control) {
            return Err("a tenant has up to 256 bytes and no control characters");
        }
        match self.0.insert(fingerprint(key), tenant.into()) {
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

impl FromStr for KeyTable {
    type Err = KeyTableError;

    fn from_str(text: &str) -> Result<Self, KeyTableError> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(_, row)| !row.trim().is_empty());
        let head = || lines.clone().take(MAX_TITLE_LINES);
        let count = |delimiter: &u8| head().filter(|(_, row)| row.contains(char::from(*delimiter))).count();
        let mut splitter = Splitter::new(DELIMITERS.into_iter().rev().max_by_key(count).unwrap_or(b','));
        let heading = head().find_map(|(line, row)| Some((line, columns(splitter.split(row.as_bytes())?)?)));
        let (heading_line, [key, tenant]) = heading.unwrap_or((0, [0, 1]));

        let mut table = Self::default();
        for (line, row) in lines.skip_while(|(line, _)| *line <= heading_line) {
            let row = splitter.split(row.as_bytes()).ok_or(KeyTableError { line, message: "a quote is not closed" })?;
            if !row.text.trim().is_empty() && columns(row).is_none() {
                let cell = |column| row.cells().nth(column).and_then(cell_value);
                table
                    .add(cell(key), cell(tenant), heading.is_some())
                    .map_err(|message| KeyTableError { line, message })?;
            }
        }
        Ok(table)
    }
}

/// Where the key and the tenant are, if this row is a heading.
fn columns(row: Row) -> Option<[usize; 2]> {
    let column = |names: &[&str]| names.iter().find_map(|name| row.cells().position(|cell| squashed(cell) == *name));
    Some([column(&KEY_HEADINGS)?, column(&TENANT_HEADINGS)?])
}
