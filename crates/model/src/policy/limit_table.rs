//! Reads one `[[limits]]` table.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::file::{Checked, Text, length, mistake, name, within};
use crate::policy::limit::{Algorithm, Counts, Limit};
use crate::secrets::{is_fingerprint, key_as_kept};
use crate::subject::Per;
use crate::time::{DAY, Micros, SECOND};

const MOST: i64 = 1_000_000_000;
const LONGEST_REFILL: Micros = 7 * DAY;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LimitTable {
    pub name: Text,
    per: Per,
    pub routes: Spanned<Vec<Text>>,
    max: Spanned<i64>,
    window: Text,
    burst: Option<Spanned<i64>>,
    #[serde(default)]
    before_auth: bool,
    #[serde(default)]
    algorithm: Algorithm,
    #[serde(default)]
    counts: Counts,
    ipv6_prefix: Option<Spanned<u8>>,
    #[serde(default)]
    overrides: Vec<Spanned<OverrideTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OverrideTable {
    tenant: Option<String>,
    key: Option<String>,
    max: Spanned<i64>,
    burst: Option<Spanned<i64>>,
}

impl LimitTable {
    pub fn check(self, is_policy_fixed: bool) -> Checked<Limit> {
        if self.routes.get_ref().is_empty() {
            return Err(mistake(&self.routes, "a limit needs at least one route"));
        }
        let mut limit = self.allowing(&self.max, None)?;
        for table in &self.overrides {
            let OverrideTable { tenant, key, max, burst } = table.get_ref();
            let (per, name) = match (self.per, tenant, key) {
                _ if is_policy_fixed => Err("a policy with `fixed = true` has no overrides"),
                (Per::Ip, ..) => Err("a limit that counts by `ip` has no overrides"),
                (_, Some(tenant), None) => Ok((Per::Tenant, tenant)),
                (Per::Key, None, Some(key)) => Ok((Per::Key, key)),
                (_, None, Some(_)) => Err("a limit that counts by `tenant` cannot be overridden for a key"),
                _ => Err("an override names either a `tenant` or a `key`"),
            }
            .map_err(|problem| mistake(table, problem))?;
            let name = if per == Per::Key { key_as_kept(name).into_owned() } else { name.clone() };
            let overridden = self.allowing(max, burst.as_ref())?;
            let earlier = limit.overrides.entry(per).or_default().insert(name.clone(), overridden);
            // A stored policy may name one key both by its secret and by its fingerprint. The later override holds.
            if earlier.is_some() && !is_fingerprint(&name) {
                return Err(mistake(table, format!("`{name}` has an override already")));
            }
        }
        Ok(limit)
    }

    pub fn overridden_keys(&self) -> impl Iterator<Item = &str> {
        self.overrides.iter().filter_map(|table| table.get_ref().key.as_deref())
    }

    pub fn max_for(&self, tenant: Option<&str>) -> &Spanned<i64> {
        let mut overrides = self.overrides.iter().map(Spanned::get_ref);
        overrides
            .find(|table| tenant.is_some() && table.tenant.as_deref() == tenant)
            .map_or(&self.max, |table| &table.max)
    }

    /// The limit with this `max`, and with this `burst` or else its own.
    fn allowing(&self, max: &Spanned<i64>, burst: Option<&Spanned<i64>>) -> Checked<Limit> {
        let ipv6_prefix = self.ipv6_prefix.as_ref().map(|bits| within(bits, 1..=128, "ipv6_prefix"));
        let window = length(&self.window, SECOND..=DAY, "from 1s to 1d")?;
        if window % SECOND != 0 {
            return Err(mistake(&self.window, "a window is a whole number of seconds"));
        }
        let max = within(max, 1..=MOST, "max")?;
        let capacity = match burst.or(self.burst.as_ref()) {
            Some(burst) if !self.algorithm.is_bucket() => {
                return Err(mistake(burst, "only a `token_bucket` has a `burst`"));
            }
            Some(burst) => within(burst, 1..=MOST.min(max * (LONGEST_REFILL / window)), "burst")?,
            None => max,
        };
        Ok(Limit {
            name: name(&self.name)?,
            per: self.per,
            routes: self.routes.get_ref().iter().map(Text::to_string).collect(),
            algorithm: self.algorithm,
            max,
            window,
            capacity,
            // A limit can only see failed authentications if it stands before them.
            before_auth: self.before_auth || self.counts == Counts::AuthFailures,
            counts: self.counts,
            ipv6_prefix: ipv6_prefix.transpose()?.unwrap_or(128),
            overrides: BTreeMap::new(),
        })
    }
}
